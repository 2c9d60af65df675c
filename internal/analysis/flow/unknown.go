package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// A name may silence a finding, never raise one.
var (
	waitLike        = regexp.MustCompile(`(?i)(^|[^a])sync|wait|finish|fence|drain|block_?until|swap_?buffers|^present$|^hip(Memcpy(2D|3D|DtoH|FromSymbol)?|Free)$`)
	hostBarrier     = regexp.MustCompile(`^(MPI_|pthread_|omp_|__sync)|sync_with_stdio|^waitKey$`)
	deviceLike      = regexp.MustCompile(`(?i)(set|select|use|choose|find).*(device|gpu)|(device|cuda)(guard|scope)`)
	signalLike      = regexp.MustCompile(`^pthread_(cond|barrier)_.*wait|atomic|^__sync_`)
	assertLike      = regexp.MustCompile(`(?i)assert|check`)
	pinLike         = regexp.MustCompile(`(?i)regist|(^|_)pin|pinned`)
	policyLike      = regexp.MustCompile(`(?i)policy|(^|_)exec($|_)`)
	environmentLike = regexp.MustCompile(`(?i)(^|_)env($|_)`)
	traitsByName    sync.Map
)

// nameTraits is what an unknown function's name suggests.
type nameTraits struct{ waits, meetsThreads, pins, setsDevice, relaxesCapture bool }

func traitsOf(id name.ID) nameTraits {
	known, ok := traitsByName.Load(id)
	if !ok {
		word := id.String()
		known = nameTraits{
			waits: waitLike.MatchString(word) && !hostBarrier.MatchString(word), meetsThreads: signalLike.MatchString(word),
			pins: pinLike.MatchString(word), setsDevice: deviceLike.MatchString(word), relaxesCapture: strings.Contains(word, "StreamCaptureMode"),
		}
		traitsByName.Store(id, known)
	}
	traits, _ := known.(nameTraits)
	return traits
}

// spells reports whether the call's i-th argument is a variable, field, call or object whose own name matches.
func (s site) spells(i int, pattern *regexp.Regexp) bool {
	if s.call == nil || i < 0 || i >= len(s.call.Args) {
		return false
	}
	x := s.call.Args[i]
	if call, ok := x.(*ir.Call); ok {
		x = call.Func
	}
	switch x := x.(type) {
	case *ir.Name:
		return pattern.MatchString(x.Name.String())
	case *ir.Member:
		return pattern.MatchString(x.Name.String())
	case *ir.List:
		return x.Type != nil && len(x.Type.Path) > 0 && pattern.MatchString(x.Type.Path[len(x.Type.Path)-1].Name.String())
	}
	return false
}

func mentionsWait(d *index.Decl) bool { return slices.ContainsFunc(d.Mentions(), soundsLikeWait) }

func soundsLikeWait(id name.ID) bool { return traitsOf(id).waits }

func (m *machine) mayWaitForAll(s site, by string) {
	m.emit(s, &graph.Op{Kind: graph.DeviceSync, Name: by, Device: graph.AnyDevice, Assumed: true})
}

// mostReach is how many pointers deep an unknown call is taken to look.
const mostReach = 3

// reachable visits a value and what can be reached from it.
func (m *machine) reachable(v value, depth int, visit func(value)) {
	alternatives(v, func(v value) {
		visit(v)
		var cell *block
		switch v := v.(type) {
		case place:
			if cell = m.existingNode(v); cell != nil && !m.isObject(v) && !v.typ.is(arrayKind) {
				if held := m.narrow(cell.val, m.guard); depth < mostReach || !m.holdsPlace(held) {
					m.reachable(held, depth+flag(m.holdsPlace(held)), visit)
				}
				return
			}
		case pointer:
			cell = m.existingNode(place(v))
			depth++
		case *list:
			for _, item := range v.items {
				m.reachable(item, depth, visit)
			}
		case *partial:
			m.reachable(&list{items: v.args}, depth+1, visit)
		case *closure:
			for _, id := range v.names {
				if depth < mostReach {
					m.reachable(v.captured[id], depth+1, visit)
				}
			}
		}
		if cell != nil && depth < mostReach {
			m.reachableFromCell(cell, depth, visit)
		}
	})
}

func (m *machine) reachableFromCell(cell *block, depth int, visit func(value)) {
	if cell.visiting {
		return // objects can refer to each other
	}
	cell.visiting = true
	defer func() { cell.visiting = false }()
	if cell.exposed && cell.isField {
		visit(pointer{block: cell})
	}
	if _, isNumber := cell.val.(integer); isNumber {
		visit(cell.val)
	} else if cell.val != nil {
		m.reachable(cell.val, depth, visit)
	}
	for _, child := range cell.children[:min(len(cell.children), mostCellsCopied/(1+4*depth*depth))] {
		m.reachableFromCell(child, depth, visit)
	}
}

// forgetTarget forgets what a callee that is given v by address or reference may have changed.
func (m *machine) forgetTarget(v value) {
	alternatives(v, func(v value) {
		var p place
		switch v := v.(type) {
		case pointer:
			p = place(v)
		case place:
			p = v
		default:
			return
		}
		if m.kernel != nil && p.block.root().id <= m.kernel.lastHostBlock {
			return
		}
		cell := m.node(p)
		// A lone pointer or handle that is passed by address is there to be set.
		if lone := !m.isObject(p) && !p.block.isArray && (p.block.variable || p.block.isField || cell != p.block); lone {
			m.forget(cell, true)
		} else if len(p.block.children) < mostCellsCopied {
			m.forget(p.block, false)
		}
	})
}

// unknownCall stands for a call that cannot be followed. It may wait on the streams and events that it
// receives and do anything to the buffers; otherwise it is taken not to wait, unless its name says so.
func (m *machine) unknownCall(id name.ID, args []value, s site) value {
	loaded := make([]value, len(args))
	for i, arg := range args {
		loaded[i] = m.load(arg, s.argument(i, len(args)))
	}
	if m.kernel != nil {
		return m.unknownOnDevice(id, loaded, s)
	}
	subtractsClocks := len(loaded) >= 2 && m.pairClocks(loaded[0], loaded[1])
	m.noteAssertion(id, loaded)
	m.completeRequests()
	op := &graph.Op{Kind: graph.Unknown, Name: id.String()}
	var seen []value
	pins := traitsOf(id).pins
	for i, arg := range args {
		if t := m.typeOf(arg); t.is(streamKind) || t != nil && streamCarriers[t.name] {
			loaded[i] = m.each(m.streamIn(arg), func(v value) value { return stream{m.toStream(v)} })
		} else if t.is(eventKind) {
			loaded[i] = m.each(loaded[i], func(v value) value { return event{m.toEvent(v)} })
		}
		m.reachable(loaded[i], 0, func(v value) {
			v = m.asHandle(v)
			if p, isPointer := v.(pointer); m.isNumeric(v) || isPointer && !p.block.isExposed() && !pins {
				return
			}
			if !slices.ContainsFunc(seen, func(other value) bool { return same(v, other) }) && len(seen) < mostAccesses {
				seen = append(seen, v)
				m.handOver(v, op, s)
			}
		})
		m.forgetTarget(loaded[i])
		if p, ok := arg.(place); ok && id != 0 && m.isObject(p) {
			// The callee may keep it, or a share of it.
			m.node(p).copied, m.node(p).released = true, m.node(p).released || m.node(p).moved || m.node(p).temporary && !p.typ.is(classKind)
		}
		if p, ok := arg.(place); ok && (m.node(p).val == nil || isZero(loaded[i])) && !p.typ.isNumber() && !token.LooksLikeMacro(id) {
			m.forgetTarget(p) // a null pointer or handle may be a reference that the callee sets
		}
	}
	if len(op.Accesses) > 0 {
		m.emit(s, op)
	}
	m.callGiven(id, loaded, s)
	if traitsOf(id).relaxesCapture {
		for _, open := range m.capturing {
			open.Relaxed = true
		}
	}
	if soundsLikeWait(id) || m.callbacks > 0 && traitsOf(id).meetsThreads {
		m.mayWaitForAll(s, id.String())
	} else if len(args) > 0 && traitsOf(id).setsDevice {
		m.thread.switches++
		m.thread.device = constant(graph.AnyDevice)
	}
	if subtractsClocks {
		return m.unknown()
	}
	return m.derive(loaded...)
}

// asHandle returns the stream, event or handle that a symbol has been used as, or v itself.
func (m *machine) asHandle(v value) value {
	switch info := m.infoOf(v); {
	case info == nil:
	case info.stream != nil:
		return stream{info.stream}
	case info.event != nil:
		return event{info.event}
	case info.handle != nil:
		return info.handle
	case info.object != nil:
		return pointer{block: info.object}
	}
	return v
}

func (m *machine) handOver(v value, call *graph.Op, s site) {
	switch v := v.(type) {
	case stream:
		m.emit(s, &graph.Op{Kind: graph.StreamSync, Name: call.Name, Stream: v.Stream, Assumed: true})
	case event:
		v.Fresh, v.Opaque = false, true
		m.emit(s, &graph.Op{Kind: graph.EventSync, Name: call.Name, Event: v.Event, Assumed: true})
	case *handle:
		m.each(m.streamOfHandle(v), func(in value) value {
			m.handOver(stream{m.toStream(in)}, call, s)
			return nil
		})
		if strings.Contains(strings.ToLower(call.Name), "stream") {
			v.stream.val = m.unknown()
		}
	case capture:
		v.Updated = true
	case pointer:
		if v.block.isExposed() && len(call.Accesses) < mostAccesses {
			call.Accesses = append(call.Accesses, m.accessTo(v, graph.Size{}, graph.Maybe))
		}
		if traitsOf(name.Of(call.Name)).pins {
			v.block.root().memory = graph.UnknownMemory
		}
	case place:
		m.handOver(pointer(v), call, s)
		if v.typ.is(classKind) && m.node(v).contents != freshState && slices.ContainsFunc(fieldsOf(v.typ), holdsStream) {
			m.handOver(stream{m.toStream(m.unknown())}, call, s)
		}
	}
}

// callGiven runs the lambdas that an unknown function receives, as the dispatch macros of PyTorch do.
// Only such a macro is known to run its lambda at once; for any other callee, it is analysed by itself.
func (m *machine) callGiven(id name.ID, args []value, s site) {
	for _, arg := range args {
		c, ok := arg.(*closure)
		switch {
		case !ok:
			if m.isCallableThatWaits(arg) {
				m.mayWaitForAll(s, "a function object")
			}
		case token.LooksLikeMacro(id):
			m.invokeClosure(c, nil, s)
		case len(c.code.Params) == 0 || m.mode.Probe:
			m.inThread(s, func() { m.invokeClosure(c, nil, s) })
		case c.waits:
			m.mayWaitForAll(s, "a function object")
		}
	}
}

func (m *machine) isCallableThatWaits(v value) bool {
	var candidates []index.Found
	switch v := v.(type) {
	case *function:
		candidates = v.candidates
	case place:
		candidates, _ = m.sema.member(v.typ, callName)
	}
	return slices.ContainsFunc(candidates, func(f index.Found) bool { return f.Kind == skeleton.Function && mentionsWait(f.Decl) })
}

func (m *machine) noteAssertion(id name.ID, args []value) {
	if len(args) == 0 {
		return
	}
	if info := m.infoOf(args[0]); info != nil && info.claim != nil && assertLike.MatchString(id.String()) {
		info.claim.buffer.memory = info.claim.memory
	}
}

// streamMethods return the stream that a wrapper such as rmm::cuda_stream_view or c10::cuda::CUDAStream holds.
var streamMethods = name.SetOf("value", "stream", "get", "view")

// callUnknownMethod calls a method of an object whose class is not in sight.
func (m *machine) callUnknownMethod(object value, id name.ID, args []value, s site) value {
	held, t := object, m.typeOf(object)
	if p, ok := object.(place); ok && !m.isObject(p) {
		held = m.load(p, s)
	}
	_, isStream := m.asHandle(held).(stream)
	if h, ok := held.(*handle); ok && h.policy {
		return m.newPolicy(args, h.returnsEarly)
	} else if (isStream || t.is(streamKind)) && streamMethods[id] && len(args) == 0 {
		return held
	}
	if rows := cudaapi.LookupMethod(id.String()); len(rows) > 0 && (rows[0].Effect != cudaapi.SyncStream || isStream || t.is(streamKind) || t != nil && streamCarriers[t.name]) {
		return m.callRows(rows, id, append([]value{object}, args...), s)
	}
	if m.thread.current != nil && (id.String() == "item" || id.String() == "cpu") {
		m.handOver(stream{m.toStream(m.currentStream())}, &graph.Op{Name: id.String()}, s) // of a tensor that an operator returned
	}
	if m.kernel != nil && id.String() == "thread_rank" {
		return integer{Term: m.newSymbol(symbolInfo{variation: ranging}).Term()} // in a cooperative group
	}
	if m.othersWait {
		m.mayWaitForAll(s, id.String())
	}
	if id.String() == "on" && len(args) == 1 {
		return m.newPolicy(args, false)
	}
	if len(args) == 0 && id.String() == "get_thrust_policy" {
		return m.newPolicy([]value{object}, true)
	}
	if len(args) > 0 || soundsLikeWait(id) || m.kernel != nil {
		return m.unknownCall(id, append(args, held), s)
	}
	// Without arguments it is taken for an accessor, which gives the same result each time.
	if clock := m.clockOf(held); clock != nil {
		return m.derive(m.clockValue(clock))
	}
	result, ok := m.fieldNamed(object, name.Of(id.String()+"()")).(place)
	if !ok {
		return m.unknown()
	}
	if result.block.contents = opaqueState; m.isTracked(object, 0) {
		m.unknownCall(id, []value{held}, s)
	} else if result.block.val == nil {
		m.mayWaitForOwnStreams(result.block.holder, id, s)
	}
	return m.peek(result)
}

// mayWaitForOwnStreams lets an unknown method wait for the streams that its object's fields and accessors have given.
func (m *machine) mayWaitForOwnStreams(object *block, method name.ID, s site) {
	for _, field := range object.children {
		if info := m.infoOf(field.val); info != nil && info.stream != nil {
			m.handOver(stream{info.stream}, &graph.Op{Name: method.String()}, s)
		}
	}
}

// unknownCallable stands for a call through a pointer or function object whose target was lost sight of.
func (m *machine) unknownCallable(id name.ID, args []value, s site) value {
	if m.othersWait || m.lambdasWait {
		m.mayWaitForAll(s, "a function object")
	}
	return m.unknownCall(id, args, s)
}
