package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// apiCall is a call that a table row describes. Its arguments are loaded, and none is a choice of buffers or handles.
type apiCall struct {
	*cudaapi.Call
	site
	title   string
	args    []value
	written []value // the arguments before loading
}

// arg returns the argument in a role, or nil.
func (c *apiCall) arg(role cudaapi.Role) value {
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

func (m *machine) callRows(rows []*cudaapi.Call, id name.ID, written []value, s site) value {
	if len(rows[0].Params) > 0 && rows[0].Params[0] == cudaapi.Policy && (len(written) == 0 || !m.isPolicy(written[0]) && !s.spells(0, policyLike)) {
		written = append([]value{nil}, written...)
	}
	row := cudaapi.Choose(rows, len(written))
	c := &apiCall{Call: row, site: s, title: id.String(), written: written}
	if strings.Contains(row.Name, "::") && !strings.Contains(row.Name, "*") {
		c.title = row.Name
	}
	args := make([]value, len(written))
	for i, arg := range written {
		switch role := c.roleAt(i); {
		case arg == nil:
		case role == cudaapi.Stream:
			args[i] = m.streamIn(arg)
		case role == cudaapi.Dst && row.Has(cudaapi.DstSymbol), role == cudaapi.Src && row.Has(cudaapi.SrcSymbol), role == cudaapi.Pointer && row.Has(cudaapi.Symbol):
			args[i] = m.symbolAddress(arg)
		default:
			args[i] = m.load(arg, s.argument(i, len(written)))
		}
	}
	if m.kernel != nil && row.Effect != cudaapi.HostCall {
		return m.unknownOnDevice(id, slices.DeleteFunc(args, func(v value) bool { return v == nil }), s)
	}
	checked := s.call == nil || m.discarded != s.call
	if checked {
		m.noteStatusUse(id)
	}
	return m.split(args, 0, func(args []value) value {
		c.args = args
		first := len(m.ops)
		result := m.perform(c)
		for _, op := range m.ops[first:] {
			op.Checked = op.Checked || checked && op.Call == s.call
		}
		if m.guard != cond.False && m.kernel == nil {
			m.Reached[m.span(s)] = true
		}
		if result != nil {
			return result
		}
		if row.Has(cudaapi.Returns) || row.Effect == cudaapi.HostCall || row.Effect == cudaapi.None && !cudaapi.ReturnsStatus(c.title) {
			return m.unknown()
		}
		return constant(0) // success: error paths are not followed
	})
}

func (m *machine) symbolAddress(v value) value {
	if p, ok := v.(place); ok && p.block.root().variable && (p.block.root().scope == nil || !p.typ.is(pointerKind)) && p.block.root().scope == nil {
		if root := p.block.root(); root.memory != graph.Managed {
			root.memory = graph.DeviceMemory
		}
		return pointer(p)
	}
	if p, ok := m.load(v, site{}).(pointer); ok {
		return p
	}
	b := m.newRegion(0, opaqueState)
	b.memory = graph.DeviceMemory
	return pointer{block: b}
}

func (m *machine) isPolicy(v value) bool {
	t := m.typeOf(v)
	if p, ok := v.(place); ok && !m.isObject(p) {
		v = m.peek(p)
	}
	_, isHandle := v.(*handle)
	return isHandle || t.is(containerKind) && t.container.kind == policyKind || t != nil && strings.Contains(strings.ToLower(t.name.String()), "policy")
}

func (m *machine) newOp(kind graph.Kind, c *apiCall) *graph.Op {
	return &graph.Op{Kind: kind, Name: c.title, Library: c.Has(cudaapi.Library), Blocking: c.Has(cudaapi.Blocks)}
}

// inStream gives an operation the stream of its call, which is the default one if the call names none.
func (m *machine) inStream(op *graph.Op, c *apiCall) *graph.Op {
	given := c.arg(cudaapi.Stream)
	switch {
	case given != nil:
		m.setStream(op, given)
	case c.Index(cudaapi.Stream) >= 0:
		op.Stream, op.Choice = m.defaultStream(), graph.Omitted
	default:
		op.Stream, op.Choice = m.defaultStream(), graph.NoStreamForm
	}
	if op.Stream.Kind == graph.Legacy && (given == nil || isZero(given)) && (strings.HasSuffix(c.title, "_ptsz") || strings.HasSuffix(c.title, "_ptds")) {
		op.Stream = m.implicitStream(graph.PerThread)
	}
	return op
}

func (m *machine) setStream(op *graph.Op, given value) {
	op.Stream = m.toStream(given)
	if i, ok := given.(integer); ok && i.IsZero() {
		op.Choice = i.written
	}
}

// made hands over what a call makes: as its result, or through its first out parameter.
func (m *machine) made(c *apiCall, v value) value {
	if c.Has(cudaapi.Returns) {
		return v
	}
	out := c.arg(cudaapi.Out)
	if i := c.Index(cudaapi.Out); out != nil && !m.isAddress(c.written[i]) {
		// A wrapper of the project's may take a reference.
		m.assign(c.written[i], v, c.site)
	} else if p, ok := m.toPointer(out, nil); ok {
		m.store(place{block: p.block, offset: p.offset, typ: m.cellType(p)}, v, c.site)
	}
	return nil
}

func (m *machine) isAddress(written value) bool {
	p, ok := written.(place)
	return !ok || p.typ == nil || p.typ.is(arrayKind) || p.typ.is(pointerKind) && !p.typ.elem.isNumber() && !p.typ.elem.is(voidKind) || p.typ.kind == unknownKind
}

// cellType keeps the element size by which an out parameter was indexed, without converting what is stored.
func (m *machine) cellType(p pointer) *typ {
	if p.typ == nil {
		return nil
	}
	return &typ{name: p.typ.name, size: p.typ.size}
}

func (m *machine) forgetOuts(c *apiCall, skip int) {
	for i, arg := range c.args {
		if c.roleAt(i) != cudaapi.Out {
			continue
		}
		if p, ok := arg.(pointer); ok && skip <= 0 {
			m.forget(m.node(place(p)), true)
		}
		skip--
	}
}

func (m *machine) flags(c *apiCall) (int64, bool) {
	if c.arg(cudaapi.Flags) == nil {
		return 0, true
	}
	return constantOf(c.arg(cudaapi.Flags))
}

// Bits of the runtime's and driver's flags, which agree.
const (
	nonBlockingFlag   = 1
	disableTimingFlag = 2
	relaxedCapture    = 2
	activeCapture     = 1
	notReadyStatus    = 600
)

// perform carries out a call's effect. A nil result stands for its status.
func (m *machine) perform(c *apiCall) value {
	switch c.Effect {
	case cudaapi.HostCall:
		m.hostCall(c)
	case cudaapi.Copy:
		m.copyCall(c)
	case cudaapi.Set, cudaapi.Prefetch:
		m.setCall(c)
	case cudaapi.Work:
		m.libraryWork(c)
	case cudaapi.Launch:
		m.launchCall(c)
	case cudaapi.Callback:
		m.callback(c)
	case cudaapi.Alloc, cudaapi.Free, cudaapi.Register, cudaapi.Unregister, cudaapi.Alias:
		return m.memoryCall(c)
	case cudaapi.SyncStream, cudaapi.SyncEvent, cudaapi.SyncDevice:
		return m.waitCall(c)
	case cudaapi.BeginCapture, cudaapi.EndCapture, cudaapi.Instantiate, cudaapi.UpdateGraph, cudaapi.LaunchGraph:
		return m.graphCall(c)
	case cudaapi.CreateHandle, cudaapi.SetStream, cudaapi.GetStream, cudaapi.SetPointerMode, cudaapi.CurrentStream:
		return m.handleCall(c)
	case cudaapi.Clock:
		return m.clockCall(c)
	case cudaapi.SetDevice:
		m.setDevice(c)
	case cudaapi.GetDevice:
		if n := m.currentDevice(); n >= 0 && n < graph.DeviceFamily {
			return m.made(c, constant(int64(n)))
		}
		return m.made(c, integer{Term: m.apply("device", linear.Of(int64(m.thread.number)), linear.Of(int64(m.thread.switches)))})
	case cudaapi.Exit:
		m.endPath()
	case cudaapi.Complete:
		m.completeRequest(c)
		m.forgetOuts(c, 0)
	case cudaapi.CaptureStatus:
		m.forgetOuts(c, 0)
		return m.made(c, m.choose(m.anyCapture, constant(activeCapture), m.unknown()))
	case cudaapi.None:
		if m.forgetOuts(c, 0); c.Has(cudaapi.Rank) {
			m.noteRank(c)
		}
	default:
		return m.streamCall(c)
	}
	return nil
}

func (m *machine) streamCall(c *apiCall) value {
	flags, flagsKnown := m.flags(c)
	switch c.Effect {
	case cudaapi.CreateStream:
		return m.made(c, m.each(c.arg(cudaapi.Flags), func(given value) value {
			if bits, known := constantOf(given); c.Has(cudaapi.NonBlocking) || known && bits&nonBlockingFlag != 0 {
				return m.createStream(graph.NonBlocking, c.site)
			}
			return m.createStream(graph.Blocking, c.site)
		}))
	case cudaapi.CreateEvent:
		m.effects++
		return m.made(c, event{&graph.Event{
			Variable: m.madeAt(c.site), Device: m.currentDevice(),
			NoTiming: flagsKnown && flags&disableTimingFlag != 0, Fresh: m.persistent == 0 && flagsKnown && flags < 4,
		}})
	case cudaapi.DestroyStream:
		m.emit(c.site, m.inStream(m.newOp(graph.Destroy, c), c))
	case cudaapi.DestroyEvent:
		m.emit(c.site, m.withEvent(m.newOp(graph.Destroy, c), c))
	case cudaapi.Record:
		m.emit(c.site, m.withEvent(m.inStream(m.newOp(graph.Record, c), c), c))
	case cudaapi.WaitEvent:
		m.emit(c.site, m.withEvent(m.inStream(m.newOp(graph.StreamWait, c), c), c))
	case cudaapi.Elapsed:
		op := m.withEvent(m.newOp(graph.Elapsed, c), c)
		op.Since = m.toEvent(c.arg(cudaapi.Since))
		m.emit(c.site, op)
		m.forgetOuts(c, 0)
	}
	return nil
}

func (m *machine) withEvent(op *graph.Op, c *apiCall) *graph.Op {
	op.Event = m.toEvent(c.arg(cudaapi.Event))
	return op
}

func (m *machine) waitCall(c *apiCall) value {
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
			op.Device = m.currentDevice()
		}
	}
	m.forgetOuts(c, 0)
	if !c.Has(cudaapi.Query) {
		m.emit(c.site, op)
		return nil
	}
	m.queries, m.unsettled = m.queries+1, append(m.unsettled, op)
	op.Query, op.Succeeded = true, m.conds.Atom()
	m.emit(c.site, op)
	return m.choose(op.Succeeded, constant(0), constant(notReadyStatus))
}

// setDevice tells devices apart if their numbers are known, or are different elements of one array.
func (m *machine) setDevice(c *apiCall) {
	m.forgetOuts(c, 0)
	device := int64(graph.AnyDevice)
	if n, ok := constantOf(c.arg(cudaapi.Device)); ok && n >= 0 && n < graph.DeviceFamily {
		device = n
	} else if i := c.Index(cudaapi.Device); i >= 0 && i < len(c.written) {
		if p, ok := c.written[i].(place); ok && (p.block.isArray || !p.block.variable && !p.block.isField) && !m.isObject(p) {
			if index, ok := m.divideExactly(p.offset, m.sizeOf(p.typ)); ok && len(index.Parts) == 0 && index.Const >= 0 && index.Const < graph.DeviceFamily {
				device = int64(p.block.id)*graph.DeviceFamily + index.Const
			}
		}
	}
	if m.guard == m.alive {
		m.thread.device = nil
	}
	m.thread.switches++
	m.thread.device = m.choose(m.guard, constant(device), m.narrow(m.thread.device, m.conds.And(m.alive, m.guard.Not())))
	m.effects++
}

func captureIn(args []value, i int) *graph.Capture {
	if i >= len(args) {
		return nil
	}
	given, _ := args[i].(capture)
	return given.Capture
}

func (m *machine) graphCall(c *apiCall) value {
	known, _ := c.arg(cudaapi.Graph).(capture)
	switch c.Effect {
	case cudaapi.BeginCapture:
		op := m.inStream(m.newOp(graph.BeginCapture, c), c)
		mode, modeKnown := m.flags(c)
		op.Capture = &graph.Capture{Relaxed: !modeKnown || mode == relaxedCapture}
		m.capturing[op.Stream], m.anyCapture = op.Capture, m.guard
		m.emit(c.site, op)
	case cudaapi.EndCapture:
		op := m.inStream(m.newOp(graph.EndCapture, c), c)
		op.Capture, m.anyCapture = m.capturing[op.Stream], cond.False
		if m.emit(c.site, op); op.Capture != nil {
			return m.made(c, capture{op.Capture})
		}
		m.forgetOuts(c, 0)
	case cudaapi.Instantiate:
		if known.Capture != nil {
			return m.made(c, known)
		}
		m.forgetOuts(c, 0)
	case cudaapi.UpdateGraph:
		if from := captureIn(c.args, 1); known.Capture != nil && from != nil {
			m.updates[known.Capture] = graphUpdate{from, m.guard}
		} else if known.Capture != nil {
			known.Updated = true
		}
		m.forgetOuts(c, 0)
		return m.unknown()
	default:
		op := m.inStream(m.newOp(graph.GraphLaunch, c), c)
		op.Capture = known.Capture
		if update, ok := m.updates[known.Capture]; ok && m.conds.Implies(m.guard, update.when) {
			op.Capture = update.to
		} else if ok && m.conds.Compatible(m.guard, update.when) {
			op.Capture = nil
		}
		m.emit(c.site, op)
	}
	return nil
}

func (m *machine) handleCall(c *apiCall) value {
	switch c.Effect {
	case cudaapi.CreateHandle:
		if c.Has(cudaapi.Blocks) {
			m.mayWaitForAll(c.site, c.title)
		}
		m.forgetOuts(c, 1)
		return m.made(c, &handle{Variable: graph.Variable{Made: m.span(c.site)}, stream: m.newVariable(0), onHost: c.Has(cudaapi.OnHost), described: m.program || m.persistent == 0 || !m.frame.at.MaySetStreams()})
	case cudaapi.CurrentStream:
		if i := c.Index(cudaapi.Handle); i >= 0 && i < len(c.written) {
			if p, ok := c.written[i].(place); ok && (p.typ == nil || !p.typ.is(streamKind) && !p.typ.is(pointerKind)) {
				if p.typ != nil && streamCarriers[p.typ.name] {
					return m.carriedStream(p)
				}
				return m.peek(m.hidden(p, streamName, nil))
			}
			return m.unknown()
		}
		return m.currentStream()
	}
	h := m.toHandle(c.arg(cudaapi.Handle))
	switch c.Effect {
	case cudaapi.SetStream:
		if given := c.arg(cudaapi.Stream); given != nil {
			m.poke(place{block: h.stream}, given)
		}
	case cudaapi.GetStream:
		return m.made(c, m.streamOfHandle(h))
	default:
		mode, known := m.flags(c)
		h.deviceScalars = !known || mode != 0
	}
	return nil
}

func (m *machine) clockValue(reading *graph.Op) integer {
	return integer{Term: m.newSymbol(symbolInfo{clock: reading}).Term()}
}

func (m *machine) clockCall(c *apiCall) value {
	op := m.emit(c.site, m.newOp(graph.Clock, c))
	if watch, ok := m.toPointer(c.arg(cudaapi.Handle), nil); ok {
		if start := m.stopwatch[watch.block]; c.Has(cudaapi.Stops) && start != nil && start.Frame != nil {
			op.Starts = append(op.Starts, start)
		}
		m.stopwatch[watch.block] = op
	}
	if out, ok := c.arg(cudaapi.Out).(pointer); ok {
		cell := m.node(place(out))
		m.forget(cell, true)
		cell.clock = op
		for _, field := range cell.children {
			field.clock = op
		}
	}
	if c.Has(cudaapi.Returns) {
		return m.clockValue(op)
	}
	return nil
}

// byteCount multiplies the arguments that give a call's size. Without a number of bytes, it counts elements of elem.
func (m *machine) byteCount(c *apiCall, elem *typ, rows bool) graph.Size {
	size, known := linear.Of(1), false
	for i, arg := range c.args {
		if role := c.roleAt(i); arg != nil && (role == cudaapi.Bytes || role == cudaapi.Count || rows && role == cudaapi.Rows) {
			size, known = m.multiply(size, m.number(arg).Term), true
		}
	}
	if c.Index(cudaapi.Bytes) < 0 {
		size = m.multiply(size, m.sizeOf(elem))
	}
	return graph.Size{Term: size, Known: known}
}
