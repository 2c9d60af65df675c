package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// hazard is what a conflict in the graph amounts to. Each belongs to one rule.
type hazard uint8

const (
	notShown hazard = iota
	earlyRead
	earlyWrite
	deviceRace
	stagedRace
	earlyFree
	accidentalOrder
)

func (p *Pass) hazardOf(c graph.Conflict) hazard {
	first, second := c.Earlier.Op, c.Later.Op
	shared := c.Earlier.Memory == graph.Pinned || c.Earlier.Memory == graph.Managed
	switch {
	case first.Kind == graph.Free || second.Kind == graph.Free:
		if c.Accident == nil && !p.dispatchesRelease(second) && !p.usedEarlyToo(c) && (second.Queued() || shared || c.Earlier.Memory == graph.DeviceMemory || c.Later.Memory == graph.DeviceMemory) {
			return earlyFree
		}
	case c.Accident != nil:
		// A function that calls itself asynchronous leaves the wait for a container that it returns to its caller.
		byContract := second.Returned && !first.Single && second.Frame.CallsItselfAsync()
		// Pieces that one call gathers overlap only for the values that a loop was tried with.
		pieces := first.Site == second.Site && !c.Earlier.Start.Equal(c.Later.Start)
		if c.Accident.Stated != graph.DeviceToDevice && !byContract && !pieces {
			return accidentalOrder
		}
	case second.Kind == graph.HostAccess:
		if n, known := first.Bytes.Value(); first.Kind == graph.Copy && first.Blocking && first.Direction == graph.HostToDevice && known && n <= sliceBytes {
			return notShown // a small staged upload was never seen to be late
		}
		if !shared && (!second.Row.Has(cudaapi.AnyMemory) || c.Earlier.Memory == graph.Pageable) || p.dispatchesCopy(first, second) {
			return notShown
		} else if c.Later.Mode&graph.Read != 0 && c.Earlier.Mode.Changes() {
			return earlyRead
		}
		return earlyWrite
	case c.Earlier.Memory == graph.Pageable, p.copiesTheSame(first, second), cooperate(first, second):
	case first.Kind == graph.Copy && first.Blocking && first.Direction == graph.HostToDevice && second.Stream.Kind == graph.NonBlocking:
		return stagedRace
	default:
		return deviceRace
	}
	return notShown
}

// usedEarlyToo reports whether the host uses the memory too early before it dies, so that one wait mends both.
func (p *Pass) usedEarlyToo(release graph.Conflict) bool {
	return release.Later.Op.Implied && !release.Later.Op.Queued() && slices.ContainsFunc(p.Conflicts(), func(c graph.Conflict) bool {
		return c.Earlier.Access == release.Earlier.Access && c.Later.Op.Kind == graph.HostAccess && c.Later.Op.Index < release.Later.Op.Index
	})
}

// dispatchesRelease reports whether another branch releases the same buffer in a stream.
// Then the program chooses the call by how the buffer was allocated, by means that were not understood.
func (p *Pass) dispatchesRelease(free *graph.Op) bool {
	return free.Kind == graph.Free && !free.Queued() && slices.ContainsFunc(p.around(free), func(op *graph.Op) bool {
		return op.Kind == graph.Free && op.Queued() && op.Accesses[0].Buffer == free.Accesses[0].Buffer && !p.Conds.Compatible(op.When, free.When)
	})
}

// dispatchesCopy reports whether a queued copy and a copy on the host are two branches of one function, whose later call
// might have queued its copy too. Such a function chooses by the kind of memory, which is the same both times.
func (p *Pass) dispatchesCopy(queued, onHost *graph.Op) bool {
	between := graph.CommonFrame(queued.Frame, onHost.Frame)
	return queued.Kind == graph.Copy && onHost.Call != nil && slices.ContainsFunc(p.around(onHost), func(twin *graph.Op) bool {
		return twin.Site == queued.Site && graph.CommonFrame(twin.Frame, onHost.Frame).Depth > between.Depth && !p.Conds.Compatible(twin.When, onHost.When)
	})
}

// copiesTheSame reports whether one call, run twice with only copies in between, writes the same bytes both times.
func (p *Pass) copiesTheSame(a, b *graph.Op) bool {
	sameRange := func(x, y graph.Access) bool { return x.Buffer == y.Buffer && x.Start.Equal(y.Start) }
	return a.Kind == graph.Copy && a.Site == b.Site && slices.EqualFunc(a.Accesses, b.Accesses, sameRange) &&
		!slices.ContainsFunc(p.Ops[a.Index:b.Index], func(op *graph.Op) bool { return op.Site != a.Site })
}

// cooperate reports whether one cooperative launch runs in several streams, which is how grids on several devices work together.
func cooperate(a, b *graph.Op) bool {
	return a.Site == b.Site && a.Row.Has(cudaapi.Cooperative)
}

// maxAlsoShown bounds the further places that one finding points at.
const maxAlsoShown = 4

// reportConflicts files one finding for each cause of a hazard. Further accesses that
// the same missing wait leaves unordered are added to the first one's finding.
func (p *Pass) reportConflicts(kind hazard, word func(graph.Conflict) finding.Finding) {
	byEarlier, byLater := map[source.Span]int{}, map[source.Span]int{}
	for _, c := range p.Conflicts() {
		if p.hazardOf(c) != kind {
			continue
		}
		first, second := c.Earlier.Op, c.Later.Op
		from, to := place(first, describe(first)+" "+verb(c.Earlier.Mode)+" it here, in "+first.Stream.String()), place(second, "also used here")
		if i, ok := byLater[to.Span]; ok {
			p.alsoAt(i, from)
			byEarlier[from.Span] = i
			continue
		}
		if i, ok := byEarlier[from.Span]; ok && p.continues(i, second) {
			p.alsoAt(i, to)
			byLater[to.Span] = i
			continue
		}
		f := word(c)
		if from.Span == to.Span {
			from.Label += ", in an earlier turn or call"
		}
		f.Related, f.Notes = append([]finding.Place{from}, f.Related...), append([]string{p.whyUnordered(c)}, f.Notes...)
		p.report(second, first, onSomePaths(f, c.Gap, second))
		byEarlier[from.Span], byLater[to.Span] = len(p.outcome.Reports)-1, len(p.outcome.Reports)-1
	}
}

// continues reports whether the remedy for a finding that has been filed would also order a later operation.
func (p *Pass) continues(report int, later *graph.Op) bool {
	r := &p.outcome.Reports[report]
	return !later.Queued() || len(r.Related) <= maxAlsoShown && (r.Ops[0].Stream == later.Stream || r.Ops[1].Blocking)
}

// alsoAt adds a place to a finding that has been filed.
func (p *Pass) alsoAt(report int, at finding.Place) {
	r := &p.outcome.Reports[report]
	if at.Span == r.At.Span || slices.ContainsFunc(r.Related, func(old finding.Place) bool { return old.Span == at.Span }) {
		return
	}
	if len(r.Related) <= maxAlsoShown {
		r.Related = append(r.Related, at)
	} else if !slices.Contains(r.Unshown, at.Span) {
		r.Unshown = append(r.Unshown, at.Span)
	}
}

func verb(mode graph.Mode) string {
	switch {
	case mode&graph.Write != 0:
		return "writes"
	case mode&graph.Atomic != 0:
		return "updates"
	}
	return "reads"
}

// whyUnordered names the order that the author most likely relied on, and why it does not hold.
func (p *Pass) whyUnordered(c graph.Conflict) string {
	first, second := c.Earlier.Op, c.Later.Op
	if first.Stream.NodeOf != nil {
		return "nodes that are added by hand have only the edges that they are given, and no path leads from one of these to the other"
	}
	if c.Accident != nil {
		return "only " + describe(c.Accident) + " into memory that is not known to be pinned holds the host here, which CUDA does not promise"
	}
	if first.Kind == graph.Copy && first.Blocking && first.Direction == graph.HostToDevice {
		return describe(first) + " from pageable memory returns once the source is staged, at every size; the data may still be on its way"
	}
	for _, op := range slices.Backward(p.Ops[min(first.Index+1, second.Index):second.Index]) {
		if op.Assumed || op.Thread != second.Thread || !p.Conds.Compatible(op.When, second.When) {
			continue
		}
		switch {
		case op.Kind == graph.StreamWait && op.Stream == second.Stream && len(op.Records) == 0:
			return "the wait for " + op.Event.String() + " orders nothing, since the event has not been recorded by then"
		case (op.Kind == graph.StreamWait && op.Stream == second.Stream || op.Kind == graph.EventSync && !op.Query) && len(op.Records) > 0:
			return "the wait for " + op.Event.String() + " does not cover it: the event's latest record does not follow that work"
		case op.Query:
			return describe(op) + " is a wait only where it has returned success"
		case op.Kind == graph.StreamSync && op.Stream != first.Stream && !second.Queued():
			return "the host waits for " + op.Stream.String() + " in between, but not for " + first.Stream.String()
		}
	}
	switch {
	case !second.Queued():
		return describe(first) + " only queues the work, and nothing in between waits for " + first.Stream.String()
	case first.Stream.IsDefault() && second.Stream.IsDefault():
		return "each device, and under per-thread default streams each thread, has a default stream of its own"
	case first.Stream.Kind == graph.Legacy || second.Stream.Kind == graph.Legacy:
		if first.Stream.Kind == graph.NonBlocking || second.Stream.Kind == graph.NonBlocking {
			return "a non-blocking stream takes no part in the default stream's ordering"
		}
		return "the default stream orders only with the streams of its own device"
	}
	return "no event or host wait orders " + first.Stream.String() + " before " + second.Stream.String()
}

// certain reports whether two operations are under conditions of which one includes the other.
// Conditions that are merely compatible may be tied by something that was not seen.
func (p *Pass) certain(a, b *graph.Op) bool {
	return a.Thread == b.Thread && (p.Conds.Implies(a.When, b.When) || p.Conds.Implies(b.When, a.When))
}
