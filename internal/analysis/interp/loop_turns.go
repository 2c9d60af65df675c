package interp

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Which turns of a loop are followed, and what stands for the rest.

// stride returns how much nearer its end the last turn brought the loop.
func (run *LoopRun) stride(back int) (linear.Term, bool) {
	last := len(run.distances) - 1 - back
	if last < 1 || !run.distances[last].Known || !run.distances[last-1].Known {
		return linear.Term{}, false
	}
	stride := run.distances[last-1].Term.Sub(run.distances[last].Term)
	return stride, !stride.IsZero()
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// isOverwhelmed reports whether a loop gets only one turn, since even two for each would double the work at every level.
// That is so sooner for one whose turns have nothing to show to each other.
func (m *Machine) isOverwhelmed(run *LoopRun, weight int64) bool {
	cost := run.turnCost * weight
	return m.Device == nil && !m.Mode.Timeline && (weight > MostSlots && cost > 4*mostLoopSteps || cost > mostLoopSteps/2 && isSerial(m.Ops[run.Turns[0].First:]))
}

// isSerial reports whether operations keep to one stream, with no event and no bulk transfer.
func isSerial(ops []*graph.Op) bool {
	var only *graph.Stream
	for _, op := range ops {
		if op.Assumed || op.Kind == graph.Free || op.Kind == graph.Alloc {
			continue
		}
		if op.Kind == graph.HostAccess || op.Event != nil || op.HostSide() != nil && !op.Single || op.Stream != nil && only != nil && op.Stream != only {
			return false
		}
		only = cmp.Or(op.Stream, only)
	}
	return true
}

// affords reports whether so many turns cost little enough, within the loops around them.
func (m *Machine) affords(run *LoopRun, turns, weight int64) bool {
	return m.Mode.Timeline || run.turnCost*turns*weight <= mostLoopSteps
}

// planTurns decides, after the first turn, how many to follow. It reports false if the rest should be summarized.
func (m *Machine) planTurns(run *LoopRun, weight int64, effectful bool) bool {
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
	if run.Trips == graph.UnknownTrips {
		m.AskValue(heap.Integer{Term: distance}, heap.AskNumber)
		m.AskValue(heap.Integer{Term: stride}, heap.AskNumber)
	}
	run.Inputs = m.NamesOf(m.InputsOf(m.InputsOf(nil, distance), stride))
	few := int64(unknownTurns)
	switch {
	case weight > mostUnrolled:
		few = 2
	case weight > unknownTurns || !m.affords(run, few, weight):
		few = max(2, min(m.Slots+1, unknownTurns)) // a slot must be used twice to show anything
	case m.Slots <= MostSlots:
		few = max(few, 2*m.Slots)
	}
	run.turns, run.period = few, 0
	trips := run.Trips
	if trips == graph.UnknownTrips && steady {
		trips = m.sampleTrips(distance, stride, few)
		run.sampled = trips
	}
	switch {
	case trips == graph.UnknownTrips:
	case m.Mode.Timeline && trips*weight <= mostUnrolledTimeline*MostSlots && trips <= mostUnrolledTimeline,
		trips <= mostUnrolled && trips*weight <= mostUnrolledNested && m.affords(run, trips, weight), trips <= few+2:
		run.turns = max(trips, 2)
	case m.Mode.Timeline:
		run.turns, run.period = max(few, mostUnrolledTimeline/weight/4), max(2, m.Slots)
	default:
		run.period = max(2, min(m.Slots, MostSlots))
	}
	m.weight = weight * (run.turns + run.period)
	return true
}

// sampleTrips gives an unknown bound one small value and keeps it, so that loops with the same bound agree.
func (m *Machine) sampleTrips(distance, stride linear.Term, few int64) int64 {
	step, fixedStep := m.SampleOf(stride)
	if n, ok := m.SampleOf(distance); ok && fixedStep && step > 0 && n > step {
		return ceilDiv(n, step)
	} else if !ok && fixedStep && step > 0 && len(distance.Parts) == 1 && distance.Parts[0].Times > 0 {
		if info := m.Symbols[distance.Parts[0].Symbol]; info.Variation == heap.Uniform {
			info.Sample, info.Sampled = (few*step-distance.Const)/distance.Parts[0].Times, true
			n, _ := m.SampleOf(distance)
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
func (m *Machine) slot(operator string, counter, k linear.Term) (int64, bool) {
	m.AskValue(heap.Integer{Term: k}, heap.AskNumber)
	i, ok := m.SampleOf(counter)
	if s, lone := k.Symbol(); ok && lone && operator == "%" && m.Symbols[s].Variation == heap.Uniform {
		if _, known := m.SampleOf(k); !known {
			m.Symbols[s].Sample, m.Symbols[s].Sampled = unknownTurns, true
		}
	}
	n, known := m.SampleOf(k)
	if !ok || !known {
		return 0, false
	}
	if operator == "&" {
		m.noteSlots(n + 1)
	} else {
		m.noteSlots(n)
	}
	return sema.Fold(operator, i, n)
}

func (m *Machine) noteSlots(k int64) {
	if k <= MostSlots {
		m.Slots = max(m.Slots, k)
	}
}

// difference returns by how much a number or pointer has moved.
func difference(before, after heap.Value) (linear.Term, bool) {
	switch a := before.(type) {
	case heap.Integer:
		b, ok := after.(heap.Integer)
		return b.Sub(a.Term), ok
	case heap.Pointer:
		b, ok := after.(heap.Pointer)
		return b.Offset.Sub(a.Offset), ok && a.Block == b.Block
	}
	return linear.Term{}, false
}

func moved(v heap.Value, by linear.Term) heap.Value {
	switch v := v.(type) {
	case heap.Integer:
		v.Term = v.Add(by)
		return v
	case heap.Pointer:
		v.Offset = v.Offset.Add(by)
		return v
	}
	return v
}

// skipTurns jumps over whole periods of a long loop, so that its last turns are followed too.
func (m *Machine) skipTurns(run *LoopRun, number int64) int64 {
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
func (m *Machine) allowForOtherSlots(run *LoopRun) {
	if !m.Mode.Timeline && len(m.VaryingWaits(run)) > 0 {
		m.MayWaitForAll(At(run.Node), "the turns of a loop that are not followed")
	}
}

// extrapolate moves the variables that advance evenly as some more turns would.
func (m *Machine) extrapolate(run *LoopRun, turns int64) {
	h := run.history[len(run.history)-3:]
	for i, p := range run.changed {
		a, okA := difference(h[0][i], h[1][i])
		if b, okB := difference(h[1][i], h[2][i]); okA && okB && a.Equal(b) {
			m.Poke(p, moved(h[2][i], a.Scale(turns)))
		}
	}
}

// repeatsItself reports whether the first two turns did the same to the same streams and buffers, so that more would show nothing new.
func (m *Machine) repeatsItself(run *LoopRun) bool {
	first, second := m.Ops[run.Turns[0].First:run.Turns[0].End], m.Ops[run.Turns[1].First:run.Turns[1].End]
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
	return !m.Mode.Timeline && m.Slots == 0 && len(first) > 0 && m.slotsFilled == run.stored && slices.EqualFunc(first, second, func(a, b *graph.Op) bool {
		return a.Site == b.Site && a.Device == b.Device && slices.EqualFunc(a.Accesses, b.Accesses, sameAccess) &&
			(a.Stream == b.Stream || a.Stream != nil && b.Stream != nil && twins(&a.Stream.Variable, &b.Stream.Variable) && a.Stream.Fresh) &&
			(a.Event == b.Event || a.Event != nil && b.Event != nil && twins(&a.Event.Variable, &b.Event.Variable) && a.Event.Fresh)
	})
}

// VaryingWaits returns the waits of the last turn that were for another stream or event in the turn before.
func (m *Machine) VaryingWaits(run *LoopRun) []*graph.Op {
	if len(run.Turns) < 2 {
		return nil
	}
	before, last := run.Turns[len(run.Turns)-2], run.Turns[len(run.Turns)-1]
	var varying []*graph.Op
	for i, op := range m.Ops[last.First:last.End] {
		if before.First+i >= before.End || !op.IsSync() && op.Kind != graph.StreamWait {
			continue
		}
		if earlier := m.Ops[before.First+i]; earlier.Site == op.Site && (earlier.Stream != op.Stream || earlier.Event != op.Event || earlier.Device != op.Device) {
			varying = append(varying, op)
		}
	}
	return varying
}
