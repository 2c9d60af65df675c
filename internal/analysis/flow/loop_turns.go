package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// Which turns of a loop are followed, and what stands for the rest.

// stride returns how much nearer its end the last turn brought the loop.
func (run *loopRun) stride(back int) (linear.Term, bool) {
	last := len(run.distances) - 1 - back
	if last < 1 || !run.distances[last].Known || !run.distances[last-1].Known {
		return linear.Term{}, false
	}
	stride := run.distances[last-1].Term.Sub(run.distances[last].Term)
	return stride, !stride.IsZero()
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// isOverwhelmed reports whether a deeply nested loop gets only one turn. Even two for each would double the work at every level.
func (m *machine) isOverwhelmed(weight int64) bool {
	return weight > mostSlots && m.effort() > 2*thriftSteps && m.kernel == nil && !m.mode.Timeline
}

// planTurns decides, after the first turn, how many to follow. It reports false if the rest should be summarized.
func (m *machine) planTurns(run *loopRun, weight int64, effectful bool) bool {
	stride, steady := run.stride(0)
	step, fixedStep := stride.Value()
	steady = steady && (!fixedStep || step > 0)
	distance := run.distances[len(run.distances)-1].Term.Add(stride)
	if n, fixed := distance.Value(); steady && fixed && fixedStep {
		run.Trips = ceilDiv(n, step)
	}
	if !effectful && (run.Trips == graph.UnknownTrips || run.Trips*weight > mostUnrolledOnHost) {
		return false
	}
	few := int64(unknownTurns)
	switch {
	case m.thrifty() || weight > mostUnrolled:
		few = 2
	case weight > unknownTurns:
		few = max(2, min(m.slots+1, unknownTurns))
	case m.slots <= mostSlots:
		few = max(few, 2*m.slots)
	}
	run.turns, run.period = few, 0
	trips := run.Trips
	if trips == graph.UnknownTrips && steady {
		trips = m.sampleTrips(distance, stride, few)
		run.sampled = trips
	}
	switch {
	case trips == graph.UnknownTrips:
	case m.mode.Timeline && trips*weight <= mostUnrolledTimeline*mostSlots && trips <= mostUnrolledTimeline,
		trips <= mostUnrolled && trips*weight <= mostUnrolledNested && !m.thrifty(), trips <= few+2:
		run.turns = max(trips, 2)
	case m.mode.Timeline:
		run.turns, run.period = max(few, mostUnrolledTimeline/weight/4), max(2, m.slots)
	default:
		run.period = max(2, min(m.slots, mostSlots))
	}
	m.weight = weight * (run.turns + run.period)
	return true
}

// sampleTrips gives an unknown bound one small value and keeps it, so that loops with the same bound agree.
func (m *machine) sampleTrips(distance, stride linear.Term, few int64) int64 {
	step, fixedStep := m.sampleOf(stride)
	if n, ok := m.sampleOf(distance); ok && fixedStep && step > 0 && n > step {
		return ceilDiv(n, step)
	} else if !ok && fixedStep && step > 0 && len(distance.Parts) == 1 && distance.Parts[0].Times > 0 {
		if info := m.symbols[distance.Parts[0].Symbol]; info.variation == uniform {
			info.sample, info.sampled = (few*step-distance.Const)/distance.Parts[0].Times, true
			n, _ := m.sampleOf(distance)
			return max(2, ceilDiv(n, step))
		}
	}
	key := [2]linear.Key{distance.Key(), stride.Key()}
	if m.turnsByShape[key] == 0 {
		m.turnsByShape[key] = few
	}
	return m.turnsByShape[key]
}

// slot evaluates counter % k or counter & k. An unknown k is given a small value, like a loop's bound.
func (m *machine) slot(operator string, counter, k linear.Term) (int64, bool) {
	i, ok := m.sampleOf(counter)
	if s, lone := k.Symbol(); ok && lone && operator == "%" && m.symbols[s].variation == uniform {
		if _, known := m.sampleOf(k); !known {
			m.symbols[s].sample, m.symbols[s].sampled = unknownTurns, true
		}
	}
	n, known := m.sampleOf(k)
	if !ok || !known {
		return 0, false
	}
	if operator == "&" {
		m.noteSlots(n + 1)
	} else {
		m.noteSlots(n)
	}
	return fold(operator, i, n)
}

func (m *machine) noteSlots(k int64) {
	if k <= mostSlots {
		m.slots = max(m.slots, k)
	}
}

// difference returns by how much a number or pointer has moved.
func difference(before, after value) (linear.Term, bool) {
	switch a := before.(type) {
	case integer:
		b, ok := after.(integer)
		return b.Sub(a.Term), ok
	case pointer:
		b, ok := after.(pointer)
		return b.offset.Sub(a.offset), ok && a.block == b.block
	}
	return linear.Term{}, false
}

func moved(v value, by linear.Term) value {
	switch v := v.(type) {
	case integer:
		v.Term = v.Add(by)
		return v
	case pointer:
		v.offset = v.offset.Add(by)
		return v
	}
	return v
}

// skipTurns jumps over whole periods of a long loop, so that its last turns are followed too.
func (m *machine) skipTurns(run *loopRun, number int64) int64 {
	last, _ := run.stride(0)
	if before, _ := run.stride(1); run.period == 0 || !last.Equal(before) {
		if run.period > 0 {
			// The counter does not advance evenly, so the count was wrong and is probably small.
			run.Trips, run.period = graph.UnknownTrips, max(run.period, mostUnrolled/m.weight*run.turns)
		}
		return 0
	}
	skipped := (max(run.Trips, run.sampled) - number - 1) / run.period * run.period
	m.extrapolate(run, skipped)
	if skipped > 0 {
		m.allowForOtherSlots(run)
	}
	return skipped
}

// allowForOtherSlots lets the turns that are not followed wait, if each turn waits for another stream or event.
func (m *machine) allowForOtherSlots(run *loopRun) {
	if !m.mode.Timeline && len(m.varyingWaits(run)) > 0 {
		m.mayWaitForAll(at(run.node), "the turns of a loop that are not followed")
	}
}

// extrapolate moves the variables that advance evenly as some more turns would.
func (m *machine) extrapolate(run *loopRun, turns int64) {
	h := run.history[len(run.history)-3:]
	for i, p := range run.changed {
		a, okA := difference(h[0][i], h[1][i])
		if b, okB := difference(h[1][i], h[2][i]); okA && okB && a.Equal(b) {
			m.poke(p, moved(h[2][i], a.Scale(turns)))
		}
	}
}

// repeatsItself reports whether the first two turns did the same to the same streams and buffers, so that more would show nothing new.
func (m *machine) repeatsItself(run *loopRun) bool {
	first, second := m.ops[run.Turns[0].First:run.Turns[0].End], m.ops[run.Turns[1].First:run.Turns[1].End]
	// Each turn may make its own. Two that were made before the loop are slots, which take turns.
	twins := func(a, b *graph.Variable) bool {
		return a.Made == b.Made && a.Name == b.Name && b.Serial > m.blocksBeforeLoop
	}
	sameBuffer := func(a, b graph.Access) bool {
		return a.Buffer == b.Buffer || twins(&a.Buffer.Variable, &b.Buffer.Variable) && a.Buffer.Fresh
	}
	oneStream := true
	for _, op := range second {
		oneStream = oneStream && (!op.Queued() || op.Stream == second[slices.IndexFunc(second, (*graph.Op).Queued)].Stream)
	}
	sameAccess := func(a, b graph.Access) bool { return sameBuffer(a, b) && (oneStream || a.Start.Equal(b.Start)) }
	return !m.mode.Timeline && m.slots == 0 && len(first) > 0 && m.stored == run.stored && slices.EqualFunc(first, second, func(a, b *graph.Op) bool {
		return a.Site == b.Site && a.Device == b.Device && slices.EqualFunc(a.Accesses, b.Accesses, sameAccess) &&
			(a.Stream == b.Stream || a.Stream != nil && b.Stream != nil && twins(&a.Stream.Variable, &b.Stream.Variable) && a.Stream.Fresh) &&
			(a.Event == b.Event || a.Event != nil && b.Event != nil && twins(&a.Event.Variable, &b.Event.Variable) && a.Event.Fresh)
	})
}

// varyingWaits returns the waits of the last turn that were for another stream or event in the turn before.
func (m *machine) varyingWaits(run *loopRun) []*graph.Op {
	if len(run.Turns) < 2 {
		return nil
	}
	before, last := run.Turns[len(run.Turns)-2], run.Turns[len(run.Turns)-1]
	var varying []*graph.Op
	for i, op := range m.ops[last.First:last.End] {
		if before.First+i >= before.End || !op.IsSync() && op.Kind != graph.StreamWait {
			continue
		}
		if earlier := m.ops[before.First+i]; earlier.Site == op.Site && (earlier.Stream != op.Stream || earlier.Event != op.Event || earlier.Device != op.Device) {
			varying = append(varying, op)
		}
	}
	return varying
}

// waitForFamilies covers the streams that a loop of unknown length would wait for, had more turns been followed.
func (m *machine) waitForFamilies(run *loopRun) {
	if len(run.Turns) == 0 || slices.ContainsFunc(m.ops[run.Turns[0].First:], (*graph.Op).IsWork) {
		return
	}
	for _, op := range m.varyingWaits(run) {
		if op.Kind != graph.StreamSync {
			continue
		}
		// Further turns go on in the same direction, so they miss what the loop started beyond.
		onward := m.created
		if !op.Stream.Made.Valid() {
			onward = m.inherited
		} else if before := m.ops[run.Turns[len(run.Turns)-2].First+op.Index-run.Turns[len(run.Turns)-1].First]; m.slots == 0 {
			if from, to := slices.Index(m.created, before.Stream), slices.Index(m.created, op.Stream); from >= 0 && from < to {
				onward = m.created[to:]
			}
		}
		for _, s := range onward {
			waited := func(w *graph.Op) bool { return w.Stream == s }
			if s.Made == op.Stream.Made && arrayOf(s.Name) == arrayOf(op.Stream.Name) && !slices.ContainsFunc(m.ops[run.Turns[0].First:], waited) {
				m.emit(at(run.node), &graph.Op{Kind: graph.StreamSync, Name: op.Name, Stream: s, Assumed: true})
			}
		}
	}
}

func arrayOf(element string) string {
	array, _, _ := strings.Cut(element, "[")
	return array
}
