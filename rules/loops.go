package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// maxAlikeShown bounds the further calls of the same kind that one finding points at.
const maxAlikeShown = 4

// addAlike points an earlier report, given by its index, at one more call with the same fault.
func (p *Pass) addAlike(report int, site source.Span) {
	r := &p.outcome.Reports[report]
	shown := r.At.Span == site || slices.ContainsFunc(r.Related, func(at finding.Place) bool { return at.Span == site })
	if !shown && len(r.Related) <= maxAlikeShown {
		r.Related = append(r.Related, finding.Place{Span: site, Label: "the same here"})
	}
}

// commonLoop returns the innermost loop that holds both operations, or nil.
func commonLoop(a, b *graph.Op) *graph.Loop {
	for turn := a.Turn; turn != nil; turn = turn.Loop.Outer {
		if b.TurnOf(turn.Loop) != nil {
			return turn.Loop
		}
	}
	return nil
}

// runsAtLeast reports whether a loop has that many turns, or an unknown number.
func runsAtLeast(loop *graph.Loop, turns int64) bool {
	return loop.Trips == graph.UnknownTrips || loop.Trips >= turns
}

// loopPlace points at the first line of a loop.
func loopPlace(loop *graph.Loop) finding.Place {
	site := loop.Site
	line := site.Line()
	site.End = min(site.End, int32(site.File.LineStart(line)+len(site.File.Line(line))))
	return finding.Place{Span: site, Label: "in this loop"}
}

func userSite(op *graph.Op) source.Span {
	site, _ := op.UserSite()
	return site
}

// series is what one call does in the turns of one loop.
type series struct {
	loop *graph.Loop
	ops  []*graph.Op
}

// seriesOf groups operations by their call and by the loop that loopOf gives, which is nil for those to leave out.
func seriesOf(ops []*graph.Op, loopOf func(*graph.Op) *graph.Loop) []*series {
	type key struct {
		loop              *graph.Loop
		own, user, inLoop source.Span
		alternative       int // a call whose pointer a branch has chosen is one operation for each
	}
	var all []*series
	byKey := map[key]*series{}
	var previous *graph.Op
	alternative := 0
	for _, op := range ops {
		loop := loopOf(op)
		if loop == nil || !op.Frame.Within(loop.Frame) {
			continue
		}
		if alternative++; previous == nil || previous.Call != op.Call || previous.Frame != op.Frame || previous.Turn != op.Turn || previous.When == op.When {
			alternative = 0
		}
		previous = op
		k := key{loop, op.Site, userSite(op), op.SiteIn(loop.Frame), alternative}
		if byKey[k] == nil {
			byKey[k] = &series{loop: loop}
			all = append(all, byKey[k])
		}
		byKey[k].ops = append(byKey[k].ops, op)
	}
	return all
}

// inEachTurn reports whether the call is made once in each of several turns.
func (s *series) inEachTurn() bool {
	if len(s.ops) < 2 || len(s.ops) != len(s.loop.Turns) {
		return false
	}
	for i, op := range s.ops {
		if op.TurnOf(s.loop) != s.loop.Turns[i] {
			return false
		}
	}
	return true
}

// sameSize reports whether the call has one size, on one device, in every turn.
func (s *series) sameSize() bool {
	first := s.ops[0]
	for _, op := range s.ops {
		if !op.Bytes.Known || !op.Bytes.Term.Equal(first.Bytes.Term) || !op.OnDeviceOf(first) {
			return false
		}
	}
	return true
}

// stride returns the step by which one side of a copy moves through one buffer from turn to turn, if it does so evenly.
func (s *series) stride(side int) (linear.Term, bool) {
	first := s.ops[0].Accesses[side]
	step := s.ops[1].Accesses[side].Start.Sub(first.Start)
	for _, op := range s.ops {
		access, turns := op.Accesses[side], op.TurnOf(s.loop).Number-s.loop.Turns[0].Number
		if access.Buffer != first.Buffer || !access.Start.Equal(first.Start.Add(step.Scale(turns))) {
			return step, false
		}
	}
	return step, !step.IsZero()
}

// loopContents is the kinds of operation in each loop, found once.
type loopContents map[*graph.Loop]map[graph.Kind]bool

func (c loopContents) has(g *graph.Graph, loop *graph.Loop, kinds ...graph.Kind) bool {
	if c[loop] == nil {
		c[loop] = map[graph.Kind]bool{}
		first, end := loop.Span()
		for _, op := range g.Ops[first:end] {
			c[loop][op.Kind] = true
		}
	}
	for _, kind := range kinds {
		if c[loop][kind] {
			return true
		}
	}
	return false
}
