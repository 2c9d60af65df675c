package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

// containerMethod calls a method of a library class. A type after the arguments is the method's template argument.
func (m *machine) containerMethod(p place, id name.ID, args []value, s site) value {
	var typed *typ
	if n := len(args); n > 0 {
		if t, ok := args[n-1].(*typ); ok {
			typed, args = t, args[:n-1]
		}
	}
	method := id.String()
	if isString(p) && method == "compare" && len(args) == 1 {
		return m.textOrder(p, args[0])
	} else if isString(p) && !textReaders[method] {
		m.setText(p)
	}
	var result value
	switch p.typ.container.kind {
	case sequenceKind, arrayContainerKind, viewKind:
		result = m.sequenceMethod(p, method, args, s)
	case ownerKind, sharedKind:
		result = m.pointerMethod(p, method, args, s)
	case boxKind:
		result = m.boxMethod(p, method, args, s)
	case atomicKind:
		// Reading an atomic is how a callback or another thread is waited for.
		if m.callbacks > 0 {
			m.mayWaitForAll(s, "an atomic access")
		}
		return m.unknown()
	case mapKind:
		result = m.mapMethod(p, method, args, s)
	case tupleKind:
		if slices.Contains(tupleFields, id) {
			return m.callValue(m.fieldNamed(p, id), args, s)
		}
	case tensorKind:
		return m.tensorMethod(p, method, typed, args, s)
	case streamOwnerKind:
		return m.callUnknownMethod(m.peek(m.hidden(p, streamName, nil)), id, args, s)
	case policyKind:
		return m.callUnknownMethod(m.peek(m.hidden(p, dataName, nil)), id, args, s)
	case threadKind:
		return m.callUnknownMethod(m.unknown(), id, nil, s)
	}
	if result == nil {
		m.forget(m.node(p), false)
		return m.unknownCall(id, args, s)
	}
	return result
}

func (m *machine) sequenceMethod(p place, method string, args []value, s site) value {
	argument := func(i int) linear.Term {
		if i >= len(args) {
			return linear.Term{}
		}
		return m.number(args[i]).Term
	}
	if p.typ.container.ordered {
		if v := m.orderedMethod(p, method, args, s); v != nil {
			return v
		}
	}
	switch method {
	case "data", "begin", "cbegin", "c_str", "get":
		return m.data(p, s)
	case "end", "cend":
		return m.arithmetic("+", m.data(p, s), integer{Term: m.count(p)})
	case "size", "length":
		return integer{Term: m.count(p)}
	case "empty":
		return m.boolean(m.notPositive(m.count(p)))
	case "operator[]", "at", "front", "operator*":
		return m.element(p, argument(0), s)
	case "back", "top":
		return m.element(p, m.count(p).Plus(-1), s)
	case "push_back", "emplace_back", "push":
		n := m.count(p)
		m.constructElement(p, n, args, s)
		m.resize(p, n.Plus(1), s)
		return m.element(p, n, s)
	case "first":
		return m.temporary(p.typ, []value{m.data(p, s), integer{Term: argument(0)}}, s)
	case "last":
		return m.sequenceMethod(p, "subspan", []value{integer{Term: m.count(p).Sub(argument(0))}}, s)
	case "subspan":
		count := m.count(p).Sub(argument(0))
		if len(args) > 1 {
			count = argument(1)
		}
		return m.temporary(p.typ, []value{m.arithmetic("+", m.data(p, s), integer{Term: argument(0)}), integer{Term: count}}, s)
	case "pop_back", "pop_front", "pop":
		if method == "pop_front" || p.typ.name.String() == "queue" {
			m.destroyElement(m.element(p, linear.Term{}, s), s)
			m.poke(m.hidden(p, dataName, nil), m.arithmetic("+", m.data(p, s), constant(1)))
		} else {
			m.destroyElement(m.element(p, m.count(p).Plus(-1), s), s)
		}
		m.resize(p, m.count(p).Plus(-1), s)
	case "clear":
		if data, ok := m.data(p, s).(pointer); ok {
			m.destroyElements(p.typ, data, s)
		}
		m.resize(p, linear.Term{}, s)
	case "resize", "assign":
		if data, ok := m.data(p, s).(pointer); ok && method == "assign" {
			m.forgetElements(data)
		}
		if m.count(p).IsZero() || method == "assign" {
			m.constructSequence(p, args, false, s)
		} else if m.resize(p, argument(0), s); p.typ.container.memory == graph.DeviceMemory && !p.typ.container.ordered {
			m.mayWaitForAll(s, "resize")
		}
	case "swap":
		if len(args) == 1 {
			m.swap(p, args[0], s)
		}
	case "fill":
		if data, ok := m.data(p, s).(pointer); ok {
			m.use(data, graph.SizeOf(m.multiply(m.count(p), m.sizeOf(data.typ))), graph.Write, s, "")
			m.forgetElements(data)
		}
	case "reserve", "shrink_to_fit", "capacity":
	default:
		if method == "erase" && len(args) == 1 && same(m.load(args[0], s), m.data(p, s)) {
			m.sequenceMethod(p, "pop_front", nil, s)
			return m.data(p, s)
		}
		if method == "insert" && len(args) == 3 {
			if first, ok := m.load(args[1], s).(pointer); ok && first.typ.isNumber() {
				count := m.number(m.arithmetic("-", m.load(args[2], s), first)).Term
				m.use(first, graph.SizeOf(m.multiply(count, m.sizeOf(first.typ))), graph.Read, s, "")
			}
		}
		if data, ok := m.data(p, s).(pointer); ok {
			m.unknownCall(0, []value{data}, s)
			if reorderingMethods[method] {
				m.forgetElements(data)
			}
		}
		return nil
	}
	return m.unknown()
}

// reorderingMethods leave other elements at the indexes that were known.
var reorderingMethods = map[string]bool{
	"erase": true, "insert": true, "emplace": true, "push_front": true, "emplace_front": true, "remove": true, "remove_if": true, "reverse": true, "sort": true, "splice": true,
}

// forgetElements makes what a range holds unknown, even its pointers and handles.
func (m *machine) forgetElements(first pointer) {
	m.forget(first.block, first.typ != nil && !first.typ.isNumber() && !first.typ.is(voidKind))
}

func (m *machine) mapMethod(p place, method string, args []value, s site) value {
	if method == "clear" {
		m.destroyContainer(p, s)
		if data, ok := m.data(p, s).(pointer); ok {
			m.forgetElements(data)
		}
	}
	if len(args) == 0 {
		return nil
	}
	key, known := constantOf(m.load(args[0], site{}))
	switch entry, isList := args[0].(*list); {
	case method == "erase" && known:
		if held, ok := m.element(p, linear.Of(key), s).(place); ok {
			m.destroyElement(held, s)
			m.node(held).written = false
		}
	case method == "count", method == "contains":
		if m.holdsKey(p, args[0], s) {
			return one
		}
		return m.unknown()
	case method == "find":
		if element, ok := m.element(p, m.number(args[0]).Term, s).(place); ok {
			found := m.newRegion(0, entryState)
			found.fields = map[name.ID]*block{tupleFields[1]: m.node(element)}
			return pointer{block: found, typ: &typ{kind: containerKind, container: containers[name.Of("pair")], args: p.typ.args}}
		}
	case method == "operator[]", method == "at":
		return m.element(p, m.number(args[0]).Term, s)
	case method == "insert" && isList:
		return m.mapMethod(p, "emplace", entry.items, s)
	case (method == "emplace" || method == "try_emplace" || method == "insert_or_assign") && len(args) == 2:
		// Under a key that is not known, it could not be found again.
		if known {
			if method != "insert_or_assign" && m.holdsKey(p, args[0], s) {
				return m.unknown() // the first value stays
			}
			m.constructElement(p, linear.Of(key), args[1:], s)
			return m.unknown()
		}
	}
	return nil
}

func (m *machine) holdsKey(p place, key value, s site) bool {
	held, ok := m.element(p, m.number(key).Term, s).(place)
	if !ok || !m.node(held).written || m.node(held).val == nil {
		return false
	}
	v := m.peek(held)
	return leaves(v) == 1 && (m.infoOf(v) == nil || m.infoOf(v).origin != m.node(held))
}

// orderedMethod handles what RMM's containers add: methods that work in a stream.
func (m *machine) orderedMethod(p place, method string, args []value, s site) value {
	in := m.streamAmong(args)
	switch method {
	case "stream":
		return m.peek(m.hidden(p, streamName, nil))
	case "value", "element", "front_element", "back_element", "set_element", "set_value":
		if in == nil {
			in = m.unknown()
		}
		m.emit(s, &graph.Op{Kind: graph.StreamSync, Name: method, Stream: m.toStream(in), Assumed: true})
		return m.unknown()
	case "release":
		m.node(p).released = true // its storage goes with the result
		return m.unknown()
	case "resize", "set_stream", "shrink_to_fit", "reserve":
		if in != nil {
			m.poke(m.hidden(p, streamName, nil), in)
		}
	}
	return nil
}

func (m *machine) pointerMethod(p place, method string, args []value, s site) value {
	switch method {
	case "get":
		return m.data(p, s)
	case "operator*":
		return m.dereference(m.data(p, s), s)
	case "operator[]":
		return m.element(p, m.number(args[0]).Term, s)
	case "release":
		held := m.data(p, s)
		m.fill(p, nil, s)
		return held
	case "reset":
		m.destroyContainer(p, s)
		m.fill(p, args, s)
		return m.unknown()
	case "swap":
		if len(args) == 1 {
			m.swap(p, args[0], s)
		}
		return m.unknown()
	}
	return nil
}

func (m *machine) boxMethod(p place, method string, args []value, s site) value {
	held := m.hidden(p, dataName, p.typ.elem)
	switch method {
	case "operator*", "value", "get":
		return held
	case "operator()":
		if m.isObject(held) {
			return m.callValue(held, args, s)
		}
		if f := m.peek(held); !m.isNumeric(f) {
			return m.callValue(f, args, s)
		}
		return m.unknownCallable(p.block.label, args, s)
	case "reset":
		m.destroyContainer(p, s)
		m.fill(p, nil, s)
	case "has_value":
		return m.convertContainer(p, boolType)
	case "swap":
		if len(args) == 1 {
			m.swap(p, args[0], s)
		}
	case "emplace":
		m.destroyContainer(p, s)
		m.poke(m.hidden(p, sizeName, intType), constant(1))
		m.construct(held, args, s)
		return held
	}
	return m.unknown()
}

// claim is what the truth of a test such as is_cuda() says about a buffer, should it be asserted.
type claim struct {
	buffer *block
	memory graph.Memory
}

func (m *machine) tensorMethod(p place, method string, typed *typ, args []value, s site) value {
	switch method {
	case "data_ptr", "data", "const_data_ptr", "mutable_data_ptr", "packed_accessor32", "packed_accessor64", "packed_accessor", "accessor":
		return m.adapt(m.data(p, s), pointerTo(typed))
	case "contiguous", "view", "reshape", "flatten", "detach", "squeeze", "unsqueeze":
		return p
	case "is_cuda", "is_pinned":
		result := m.unknown()
		if data, ok := m.data(p, s).(pointer); ok {
			m.infoOf(result).claim = &claim{data.block, graph.DeviceMemory}
			if method == "is_pinned" {
				m.infoOf(result).claim.memory = graph.Pinned
			}
		}
		return result
	case "item", "cpu", "to", "copy_", "nonzero", "equal":
		m.emit(s, &graph.Op{Kind: graph.StreamSync, Name: method, Stream: m.toStream(m.currentStream()), Assumed: true})
	case "numel", "dim", "size", "stride":
		key := linear.Term{}
		if len(args) > 0 {
			key = m.number(args[0]).Term
		}
		return integer{Term: m.apply(method, m.addressOf(m.node(p)), key)}
	}
	return m.unknown()
}

func (m *machine) swap(a, b value, s site) {
	p, okA := a.(place)
	q, okB := b.(place)
	switch {
	case !okA || !okB:
	case m.isObject(p) && m.isObject(q):
		if p.typ.is(containerKind) && q.typ.is(containerKind) {
			m.data(p, s)
			m.data(q, s)
		}
		x, y := m.node(p), m.node(q)
		for _, field := range y.children {
			if field.isField {
				m.fieldOf(x, field.label)
			}
		}
		for _, field := range x.children {
			if field.isField {
				other := m.fieldOf(y, field.label)
				m.swap(place{block: field, typ: field.declaredType}, place{block: other, typ: field.declaredType}, s)
			}
		}
	default:
		x, y := m.load(p, s), m.load(q, s)
		m.store(p, y, s)
		m.store(q, x, s)
	}
}
