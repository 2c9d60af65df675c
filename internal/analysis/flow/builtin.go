package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// builtin is a library function that acts on values rather than on memory or streams. It returns nil if its arguments do not fit.
type builtin func(m *machine, n *ir.Name, args []value, s site) value

var (
	builtins         map[name.ID]builtin
	minName, maxName = name.Of("min"), name.Of("max")
)

func init() {
	builtins = name.Keyed(map[string]builtin{
		"min": extremum, "max": extremum, "move": move, "swap": swapBuiltin, "exchange": exchange, "get": tupleElement,
		"forward": identity, "ref": identity, "cref": identity, "as_const": identity, "launder": identity, "__builtin_expect": identity,
		"static_pointer_cast": identity, "dynamic_pointer_cast": identity, "getStreamFromExternal": identity,
		"raw_pointer_cast": asPointer, "device_pointer_cast": asPointer, "addressof": addressOf, "__builtin_assume_aligned": identity,
		"begin": asMethod, "end": asMethod, "cbegin": asMethod, "cend": asMethod, "data": asMethod, "size": asMethod,
		"make_unique": makeOwner, "make_shared": makeOwner, "make_pair": makeTuple, "make_tuple": makeTuple,
		"next": neighbour, "prev": neighbour, "bind": bind, "bind_front": bindFront, "tie": tie, "make_cudaPitchedPtr": makePitched, "strcmp": compareStrings,
		"async": runAsync, "invoke": invokeBuiltin, "call_once": callOnce, "pthread_create": createThread,
		"get_thrust_policy": policyOf, "setCurrentCUDAStream": setCurrentStream, "getStreamFromPool": poolStream,
		"getDefaultCUDAStream": func(m *machine, _ *ir.Name, _ []value, _ site) value { return stream{m.legacyStream()} },
	})
}

func identity(_ *machine, _ *ir.Name, args []value, _ site) value {
	if len(args) == 0 {
		return nil
	}
	return args[0]
}

func extremum(m *machine, n *ir.Name, args []value, s site) value {
	if len(args) != 2 {
		return m.unknownCall(n.Name, args, s)
	}
	return m.arithmetic(n.Name.String(), m.number(m.load(args[0], s)), m.number(m.load(args[1], s)))
}

func move(m *machine, n *ir.Name, args []value, s site) value {
	if len(args) != 1 {
		defer m.forgetRanges(args)
		return m.unknownCall(n.Name, args, s)
	}
	if p, ok := args[0].(place); ok && m.isObject(p) {
		m.node(p).temporary, m.node(p).moved = true, true
	}
	return args[0]
}

func swapBuiltin(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) != 2 {
		return nil
	}
	m.each(args[0], func(a value) value {
		return m.each(args[1], func(b value) value { m.swap(a, b, s); return nil })
	})
	return m.unknown()
}

func exchange(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) != 2 {
		return nil
	}
	old := m.load(args[0], s)
	m.assign(args[0], m.load(args[1], s), s)
	return old
}

func tupleElement(m *machine, n *ir.Name, args []value, _ site) value {
	if index := m.templateArgs(n.Args); len(index) == 1 && len(args) == 1 {
		if i, ok := constantOf(m.valueOf(index[0])); ok && i >= 0 {
			return m.component(args[0], int(i))
		}
	}
	return nil
}

func asPointer(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) != 1 {
		return nil
	}
	return m.convert(m.load(args[0], s), pointerTo(nil), s)
}

func addressOf(m *machine, _ *ir.Name, args []value, _ site) value {
	if len(args) != 1 {
		return nil
	}
	return m.each(args[0], m.addressValue)
}

func asMethod(m *machine, n *ir.Name, args []value, s site) value {
	p, ok := identity(m, n, args, s).(place)
	switch {
	case !ok:
		return nil
	case !p.typ.is(arrayKind):
		return m.callMember(p, n.Segment, nil, s)
	case n.Name.String() == "size":
		return integer{Term: m.lengthOf(p.typ).Term}
	case n.Name.String() == "end" || n.Name.String() == "cend":
		return m.advance(pointer{p.block, p.offset, p.typ.elem}, m.lengthOf(p.typ).Term)
	}
	return m.load(p, s)
}

func makeOwner(m *machine, n *ir.Name, args []value, s site) value {
	kind := name.Of("unique_ptr")
	if n.Name.String() == "make_shared" {
		kind = name.Of("shared_ptr")
	}
	t := containerType(kind, m.templateArgs(n.Args)...)
	var count graph.Size
	if t.typeArg(0).is(arrayKind) && len(args) > 0 {
		count, args = graph.SizeOf(m.number(args[0]).Term), nil
	}
	return m.temporary(t, []value{m.allocateObject(t.elem, count, args, s)}, s)
}

func makeTuple(m *machine, _ *ir.Name, args []value, s site) value {
	t := containerType(name.Of("tuple"))
	for _, arg := range args {
		if given := m.typeOf(arg); given != nil {
			t.args = append(t.args, given)
		} else {
			t.args = append(t.args, &typ{})
		}
	}
	return m.temporary(t, []value{&list{items: args}}, s)
}

func neighbour(m *machine, n *ir.Name, args []value, s site) value {
	if len(args) == 0 || !m.typeOf(m.load(args[0], site{})).is(pointerKind) {
		return nil
	}
	operator, by := "+", value(constant(1))
	if n.Name.String() == "prev" {
		operator = "-"
	}
	if len(args) > 1 {
		by = m.load(args[1], s)
	}
	return m.arithmetic(operator, m.load(args[0], s), by)
}

func makePitched(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) == 0 {
		return nil
	}
	made := m.newVariable(0)
	m.poke(place{block: m.fieldOf(made, name.Of("ptr"))}, m.load(args[0], s))
	return place{block: made}
}

func runAsync(m *machine, _ *ir.Name, args []value, s site) value {
	task := slices.IndexFunc(args, func(v value) bool { return !m.isNumeric(m.load(v, site{})) })
	if task < 0 {
		return nil
	}
	m.inThread(s, func() { m.callWithObject(args[task], args[task+1:], s) })
	return m.unknown()
}

func invokeBuiltin(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) == 0 {
		return nil
	}
	return m.callWithObject(args[0], args[1:], s)
}

func callOnce(m *machine, n *ir.Name, args []value, s site) value {
	if len(args) < 2 {
		return nil
	}
	if once, ok := args[0].(place); ok && m.program && (m.node(once).called || m.guard == m.alive) {
		// From main, it is known whether this is the first time.
		if cell := m.node(once); !cell.called {
			cell.called = true
			invokeBuiltin(m, n, args[1:], s)
		}
		return m.unknown()
	}
	m.persistent++
	m.branch(m.conds.Atom(), func() value { return invokeBuiltin(m, n, args[1:], s) }, func() value { return nil })
	m.persistent--
	return m.unknown()
}

func createThread(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) != 4 {
		return nil
	}
	m.inThread(s, func() { m.callValue(args[2], args[3:], s) })
	return constant(0)
}

// callWithObject calls as std::invoke does: a method takes its object as the first argument.
func (m *machine) callWithObject(target value, args []value, s site) value {
	if f, ok := target.(*function); ok && len(args) > 0 && len(f.candidates) > 0 && f.candidates[0].Class != nil && !f.candidates[0].Has(skeleton.Static) {
		object, ok := args[0].(place)
		if !ok || !m.isObject(object) {
			object, ok = m.dereference(m.load(args[0], s), s).(place)
		}
		if ok {
			return m.callMember(object, f.name.Segment, args[1:], s)
		}
	}
	return m.callValue(target, args, s)
}

func policyOf(m *machine, _ *ir.Name, args []value, _ site) value { return m.newPolicy(args, true) }

func setCurrentStream(m *machine, _ *ir.Name, args []value, _ site) value {
	if len(args) != 1 {
		return nil
	}
	m.thread.current = m.choose(m.guard, m.streamIn(args[0]), m.currentStream())
	return m.unknown()
}

func poolStream(m *machine, _ *ir.Name, _ []value, s site) value {
	return m.createStream(graph.NonBlocking, s)
}

// newPolicy returns a Thrust policy for the stream among args, or for the default stream.
func (m *machine) newPolicy(args []value, returnsEarly bool) *handle {
	h := &handle{stream: m.newVariable(0), policy: true, returnsEarly: returnsEarly, described: true}
	if len(args) > 0 {
		if h.stream.val = m.streamAmong(args); h.stream.val == nil {
			h.stream.val = m.streamIn(args[0])
		}
	}
	return h
}

// libraryValue returns a constant of a library that is no number, or nil.
func (m *machine) libraryValue(n *ir.Name) value {
	qualified := len(n.Scope) > 0
	switch word := n.Name.String(); {
	case word == "par_nosync", word == "par" && qualified && n.Scope[0].Name.String() != "std", word == "device" && qualified && n.Scope[0].Name.String() == "thrust":
		return m.newPolicy(nil, word == "par_nosync")
	case (word == "host" || word == "seq") && qualified && n.Scope[0].Name.String() == "thrust":
		return &handle{stream: m.newVariable(0), policy: true, onHost: true}
	case word == "nullopt":
		return &list{}
	case word == "cuda_stream_default":
		return integer{}
	case word == "cuda_stream_per_thread":
		return integer{Term: linear.Of(perThreadHandle)}
	}
	return nil
}
