package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// apiCall is a call that a table row describes. Its arguments are loaded, and none is a choice of buffers or handles.
type apiCall struct {
	*cudaapi.Call
	interp.Site
	title   string
	args    []heap.Value
	written []heap.Value                // the arguments before loading
	atRank  func(graph.Mode) graph.Mode // for a collective, what its buffers' modes come to at this rank
	node    *graph.Stream               // where its work goes, if it adds a node to a graph
}

// arg returns the argument in a role, or nil.
func (c *apiCall) arg(role cudaapi.Role) heap.Value {
	if i := c.Index(role); i >= 0 && i < len(c.args) {
		return c.args[i]
	}
	return nil
}

func (c *apiCall) roleAt(i int) cudaapi.Role {
	if i < len(c.Params) {
		return c.Params[i]
	} else if n := len(c.Params); n > 0 && c.Params[n-1] == cudaapi.Remaining {
		return cudaapi.Remaining
	}
	return cudaapi.Ignored
}

func (m *Runtime) callRows(rows []*cudaapi.Call, id name.ID, written []heap.Value, s interp.Site) heap.Value {
	if len(rows[0].Params) > 0 && rows[0].Params[0] == cudaapi.Policy && (len(written) == 0 || !m.isPolicy(written[0]) && !s.Spells(0, interp.PolicyLike)) {
		written = append([]heap.Value{nil}, written...)
	}
	if rows[0].Effect == cudaapi.HostCall && len(written) > 0 && m.isPolicy(written[0]) {
		written, s.Expr = written[1:], nil
	}
	row := cudaapi.Choose(rows, len(written))
	if row.Has(cudaapi.Sorted) {
		row = cudaapi.ChooseBy(rows, m.sortsOf(written))
	}
	m.Frame.Graph.HIP = m.Frame.Graph.HIP || row.Has(cudaapi.HIP)
	c := &apiCall{Call: row, Site: s, title: id.String(), written: written}
	if strings.Contains(row.Name, "::") && !strings.Contains(row.Name, "*") {
		c.title = row.Name
	}
	args := make([]heap.Value, len(written))
	for i, arg := range written {
		switch role := c.roleAt(i); {
		case arg == nil:
		case role == cudaapi.Stream:
			args[i] = m.streamIn(arg)
		case role == cudaapi.Dst && row.Has(cudaapi.DstSymbol), role == cudaapi.Src && row.Has(cudaapi.SrcSymbol), role == cudaapi.Pointer && row.Has(cudaapi.Symbol):
			args[i] = m.symbolAddress(arg)
		default:
			args[i] = m.Load(arg, s.Argument(i, len(written)))
		}
	}
	switch {
	case m.Device == nil, row.Effect == cudaapi.HostCall:
	case row.Effect == cudaapi.Trigger:
		m.Device.Triggered = true
		return nil
	default:
		m.Device.Waited = m.Device.Waited || row.Effect == cudaapi.AwaitGrid
		return m.UnknownOnDevice(id, slices.DeleteFunc(args, func(v heap.Value) bool { return v == nil }), s)
	}
	checked := s.Expr == nil || m.Discarded != s.Expr
	if checked {
		m.NoteStatusUse(id)
	}
	return m.Split(args, 0, func(args []heap.Value) heap.Value {
		c.args = args
		first := len(m.Ops)
		result := m.performAsNode(c)
		for _, op := range m.Ops[first:] {
			op.Checked = op.Checked || checked && op.Call == s.Expr
		}
		if m.Guard != cond.False && m.Device == nil && m.Frame.At.Piece.Model == nil {
			m.Reached[m.Span(s)] = true
		}
		switch {
		case result != nil:
			return result
		case row.ReturnsStatus():
			return heap.Integer{Enum: name.Of(cmp.Or(cudaapi.StatusType(id.String()), cudaapi.StatusType(row.Name)))} // success: error paths are not followed
		case row.Has(cudaapi.True):
			return heap.Int(1)
		}
		return m.Unknown()
	})
}

// sortsOf tells what it can of each argument, for overloads that their number does not tell apart.
func (m *Runtime) sortsOf(args []heap.Value) []cudaapi.Sort {
	sorts := make([]cudaapi.Sort, len(args))
	for i, arg := range args {
		_, isClosure := arg.(*interp.Closure)
		_, isConstant := heap.ConstantOf(arg)
		switch t := m.TypeOf(arg); {
		case heap.IsZero(arg):
			sorts[i] = cudaapi.Zero
		case m.streamAmong(args[i:i+1]) != nil:
			sorts[i] = cudaapi.StreamSort
		case t.IsNumber() && t.Kind != sema.Float, isConstant && !heap.Same(arg, heap.Int(sema.LegacyHandle)) && !heap.Same(arg, heap.Int(sema.PerThreadHandle)):
			sorts[i] = cudaapi.Number
		case t.Is(sema.Pointer), t.Is(sema.Array):
			sorts[i] = cudaapi.Address
		case isClosure, m.HoldsObject(arg):
			sorts[i] = cudaapi.Object
		}
	}
	return sorts
}

func (m *Runtime) symbolAddress(v heap.Value) heap.Value {
	if p, ok := v.(heap.Place); ok && p.Block.Root().Variable && (p.Block.Root().Scope == nil || !p.Type.Is(sema.Pointer)) && p.Block.Root().Scope == nil {
		if root := p.Block.Root(); root.Memory != graph.Managed {
			root.Memory = graph.DeviceMemory
		}
		return heap.Pointer(p)
	}
	if p, ok := m.Load(v, interp.Site{}).(heap.Pointer); ok {
		return p
	}
	b := m.NewRegion(0, heap.OpaqueState)
	b.Memory = graph.DeviceMemory
	return heap.Pointer{Block: b}
}

func (m *Runtime) isPolicy(v heap.Value) bool {
	t := m.TypeOf(v)
	if p, ok := v.(heap.Place); ok && !m.IsObject(p) {
		v = m.Peek(p)
	}
	_, isHandle := v.(*heap.Handle)
	return isHandle || t != nil && strings.Contains(strings.ToLower(t.Name.String()), "policy")
}

func (m *Runtime) newOp(kind graph.Kind, c *apiCall) *graph.Op {
	return &graph.Op{Kind: kind, Name: c.title, Row: c.Call, Library: c.Has(cudaapi.Library), Blocking: c.Has(cudaapi.Blocks)}
}

// inStream gives an operation the stream of its call, which is the default one if the call names none.
func (m *Runtime) inStream(op *graph.Op, c *apiCall) *graph.Op {
	given := c.arg(cudaapi.Stream)
	switch {
	case c.node != nil:
		op.Stream = c.node
	case given != nil:
		m.SetStream(op, given)
	case c.Index(cudaapi.Stream) >= 0:
		op.Stream, op.Choice = m.defaultStream(), graph.Omitted
	default:
		op.Stream, op.Choice = m.defaultStream(), graph.NoStreamForm
	}
	if op.Stream.Kind == graph.Legacy && (given == nil || heap.IsZero(given)) && c.Has(cudaapi.PerThread) {
		op.Stream = m.implicitStream(graph.PerThread)
	}
	return op
}

func (m *Runtime) SetStream(op *graph.Op, given heap.Value) {
	op.Stream = m.ToStream(given)
	if i, ok := given.(heap.Integer); ok && i.IsZero() {
		op.Choice = i.Written
	}
}

// made hands over what a call makes: as its result, or through its first out parameter.
func (m *Runtime) made(c *apiCall, v heap.Value) heap.Value {
	if c.Has(cudaapi.Returns) {
		return v
	}
	out := c.arg(cudaapi.Out)
	if i := c.Index(cudaapi.Out); out != nil && !m.isAddress(c.written[i]) {
		// A wrapper of the project's may take a reference.
		m.Assign(c.written[i], v, c.Site)
	} else if p, ok := m.ToPointer(out, nil); ok {
		m.Store(heap.Place{Block: p.Block, Offset: p.Offset, Type: m.cellType(p)}, v, c.Site)
	}
	return nil
}

func (m *Runtime) isAddress(written heap.Value) bool {
	p, ok := written.(heap.Place)
	return !ok || p.Type == nil || p.Type.Is(sema.Array) || p.Type.Is(sema.Pointer) && !p.Type.Elem.IsNumber() && !p.Type.Elem.Is(sema.Void) || p.Type.Kind == sema.Unknown
}

// cellType keeps the element size by which an out parameter was indexed, without converting what is stored.
func (m *Runtime) cellType(p heap.Pointer) *sema.Type {
	if p.Type == nil {
		return nil
	}
	return &sema.Type{Name: p.Type.Name, Size: p.Type.Size}
}

func (m *Runtime) forgetOuts(c *apiCall, skip int) {
	for i, arg := range c.args {
		if c.roleAt(i) != cudaapi.Out {
			continue
		}
		if p, ok := arg.(heap.Pointer); ok && skip <= 0 {
			m.Forget(m.Node(heap.Place(p)), true)
		}
		skip--
	}
}

func (m *Runtime) flags(c *apiCall) (int64, bool) {
	if c.arg(cudaapi.Flags) == nil {
		return 0, true
	}
	m.AskValue(c.arg(cudaapi.Flags), heap.AskNumber)
	return heap.ConstantOf(c.arg(cudaapi.Flags))
}

// Bits of the runtime's and driver's flags, which agree.
const (
	nonBlockingFlag   = 1
	externalFlag      = 1
	disableTimingFlag = 2
	interprocessFlag  = 4
	relaxedCapture    = 2
	activeCapture     = 1
	notReadyStatus    = 600
)

// perform carries out a call's effect. A nil result stands for its status.
func (m *Runtime) perform(c *apiCall) heap.Value {
	switch c.Effect {
	case cudaapi.HostCall:
		m.hostCall(c)
	case cudaapi.Copy:
		m.copyCall(c)
	case cudaapi.Set, cudaapi.Prefetch:
		m.setCall(c)
	case cudaapi.Work:
		return m.libraryWork(c)
	case cudaapi.Batch:
		m.batchCall(c)
	case cudaapi.BeginGroup, cudaapi.EndGroup:
		m.groupCall(c)
	case cudaapi.EmptyNode, cudaapi.Trigger, cudaapi.AwaitGrid:
	case cudaapi.Launch:
		m.launchCall(c)
	case cudaapi.Callback:
		m.callback(c)
	case cudaapi.Alloc, cudaapi.Free, cudaapi.Register, cudaapi.Unregister, cudaapi.Alias:
		return m.memoryCall(c)
	case cudaapi.SyncStream, cudaapi.SyncEvent, cudaapi.SyncDevice:
		return m.waitCall(c)
	case cudaapi.BeginCapture, cudaapi.EndCapture, cudaapi.Instantiate, cudaapi.UpdateGraph, cudaapi.LaunchGraph,
		cudaapi.CreateGraph, cudaapi.AddEdges, cudaapi.RelaxCapture:
		return m.graphCall(c)
	case cudaapi.CreateHandle, cudaapi.SetStream, cudaapi.GetStream, cudaapi.SetPointerMode, cudaapi.CurrentStream:
		return m.handleCall(c)
	case cudaapi.Clock:
		return m.clockCall(c)
	case cudaapi.SetDevice:
		m.setDevice(c)
	case cudaapi.GetDevice:
		return m.made(c, m.DeviceValue(m.Thread))
	case cudaapi.Exit:
		m.EndPath()
	case cudaapi.Complete:
		m.forgetOuts(c, 0)
		m.completeRequest(c)
	case cudaapi.CaptureStatus:
		m.forgetOuts(c, 0)
		m.PrefersInlining = true
		return m.made(c, m.Choose(m.anyCapture, heap.Int(activeCapture), m.Unknown()))
	case cudaapi.None:
		if m.forgetOuts(c, 0); c.Has(cudaapi.Rank) {
			m.noteRank(c)
		}
	default:
		return m.streamCall(c)
	}
	return nil
}

func (m *Runtime) streamCall(c *apiCall) heap.Value {
	flags, flagsKnown := m.flags(c)
	switch c.Effect {
	case cudaapi.CreateStream:
		return m.made(c, m.Each(c.arg(cudaapi.Flags), func(given heap.Value) heap.Value {
			if bits, known := heap.ConstantOf(given); c.Has(cudaapi.NonBlocking) || known && bits&nonBlockingFlag != 0 {
				return m.createStream(graph.NonBlocking, c.Site)
			}
			return m.createStream(graph.Blocking, c.Site)
		}))
	case cudaapi.CreateEvent:
		return m.made(c, m.createEvent(c.arg(cudaapi.Flags), c.Site))
	case cudaapi.DestroyStream:
		m.Emit(c.Site, m.inStream(m.newOp(graph.Destroy, c), c))
	case cudaapi.DestroyEvent:
		m.Emit(c.Site, m.withEvent(m.newOp(graph.Destroy, c), c))
	case cudaapi.Record:
		op := m.withEvent(m.inStream(m.newOp(graph.Record, c), c), c)
		op.External = !flagsKnown || flags&externalFlag != 0
		m.Emit(c.Site, op)
	case cudaapi.WaitEvent:
		op := m.withEvent(m.inStream(m.newOp(graph.StreamWait, c), c), c)
		op.External = flagsKnown && flags&externalFlag != 0
		m.Emit(c.Site, op)
	case cudaapi.Elapsed:
		op := m.withEvent(m.newOp(graph.Elapsed, c), c)
		op.Since = m.ToEvent(c.arg(cudaapi.Since))
		m.Emit(c.Site, op)
		m.forgetOuts(c, 0)
	}
	return nil
}

func (m *Runtime) withEvent(op *graph.Op, c *apiCall) *graph.Op {
	op.Event = m.ToEvent(c.arg(cudaapi.Event))
	return op
}

func (m *Runtime) waitCall(c *apiCall) heap.Value {
	op := m.newOp(graph.DeviceSync, c)
	switch c.Effect {
	case cudaapi.SyncStream:
		op.Kind = graph.StreamSync
		m.inStream(op, c)
	case cudaapi.SyncEvent:
		op.Kind = graph.EventSync
		m.withEvent(op, c)
	default:
		// A wait that is only a side effect of the call is nothing to give advice on.
		if op.Assumed = c.Has(cudaapi.Blocks); op.Assumed {
			op.Device, op.Serial = m.CurrentDevice(), m.Blocks
		}
	}
	m.forgetOuts(c, 0)
	if !c.Has(cudaapi.Query) {
		m.Emit(c.Site, op)
		return nil
	}
	m.Queries, m.Unsettled = m.Queries+1, append(m.Unsettled, op)
	op.Query, op.Succeeded = true, m.Conds.Atom()
	m.Emit(c.Site, op)
	return m.Choose(op.Succeeded, heap.Int(0), heap.Int(notReadyStatus))
}

// setDevice tells devices apart if their numbers are known, or are different elements of one array.
func (m *Runtime) setDevice(c *apiCall) {
	m.forgetOuts(c, 0)
	m.SelectDevice(c.arg(cudaapi.Device), m.Span(c.Site))
	device := int64(graph.AnyDevice)
	m.AskValue(c.arg(cudaapi.Device), heap.AskNumber)
	if m.Summarizing && heap.Same(c.arg(cudaapi.Device), m.DeviceValue(interp.Thread{Device: heap.Int(interp.CallersDevice)})) {
		device = interp.CallersDevice
	} else if n, ok := heap.ConstantOf(c.arg(cudaapi.Device)); ok && n >= 0 && n < graph.DeviceFamily {
		device = n
	} else if i := c.Index(cudaapi.Device); i >= 0 && i < len(c.written) {
		if p, ok := c.written[i].(heap.Place); ok && (p.Block.IsArray || !p.Block.Variable && !p.Block.IsField) && !m.IsObject(p) {
			if index, ok := m.DivideExactly(p.Offset, m.SizeOf(p.Type)); ok && len(index.Parts) == 0 && index.Const >= 0 && index.Const < graph.DeviceFamily {
				device = int64(p.Block.ID)*graph.DeviceFamily + index.Const
			}
		}
	}
	if m.Guard == m.Alive {
		m.Thread.Device = nil
	}
	m.Thread.Switches++
	m.Thread.Device = m.Choose(m.Guard, heap.Int(device), m.Narrow(m.Thread.Device, m.Conds.And(m.Alive, m.Guard.Not())))
	m.Effects++
}

func (m *Runtime) clockCall(c *apiCall) heap.Value {
	op := m.Emit(c.Site, m.newOp(graph.Clock, c))
	if watch, ok := m.ToPointer(c.arg(cudaapi.Handle), nil); ok {
		if start := m.stopwatch[watch.Block]; c.Has(cudaapi.Stops) && start != nil && start.Frame != nil {
			op.Starts = append(op.Starts, start)
		}
		m.stopwatch[watch.Block] = op
	}
	if out, ok := c.arg(cudaapi.Out).(heap.Pointer); ok {
		cell := m.Node(heap.Place(out))
		m.Forget(cell, true)
		cell.Clock = op
		for _, field := range cell.Children {
			field.Clock = op
		}
	}
	if c.Has(cudaapi.Returns) {
		return m.ClockValue(op)
	}
	return nil
}

// byteCount multiplies the arguments that give a call's size. Without a number of bytes, it counts elements of elem.
func (m *Runtime) byteCount(c *apiCall, elem *sema.Type, rows bool) graph.Size {
	size, known := linear.Of(1), false
	for i, arg := range c.args {
		if role := c.roleAt(i); arg != nil && (role == cudaapi.Bytes || role == cudaapi.Count || rows && role == cudaapi.Rows) {
			size, known = m.Multiply(size, m.Number(arg).Term), true
		}
	}
	if c.Index(cudaapi.Bytes) < 0 {
		size = m.Multiply(size, m.SizeOf(elem))
	}
	return graph.Size{Term: size, Known: known}
}
