package model

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// What the runtime's model decided about an operation of a summary is decided again, with what the caller knows.

// Reissue emits an operation of a summary, whose accesses start at the given places of this run.
func (m *Runtime) Reissue(op *graph.Op, places []heap.Pointer, s interp.Site) {
	if op.Kind == graph.HostAccess && op.InUseUntil == 0 {
		for i, p := range places {
			m.useAgain(op, op.Accesses[i], p, s)
		}
		return
	}
	for i, p := range places {
		if op.Queued() && op.Kind != graph.Alloc && op.Kind != graph.Free {
			m.MarkExposed(p.Block, op.Accesses[i].Mode)
		}
		op.Accesses[i] = m.moved(op.Accesses[i], p)
	}
	switch op.Kind {
	case graph.Copy:
		m.settleDirection(op, places[0], places[1])
	case graph.Free:
		if op.Blocking && places[0].Block.Ordered && op.Accesses[0].Memory == graph.DeviceMemory {
			op.Blocking, op.Accesses[0].Mode = false, graph.Write
		}
		if !op.Blocking && op.Stream == nil && !places[0].Block.Exposed {
			m.AskAbout(places[0].Block, heap.AskExposed)
			return
		}
	case graph.BeginCapture:
		m.capturing[op.Stream], m.anyCapture = op.Capture, m.Guard
	case graph.EndCapture:
		m.anyCapture = cond.False
	case graph.Callback:
		m.Callbacks += sema.Flag(!op.Assumed)
	case graph.EventSync:
		if op.Assumed {
			op.Event.Fresh = false // unknown code was given it
		}
	}
	if op.Query {
		m.Queries, m.Unsettled = m.Queries+1, append(m.Unsettled, op)
	}
	m.Emit(s, op)
}

// moved returns an access of a summary at its place in this run.
func (m *Runtime) moved(a graph.Access, p heap.Pointer) graph.Access {
	here := m.AccessTo(p, a.Size, a.Mode)
	if a.Start, a.Buffer = here.Start, here.Buffer; m.Varies(p.Offset) || m.Varies(a.Size.Term) {
		a.Size, a.Shape = here.Size, max(a.Shape, here.Shape)
	}
	if a.Memory == graph.UnknownMemory || a.Memory == graph.Pageable && here.Memory == graph.Pinned {
		a.Memory = here.Memory
	}
	return a
}

func (m *Runtime) useAgain(op *graph.Op, a graph.Access, p heap.Pointer, s interp.Site) {
	before := len(m.Ops)
	m.Use(p, a.Size, a.Mode, s, op.Name)
	if len(m.Ops) == 0 {
		return
	}
	last := m.Ops[len(m.Ops)-1]
	if last.Kind == graph.HostAccess && (len(m.Ops) > before || last.Site == m.Span(s)) && last.Accesses[len(last.Accesses)-1].Buffer == p.Block.Buffer {
		last.Accesses[len(last.Accesses)-1], last.Returned, last.Row = m.moved(a, p), op.Returned, op.Row
	}
}

// ImplicitStreamOn returns a default stream of a device, for the current thread.
func (m *Runtime) ImplicitStreamOn(kind graph.StreamKind, device int) *graph.Stream {
	key := defaultKey{kind: kind, device: device, thread: m.Thread.Number}
	if m.defaults[key] == nil {
		m.defaults[key] = &graph.Stream{Kind: kind, Device: device}
	}
	return m.defaults[key]
}

// NoteStream makes known a stream that a summarized function has made.
func (m *Runtime) NoteStream(s *graph.Stream) {
	if s.Fresh {
		m.created = append(m.created, s)
	}
}

// NoteGivenStream records that an activation is handed a stream. It reports whether that is one other than the default stream.
func (m *Runtime) NoteGivenStream(f *graph.Frame, v heap.Value) bool {
	if heap.Leaves(v) > 1 {
		return false
	}
	given := m.ToStream(v)
	// Unless the build makes it the default, the per-thread stream is one like any other.
	isZero := given.Kind == graph.Legacy || given.Kind == graph.PerThread && m.Frame.At.Unit.PerThreadStream
	if isZero {
		f.GivenZero = true
	} else {
		f.Given = append(f.Given, given)
	}
	return !isZero
}
