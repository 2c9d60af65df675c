package stall

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

// survey is what a region's code does, as far as that decides which remedies apply.
type survey struct {
	*finder
	region
	work     []*graph.Op
	streams  []*graph.Stream // those with work
	kernels  bool
	copies   bool // it has a sizeable upload or download
	meant    bool // the author spread the work over streams, which serves no purpose but overlap
	devices  bool // the work is on several
	measured bool // it reads a timer, so its waits and its order are meant
	hidden   bool // code that was not followed, or not in full, may queue work before the last of its own
	threads  bool
	computed map[*graph.Buffer]graph.Mode // how kernels and copies on the device use each buffer
	filled   map[*graph.Buffer]bool       // host code may write it
}

func (f *finder) survey(r region) *survey {
	s := &survey{finder: f, region: r, computed: map[*graph.Buffer]graph.Mode{}, filled: map[*graph.Buffer]bool{}}
	unseen := false
	live := map[graph.Variable]bool{} // the created streams with work. One that each turn creates anew counts once
	for _, op := range r.ops {
		if op.Kind == graph.Destroy && op.Event == nil && op.Stream != nil {
			delete(live, graph.Variable{Name: op.Stream.Name, Made: op.Stream.Made})
		}
		s.measured = s.measured || op.Measures()
		unseen = unseen || overlap.HidesCode(op) || op.IsAbridged()
		s.threads = s.threads || op.Thread != r.ops[0].Thread
		for _, access := range op.Accesses {
			if root := access.Buffer.Root(); runs(op) && overlap.EngineOf(op) == overlap.Compute {
				s.computed[root] |= access.Mode
			} else if !op.IsWork() && op.Kind != graph.Free && access.Mode&^graph.Read != 0 {
				s.filled[root] = true
			}
		}
		if !runs(op) {
			continue
		}
		s.hidden = unseen
		s.work, s.kernels = append(s.work, op), s.kernels || computes(op)
		if op.Stream.Kind == graph.Blocking || op.Stream.Kind == graph.NonBlocking {
			live[graph.Variable{Name: op.Stream.Name, Made: op.Stream.Made}] = true
		}
		s.copies, s.meant = s.copies || s.sizeable(op), s.meant || len(live) > 1
		s.devices = s.devices || !graph.SameDevice(op.Device, s.work[0].Device)
		if !slices.Contains(s.streams, op.Stream) {
			s.streams = append(s.streams, op.Stream)
		}
	}
	return s
}

// copiesBothWays reports whether sizeable copies go up and down, and so could overlap each other.
func (s *survey) copiesBothWays() bool {
	goes := func(direction graph.Direction) bool {
		return slices.ContainsFunc(s.work, func(op *graph.Op) bool { return op.Direction == direction && s.sizeable(op) })
	}
	return goes(graph.HostToDevice) && goes(graph.DeviceToHost)
}

// causes returns the remedies that apply, the smallest first. Whether each gains anything is for the schedule to say.
func (s *survey) causes() []Cause {
	var all []Cause
	for kind, find := range [...]func() []series{
		EarlyUse: s.earlyUses, Wait: s.waits, Allocation: s.allocations, Pageable: s.pageable, Barrier: s.barriers, Serial: s.serial,
	} {
		if s.measured && Kind(kind) != Pageable {
			continue
		}
		cause := Cause{Kind: Kind(kind), changes: map[*graph.Op]overlap.Change{}}
		for _, calls := range find() {
			if s.blamed[callOf(calls[0])] == finding.Warning {
				continue
			}
			cause.Calls = append(cause.Calls, calls[0])
			for _, op := range calls {
				cause.changes[op] = changeOf[kind]
			}
		}
		if len(cause.Calls) > 0 {
			all = append(all, s.widen(cause))
		}
	}
	return all
}

// widen makes every blocking copy asynchronous along with those that leave their stream.
func (s *survey) widen(cause Cause) Cause {
	for _, op := range s.work {
		if cause.Kind == Serial && op.HostSide() != nil {
			cause.changes[op] |= overlap.Pin | overlap.Unblock
		}
	}
	return cause
}

// earlyUses returns the host code that only takes bulk results, in a loop whose turns have streams of their own.
// If the host also fills what is uploaded, it may do so from those results.
func (s *survey) earlyUses() []series {
	if s.loop == nil || !s.meant {
		return nil
	}
	results := map[*graph.Buffer]bool{}
	for _, op := range s.work {
		switch side := op.HostSide(); {
		case side == nil:
		case op.Direction == graph.HostToDevice && s.filled[side.Buffer.Root()]:
			return nil
		case op.Direction == graph.DeviceToHost && s.sizeable(op):
			results[side.Buffer.Root()] = true
		}
	}
	downloads := s.seriesOf(func(op *graph.Op) bool { return overlap.EngineOf(op) == overlap.Download })
	if slices.ContainsFunc(downloads, func(calls series) bool { return !calls.isSpread() || !s.isNew(calls) }) {
		return nil
	}
	return s.seriesOf(func(op *graph.Op) bool {
		other := func(a graph.Access) bool { return !results[a.Buffer.Root()] }
		return (op.Kind == graph.HostAccess || op.Kind == graph.Unknown) && !slices.ContainsFunc(op.Accesses, other)
	})
}

func (s *survey) waits() []series {
	if s.loop == nil && (!s.meant || !s.copies) {
		return nil
	}
	return s.seriesOf(func(op *graph.Op) bool {
		return op.IsSync() && !op.Assumed && !op.Query && !op.Implied && !op.Diagnoses && op.During == nil && (s.loop != nil || op.Turn == nil)
	})
}

// allocations returns the calls that allocate memory of one size in each turn, then those that fill and free it.
func (s *survey) allocations() []series {
	if s.loop == nil {
		return nil
	}
	frees := map[*graph.Buffer][]*graph.Op{}
	whenWork := map[*graph.Turn][]cond.Cond{}
	for _, op := range s.ops {
		if op.Kind == graph.Free && op.Stream == nil && len(op.Accesses) > 0 {
			frees[op.Accesses[0].Buffer] = append(frees[op.Accesses[0].Buffer], op)
		} else if turn := op.TurnOf(s.loop); runs(op) && !slices.Contains(whenWork[turn], op.When) {
			whenWork[turn] = append(whenWork[turn], op.When)
		}
	}
	allocs := s.seriesOf(func(op *graph.Op) bool {
		if !allocates(op) || op.Bytes.Term.IsZero() {
			return false
		}
		turn := op.TurnOf(s.loop)
		inTurn := func(free *graph.Op) bool { return free.TurnOf(s.loop) == turn }
		// An allocation that the work can do without is a fallback, as for an empty pool.
		needed := slices.ContainsFunc(whenWork[turn], func(when cond.Cond) bool { return s.Conds.Implies(when, op.When) })
		return needed && slices.ContainsFunc(frees[op.Accesses[0].Buffer], inTurn)
	})
	allocs = slices.DeleteFunc(allocs, func(calls series) bool { return !s.repeatsSizes(calls) })
	hoisted := map[*graph.Buffer]bool{}
	for _, op := range slices.Concat(allocs...) {
		hoisted[op.Accesses[0].Buffer] = true
	}
	return append(allocs, s.seriesOf(func(op *graph.Op) bool {
		fills := op.Kind == graph.Kernel && op.Implied && len(op.Accesses) > 0 && hoisted[op.Accesses[0].Buffer]
		return fills || op.Kind == graph.Free && len(op.Accesses) > 0 && hoisted[op.Accesses[0].Buffer]
	})...)
}

func allocates(op *graph.Op) bool {
	return op.Kind == graph.Alloc && op.Stream == nil && len(op.Accesses) > 0 && op.Accesses[0].Memory != graph.Pageable
}

// repeatsSizes reports whether each turn asks for what the one before it did, on the same device.
func (s *survey) repeatsSizes(allocs series) bool {
	each := slices.IndexFunc(allocs, func(op *graph.Op) bool { return op.TurnOf(s.loop) != allocs[0].TurnOf(s.loop) })
	for i, op := range allocs[each:] {
		if before := allocs[i]; !op.Bytes.Known || !op.Bytes.Term.Equal(before.Bytes.Term) || !op.OnDeviceOf(before) {
			return false
		}
	}
	return true
}

// pageable returns the copies that staging slows, or that hold the host for it. Blocking ones count only in a loop that
// stages new input, and is no harness that times each turn. A stretch leaves the copies of its loops to those,
// unless their streams were made to overlap.
func (s *survey) pageable() []series {
	streams := s.loop != nil && !s.measured && slices.ContainsFunc(s.seriesOf(func(op *graph.Op) bool {
		return op.Direction == graph.HostToDevice && overlap.HostMemory(op) == graph.Pageable && s.sizeable(op)
	}), s.isNew)
	return s.seriesOf(func(op *graph.Op) bool {
		inScope := !op.Blocking && (s.loop != nil || op.Turn == nil || s.meant) || op.Blocking && streams
		holds := !op.Blocking && op.Direction == graph.DeviceToHost
		return overlap.HostMemory(op) == graph.Pageable && (holds || s.sizeable(op)) && inScope
	})
}

func (s *survey) sizeable(op *graph.Op) bool { return s.model.Device().Sizeable(op) }

func (s *survey) barriers() []series {
	blocking := 0
	for _, stream := range s.streams {
		if stream.Kind == graph.Blocking {
			blocking++
		}
	}
	if blocking < 2 || !s.meant {
		return nil
	}
	return s.seriesOf(func(op *graph.Op) bool {
		seen := !op.Partial || op.Library && len(op.Accesses) > 0
		return (op.IsWork() || op.Kind == graph.Record && s.loop != nil) && op.Stream.Kind == graph.Legacy && seen && s.accountedFor(op) && (!op.Blocking || op.Kind != graph.Kernel)
	})
}

// accountedFor reports whether work on the device is seen to use an upload's data, or to make a download's. If none is,
// some kernel may do so in a way that was not seen, such as through a texture.
func (s *survey) accountedFor(op *graph.Op) bool {
	switch {
	case op.HostSide() == nil, !s.kernels && !s.hidden:
		return true
	case op.Direction == graph.HostToDevice:
		return s.computed[op.Accesses[0].Buffer.Root()]&^graph.Write != 0
	}
	return s.computed[op.Accesses[1].Buffer.Root()]&^graph.Read != 0
}

// serial returns the sizeable copies of new data that block, always share their stream with another engine's work,
// or have only one buffer on the device.
func (s *survey) serial() []series {
	engines := map[*graph.Stream]map[overlap.Engine]bool{}
	for _, op := range s.work {
		if engines[op.Stream] == nil {
			engines[op.Stream] = map[overlap.Engine]bool{}
		}
		engines[op.Stream][overlap.EngineOf(op)] = true
	}
	// Outside loops, the copies before the first kernel and after the last are the set-up and the result.
	first, last := len(s.Ops), 0
	for _, op := range s.work {
		if computes(op) {
			first, last = min(first, op.Index), op.Index
		}
	}
	copies := s.seriesOf(func(op *graph.Op) bool {
		amidst := s.loop != nil || op.Turn == nil && first < op.Index && op.Index < last
		return amidst && s.sizeable(op) && s.accountedFor(op)
	})
	return slices.DeleteFunc(copies, func(calls series) bool {
		op := calls[0]
		switch {
		case s.loop != nil && !s.isNew(calls):
			return true
		case op.Blocking:
			return false
		case s.loop == nil:
			return s.meant || len(engines[op.Stream]) == 1
		}
		return calls.isSpread() || len(engines[op.Stream]) == 1 && !calls.hasOneBuffer()
	})
}

func (s *survey) movesNewData() bool { return slices.ContainsFunc(s.seriesOf(s.sizeable), s.isNew) }

// isNew reports whether a copy moves other data in each turn: it steps through host memory, or the host refills its source.
func (s *survey) isNew(copies series) bool {
	first := copies[0].HostSide()
	if copies[0].Direction == graph.HostToDevice && s.filled[first.Buffer.Root()] {
		return true
	}
	turn := copies[0].TurnOf(s.loop)
	next := slices.IndexFunc(copies, func(op *graph.Op) bool { return op.TurnOf(s.loop) != turn })
	other := copies[next].HostSide()
	return other != nil && (other.Buffer != first.Buffer && !s.isTemporary(first.Buffer) || !other.Start.Equal(first.Start))
}

// isTemporary reports whether a host buffer lives for only one turn, or one call, so that pinning it would cost more than it saves.
func (s *survey) isTemporary(buffer *graph.Buffer) bool {
	buffer = buffer.Root()
	if s.loop == nil {
		return buffer.Fresh && buffer.Local
	}
	inCallee := buffer.Owner != nil && buffer.Owner.Depth > s.loop.Frame.Depth && buffer.Owner.First >= s.ops[0].Index
	return buffer.Fresh && (s.loop.Site.Contains(buffer.Made) || inCallee || buffer.Name == "")
}
