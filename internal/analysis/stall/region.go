package stall

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/source"
)

// region is code that is scheduled by itself: a loop, or a stretch outside loops with the loops in it.
type region struct {
	ops   []*graph.Op
	loop  *graph.Loop
	timed bool // a stretch lies between two readings of a timer
}

func (r region) variant(changes map[*graph.Op]overlap.Change) overlap.Variant {
	return overlap.Variant{First: r.ops[0].Index, End: r.ops[len(r.ops)-1].Index + 1, Changes: changes, Judging: true}
}

// loops returns the loops with work, inner ones first. Of the executions of a loop for one call, the first stands for all.
func (f *finder) loops() []region {
	var found []region
	seen, sites := map[*graph.Loop]bool{}, map[[2]source.Span]bool{}
	for _, op := range f.Ops {
		for turn := op.Turn; runs(op) && turn != nil && !seen[turn.Loop]; turn = turn.Loop.Outer {
			loop := turn.Loop
			site := [2]source.Span{loop.Site, loop.Frame.CallSite}
			if seen[loop] = true; len(loop.Turns) > 1 && !sites[site] {
				first, end := loop.Span()
				sites[site], found = true, append(found, region{ops: f.Ops[first:end], loop: loop})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b region) int { return cmp.Compare(len(a.ops), len(b.ops)) })
	return found
}

// stretches cuts the graph, outside its loops, at timers and where the device is drained before something new begins.
func (f *finder) stretches() []region {
	var found []region
	first, timing, drained := 0, false, false
	cut := func(end int, atTimer bool) {
		if ops := f.Ops[first:end]; slices.ContainsFunc(ops, runs) {
			found = append(found, region{ops: ops, timed: timing && atTimer})
		}
		first, drained = end, false
	}
	for i, op := range f.Ops {
		switch {
		case op.Turn != nil && outermost(op.Turn).Turns[0].First != i:
		case op.Turn == nil && op.Measures():
			cut(i, true)
			first, timing = i+1, op.Kind != graph.Elapsed && len(op.Starts) == 0
		case drained && (op.Turn != nil || runs(op) && overlap.EngineOf(op) != overlap.Download):
			cut(i, timing)
		case op.Turn == nil && (op.Kind == graph.DeviceSync || op.Kind == graph.Free && op.Blocking):
			drained = true
		}
	}
	cut(len(f.Ops), false)
	return found
}

func outermost(turn *graph.Turn) *graph.Loop {
	for turn.Loop.Outer != nil {
		turn = turn.Loop.Outer
	}
	return turn.Loop
}

// runs reports whether an operation is work that runs where it is issued.
func runs(op *graph.Op) bool { return op.IsWork() && op.Captured == nil }

func computes(op *graph.Op) bool {
	return (op.Kind == graph.Kernel || op.Kind == graph.GraphLaunch) && op.Captured == nil
}

// series is what one call does in a region.
type series []*graph.Op

// isSpread reports whether the call uses several streams.
func (s series) isSpread() bool {
	return slices.ContainsFunc(s, func(op *graph.Op) bool { return op.Stream != s[0].Stream })
}

// hasOneBuffer reports whether a copy uses the same place on the device each time.
func (s series) hasOneBuffer() bool {
	side := count(s[0].Direction == graph.DeviceToHost)
	first := s[0].Accesses[side]
	return !slices.ContainsFunc(s, func(op *graph.Op) bool {
		return op.Accesses[side].Buffer != first.Buffer || !op.Accesses[side].Start.Equal(first.Start)
	})
}

// seriesOf groups the accepted operations by their call. In a loop it leaves out the calls that most turns do not make.
func (r region) seriesOf(accept func(*graph.Op) bool) []series {
	var all []series
	index := map[call]int{}
	for _, op := range r.ops {
		if op.Captured != nil || !accept(op) {
			continue
		}
		i, seen := index[callOf(op)]
		if !seen {
			i, all = len(all), append(all, nil)
			index[callOf(op)] = i
		}
		all[i] = append(all[i], op)
	}
	if r.loop == nil {
		return all
	}
	return slices.DeleteFunc(all, func(s series) bool {
		turns := slices.CompactFunc(slices.Clone(s), func(a, b *graph.Op) bool { return a.TurnOf(r.loop) == b.TurnOf(r.loop) })
		return len(turns) < 2 || 2*len(turns) <= len(r.loop.Turns)
	})
}

// frame returns the innermost function that holds all of a turn's work, or of a stretch's.
func (r region) frame() *graph.Frame {
	ops := r.ops
	if r.loop != nil {
		turn := r.loop.Turns[1]
		ops = ops[turn.First-ops[0].Index : turn.End-ops[0].Index]
	}
	var frame *graph.Frame
	for _, op := range ops {
		if _, own := op.UserSite(); runs(op) {
			frame = graph.CommonFrame(cmp.Or(frame, own), own)
		}
	}
	if r.loop != nil && (frame == nil || frame.Depth < r.loop.Frame.Depth) {
		return r.loop.Frame
	}
	return frame
}
