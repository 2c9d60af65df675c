package waits

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// maxOpsAhead bounds the search for what needs a wait.
const maxOpsAhead = 128

func (a *analysis) judge(w *Wait) {
	switch before := a.before(w.Op); {
	case w.overflow:
	case len(w.Pending) == 0 && a.nextToTiming(w.Op):
	case before != nil && a.followsBlockingCopy(w, before):
		w.Purpose, w.Other = AfterCopy, before
	case len(w.Pending) > 0:
		a.lookAhead(w)
	case w.earlier != nil:
		w.Purpose, w.Other = Repeated, w.earlier
	}
	if w.Purpose != Needed && a.mayServeUnseen(w) {
		w.Purpose, w.Other = Needed, nil
	}
}

// earlierWait returns the latest wait that always runs before this one, and waits for at least the same streams.
func (a *analysis) earlierWait(wait *graph.Op) *graph.Op {
	for _, earlier := range slices.Backward(a.settled) {
		wide := earlier.Kind == graph.DeviceSync && wait.Kind != graph.EventSync && earlier.OnDeviceOf(wait) &&
			(wait.Stream == nil || wait.Stream.Device == wait.Device && wait.Switches == 0)
		same := earlier.Kind == graph.StreamSync && wait.Kind == graph.StreamSync && earlier.Stream == wait.Stream
		if (wide || same) && earlier.Thread == wait.Thread && a.Conds.Implies(wait.When, earlier.When) {
			return earlier
		}
	}
	return nil
}

// before returns the operation that always runs just before op, if there is one.
func (a *analysis) before(op *graph.Op) *graph.Op {
	for _, earlier := range slices.Backward(a.Ops[max(0, op.Index-maxOpsAhead):op.Index]) {
		if a.Conds.Implies(op.When, earlier.When) {
			return earlier
		}
		if a.Conds.Compatible(op.When, earlier.When) {
			break
		}
	}
	return nil
}

func (a *analysis) ahead(op *graph.Op) []*graph.Op {
	return a.Ops[op.Index+1 : min(len(a.Ops), op.Index+1+maxOpsAhead)]
}

// times reports whether an operation may be part of a timing. A local event is not, unless its time is read.
func (a *analysis) times(op *graph.Op) bool {
	if op.Kind == graph.Record && op.Event.Fresh && (a.Program || op.Event.Owner != nil) {
		return a.timed[op.Event]
	}
	return op.Measures() || op.Kind == graph.Record && !op.Event.NoTiming
}

func (a *analysis) nextToTiming(wait *graph.Op) bool {
	next := a.ahead(wait)
	return len(next) > 0 && a.times(next[0])
}

func (a *analysis) followsBlockingCopy(w *Wait, last *graph.Op) bool {
	if !last.Blocking || last.Library || last.HostSide() == nil || w.Op.Kind == graph.EventSync {
		return false
	}
	if !last.OnDeviceOf(w.Op) || w.Hidden && !a.blocking {
		return false
	}
	if len(w.Pending) == 0 {
		return true
	}
	// What is pending can only be this upload's staged data, which later work in blocking streams waits for.
	if len(w.Pending) > 1 || w.Pending[0] != last || !a.blocking {
		return false
	}
	for _, op := range a.ahead(w.Op) {
		if op.Kind != graph.HostAccess {
			return op.IsWork() && op.OnDeviceOf(last) || op.Kind == graph.Exit && a.Program
		}
	}
	return false
}

// mayBeStaged reports whether a blocking copy may return before its data is on the device.
func mayBeStaged(op *graph.Op) bool {
	side := op.HostSide()
	return side != nil && op.Direction == graph.HostToDevice && side.Memory != graph.Pinned && side.Memory != graph.Managed
}

// lookAhead follows the code after a wait as if it were gone, until something needs it or takes its place.
func (a *analysis) lookAhead(w *Wait) {
	loopEnd, nextTurnEnd := -1, -1
	if turn := w.Op.Turn; turn != nil && a.waitsForItsTurn(w) {
		_, loopEnd = turn.Loop.Span()
		if next := a.Ops[min(turn.End, len(a.Ops)-1)].TurnOf(turn.Loop); next != nil {
			nextTurnEnd = next.End
		}
	}
	site, _ := w.Op.UserSite()
	reached := w.Op.Index + 1
	for _, op := range a.ahead(w.Op) {
		if op.Index == loopEnd {
			break
		}
		reached++
		if !a.Conds.Compatible(op.When, w.Op.When) {
			continue
		}
		if at, _ := op.UserSite(); a.removable[op] || at == site && op.Kind == w.Op.Kind {
			continue // it would be gone as well
		}
		if a.needs(w, op, loopEnd >= 0 && op.Index >= w.Op.Turn.End) {
			return
		}
		if a.supersedes(w, op) {
			w.Purpose, w.Other = Superseded, op
			return
		}
	}
	if reached == loopEnd || nextTurnEnd >= 0 && reached >= nextTurnEnd {
		w.Purpose = EachTurn
	}
}

// waitsForItsTurn tells a wait for the work just queued from one that throttles, which waits for an earlier turn's.
func (a *analysis) waitsForItsTurn(w *Wait) bool {
	turn := w.Op.Turn
	return len(turn.Loop.Turns) > 1 && slices.ContainsFunc(w.Pending, func(op *graph.Op) bool {
		return op.IsWork() && op.Index >= turn.First
	})
}

func (a *analysis) supersedes(w *Wait, op *graph.Op) bool {
	return len(op.Waits) > 0 && !op.Query && a.Conds.Implies(w.Op.When, op.When) &&
		!slices.ContainsFunc(w.Pending, func(pending *graph.Op) bool { return !a.covers(op, pending) })
}

// needs reports whether op may rely on the wait. laterTurn says that it is in a later turn of the wait's loop.
func (a *analysis) needs(w *Wait, op *graph.Op, laterTurn bool) bool {
	switch {
	case laterTurn && op.IsWork() && !op.Blocking && !graph.SameDevice(op.Device, w.Op.Device):
		return slices.ContainsFunc(w.Pending, op.MayDependOn)
	case !op.OnDeviceOf(w.Op), op.Assumed, op.Captured != nil, a.times(op):
		return true
	case op.IsSync(), op.Kind == graph.Alloc && op.Stream == nil:
		return false
	case op.Kind == graph.HostAccess:
		return slices.ContainsFunc(w.Pending, func(p *graph.Op) bool { return p.Kind == graph.Callback || op.MayDependOn(p) })
	case !op.Queued():
		return true
	case w.Hidden && !laterTurn && op.Stream != w.Op.Stream && (!a.blocking || w.Op.Kind != graph.DeviceSync):
		// The hidden work is behind the wait alone. A stream that this root made has none,
		// and a loop whose first turn did not wait for it does not need it.
		if w.Op.Kind != graph.StreamSync || !w.Op.Stream.Fresh {
			return true
		}
	}
	return slices.ContainsFunc(w.Pending, func(p *graph.Op) bool {
		return (!op.IsWork() || op.MayDependOn(p)) && !a.Leads(p, op, graph.Assumptions) || stagesResult(op, p)
	})
}

// stagesResult reports whether an upload may read, during its call, pageable memory that earlier work writes.
func stagesResult(op, earlier *graph.Op) bool {
	return op.Direction == graph.HostToDevice && op.Kind == graph.Copy && !op.Blocking &&
		op.Accesses[1].Memory != graph.Pinned && slices.ContainsFunc(earlier.Accesses, func(a graph.Access) bool {
		return a.MayDepend(&op.Accesses[1])
	})
}
