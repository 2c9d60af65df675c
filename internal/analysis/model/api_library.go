package model

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// libraryWork queues what a library call does, as one kernel. A nil result stands for its status.
func (m *Runtime) libraryWork(c *apiCall) heap.Value {
	m.atEachRank(c, func() { m.workCall(c) })
	m.forgetOuts(c, 0)
	if c.Index(cudaapi.Policy) < 0 || c.Has(cudaapi.Returns) {
		return nil
	}
	// An algorithm returns the end of its output.
	if output, ok := c.arg(cudaapi.Writes).(heap.Pointer); ok {
		return m.Advance(output, m.Unknown().Term)
	}
	return nil
}

func (m *Runtime) groupCall(c *apiCall) {
	if c.Effect == cudaapi.BeginGroup {
		m.groups++
	} else if m.groups = max(0, m.groups-1); m.groups == 0 {
		m.groupStarted = false
	}
}

func (m *Runtime) workCall(c *apiCall) {
	if scratch := c.arg(cudaapi.Scratch); heap.IsZero(scratch) {
		return
	}
	var h *heap.Handle
	if given := c.arg(cudaapi.Policy); given != nil {
		h = m.ToHandle(given)
	} else if given := c.arg(cudaapi.Handle); given != nil {
		h = m.ToHandle(given)
	}
	operands := m.operands(c)
	if h != nil && h.OnHost || h == nil && c.Index(cudaapi.Policy) >= 0 && m.isHostAlgorithm(operands) {
		m.hostCall(c)
		return
	}
	var in heap.Value
	switch rest := c.Index(cudaapi.Remaining); {
	case c.arg(cudaapi.Stream) != nil:
		in = c.arg(cudaapi.Stream)
	case c.arg(cudaapi.Config) != nil:
		in = m.streamOfConfig(c.arg(cudaapi.Config))
	case h != nil:
		in = m.StreamOfHandle(h)
	case c.Spells(len(c.written)-1, interp.EnvironmentLike):
		in = m.Unknown() // CUB's newer overloads take their stream within an environment
	case rest >= 0 && rest < len(c.written):
		// Unless a stream is among them, one of these arguments may still be a stream whose type is not known.
		if in = m.streamAmong(c.written[rest:]); in == nil && m.TypeOf(c.written[len(c.written)-1]).KindOrUnknown() == sema.Unknown && m.InfoOf(c.args[len(c.args)-1]) != nil {
			in = m.Unknown()
		}
	}
	if in == nil {
		m.queueWork(c, m.inStream(m.newOp(graph.Kernel, c), c), h, operands)
		return
	}
	m.Each(in, func(in heap.Value) heap.Value {
		op := m.newOp(graph.Kernel, c)
		m.SetStream(op, in)
		m.queueWork(c, op, h, operands)
		return nil
	})
}

// isHostAlgorithm reports whether a Thrust algorithm without a policy runs on the host. Raw pointers
// select the host, but they cannot be told from device pointers here, so only memory decides.
func (m *Runtime) isHostAlgorithm(operands []operand) bool {
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(o operand) bool { return !onHost(o.Block.Root().Memory) })
}

// unpartitionedSegments is the most that every tuning of CUB sorts without a wait.
const unpartitionedSegments = 300

func (m *Runtime) queueWork(c *apiCall, op *graph.Op, h *heap.Handle, operands []operand) {
	if op.Partial = true; h != nil && h.Described {
		op.Handle = &h.Variable
	}
	if h != nil && h.ReturnsEarly && !c.Has(cudaapi.Returns) {
		op.Blocking = false
	}
	if segments, known := heap.ConstantOf(c.arg(cudaapi.Segments)); known && segments <= unpartitionedSegments {
		op.Blocking = false
	}
	if m.groups > 0 && c.Index(cudaapi.Stream) >= 0 {
		if op.Group = graph.ContinuesGroup; !m.groupStarted {
			op.Group, m.groupStarted = graph.OpensGroup, true
		}
	}
	for _, o := range operands {
		m.AskAbout(o.Block, heap.AskMemory)
		if o.Block.Root().Memory == graph.Pageable {
			// The library can only copy it, or use it at once.
			m.Use(o.Pointer, o.size, o.mode&^graph.Maybe, c.Site, c.title)
			if o.mode != graph.Read {
				m.Forget(o.Block, false)
			}
			op.Blocking = op.Blocking || o.mode.Changes()
			continue
		}
		if o.mode == graph.Maybe && o.Block.Root().Memory != graph.UnknownMemory && !o.opaque {
			o.mode |= graph.Read // whether it reads or writes the buffer, it conflicts with a writer
		}
		a := m.Expose(o.Pointer, o.size, o.mode)
		if !o.size.Known {
			a.Shape = max(a.Shape, graph.Sparse)
		}
		op.Accesses = append(op.Accesses, a)
	}
	for i, arg := range c.args {
		switch role := c.roleAt(i); role {
		case cudaapi.Scalar, cudaapi.Result:
			m.scalarOperand(op, c, arg, role == cudaapi.Result, h != nil && h.DeviceScalars)
		case cudaapi.Functor:
			if _, isFunction := arg.(*sema.Function); arg != nil && !isFunction && !m.IsNumeric(arg) {
				op.Accesses = append(op.Accesses, m.RunFunctor(arg, m.eachElement(c, operands), c.Site)...)
			}
		}
	}
	m.Emit(c.Site, op)
	if op.Blocking && c.Has(cudaapi.FreesScratch) && (h == nil || !h.Pooled) {
		m.MayWaitForAll(c.Site, c.title)
	}
}

// eachElement returns what makes the argument of a functor that is given each element of a range, or nil.
func (m *Runtime) eachElement(c *apiCall, operands []operand) func() heap.Value {
	if !c.Has(cudaapi.Visits) || len(operands) == 0 || operands[0].opaque {
		return nil
	}
	all := operands[0]
	return func() heap.Value {
		count, exact := m.DivideExactly(all.size.Term, m.SizeOf(all.Type))
		return heap.Place(m.Advance(all.Pointer, m.eachIndex(graph.Size{Term: count, Known: exact && all.size.Known})))
	}
}

func (m *Runtime) eachIndex(count graph.Size) linear.Term {
	return m.NewRanging(count)
}

func (m *Runtime) scalarOperand(op *graph.Op, c *apiCall, arg heap.Value, result, onDevice bool) {
	p, ok := m.ToPointer(arg, nil)
	if !ok {
		return
	}
	m.AskAbout(p.Block, heap.AskMemory)
	mode, size := graph.Read, graph.SizeOf(m.SizeOf(p.Type))
	if result {
		mode = graph.Write
	}
	if memory := p.Block.Root().Memory; memory == graph.DeviceMemory || onDevice && memory != graph.Pageable {
		op.Accesses = append(op.Accesses, m.Expose(p, size, mode))
	} else if result {
		op.Blocking = true
		m.Forget(m.Node(heap.Place(p)), true)
	} else {
		m.Use(p, size, mode, c.Site, c.title)
	}
}
