package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var memoryByTrait = map[cudaapi.Trait]graph.Memory{
	cudaapi.OnDevice: graph.DeviceMemory, cudaapi.Pinned: graph.Pinned, cudaapi.Managed: graph.Managed, cudaapi.Pageable: graph.Pageable,
}

func (m *machine) memoryCall(c *apiCall) value {
	if c.Effect == cudaapi.Alloc {
		return m.allocate(c)
	}
	p, ok := m.toPointer(c.arg(cudaapi.Pointer), nil)
	switch {
	case c.Effect == cudaapi.Alias:
		if !ok {
			return m.made(c, m.unknown())
		}
		return m.made(c, p)
	case !ok:
	case c.Effect == cudaapi.Register:
		p.block.registered = append(p.block.registered, registration{m.rangeOf(p.offset, m.byteCount(c, nil, false)), m.guard})
		m.noteStored(p.block, p)
	default:
		m.free(c, p)
	}
	return nil
}

func (m *machine) allocate(c *apiCall) value {
	b := m.newRegion(0, freshState)
	for _, trait := range c.Traits {
		b.memory = max(b.memory, memoryByTrait[trait])
	}
	b.size, b.made = m.byteCount(c, nil, true), m.span(c.site)
	if c.Index(cudaapi.Bytes) < 0 {
		b.size = graph.Size{}
	}
	m.forgetOuts(c, 1-flag(c.Has(cudaapi.Returns)))
	if c.Index(cudaapi.Rows) >= 0 {
		b.size = graph.Size{} // the pitch is the driver's choice
	}
	p := pointer{block: b}
	result := m.made(c, p)
	if b.memory != graph.Pageable {
		op := m.newOp(graph.Alloc, c)
		op.Bytes, op.Accesses = m.byteCount(c, nil, true), []graph.Access{m.accessTo(p, b.size, 0)}
		if b.ordered = c.Index(cudaapi.Stream) >= 0; b.ordered {
			m.inStream(op, c).Accesses[0].Mode = graph.Write
		}
		m.emit(c.site, op)
	}
	return result
}

func (m *machine) free(c *apiCall, p pointer) {
	op := m.newOp(graph.Free, c)
	op.Accesses = []graph.Access{m.accessTo(p, p.block.size, graph.Write)}
	switch {
	case c.Index(cudaapi.Stream) >= 0:
		m.inStream(op, c)
	case op.Blocking && p.block.ordered && !strings.HasSuffix(c.title, "Host"):
		op.Blocking = false
	case op.Blocking:
		op.Accesses[0].Mode = 0
	case !p.block.exposed:
		return
	}
	if m.emit(c.site, op); c.Effect == cudaapi.Unregister {
		p.block.registered = slices.DeleteFunc(slices.Clone(p.block.registered), func(r registration) bool {
			return r.Start.Equal(p.offset) && m.conds.Implies(m.conds.And(r.when, m.alive), m.guard)
		})
	}
}

// sideOf returns a copy's pointer, or a buffer of its own for a CUDA array or a null pointer.
func (m *machine) sideOf(v value, absent graph.Memory) pointer {
	p, ok := m.toPointer(v, nil)
	if !ok {
		p.block = m.newRegion(0, opaqueState)
		if v == nil {
			p.block.memory = absent
		}
	}
	return p
}

var directionByTrait = map[cudaapi.Trait]graph.Direction{
	cudaapi.ToDevice: graph.HostToDevice, cudaapi.ToHost: graph.DeviceToHost, cudaapi.DeviceToSame: graph.DeviceToDevice, cudaapi.Peer: graph.DeviceToDevice,
	cudaapi.DstSymbol: graph.HostToDevice, cudaapi.SrcSymbol: graph.DeviceToHost,
}

func statedDirection(kind value, otherwise graph.Direction) graph.Direction {
	if kind == nil {
		return otherwise
	}
	if n, ok := constantOf(kind); ok && n >= 0 && n < int64(graph.AnyDirection) {
		return graph.Direction(n)
	}
	return graph.AnyDirection
}

func (m *machine) copyCall(c *apiCall) {
	op := m.inStream(m.newOp(graph.Copy, c), c)
	stated := graph.AnyDirection
	for _, trait := range c.Traits {
		if d, ok := directionByTrait[trait]; ok {
			stated = d
		}
	}
	if params, ok := c.arg(cudaapi.Params).(pointer); ok {
		to, from := m.describedSide(place(params), "dstPtr", "dstHost", "dstDevice"), m.describedSide(place(params), "srcPtr", "srcHost", "srcDevice")
		if kind := m.node(place(params)).fields[name.Of("kind")]; kind != nil {
			stated = statedDirection(m.narrow(kind.val, m.guard), stated)
		}
		m.emitCopy(op, to, from, graph.Size{}, graph.Size{}, stated, c.site)
		op.Accesses[0].Shape, op.Accesses[1].Shape = graph.Scattered, graph.Scattered
		return
	}
	to, from := m.sideOf(c.arg(cudaapi.Dst), graph.DeviceMemory), m.sideOf(c.arg(cudaapi.Src), graph.DeviceMemory)
	if offset := c.arg(cudaapi.Offset); offset != nil && c.Has(cudaapi.DstSymbol) {
		to.offset = to.offset.Add(m.number(offset).Term)
	} else if offset != nil {
		from.offset = from.offset.Add(m.number(offset).Term)
	}
	op.Bytes = m.byteCount(c, to.typ, true)
	if info := m.infoOf(c.arg(cudaapi.Bytes)); info != nil && info.sliced || m.isSliced(op.Bytes.Term) {
		op.SizeGuard = true
	}
	toSize, toDense := m.pitchedSize(c, op.Bytes, cudaapi.DstPitch)
	fromSize, fromDense := m.pitchedSize(c, op.Bytes, cudaapi.SrcPitch)
	m.emitCopy(op, to, from, toSize, fromSize, statedDirection(c.arg(cudaapi.CopyKind), stated), c.site)
	for i, dense := range []bool{toDense, fromDense} {
		if !dense {
			m.leaveGaps(&op.Accesses[i], c, []cudaapi.Role{cudaapi.DstPitch, cudaapi.SrcPitch}[i])
		}
	}
	if c.Has(cudaapi.Peer) && op.Blocking {
		// It is ordered with all work on both devices, whichever they are.
		op.Stream = m.toStream(m.unknown())
	}
	if op.Direction == graph.HostToDevice && op.Accesses[0].Shape == graph.Dense && from.block.written && to.offset.IsZero() && from.offset.IsZero() {
		// Pointers in an uploaded table or structure lead a kernel to their buffers.
		m.copyCells(to.block, from.block, 1)
		to.block.copyOf = nil
	}
}

func (m *machine) isSliced(size linear.Term) bool {
	return slices.ContainsFunc(size.Parts, func(p linear.Part) bool { return m.symbols[p.Symbol].sliced })
}

// describedSide finds a pointer in the structure that describes a 2D or 3D copy.
func (m *machine) describedSide(params place, fields ...string) pointer {
	for _, id := range fields {
		cell := m.node(params).fields[name.Of(id)]
		if cell != nil && cell.fields[name.Of("ptr")] != nil {
			cell = cell.fields[name.Of("ptr")]
		}
		if cell != nil && cell.val != nil {
			if p, ok := m.narrow(cell.val, m.guard).(pointer); ok {
				return p
			}
		}
	}
	return pointer{block: m.newRegion(0, opaqueState)}
}

// pitchedSize returns the bytes from the first of a 2D call's rows to the end of the last.
func (m *machine) pitchedSize(c *apiCall, bytes graph.Size, role cudaapi.Role) (size graph.Size, dense bool) {
	if c.arg(role) == nil || c.arg(cudaapi.Rows) == nil {
		return bytes, true
	}
	pitch, width := m.number(c.arg(role)).Term, m.byteCount(c, nil, false)
	width.Term = width.Term.Add(m.multiply(pitch, m.number(c.arg(cudaapi.Rows)).Plus(-1)))
	return width, width.Term.Equal(bytes.Term)
}

// leaveGaps makes an access one of rows at a pitch.
func (m *machine) leaveGaps(a *graph.Access, c *apiCall, role cudaapi.Role) {
	a.Shape = max(a.Shape, graph.Sparse)
	pitch, fixed := m.number(c.arg(role)).Value()
	if width, known := m.byteCount(c, nil, false).Value(); fixed && known && width < pitch {
		a.Stride, a.Width = pitch, width
	}
}

func onHost(memory graph.Memory) bool { return memory == graph.Pageable || memory == graph.Pinned }

// emitCopy settles where the data goes: by the pointers where they are known, else by what the call states.
func (m *machine) emitCopy(op *graph.Op, to, from pointer, toSize, fromSize graph.Size, stated graph.Direction, s site) {
	op.Accesses = []graph.Access{m.expose(to, toSize, graph.Write), m.expose(from, fromSize, graph.Read)}
	if !op.Bytes.Known {
		op.Bytes = toSize
	}
	op.Stated, op.Direction, op.SizeGuard = stated, graph.AnyDirection, op.SizeGuard || m.sizeGuards > 0
	host := func(memory graph.Memory, statedHost bool) (isHost, known bool) {
		if memory == graph.UnknownMemory || memory == graph.Managed {
			return statedHost, stated != graph.AnyDirection
		}
		return onHost(memory), true
	}
	toHost, toKnown := host(op.Accesses[0].Memory, stated == graph.DeviceToHost || stated == graph.HostToHost)
	fromHost, fromKnown := host(op.Accesses[1].Memory, stated == graph.HostToDevice || stated == graph.HostToHost)
	switch {
	case toKnown && fromKnown:
		op.Direction = graph.Direction(2*flag(!fromHost) + flag(!toHost))
	case toKnown && toHost:
		op.Direction = graph.DeviceToHost
	case fromKnown && fromHost:
		op.Direction = graph.HostToDevice
	}
	if side := op.HostSide(); side != nil {
		p := from
		if op.Direction == graph.DeviceToHost {
			p = to
		}
		op.Single = op.Bytes.Term.Equal(m.sizeOf(p.typ)) || (p.block.variable || p.block.isField) && !p.block.isArray && p.block.elements == nil && !p.block.byReference && p.block.size.Known
	}
	m.emit(s, op)
}

func (m *machine) setCall(c *apiCall) {
	op := m.inStream(m.newOp(graph.Set, c), c)
	mode := graph.Write
	if c.Effect == cudaapi.Prefetch {
		op.Kind, mode = graph.Prefetch, 0
	}
	to := m.sideOf(c.arg(cudaapi.Dst), graph.DeviceMemory)
	op.Bytes = m.byteCount(c, to.typ, true)
	size, dense := m.pitchedSize(c, op.Bytes, cudaapi.DstPitch)
	if op.Accesses = []graph.Access{m.expose(to, size, mode)}; !dense {
		m.leaveGaps(&op.Accesses[0], c, cudaapi.DstPitch)
	}
	m.emit(c.site, op)
}

var modeByRole = map[cudaapi.Role]graph.Mode{
	cudaapi.Reads: graph.Read, cudaapi.Writes: graph.Write, cudaapi.Updates: graph.Read | graph.Write,
	cudaapi.Atomic: graph.Atomic, cudaapi.Uses: graph.Maybe, cudaapi.Scratch: graph.Read | graph.Write, cudaapi.Remaining: graph.Maybe,
}

// operand is a buffer that a host function or a library call receives.
type operand struct {
	pointer
	size   graph.Size
	mode   graph.Mode
	opaque bool // it is an iterator that is not modelled
}

func (m *machine) operands(c *apiCall) []operand {
	var found []operand
	var elements graph.Size // of the first range, which the others of an algorithm share
	for i, arg := range c.args {
		role := c.roleAt(i)
		mode := modeByRole[role]
		if _, isNumber := arg.(integer); mode == 0 || arg == nil || mode == graph.Maybe && (isNumber || c.Effect == cudaapi.HostCall) {
			continue
		}
		object, opaque := arg.(place)
		if opaque = opaque && m.convertObject(object, pointerTo(nil), c.site) == nil; opaque {
			mode = graph.Maybe
		}
		p, ok := m.toPointer(arg, nil)
		if !ok {
			continue
		}
		size := m.byteCount(c, p.typ, true)
		if c.roleAt(i+1) == cudaapi.End && i+1 < len(c.args) {
			if end, ok := m.toPointer(c.args[i+1], nil); ok && end.block == p.block {
				size = graph.SizeOf(end.offset.Sub(p.offset))
				elements.Term, elements.Known = m.divideExactly(size.Term, m.sizeOf(p.typ))
			}
		} else if !size.Known && elements.Known && c.Effect == cudaapi.HostCall {
			size = graph.SizeOf(m.multiply(elements.Term, m.sizeOf(p.typ)))
		}
		if role == cudaapi.Scratch {
			size = graph.Size{}
		} else if c.Index(cudaapi.Items) > i {
			size = m.messageSize(c, i)
		}
		found = append(found, operand{p, size, mode, opaque})
	}
	return found
}

func (m *machine) hostCall(c *apiCall) {
	if m.forEach(c) {
		return
	}
	if c.Has(cudaapi.Starts) && m.kernel == nil && len(c.args) > 0 {
		m.startRequest(c)
		return
	}
	if m.collective(c) {
		return
	}
	by := c.title
	for _, o := range m.operands(c) {
		if o.block.root().memory == graph.DeviceMemory && !c.Has(cudaapi.AnyMemory) && m.kernel == nil {
			by = ""
		}
		m.use(o.pointer, o.size, o.mode, c.site, by)
		if o.mode.Changes() && len(o.block.children) < mostCellsCopied && (m.kernel == nil || o.block.root().id > m.kernel.lastHostBlock) {
			m.forgetElements(o.pointer)
		}
	}
	if c.Name == "memcpy" && len(c.args) == 3 && m.kernel == nil {
		to, _ := c.args[0].(pointer)
		if from, ok := c.args[1].(pointer); ok && to.block != nil && from.typ.is(classKind) && m.number(c.args[2]).Equal(m.sizeOf(from.typ)) {
			m.copyCells(m.node(place(to)), m.node(place(from)), 0)
		}
	}
	m.forgetOuts(c, 0)
	if m.kernel == nil {
		m.callGiven(0, c.args, c.site)
	}
}
