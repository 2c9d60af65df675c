package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
)

// IsInUse reports whether work that a host access could race with may still be using a region. It errs towards yes:
// only the graph can tell, and this only spares making summaries for memory that has plainly been waited for.
func (m *Machine) IsInUse(b *heap.Block) bool {
	root := b.Root()
	if !b.CanRace() || root.InUseAtEntry {
		return root.InUseAtEntry && !m.HasWaitedForAll
	}
	var waited []*graph.Stream
	for _, op := range slices.Backward(m.Ops) {
		waits := op.IsSync() && !op.Query && op.Thread == m.Thread.Number
		uses := op.Queued() && slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Buffer.Root() == root.Buffer })
		switch {
		case !waits && !uses, slices.Contains(waited, op.Stream):
		case uses && m.Conds.Compatible(m.Guard, op.When):
			if op.Kind != graph.Copy || !op.Blocking || op.Direction != graph.DeviceToHost {
				return true
			}
		case uses, !op.Assumed && !m.Conds.Implies(m.Guard, op.When) && !m.waitsWhereverItQueues(op):
		case op.Kind == graph.DeviceSync && (op.Switches == 0 || op.Device == graph.AnyDevice):
			return false
		case op.Kind == graph.StreamSync:
			waited = append(waited, op.Stream)
		}
	}
	return false
}

// waitsWhereverItQueues reports whether a wait is under the same condition as the work just before it in its stream.
func (m *Machine) waitsWhereverItQueues(wait *graph.Op) bool {
	for _, op := range slices.Backward(m.Ops[:wait.Index]) {
		if op.Queued() {
			return op.Stream == wait.Stream && m.Conds.Implies(op.When, wait.When)
		}
	}
	return false
}
