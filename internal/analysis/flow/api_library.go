package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// libraryWork queues what a library call does, as one kernel.
func (m *machine) libraryWork(c *apiCall) {
	defer m.forgetOuts(c, 0)
	if scratch := c.arg(cudaapi.Scratch); isZero(scratch) {
		return
	}
	var h *handle
	if given := c.arg(cudaapi.Policy); given != nil {
		h = m.toHandle(given)
	} else if given := c.arg(cudaapi.Handle); given != nil {
		h = m.toHandle(given)
	}
	operands := m.operands(c)
	if h != nil && h.onHost || h == nil && c.Index(cudaapi.Policy) >= 0 && m.isHostAlgorithm(operands) {
		m.hostCall(c)
		return
	}
	var in value
	switch rest := c.Index(cudaapi.Remaining); {
	case c.arg(cudaapi.Stream) != nil:
		in = c.arg(cudaapi.Stream)
	case h != nil:
		in = m.streamOfHandle(h)
	case c.spells(len(c.written)-1, environmentLike):
		in = m.unknown() // CUB's newer overloads take their stream within an environment
	case rest >= 0 && rest < len(c.written):
		// Unless a stream is among them, one of these arguments may still be a stream whose type is not known.
		if in = m.streamAmong(c.written[rest:]); in == nil && m.typeOf(c.written[len(c.written)-1]).kindOrUnknown() == unknownKind && m.infoOf(c.args[len(c.args)-1]) != nil {
			in = m.unknown()
		}
	}
	if in == nil {
		m.queueWork(c, m.inStream(m.newOp(graph.Kernel, c), c), h, operands)
		return
	}
	m.each(in, func(in value) value {
		op := m.newOp(graph.Kernel, c)
		m.setStream(op, in)
		m.queueWork(c, op, h, operands)
		return nil
	})
}

// isHostAlgorithm reports whether a Thrust algorithm without a policy runs on the host. Raw pointers
// select the host, but they cannot be told from device pointers here, so only memory decides.
func (m *machine) isHostAlgorithm(operands []operand) bool {
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(o operand) bool { return !onHost(o.block.root().memory) })
}

func (m *machine) queueWork(c *apiCall, op *graph.Op, h *handle, operands []operand) {
	if op.Partial = true; h != nil && h.described {
		op.Handle = &h.Variable
	}
	if h != nil && h.returnsEarly && !c.Has(cudaapi.Returns) {
		op.Blocking = false
	}
	for _, o := range operands {
		if o.block.root().memory == graph.Pageable {
			// The library can only copy it, or use it at once.
			m.use(o.pointer, o.size, o.mode&^graph.Maybe, c.site, c.title)
			if o.mode != graph.Read {
				m.forget(o.block, false)
			}
			op.Blocking = op.Blocking || o.mode.Changes()
			continue
		}
		if o.mode == graph.Maybe && o.block.root().memory != graph.UnknownMemory && !o.opaque {
			o.mode |= graph.Read // whether it reads or writes the buffer, it conflicts with a writer
		}
		a := m.expose(o.pointer, o.size, o.mode)
		if !o.size.Known {
			a.Shape = max(a.Shape, graph.Sparse)
		}
		op.Accesses = append(op.Accesses, a)
	}
	for i, arg := range c.args {
		switch role := c.roleAt(i); role {
		case cudaapi.Scalar, cudaapi.Result:
			m.scalarOperand(op, c, arg, role == cudaapi.Result, h != nil && h.deviceScalars)
		case cudaapi.Functor:
			if _, isFunction := arg.(*function); arg != nil && !isFunction && !m.isNumeric(arg) {
				op.Accesses = append(op.Accesses, m.runFunctor(arg, c.site)...)
			}
		}
	}
	m.emit(c.site, op)
	if op.Blocking && strings.HasPrefix(c.Name, "thrust::") && allocatesScratch(c.Name) {
		// Measured: these free their temporary storage, which waits for the whole device.
		m.mayWaitForAll(c.site, c.title)
	}
}

func allocatesScratch(algorithm string) bool {
	return slices.ContainsFunc([]string{"sort", "scan", "reduce", "unique", "_if", "count", "element", "partition", "merge", "set_", "product", "find"},
		func(part string) bool {
			return strings.Contains(algorithm, part) && !strings.Contains(algorithm, "transform_if")
		})
}

func (m *machine) scalarOperand(op *graph.Op, c *apiCall, arg value, result, onDevice bool) {
	p, ok := m.toPointer(arg, nil)
	if !ok {
		return
	}
	mode, size := graph.Read, graph.SizeOf(m.sizeOf(p.typ))
	if result {
		mode = graph.Write
	}
	if memory := p.block.root().memory; memory == graph.DeviceMemory || onDevice && memory != graph.Pageable {
		op.Accesses = append(op.Accesses, m.expose(p, size, mode))
	} else if result {
		op.Blocking = true
		m.forget(m.node(place(p)), true)
	} else {
		m.use(p, size, mode, c.site, c.title)
	}
}
