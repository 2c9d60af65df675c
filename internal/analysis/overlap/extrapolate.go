package overlap

import (
	"cmp"
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// omission is a run of turns that were not followed.
type omission struct {
	loop   *graph.Loop
	before []*graph.Turn // the followed turns that lead up to it
	turns  int64
}

func (o omission) at() int { return o.before[len(o.before)-1].End }

// omissions lists the gaps in the loops that lie wholly in the variant, inner loops before the ones around them.
func (s *Schedule) omissions(g *graph.Graph, v Variant) []omission {
	var found []omission
	seen := map[*graph.Loop]bool{}
	for _, op := range g.Ops[v.First:v.End] {
		for turn := op.Turn; turn != nil && !seen[turn.Loop]; turn = turn.Loop.Outer {
			loop := turn.Loop
			seen[loop] = true
			if first, end := loop.Span(); first < v.First || end > v.End {
				continue
			}
			trips := loop.Trips
			if first, end := loop.Span(); trips == graph.UnknownTrips && slices.ContainsFunc(g.Ops[first:end], (*graph.Op).IsWork) {
				if s.Guesses.Loops = append(s.Guesses.Loops, loop); v.Judging {
					trips = ManyTurns
				}
			}
			for i, followed := range loop.Turns {
				next := trips
				if i+1 < len(loop.Turns) {
					next = loop.Turns[i+1].Number
				}
				if missing := next - followed.Number - 1; missing > 0 && trips != graph.UnknownTrips {
					found = append(found, omission{loop, loop.Turns[:i+1], missing})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b omission) int {
		return cmp.Or(cmp.Compare(a.at(), b.at()), cmp.Compare(depth(b.loop), depth(a.loop)))
	})
	return found
}

func depth(loop *graph.Loop) int {
	if loop.Outer == nil {
		return 0
	}
	return 1 + depth(loop.Outer.Loop)
}

// extrapolate makes room for the turns that were not followed, by moving everything issued after them.
func (s *Schedule) extrapolate(g *graph.Graph, v Variant) {
	var shift Micros
	moved := 0
	moveUntil := func(end int) {
		for _, step := range s.Steps[moved:end] {
			step.Start, step.End = step.Start+shift, step.End+shift
		}
		moved = end
	}
	for _, o := range s.omissions(g, v) {
		moveUntil(s.firstStep(o.at()))
		if period, end := s.period(o.before); period > 0 {
			if n := len(s.Repeats); n > 0 {
				end = max(end, s.Repeats[n-1].End)
			}
			length := period * Micros(o.turns)
			s.Repeats = append(s.Repeats, Repeat{o.loop, o.turns, end, end + length})
			shift += length
		}
	}
	moveUntil(len(s.Steps))
}

func (s *Schedule) firstStep(opIndex int) int {
	return sort.Search(len(s.Steps), func(i int) bool { return s.Steps[i].issuer.Index >= opIndex })
}

// period returns the time that one more turn adds, and the end of the given ones.
// The first half of the turns only fills the pipeline, and no turn can be shorter than its busiest engine's work.
func (s *Schedule) period(turns []*graph.Turn) (period, end Micros) {
	steady := turns[len(turns)/2:]
	first, middle, last := s.firstStep(turns[0].First), s.firstStep(steady[0].First), s.firstStep(turns[len(turns)-1].End)
	if middle == last {
		return 0, 0
	}
	filled := s.Steps[first].Start
	for _, step := range s.Steps[first:middle] {
		filled = max(filled, step.End)
	}
	end = filled
	busy, calls := map[Unit]Micros{}, Micros(0)
	for _, step := range s.Steps[middle:last] {
		end, calls = max(end, step.End), calls+step.length
		if step.IsWork() {
			busy[step.Unit] += step.End - step.Start
			period = max(period, busy[step.Unit])
		}
	}
	if len(busy) == 0 {
		return calls / Micros(len(steady)), end // what such turns waited for is done, and does not come again
	}
	return max(period, end-filled, s.leastTime(s.Steps[middle:last])) / Micros(len(steady)), end
}
