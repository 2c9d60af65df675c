package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// inThread runs code as another host thread, which may go on until it is joined. Nothing is reported across threads.
func (m *machine) inThread(s site, run func()) {
	m.othersWait = m.inRegion(s, run) || m.othersWait
}

// inParallel runs an OpenMP region. One that neither waits nor chooses a device counts as its thread's own code:
// it comes after all that was queued before it, and what it queues outlasts it.
func (m *machine) inParallel(s site, run func()) {
	first := len(m.ops)
	waits := m.inRegion(s, run)
	if !waits && !slices.ContainsFunc(m.ops[first:], func(op *graph.Op) bool { return op.Switches > 0 && op.Kind != graph.HostAccess }) {
		for _, op := range m.ops[first:] {
			op.Thread = m.thread.number
		}
	}
}

// inRegion runs code as threads that end with it, and reports whether they wait for the device, or order its work.
func (m *machine) inRegion(s site, run func()) (waits bool) {
	outer, guard, first := m.thread, m.guard, len(m.ops)
	m.threads++
	m.thread = thread{number: m.threads, device: constant(graph.AnyDevice), probing: outer.probing}
	run()
	m.thread = outer
	if m.guard == cond.False {
		m.guard = guard
	}
	if waits = slices.ContainsFunc(m.ops[first:], func(op *graph.Op) bool {
		return op.IsSync() || op.Blocking || op.Kind == graph.Record || op.Kind == graph.StreamWait
	}); waits {
		m.mayWaitForAll(s, "another thread")
	}
	return waits
}
