package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// thread is the state that CUDA keeps for each host thread.
type thread struct {
	number   int
	device   value
	switches int   // the calls that may have set the device
	current  value // PyTorch's current stream
	probing  bool
}

type defaultKey struct {
	kind           graph.StreamKind
	device, thread int
}

// graphUpdate is the capture that an executable graph was last updated from, and the condition under which it was.
type graphUpdate struct {
	to   *graph.Capture
	when cond.Cond
}

type runtimeState struct {
	defaults    map[defaultKey]*graph.Stream
	created     []*graph.Stream
	inherited   []*graph.Stream // those of a known kind that were made before the root ran
	capturing   map[*graph.Stream]*graph.Capture
	updates     map[*graph.Capture]graphUpdate
	existence   map[value]cond.Cond
	stopwatch   map[*block]*graph.Op
	kernels     map[kernelKey]*kernelRun
	discarded   *ir.Call  // the call whose result the current statement drops
	anyCapture  cond.Cond // the condition under which a capture is open
	othersWait  bool      // another thread, or a lambda that unknown code keeps, waits for the device
	lambdasWait bool      // some lambda names a wait
	requests    []request
	ranks       []rank
	signals     []*block // the host objects that callbacks were given, by which they may say that they have run
	threads     int
	unsettled   []*graph.Op // the queries whose success only the guard can show
	queries     int
	callbacks   int
	persistent  int // positive while a static is initialized or a call_once runs, whose events and handles other calls may have used

	kernelSteps int
	firstStream *graph.Stream // of the kernels, while they all share one
	manyStreams bool
}

func newRuntimeState() runtimeState {
	return runtimeState{
		defaults: map[defaultKey]*graph.Stream{}, capturing: map[*graph.Stream]*graph.Capture{}, updates: map[*graph.Capture]graphUpdate{},
		anyCapture: cond.False, existence: map[value]cond.Cond{}, stopwatch: map[*block]*graph.Op{}, kernels: map[kernelKey]*kernelRun{},
	}
}

// streamCarriers are the classes of RAFT and cuML that hand a function its stream.
var streamCarriers = name.SetOf("resources", "device_resources", "handle_t", "cumlHandle", "cumlHandle_impl")

func holdsStream(d index.Found) bool {
	return slices.ContainsFunc(d.Mentions(), func(id name.ID) bool { return builtinTypes[id].is(streamKind) })
}

func (m *machine) currentDevice() int {
	if n, ok := constantOf(m.narrow(m.thread.device, m.guard)); ok {
		return int(n)
	}
	return graph.AnyDevice
}

func (m *machine) implicitStream(kind graph.StreamKind) *graph.Stream {
	key := defaultKey{kind: kind, device: m.currentDevice(), thread: m.thread.number}
	if m.defaults[key] == nil {
		m.defaults[key] = &graph.Stream{Kind: kind, Device: key.device}
	}
	return m.defaults[key]
}

func (m *machine) legacyStream() *graph.Stream { return m.implicitStream(graph.Legacy) }

// defaultStream returns what stream 0 means in the current translation unit.
func (m *machine) defaultStream() *graph.Stream {
	if m.frame.at.Unit.PerThreadStream {
		return m.implicitStream(graph.PerThread)
	}
	return m.legacyStream()
}

func (m *machine) currentStream() value {
	if m.thread.current == nil {
		m.thread.current = stream{&graph.Stream{Variable: graph.Variable{Name: "getCurrentCUDAStream()"}, Device: graph.AnyDevice, Ambient: true}}
	}
	return m.narrow(m.thread.current, m.guard)
}

// isGivenStreamNull reports whether the code has tested its stream parameter, and runs only where that is the default stream.
func (m *machine) isGivenStreamNull() bool {
	return m.frame.given != nil && m.guard != m.frame.entry && !m.conds.Compatible(m.guard, m.truth(m.frame.given))
}

func (m *machine) madeAt(s site) graph.Variable {
	m.blocks++
	return graph.Variable{Made: m.span(s), Serial: m.blocks}
}

func (m *machine) createStream(kind graph.StreamKind, s site) value {
	made := &graph.Stream{Variable: m.madeAt(s), Kind: kind, Device: m.currentDevice(), Fresh: true}
	m.created = append(m.created, made)
	m.effects++
	return stream{made}
}

// streamIn returns the stream that a value is, converts to, or carries.
func (m *machine) streamIn(v value) value {
	return m.each(v, func(v value) value {
		p, ok := v.(place)
		if ok && p.typ != nil && streamCarriers[p.typ.name] {
			if found, owner := m.sema.member(p.typ, getStreamName); len(found) > 0 && m.depth < mostLookupDepth {
				if held := m.load(m.callDeclared(p, found, owner, ir.Segment{Name: getStreamName}, nil, site{}), site{}); !m.holdsPlace(held) {
					return held
				}
			}
			return m.carriedStream(p)
		}
		if v = m.load(v, site{}); ok && m.isObject(p) {
			if converted := m.convertObject(p, streamType, site{}); converted != nil {
				return converted
			}
			return m.peek(m.hidden(p, streamName, nil))
		}
		return v
	})
}

func (m *machine) carriedStream(handle place) value {
	held := m.hidden(handle, streamName, nil)
	held.block.carried = true
	return m.peek(held)
}

var getStreamName = name.Of("getStream")

// symbolFor returns the symbol that an unknown handle goes by.
func (m *machine) symbolFor(v value) *symbolInfo {
	if p, ok := v.(pointer); ok && p.offset.IsZero() && p.block.origin != freshState {
		v = integer{Term: m.addressOf(p.block)}
	}
	if info := m.infoOf(v); info != nil {
		return info
	}
	return m.infoOf(m.unknown())
}

func variableOf(info *symbolInfo) graph.Variable {
	if info.origin == nil {
		return graph.Variable{}
	}
	v := graph.Variable{Name: info.origin.path(), Owner: info.origin.frameOf()}
	if info.origin.carried && v.Name != "" {
		v.Name = "raft::resource::get_cuda_stream(" + v.Name + ")"
	}
	return v
}

func (m *machine) toStream(v value) *graph.Stream {
	if c, ok := m.narrow(v, m.guard).(*choice); ok {
		v = m.blur(c)
	} else if v = m.narrow(v, m.guard); m.holdsPlace(v) {
		return m.toStream(m.streamIn(v))
	}
	if s, ok := v.(stream); ok {
		return s.Stream
	}
	switch n, ok := constantOf(v); {
	case ok && n == 0:
		return m.defaultStream()
	case ok && n == legacyHandle:
		return m.legacyStream()
	case ok && n == perThreadHandle:
		return m.implicitStream(graph.PerThread)
	}
	info := m.symbolFor(v)
	if info.stream == nil {
		// Only what the root was handed directly is known to be none of the streams that it creates.
		handed := info.origin != nil && !info.opaque && (info.origin.root().scope == m.root || info.origin.root().byReference)
		info.stream = &graph.Stream{Variable: variableOf(info), Device: graph.AnyDevice, Opaque: !handed}
	}
	return info.stream
}

func (m *machine) toEvent(v value) *graph.Event {
	v = m.narrow(m.convert(m.load(v, site{}), eventType, site{}), m.guard)
	if e, ok := v.(event); ok {
		return e.Event
	}
	info := m.symbolFor(v)
	if info.event == nil {
		info.event = &graph.Event{Variable: variableOf(info), Device: graph.AnyDevice, Opaque: info.opaque || info.origin == nil}
	}
	return info.event
}

func (m *machine) toHandle(v value) *handle {
	if p, ok := v.(place); ok && m.isObject(p) {
		if v = m.convertObject(p, &typ{}, site{}); v == nil {
			v = m.peek(m.hidden(p, dataName, nil))
		}
	}
	v = m.narrow(m.load(v, site{}), m.guard)
	if h, ok := v.(*handle); ok {
		return h
	}
	if s, ok := m.asHandle(v).(stream); ok {
		// A framework's own handle works in its current stream.
		h := &handle{stream: m.newVariable(0)}
		h.stream.val = s
		return h
	}
	info := m.symbolFor(v)
	if info.handle == nil {
		info.handle = &handle{stream: m.newRegion(0, opaqueState)}
	}
	return info.handle
}

func (m *machine) streamOfHandle(h *handle) value {
	if h.described && h.stream.val == nil {
		return integer{written: graph.HandleUnset}
	}
	return m.peek(place{block: h.stream})
}
