package stall

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

// What a gain must reach.
const (
	warningGain = 0.2  // of the time as written, for a warning
	causeGain   = 0.1  // for a remedy to be asked for, alone or on top of others
	latencyGain = 0.03 // likewise, where the remedy only deletes a wait

	noticeable overlap.Micros = 500 // in all, where the source says how often the code runs
)

// judge returns a region's stall, or nil if no remedy is worth a word.
func (f *finder) judge(r region) *Stall {
	s := f.survey(r)
	if s.threads || len(s.work) == 0 || s.hidden && !s.meant {
		return nil
	}
	causes := s.causes()
	if len(causes) == 0 || s.isCold() {
		return nil
	}
	now, after := s.try(), s.try(causes...)
	if now.Total == 0 || after.Total > now.Total*(1-latencyGain) {
		return nil
	}
	// The largest remedies are dropped first, so that none is asked for where a smaller one does as well.
	for i := len(causes) - 1; i >= 0 && len(causes) > 1; i-- {
		fewer := slices.Delete(slices.Clone(causes), i, i+1)
		without := s.try(fewer...)
		if saved := without.Total - after.Total; saved < without.Total*causeGain && saved < now.Total-without.Total {
			causes, after = fewer, without
		}
	}
	stall := &Stall{
		Loop: r.loop, Causes: s.leaderFirst(causes, now), Now: now.Total, After: after.Total, Guesses: now.Guesses,
		Overlaps: concurrency(after) > 1+causeGain, Devices: s.devices, HasStreams: s.meant, frame: r.frame(),
	}
	for i := range stall.Causes {
		stall.Causes[i].blame(now)
	}
	stall.Stalled = s.heldUpBy(stall.Causes[0].Calls[0])
	if stall.Level = s.level(stall); stall.Level == 0 {
		return nil
	}
	return stall
}

func (s *survey) try(causes ...Cause) *overlap.Schedule {
	changes := map[*graph.Op]overlap.Change{}
	for _, cause := range causes {
		for op, change := range cause.changes {
			changes[op] |= change
		}
	}
	return s.model.Try(s.Graph, s.variant(changes))
}

// concurrency returns how many engines are busy in the mean, while the turns that were followed run.
func concurrency(s *overlap.Schedule) float64 {
	var busy overlap.Micros
	whole := s.Total
	for _, step := range s.Steps {
		if step.IsWork() {
			busy += step.End - step.Start
		}
	}
	for _, r := range s.Repeats {
		whole -= r.End - r.Start
	}
	return float64(busy / max(whole, 1))
}

// leaderFirst lets the smallest remedy lead that gains a warning's worth by itself, or else the largest.
func (s *survey) leaderFirst(causes []Cause, now *overlap.Schedule) []Cause {
	leader := len(causes) - 1
	for i, cause := range causes[:leader] {
		// What is wrong with a blocking copy is not only its memory.
		named := cause.Kind != Pageable || slices.ContainsFunc(cause.Calls, func(op *graph.Op) bool { return !op.Blocking })
		if named && s.try(cause).Total <= now.Total*(1-warningGain) {
			leader = i
			break
		}
	}
	return slices.Concat(causes[leader:leader+1], causes[:leader], causes[leader+1:])
}

// blame keeps the waits that hold up the schedule, and puts first the call that does most to.
func (c *Cause) blame(now *overlap.Schedule) {
	held := map[call]overlap.Micros{}
	for _, step := range now.Steps {
		if step.Critical && step.Waiting {
			held[callOf(step.Op)] += step.End - step.Start
		}
	}
	switch c.Kind {
	case Wait:
		slices.SortStableFunc(c.Calls, func(a, b *graph.Op) int { return cmp.Compare(held[callOf(b)], held[callOf(a)]) })
		if idle := slices.IndexFunc(c.Calls, func(op *graph.Op) bool { return held[callOf(op)] == 0 }); idle > 0 {
			c.Calls = c.Calls[:idle]
		}
	case Pageable:
		rank := func(op *graph.Op) int { return 2*count(op.Blocking) + count(!now.Profile.Sizeable(op)) }
		slices.SortStableFunc(c.Calls, func(a, b *graph.Op) int { return rank(a) - rank(b) })
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// heldUpBy returns the first work after an operation that is in another turn or stream.
func (s *survey) heldUpBy(op *graph.Op) *graph.Op {
	i := slices.IndexFunc(s.work, func(w *graph.Op) bool {
		if s.loop != nil {
			return w.Index > op.Index && w.TurnOf(s.loop) != op.TurnOf(s.loop)
		}
		return w.Index > op.Index && w.Stream != op.Stream
	})
	if i < 0 {
		return nil
	}
	return s.work[i]
}

// level returns 0 for a gain that is not worth a word.
func (s *survey) level(stall *Stall) finding.Level {
	gain, lead, least := stall.Gain(), stall.Causes[0], causeGain
	switch {
	case s.loop == nil, lead.Kind == Pageable && lead.Calls[0].Blocking:
		least = warningGain
	case lead.Kind == Wait && !stall.Overlaps:
		least = latencyGain
	}
	overlapMeant := s.meant || s.devices
	sure := gain >= warningGain && s.kernels && !s.hidden && s.isShown(stall)
	mattersOnce := overlapMeant && stall.Overlaps || sure && s.isRepeatedByCallers(stall)
	switch {
	case gain < least, !s.kernels && !s.meant && (lead.Kind != Serial || !s.copiesBothWays()):
		return 0
	case lead.Kind == Serial && !stall.Overlaps:
		return 0 // all that the streams would bring is the pinning that comes with them
	case !overlapMeant && s.isCounted(stall) && stall.Now-stall.After < noticeable:
		return 0
	case s.loop == nil && !mattersOnce:
		return 0
	case sure:
		return finding.Warning
	case lead.Kind == Pageable && lead.Calls[0].Blocking:
		return 0 // the author asked for no overlap, and the gain is in doubt
	}
	return finding.Note
}

// isRepeatedByCallers reports whether each call of a library's function stages memory that could be pinned once:
// a known amount, or an array that the function allocates just for that.
func (s *survey) isRepeatedByCallers(stall *Stall) bool {
	lead := stall.Causes[0]
	if s.Program || lead.Kind != Pageable {
		return false
	}
	op := lead.Calls[0]
	_, known := overlap.SizeOf(op)
	_, frame := op.UserSite()
	buffer := op.HostSide().Buffer
	return !s.isTemporary(buffer) && (known || buffer.Fresh && buffer.Owner == frame && !op.Stream.IsDefault())
}

// isCounted reports whether the schedule covers every time that the code runs.
func (s *survey) isCounted(stall *Stall) bool {
	return s.Program && len(stall.Guesses.Loops) == 0 && (s.loop == nil || s.loop.Outer == nil)
}

// isShown reports whether the gain rests on what the source shows: sizes that are known or bulk, and buffers that last.
func (s *survey) isShown(stall *Stall) bool {
	shown := true
	for _, cause := range stall.Causes {
		if cause.Kind != Pageable && cause.Kind != Serial {
			continue
		}
		shown = shown && slices.ContainsFunc(cause.Calls, func(op *graph.Op) bool {
			lasts := op.HostSide().Memory != graph.Pageable || !s.isTemporary(op.HostSide().Buffer) || s.loop == nil && s.meant
			return lasts && (!s.sizeable(op) || IsBulk(op, s.work))
		})
	}
	return shown
}
