package model

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// The functions of cuda/models/headers/cudalint.h, by which a model says what the runtime's calls cannot.

var (
	intrinsicSpace = name.Of("cudalint")
	intrinsics     map[name.ID]func(*Runtime, intrinsicCall) heap.Value
)

type intrinsicCall struct {
	interp.Site
	args []heap.Value
}

func init() {
	intrinsics = name.Keyed(map[string]func(*Runtime, intrinsicCall) heap.Value{
		"unknown": func(m *Runtime, _ intrinsicCall) heap.Value { return m.Unknown() },
		"known":   (*Runtime).known, "last_owner": (*Runtime).lastOwner,

		"allocate": (*Runtime).allocateCached, "release": (*Runtime).releaseCached,
		"memory_of": (*Runtime).memoryOf, "lies_in": (*Runtime).liesIn, "is_in": (*Runtime).isIn,

		"reads": using(graph.Read), "writes": using(graph.Write), "updates": using(graph.Read | graph.Write),
		"binds": using(graph.Read | graph.Maybe | graph.Bound), "runs": (*Runtime).runs, "each": (*Runtime).eachPointer,
		"work":          func(m *Runtime, c intrinsicCall) heap.Value { return m.modelledWork(c, false) },
		"possible_work": func(m *Runtime, c intrinsicCall) heap.Value { return m.modelledWork(c, true) },
		"host_work":     (*Runtime).hostWork, "may_wait": (*Runtime).mayWait,

		"new_stream": (*Runtime).newStream, "new_event": (*Runtime).newEvent,
		"current_stream": (*Runtime).currentStreamOn, "set_current_stream": (*Runtime).setCurrentStream,
		"default_stream": (*Runtime).defaultStreamOn, "device_of": (*Runtime).deviceOf, "is_stream": (*Runtime).isStream, "last_stream": (*Runtime).lastStream,
		"handle_in": (*Runtime).handleIn, "pooled_policy": (*Runtime).pooledPolicy,
	})
}

// value returns the i-th argument, loaded, or nil if it was left out.
func (m *Runtime) value(c intrinsicCall, i int) heap.Value {
	if i >= len(c.args) {
		return nil
	}
	return m.Narrow(m.Load(c.args[i], c.Site), m.Guard)
}

func (m *Runtime) streamAt(c intrinsicCall, i int) heap.Value {
	if i >= len(c.args) {
		return m.Unknown()
	}
	return m.streamIn(c.args[i])
}

func truth(b bool) heap.Value { return heap.Int(int64(sema.Flag(b))) }

func (m *Runtime) known(c intrinsicCall) heap.Value {
	v := m.value(c, 0)
	if n, ok := heap.ConstantOf(v); ok {
		return heap.Int(n)
	} else if s, ok := v.(heap.Stream); ok && s.IsDefault() {
		return heap.Int(sema.LegacyHandle)
	}
	m.AskValue(v, heap.AskNumber)
	return m.value(c, 1)
}

func (m *Runtime) lastOwner(c intrinsicCall) heap.Value {
	p, ok := m.value(c, 0).(heap.Place)
	if !ok {
		return truth(false)
	}
	cell := m.Node(p)
	return truth(cell.Origin == heap.FreshState && !cell.Copied && cell.CopyOf == nil)
}

func (m *Runtime) kindAt(c intrinsicCall, i int) graph.Memory {
	if n, ok := heap.ConstantOf(m.value(c, i)); ok && n > 0 && n <= int64(graph.DeviceMemory) {
		return graph.Memory(n)
	}
	return graph.UnknownMemory
}

func (m *Runtime) allocateCached(c intrinsicCall) heap.Value {
	b := m.NewRegion(0, heap.FreshState)
	if b.Memory, b.Made = m.kindAt(c, 0), m.Span(c.Site); len(c.args) > 1 {
		b.Size = graph.SizeOf(m.Number(m.value(c, 1)).Term)
	}
	return heap.Pointer{Block: b}
}

func (m *Runtime) releaseCached(c intrinsicCall) heap.Value {
	p, ok := m.value(c, 0).(heap.Pointer)
	if !ok || !p.Block.Exposed && (len(c.args) < 2 || !m.ToStream(m.streamAt(c, 1)).Fresh) {
		return nil
	}
	op := &graph.Op{Kind: graph.Free, Implied: true, Accesses: []graph.Access{m.AccessTo(p, p.Block.Size, graph.Write)}}
	if len(c.args) > 1 {
		op.Stream = m.ToStream(m.streamAt(c, 1))
	}
	m.Emit(c.Site, op)
	return nil
}

func (m *Runtime) memoryOf(c intrinsicCall) heap.Value {
	if p, _, ok := m.extentOf(m.value(c, 0)); ok {
		m.AskAbout(p.Block, heap.AskMemory)
		return heap.Int(int64(m.MemoryOf(p.Block, graph.Range{Start: p.Offset})))
	}
	return heap.Int(int64(graph.UnknownMemory))
}

func (m *Runtime) liesIn(c intrinsicCall) heap.Value {
	v := m.value(c, 0)
	heap.Alternatives(v, func(v heap.Value) {
		if p, ok := v.(heap.Pointer); ok && p.Block.Root().Memory == graph.UnknownMemory {
			p.Block.Root().Memory = m.kindAt(c, 1)
		}
	})
	return v
}

func (m *Runtime) isIn(c intrinsicCall) heap.Value {
	result := m.Unknown()
	if p, ok := m.value(c, 0).(heap.Pointer); ok {
		if memory := p.Block.Root().Memory; memory != graph.UnknownMemory {
			return truth(memory == m.kindAt(c, 1))
		}
		result = heap.Integer{Term: m.Apply("is in", m.AddressOf(p.Block), linear.Of(int64(m.kindAt(c, 1))))}
		m.InfoOf(result).Claim = &heap.Claim{Buffer: p.Block, Memory: m.kindAt(c, 1)}
	}
	return result
}

func (m *Runtime) mayWait(c intrinsicCall) heap.Value {
	if len(c.args) == 0 {
		m.MayWaitForAll(c.Site, "")
		return nil
	}
	return m.Each(m.streamAt(c, 0), func(in heap.Value) heap.Value {
		m.Emit(c.Site, &graph.Op{Kind: graph.StreamSync, Stream: m.ToStream(in), Assumed: true})
		return nil
	})
}

// deviceAt returns the device that an argument numbers, where -1 or nothing stands for the current one.
func (m *Runtime) deviceAt(c intrinsicCall, i int) int {
	switch n, ok := heap.ConstantOf(m.value(c, i)); {
	case i >= len(c.args) || ok && n < 0:
		return m.CurrentDevice()
	case ok && n < graph.DeviceFamily:
		return int(n)
	}
	return graph.AnyDevice
}

func (m *Runtime) newStream(c intrinsicCall) heap.Value {
	kind := graph.Blocking
	if flags, _ := heap.ConstantOf(m.value(c, 0)); flags&nonBlockingFlag != 0 {
		kind = graph.NonBlocking
	}
	made := m.createStream(kind, c.Site)
	made.Device = m.deviceAt(c, 1)
	return made
}

func (m *Runtime) newEvent(c intrinsicCall) heap.Value {
	made := m.createEvent(m.value(c, 0), c.Site)
	made.Device = graph.AnyDevice
	return made
}

func (m *Runtime) defaultStreamOn(c intrinsicCall) heap.Value {
	return heap.Stream{Stream: m.ImplicitStreamOn(graph.Legacy, m.deviceAt(c, 0))}
}

// currentStreamOn keeps one current stream for all devices, so that of another device is not known.
func (m *Runtime) currentStreamOn(c intrinsicCall) heap.Value {
	current := m.CurrentStream()
	if s, ok := current.(heap.Stream); ok && !graph.SameDevice(s.Device, m.deviceAt(c, 0)) {
		return m.Unknown()
	}
	return current
}

func (m *Runtime) setCurrentStream(c intrinsicCall) heap.Value {
	m.CurrentStream()
	m.Thread.Current = m.Choose(m.Guard, m.streamAt(c, 0), m.Narrow(m.Thread.Current, m.Conds.And(m.Alive, m.Guard.Not())))
	return nil
}

func (m *Runtime) deviceOf(c intrinsicCall) heap.Value {
	if s := m.ToStream(m.streamAt(c, 0)); s.Device >= 0 && s.Device < graph.DeviceFamily {
		return heap.Int(int64(s.Device))
	}
	return m.Unknown()
}

func (m *Runtime) isStream(c intrinsicCall) heap.Value { return truth(m.streamAmong(c.args) != nil) }

func (m *Runtime) lastStream(c intrinsicCall) heap.Value {
	if len(c.args) == 0 {
		return heap.Integer{Written: graph.Omitted}
	}
	if in := m.streamAmong(c.args[len(c.args)-1:]); in != nil {
		return in
	}
	// A variable or field of no known type may be one. A constant from a missing header is not.
	if p, ok := c.args[len(c.args)-1].(heap.Place); ok && p.Type == nil && (p.Block.Scope != nil || p.Block.Owner != nil) {
		return m.Unknown()
	}
	return heap.Integer{Written: graph.Omitted}
}

func (m *Runtime) handleIn(c intrinsicCall) heap.Value {
	h := &heap.Handle{Stream: m.NewVariable(0)}
	h.Stream.Val = m.streamAt(c, 0)
	return h
}

func (m *Runtime) pooledPolicy(c intrinsicCall) heap.Value {
	h := m.newPolicy(nil, heap.IsZero(m.value(c, 1)))
	h.Stream.Val, h.Pooled = m.streamAt(c, 0), true
	return h
}
