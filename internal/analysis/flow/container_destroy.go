package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

func (m *machine) destroyContainer(p place, s site) {
	cell, t := m.node(p), p.typ
	held := cell.fields[dataName]
	switch {
	case t.container.kind == streamGuardKind:
		m.thread.current = m.peek(m.hidden(p, streamName, nil))
	case t.container.kind == arrayContainerKind:
		m.destroy(place{cell, linear.Term{}, &typ{kind: arrayKind, elem: t.elem, length: t.length}}, s)
	case t.container.kind == boxKind && t.elem.is(classKind) && held != nil && held.class != nil:
		m.destroy(place{block: held, typ: t.elem}, s)
		held.class = nil
	case t.container.kind == tupleKind:
		for i, id := range slices.Backward(tupleFields) {
			if part := cell.fields[id]; part != nil && part.copyOf == nil {
				m.destroyElement(place{block: part, typ: t.typeArg(i)}, s)
			}
		}
	case held == nil || held.val == nil:
	case t.container.kind == mapKind && cell.copyOf == nil && !cell.copied:
		if data, ok := m.narrow(held.val, m.guard).(pointer); ok {
			m.destroyElements(t, data, s)
		}
	case t.container.kind == ownerKind || t.container.kind == sharedKind && cell.copyOf == nil && !cell.copied:
		m.each(m.narrow(held.val, m.guard), func(v value) value { m.destroyOwned(p, v, s); return nil })
	case t.container.kind == sharedKind && cell.copyOf == nil:
		// Whether this is the last owner is not known.
		if owned, ok := m.narrow(held.val, m.guard).(pointer); ok && owned.typ.is(classKind) {
			m.unknownCall(0, []value{owned}, s)
		}
	case t.container.kind == sequenceKind:
		if data, ok := m.narrow(held.val, m.guard).(pointer); ok {
			m.destroySequence(p, data, s)
		}
	}
}

func (m *machine) destroyOwned(owner place, v value, s site) {
	deleter := m.node(owner).fields[callName]
	switch t := owner.typ.typeArg(1); {
	case isZero(v) && (owner.typ.container.kind != sharedKind || deleter == nil):
	case deleter != nil && deleter.val != nil:
		m.callValue(deleter.val, []value{v}, s)
	case t.is(classKind):
		m.callValue(place{block: m.newVariable(0), typ: t}, []value{v}, s)
	case t == nil:
		m.deleteObject(v, s)
	}
}

func (m *machine) destroyElement(element value, s site) {
	if p, ok := element.(place); ok && (p.typ.is(classKind) || p.typ.is(containerKind)) && m.node(p).written {
		m.destroy(p, s)
		m.node(p).written = false
	}
}

func (m *machine) destroyElements(t *typ, data pointer, s site) {
	if (t.elem.is(classKind) || t.elem.is(containerKind)) && data.block.written {
		for _, cell := range slices.Backward(append([]*block{data.block}, data.block.children...)) {
			if !cell.isField {
				m.destroyElement(place{block: cell, typ: t.elem}, s)
			}
		}
	}
}

func (m *machine) destroySequence(p place, data pointer, s site) {
	t := p.typ
	m.destroyElements(t, data, s)
	if data.block.memory == graph.Pageable || data.block.memory == graph.UnknownMemory {
		m.release(data.block, s)
		return
	}
	op := &graph.Op{Kind: graph.Free, Name: t.name.String(), Library: true, Blocking: !t.container.ordered, Implied: true}
	if op.Accesses = []graph.Access{m.accessTo(data, data.block.size, 0)}; t.container.ordered {
		op.Stream, op.Accesses[0].Mode = m.toStream(m.peek(m.hidden(p, streamName, nil))), graph.Write
	}
	m.emit(s, op)
}
