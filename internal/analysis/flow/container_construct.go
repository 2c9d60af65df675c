package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

func (m *machine) constructContainer(p place, args []value, braces bool, s site) {
	t := p.typ
	if len(args) == 1 {
		if from, ok := args[0].(place); ok && from.typ.is(containerKind) && (from.typ.container.kind == t.container.kind || !braces && t.container.kind == viewKind) {
			m.assignContainer(p, from, s)
			return
		}
	}
	switch t.container.kind {
	case sequenceKind:
		m.constructSequence(p, args, braces, s)
	case arrayContainerKind:
		if len(args) == 1 {
			if inner, ok := args[0].(*list); ok {
				args = inner.items
			}
		}
		m.constructArray(place{m.node(p), linear.Term{}, &typ{kind: arrayKind, elem: t.elem, length: t.length}}, args, braces, s)
	case tupleKind:
		for i, arg := range args[:min(len(args), len(tupleFields))] {
			m.construct(m.hidden(p, tupleFields[i], t.typeArg(i)), []value{arg}, s)
		}
	case threadKind:
		if len(args) > 0 {
			m.inThread(s, func() { m.callWithObject(args[0], args[1:], s) })
		}
	case streamOwnerKind:
		m.poke(m.hidden(p, streamName, nil), m.createStream(graph.Blocking, s))
	case streamGuardKind:
		m.poke(m.hidden(p, streamName, nil), m.currentStream())
		if len(args) > 0 {
			m.thread.current = m.streamIn(args[0])
		}
	case policyKind:
		m.poke(m.hidden(p, dataName, nil), m.newPolicy(args, t.container.ordered))
	case tensorKind, mapKind:
		m.node(p).contents = opaqueState
		if t.container.kind == tensorKind && len(args) == 1 {
			m.assignContainer(p, args[0], s)
		} else if t.container.kind == mapKind && braces && (t.elem.is(streamKind) || t.elem.is(eventKind) || t.elem.is(pointerKind)) {
			for _, entry := range args[:min(len(args), mostCellsCopied)] {
				m.mapMethod(p, "insert", []value{entry}, s)
			}
		}
	default:
		m.fill(p, args, s)
	}
}

// fill gives a smart pointer, view or box its one value.
func (m *machine) fill(p place, args []value, s site) {
	held := m.hidden(p, dataName, pointerTo(p.typ.elem))
	if kind := p.typ.container.kind; kind == boxKind || kind == atomicKind {
		engaged := len(args) > 0 && (p.typ.name.String() != "function" || !isZero(args[0]))
		if held.typ = p.typ.elem; engaged {
			m.construct(held, args[:1], s)
		}
		if m.poke(m.hidden(p, sizeName, intType), constant(int64(flag(engaged)))); engaged && m.typeOf(args[0]) == nil && m.isNumeric(m.load(args[0], site{})) {
			m.poke(m.hidden(p, sizeName, intType), m.unknown()) // it may be another such box, and empty
		}
		return
	}
	v := value(constant(0))
	if len(args) > 0 {
		v = m.convert(m.load(args[0], s), held.typ, s)
	}
	if m.poke(held, v); len(args) > 1 && p.typ.container.kind == viewKind {
		m.poke(m.hidden(p, sizeName, intType), m.number(args[1]))
	} else if len(args) > 1 {
		m.poke(m.hidden(p, callName, nil), m.load(args[1], s))
	}
}

func (m *machine) constructSequence(p place, args []value, braces bool, s site) {
	t := p.typ
	if t.name == stringName && len(args) < 2 {
		m.node(p).contents = opaqueState // text is everywhere, and hardly ever a buffer
		m.setText(p, args...)
		return
	}
	if t.container.ordered {
		in := m.streamAmong(args)
		if in == nil {
			in = m.unknown()
		}
		m.poke(m.hidden(p, streamName, nil), in)
	}
	var first pointer
	if len(args) > 0 {
		first, _ = m.narrow(m.load(args[0], s), m.guard).(pointer)
	}
	switch {
	case len(args) == 0:
		m.resize(p, linear.Term{}, s)
		return
	case braces && !t.container.ordered:
		m.resize(p, linear.Of(int64(len(args))), s)
		for i, arg := range args[:min(len(args), mostCellsCopied)] {
			m.constructElement(p, linear.Of(int64(i)), []value{arg}, s)
		}
	case first.block != nil && len(args) > 1:
		size := m.number(m.arithmetic("-", m.load(args[1], s), first)).Term
		m.resize(p, size, s)
		m.transfer(p, first, size, s)
		return
	case t.name.String() == "device_scalar":
		m.resize(p, linear.Of(1), s)
	default:
		m.resize(p, m.number(args[0]).Term, s)
		if t.elem.is(classKind) || t.elem.is(containerKind) {
			if model, ok := args[len(args)-1].(place); ok && len(args) > 1 && m.node(model).temporary {
				// Each element is a copy of it, and none takes it over.
				m.node(model).temporary = false
				defer func() { m.node(model).temporary = true }()
			}
			for i := range m.followedCount(graph.SizeOf(m.count(p))) {
				m.constructElement(p, linear.Of(i), args[1:min(2, len(args))], s)
			}
		}
	}
	m.allocateStorage(p, s)
}

func (m *machine) constructElement(p place, i linear.Term, args []value, s site) {
	if p.typ.container.memory == graph.DeviceMemory {
		return
	}
	m.each(m.element(p, i, s), func(v value) value {
		if element, ok := v.(place); ok {
			m.touch(element, graph.Write, s)
			m.construct(element, args, s)
		}
		return nil
	})
}

// allocateStorage emits the allocation of a sequence on the device.
func (m *machine) allocateStorage(p place, s site) {
	data, ok := m.data(p, s).(pointer)
	if !ok || p.typ.container.memory != graph.DeviceMemory {
		return
	}
	op := &graph.Op{Kind: graph.Alloc, Name: p.typ.name.String(), Library: true, Bytes: data.block.size}
	op.Accesses = []graph.Access{m.expose(data, data.block.size, 0)}
	if p.typ.container.ordered {
		op.Stream = m.toStream(m.peek(m.hidden(p, streamName, nil)))
	}
	if m.emit(s, op); !p.typ.container.ordered {
		fill := &graph.Op{Kind: graph.Kernel, Name: op.Name, Library: true, Blocking: true, Implied: true, Stream: m.defaultStream(), Choice: graph.NoStreamForm}
		fill.Accesses = []graph.Access{m.expose(data, data.block.size, graph.Write)}
		m.emit(s, fill)
	}
}

// transfer fills a sequence from a range, which is a blocking copy if either side is on the device.
func (m *machine) transfer(p place, from pointer, count linear.Term, s site) {
	to, ok := m.data(p, s).(pointer)
	size := graph.SizeOf(m.multiply(count, m.sizeOf(from.typ)))
	if ok && !p.typ.container.ordered && (to.block.memory == graph.DeviceMemory || from.block.root().memory == graph.DeviceMemory) {
		op := &graph.Op{Kind: graph.Copy, Name: p.typ.name.String(), Library: true, Blocking: true, Implied: true, Stream: m.defaultStream(), Choice: graph.NoStreamForm}
		m.emitCopy(op, to, from, size, size, graph.AnyDirection, s)
		m.emit(s, &graph.Op{Kind: graph.StreamSync, Name: op.Name, Stream: op.Stream, Assumed: true})
		return
	}
	if ok && !p.typ.container.ordered {
		m.use(from, size, graph.Read, s, "")
		m.use(to, size, graph.Write, s, "")
		m.copyElements(to.block, from.block, 1)
		m.copyCells(to.block, from.block, 1)
	}
}

func (m *machine) assignContainer(p place, v value, s site) {
	from, ok := v.(place)
	if isString(p) {
		defer m.setText(p, v)
	}
	switch kind := p.typ.container.kind; {
	case p.typ.name == stringName && (!ok || len(m.node(from).children) == 0):
		m.node(p).contents = opaqueState
	case ok && from.typ.is(containerKind) && kind == sequenceKind && from.typ.container.kind == sequenceKind &&
		(!m.node(from).temporary || from.typ.container != p.typ.container):
		m.resize(p, m.count(from), s)
		if data, ok := m.data(from, s).(pointer); ok {
			m.transfer(p, data, m.count(from), s)
		}
	case ok && from.typ.is(containerKind):
		m.data(from, s)
		m.copyCells(m.node(p), m.node(from), flag(kind == arrayContainerKind))
		m.node(from).released = m.node(from).released || m.node(from).temporary
		if kind == ownerKind && p.typ.elem != nil {
			m.poke(m.hidden(p, dataName, nil), m.adapt(m.peek(m.hidden(p, dataName, nil)), pointerTo(p.typ.elem)))
		}
	case kind == tensorKind, kind == sequenceKind && m.isNumeric(v):
		m.forget(m.node(p), true)
	default:
		m.construct(p, []value{v}, s)
	}
}
