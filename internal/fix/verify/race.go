package verify

import (
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/source"
)

// site is where operations of a kind are written.
type site struct {
	path   string
	offset int32
	kind   graph.Kind
}

func bySite(g *graph.Graph) map[site][]*graph.Op {
	ops := map[site][]*graph.Op{}
	for _, op := range g.Ops {
		if op.Site.Valid() {
			at := site{op.Site.File.Path, op.Site.Start, op.Kind}
			ops[at] = append(ops[at], op)
		}
	}
	return ops
}

// anchor finds an operation again in the graph of an edited text.
type anchor struct {
	span source.Span
	kind graph.Kind
	run  int // how many times that code has run before
}

// pair is two operations that have no order.
type pair struct{ earlier, later anchor }

// Race is a pair that a fix is to order, with the stretch of work around it by which the fix is judged.
type Race struct {
	pair
	first, last anchor
	others      []pair // the stretch's conflicts

	Racing overlap.Micros // the time of that stretch as it is, which no wait improves on
}

// opsAround is how far from a race a wait's cost is looked for. A pipeline has refilled by then.
const opsAround = 64

// Races returns a function that describes the race between two operations of a graph, or returns nil if they have an order.
func Races(g *graph.Graph, model overlap.Model) func(earlier, later *graph.Op) *Race {
	ops := bySite(g)
	anchorOf := func(op *graph.Op) anchor {
		return anchor{op.Site, op.Kind, slices.Index(ops[site{op.Site.File.Path, op.Site.Start, op.Kind}], op)}
	}
	return func(earlier, later *graph.Op) *Race {
		if earlier.Index > later.Index || g.Ordered(earlier, later, graph.Accidents) {
			return nil
		}
		first, last := earlier, later
		for _, op := range g.Ops[max(0, earlier.Index-opsAround):min(len(g.Ops), later.Index+opsAround)] {
			if op.IsWork() && op.Index < first.Index {
				first = op
			} else if op.IsWork() && op.Index > last.Index {
				last = op
			}
		}
		racing := model.Try(g, overlap.Variant{First: first.Index, End: last.Index + 1}).Total
		r := &Race{pair: pair{anchorOf(earlier), anchorOf(later)}, first: anchorOf(first), last: anchorOf(last), Racing: racing}
		conflicts := g.Conflicts()
		for _, c := range conflicts[sort.Search(len(conflicts), func(i int) bool { return conflicts[i].Later.Op.Index >= later.Index }):] {
			if c.Later.Op.Index > later.Index+opsAround {
				break
			}
			r.others = append(r.others, pair{anchorOf(c.Earlier.Op), anchorOf(c.Later.Op)})
		}
		return r
	}
}

func (e *Edited) find(a anchor) *graph.Op {
	offset, _ := e.layout.Moved(a.span)
	if ops := e.ops[site{a.span.File.Path, offset, a.kind}]; a.run < len(ops) {
		return ops[a.run]
	}
	return nil
}

// OrderedBy reports whether a race's ends are ordered by the old code and the first so many fixes, without the others.
// found is false if the edited text does not run both.
func (e *Edited) OrderedBy(r *Race, fixes int) (ordered, found bool) {
	return e.ordered(r.pair, func(fix int) bool { return fix < fixes })
}

func (e *Edited) ordered(p pair, counts func(fix int) bool) (ordered, found bool) {
	earlier, later := e.find(p.earlier), e.find(p.later)
	if earlier == nil || later == nil || earlier.Index > later.Index {
		return false, false
	}
	leftOut := func(op *graph.Op) bool {
		fix, written := e.authors[op]
		return written && !counts(fix)
	}
	return e.Ordered(earlier, later, func(owner *graph.Op, why graph.Reason) bool {
		// A new call holds the default stream's barrier in place of the work after it, which would have had it.
		return graph.Accidents(owner, why) || why != graph.LegacyBarrier && (leftOut(owner) || slices.ContainsFunc(owner.Records, leftOut))
	}), true
}

// Merit is what a fix does to the work around its race.
type Merit struct {
	Time  overlap.Micros // that the model expects it to take
	Mends int            // how many of its conflicts are gone
}

// Merit judges one fix without the others.
func (e *Edited) Merit(r *Race, fix int, model overlap.Model) (m Merit, known bool) {
	first, last := e.find(r.first), e.find(r.last)
	if first == nil || last == nil || first.Index > last.Index {
		return m, false
	}
	byAnother := func(op *graph.Op) bool {
		author, written := e.authors[op]
		return written && author != fix && !op.IsWork()
	}
	for _, p := range r.others {
		if ordered, _ := e.ordered(p, func(author int) bool { return author == fix }); ordered {
			m.Mends++
		}
	}
	m.Time = model.Try(e.Graph, overlap.Variant{First: first.Index, End: last.Index + 1, Without: byAnother}).Total
	return m, true
}
