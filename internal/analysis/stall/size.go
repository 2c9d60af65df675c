package stall

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// IsBulk reports whether a copy's size is known, or scales with an allocation, a launch or, among some work, the step
// that the copy takes through a buffer.
func IsBulk(op *graph.Op, work []*graph.Op) bool {
	if _, known := overlap.SizeOf(op); known || op.Scale == nil {
		return known
	}
	scales := func(t linear.Term) bool {
		return slices.ContainsFunc(t.Parts, func(p linear.Part) bool {
			return slices.ContainsFunc(op.Bytes.Term.Parts, func(q linear.Part) bool { return p.Symbol == q.Symbol })
		})
	}
	return op.Scale.Bulk || op.Scale.Fixed || slices.ContainsFunc(work, func(w *graph.Op) bool {
		if w.Site == op.Site && w.HostSide() != nil && w.HostSide().Buffer == op.HostSide().Buffer {
			return scales(w.HostSide().Start.Sub(op.HostSide().Start))
		}
		return w.Kind == graph.Kernel && slices.ContainsFunc(w.Accesses, func(a graph.Access) bool { return scales(a.Size.Term) })
	})
}
