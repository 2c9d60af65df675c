package stall

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// IsBulk reports whether a copy's size is known, or scales with one of its buffers or with a kernel among some work.
func IsBulk(g *graph.Graph, op *graph.Op, work []*graph.Op) bool {
	if _, known := overlap.SizeOf(op); known {
		return true
	}
	scales := func(size graph.Size) bool {
		return slices.ContainsFunc(size.Term.Parts, func(p linear.Part) bool {
			return slices.ContainsFunc(op.Bytes.Term.Parts, func(q linear.Part) bool { return p.Symbol == q.Symbol })
		})
	}
	return slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return scales(a.Buffer.Size) }) ||
		slices.ContainsFunc(work, func(w *graph.Op) bool {
			if w.Site == op.Site && w != op && w.HostSide() != nil && w.HostSide().Buffer == op.HostSide().Buffer {
				return scales(graph.SizeOf(w.HostSide().Start.Sub(op.HostSide().Start))) // the turns cut a buffer into chunks
			}
			return w.Kind == graph.Kernel && slices.ContainsFunc(w.Accesses, func(a graph.Access) bool { return scales(a.Size) })
		})
}
