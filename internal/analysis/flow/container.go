package flow

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

var (
	dataName, sizeName, streamName = name.Of("$data"), name.Of("$size"), name.Of("$stream")
	derefName, indexName, callName = name.Of("operator*"), name.Of("operator[]"), name.Of("operator()")
	stringName                     = name.Of("string")
	allocateName                   = name.Of("allocate")
	tupleFields                    = []name.ID{name.Of("first"), name.Of("second"), name.Of("$2"), name.Of("$3"), name.Of("$4"), name.Of("$5")}
)

func (m *machine) hidden(p place, id name.ID, t *typ) place {
	return place{block: m.fieldOf(m.node(p), id), typ: t}
}

// storageKind returns the memory that a sequence's allocator gives.
func (m *machine) storageKind(t *typ, s site) graph.Memory {
	allocator := t.typeArg(1)
	if allocator == nil || allocator.name.String() == "allocator" && !allocator.is(classKind) {
		return t.container.memory
	}
	if found, owner := m.sema.member(allocator, allocateName); len(found) > 0 {
		first, object := len(m.ops), place{block: m.newVariable(0), typ: allocator}
		made, ok := m.toPointer(m.load(m.callDeclared(object, found, owner, ir.Segment{Name: allocateName}, []value{m.unknown()}, s), s), nil)
		for _, op := range m.ops[first:] {
			op.Library = true
		}
		if ok {
			return made.block.root().memory
		}
	}
	if !allocator.is(classKind) && strings.Contains(allocator.name.String(), "pinned") {
		return graph.Pinned // Thrust's own allocators
	}
	return graph.UnknownMemory
}

// data returns the address of a container's first element.
func (m *machine) data(p place, s site) value {
	t := p.typ
	if t.container.kind == arrayContainerKind {
		m.node(p).isArray = true
		return pointer{block: m.node(p), typ: t.elem}
	}
	field := m.hidden(p, dataName, pointerTo(t.elem))
	if kind := t.container.kind; field.block.val == nil && field.block.copyOf == nil && (kind == sequenceKind || kind == mapKind) {
		b := m.newRegion(0, field.block.contents)
		if known := m.knownShape(field.block); known != nil {
			b.shape = known.elem
		}
		b.born, b.memory, b.contained, b.holder = field.block.born, m.storageKind(t, s), true, field.block
		b.exposed = b.memory == graph.DeviceMemory && !t.container.ordered // the host reaches its elements only by copies
		field.block.val = pointer{block: b, typ: t.elem}
	}
	return m.peek(field)
}

func (m *machine) count(p place) linear.Term {
	if p.typ.container.kind == arrayContainerKind && p.typ.length != nil {
		return m.lengthOf(p.typ).Term
	}
	return m.number(m.peek(m.hidden(p, sizeName, intType))).Term
}

func (m *machine) element(p place, i linear.Term, s site) value {
	return m.dereference(m.each(m.data(p, s), func(data value) value {
		if start, ok := m.toPointer(data, nil); ok {
			return m.advance(start, i)
		}
		return data
	}), s)
}

// elementsOf returns the length of what a range-based loop runs over, and a way to reach each element.
func (m *machine) elementsOf(v value, s site) (linear.Term, func(linear.Term) value) {
	if l, ok := v.(*list); ok {
		return linear.Of(int64(len(l.items))), func(i linear.Term) value {
			if n, ok := i.Value(); ok && n < int64(len(l.items)) {
				return l.items[n]
			}
			return m.unknown()
		}
	}
	p, ok := m.narrow(v, m.guard).(place)
	switch {
	case ok && p.typ.is(containerKind) && p.typ.container.kind != mapKind:
		return m.count(p), func(i linear.Term) value { return m.element(p, i, s) }
	case ok && p.typ.is(arrayKind) && p.typ.length != nil:
		return m.lengthOf(p.typ).Term, func(i linear.Term) value { return place(m.advance(pointer{p.block, p.offset, p.typ.elem}, i)) }
	case ok && p.typ.is(classKind):
		begin := m.load(m.callMember(p, ir.Segment{Name: name.Of("begin")}, nil, s), s)
		if start, ok := begin.(pointer); ok {
			end := m.load(m.callMember(p, ir.Segment{Name: name.Of("end")}, nil, s), s)
			return m.number(m.arithmetic("-", end, start)).Term, func(i linear.Term) value { return place(m.advance(start, i)) }
		}
	}
	items := pointer{block: m.newRegion(0, opaqueState)}
	return m.unknown().Term, func(i linear.Term) value { return place(m.advance(items, i)) }
}

func (m *machine) resize(p place, n linear.Term, s site) {
	m.poke(m.hidden(p, sizeName, intType), integer{Term: n})
	alternatives(m.data(p, s), func(v value) {
		if data, ok := v.(pointer); ok {
			data.block.size, data.block.made = graph.SizeOf(m.multiply(n, m.sizeOf(p.typ.elem))), m.span(s)
			if data.block.buffer != nil {
				data.block.buffer.Size = graph.Size{}
			}
		}
	})
}

func (m *machine) streamAmong(args []value) value {
	for _, arg := range args {
		if t := m.typeOf(arg); t.is(streamKind) || t.is(containerKind) && t.container.kind == streamOwnerKind || t != nil && streamCarriers[t.name] {
			return m.streamIn(arg)
		}
		if info := m.infoOf(arg); info != nil && info.stream != nil {
			return arg
		}
	}
	return nil
}

// copyElement emits the copy behind one use of a device vector's element on the host.
func (m *machine) copyElement(element pointer, mode graph.Mode, s site) {
	op := &graph.Op{Kind: graph.Copy, Name: "device_reference", Library: true, Blocking: true, Implied: true, Stream: m.defaultStream()}
	to, from, size := pointer{block: m.newVariable(0), typ: element.typ}, element, graph.SizeOf(m.sizeOf(element.typ))
	if mode.Changes() {
		to, from = from, to
	}
	m.emitCopy(op, to, from, size, size, graph.AnyDirection, s)
}

func (m *machine) convertContainer(p place, to *typ) value {
	switch kind := p.typ.container.kind; {
	case kind == streamOwnerKind:
		return m.peek(m.hidden(p, streamName, nil))
	case kind == ownerKind, kind == sharedKind, kind == viewKind && to.is(pointerKind):
		return m.data(p, site{})
	case kind == atomicKind:
		return m.containerMethod(p, name.Of("load"), nil, site{})
	case kind == boxKind && to.is(boolKind):
		return m.peek(m.hidden(p, sizeName, intType))
	case kind == boxKind && !p.typ.elem.is(classKind), kind == policyKind:
		return m.peek(m.hidden(p, dataName, p.typ.elem))
	}
	return nil
}
