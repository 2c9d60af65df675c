package waits

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// mayServeUnseen reports whether a wait that nothing in the graph needs may be there for an unknown callee, which
// leaves no operation unless it is handed a buffer or a stream, or for a non-blocking stream elsewhere in the program.
func (a *analysis) mayServeUnseen(w *Wait) bool {
	if a.Around == nil {
		return false
	}
	// An object that was handed the stream can queue work in it at any later call.
	if since, lent := a.lent[w.Op.Stream]; lent && since < w.Op.Index && a.Around.CallsUnknown(a.previousWait(w.Op), w.Op) {
		return true
	}
	wide := w.Op.Kind == graph.DeviceSync
	switch w.Purpose {
	case Repeated:
		return a.Around.CallsUnknown(w.Other, w.Op)
	case Superseded:
		return a.Around.CallsUnknown(w.Op, w.Other) || wide && a.othersMayHaveWork(w) && slices.ContainsFunc(a.Ops[w.Op.Index:w.Other.Index], (*graph.Op).IsWork)
	case AfterCopy:
		return wide && a.othersMayHaveWork(w) || mayBeStaged(w.Other) && a.othersMayRead(w)
	}
	return false
}

// previousWait returns the latest explicit wait before another for at least the same streams, or nil.
func (a *analysis) previousWait(wait *graph.Op) *graph.Op {
	for _, op := range slices.Backward(a.Ops[max(0, wait.Index-maxOpsAhead):wait.Index]) {
		covers := op.Kind == graph.DeviceSync || op.Kind == graph.StreamSync && op.Stream == wait.Stream
		if covers && !op.Assumed && !op.Query && a.Conds.Implies(wait.When, op.When) {
			return op
		}
	}
	return nil
}

// othersMayHaveWork reports whether a wait for the device may be the only one for work in a non-blocking stream out of sight.
func (a *analysis) othersMayHaveWork(w *Wait) bool {
	return w.Hidden && a.Around.NonBlockingStreams() || a.Around.CallsUnknown(a.previousWait(w.Op), w.Op)
}

// othersMayRead reports whether a non-blocking stream out of sight may use a staged upload before anything else has waited for it.
func (a *analysis) othersMayRead(w *Wait) bool {
	for _, op := range a.ahead(w.Op) {
		if op.Kind == graph.Unknown || op.Assumed {
			return true
		}
		if len(op.Waits) > 0 && !op.Query && a.Conds.Implies(w.Op.When, op.When) && a.covers(op, w.Other) {
			return a.Around.CallsUnknown(w.Op, op)
		}
		if op.Kind == graph.Exit {
			return a.Around.CallsUnknown(w.Op, op) || !a.Program && a.Around.NonBlockingStreams()
		}
	}
	return true
}
