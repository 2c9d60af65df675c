package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// needsDefaultOrder reports whether moving an operation to another stream would make a race: a caller of its
// function has work in the default stream on the same memory, and only that stream's order keeps the two apart.
func (p *Pass) needsDefaultOrder(op *graph.Op, frame *graph.Frame, meant *graph.Stream) bool {
	if meant.Kind != graph.NonBlocking {
		return false
	}
	return slices.ContainsFunc(p.Ops[:frame.First], func(earlier *graph.Op) bool {
		if !earlier.IsWork() || earlier.Stream != op.Stream || !p.Conds.Compatible(earlier.When, op.When) {
			return false
		}
		shares := slices.ContainsFunc(op.Accesses, func(a graph.Access) bool {
			return slices.ContainsFunc(earlier.Accesses, func(b graph.Access) bool { return a.Mode.Conflicts(b.Mode) && a.Overlap(&b) == graph.Overlapping })
		})
		// Earlier work that has ignored its stream too moves with it.
		return shares && givenFrame(earlier) == nil && p.Awaited(earlier, op, nil) == nil && !slices.ContainsFunc(p.Ops[earlier.Index:op.Index], func(wait *graph.Op) bool {
			return wait.Stream == meant && wait.Queued() && p.Leads(earlier, wait, nil)
		})
	})
}
