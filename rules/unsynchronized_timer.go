package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "unsynchronized-timer",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "A timer stops before the work that it brackets has run",
	What: "A host clock is read while a kernel or copy that was queued since its start has not been waited for. " +
		"Or the event that ends a timing is recorded in a stream that none of the bracketed work is ordered " +
		"with.",
	Why: "A launch returns within microseconds, so the figure is the time to queue the work, not to run it. The " +
		"real time shows up in whatever is measured next.",
	Remedy: "Synchronize before reading the clock, or record both events in the stream that does the work.",
	Quiet: "The clock is meant for the host's side, as in a log, a profiler's scope, or code that also times the work with events. " +
		"Or what escapes it is too little to change the figure: an empty kernel, a small copy, or the last turn of a long loop.",
	Bad: `#include <chrono>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

double time_scale(float *data) {
  const auto start = std::chrono::steady_clock::now();
  scale<<<1, 256>>>(data);
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(stop - start).count();
}
`,
	Good: `#include <chrono>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

double time_scale(float *data) {
  const auto start = std::chrono::steady_clock::now();
  scale<<<1, 256>>>(data);
  cudaDeviceSynchronize();
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(stop - start).count();
}
`,
	check: checkUnsynchronizedTimer,
})

// maxOpsTimed bounds how far back from the end of a timing its work is looked for.
const maxOpsTimed = 256

// maxStops is how many readings can be subtracted from one start before they are a log's timestamps.
const maxStops = 3

func checkUnsynchronizedTimer(p *Pass) {
	timed, latest := map[*graph.Event]bool{}, map[*graph.Event]*graph.Op{}
	for _, op := range p.Ops {
		switch op.Kind {
		case graph.Record:
			latest[op.Event] = op
		case graph.Elapsed:
			timed[op.Event] = true
			if start := latest[op.Since]; start != nil && len(op.Records) == 1 && start.Index < op.Records[0].Index {
				p.checkEventTiming(start, op.Records[0])
			}
		}
	}
	stops := map[*graph.Op]int{}
	for _, op := range p.Ops {
		for _, start := range op.Starts {
			stops[start]++
		}
	}
	for _, op := range p.Ops {
		for _, start := range op.Starts {
			if stops[start] <= maxStops {
				p.checkClockTiming(start, op, timed)
			}
		}
	}
}

// bracketed returns the operations between two that can run with both, the latest first.
func (p *Pass) bracketed(start, stop *graph.Op) []*graph.Op {
	when := p.Conds.And(start.When, stop.When)
	var ops []*graph.Op
	for i := stop.Index - 1; i > start.Index && i >= stop.Index-maxOpsTimed; i-- {
		if op := p.Ops[i]; op.Thread == stop.Thread && op.Captured == nil && p.Conds.Compatible(op.When, when) {
			ops = append(ops, op)
		}
	}
	return ops
}

// worthTiming leaves out the work that set-up code leaves behind it, and copies of nothing.
func worthTiming(op *graph.Op) bool {
	if n, known := op.Bytes.Value(); op.Kind == graph.Copy && known && n == 0 {
		return false
	}
	return op.IsWork() && op.Kind != graph.Set && (!op.Blocking || op.HostSide() == nil)
}

func (p *Pass) checkClockTiming(start, stop *graph.Op, timed map[*graph.Event]bool) {
	if stop.Turn != nil && start.Turn == nil {
		return // a progress report, which the last turn's work hardly changes
	}
	if isProfilers(start, stop) {
		return
	}
	ops := p.bracketed(start, stop)
	if len(ops) > 0 && (ops[0].Kind == graph.StreamSync || ops[0].Kind == graph.EventSync) &&
		slices.ContainsFunc(ops, func(op *graph.Op) bool { return worthTiming(op) && p.Awaited(op, stop, nil) == ops[0] }) {
		return // the author chose which of the work to time
	}
	for _, op := range ops {
		if op.Kind == graph.Record && timed[op.Event] {
			return
		}
		// Libraries choose at run time between a copy that waits and one that does not.
		perhaps := op.Kind == graph.Copy && op.Frame != graph.CommonFrame(op.Frame, stop.Frame) && op.Turn == stop.Turn && !p.Conds.Implies(stop.When, op.When)
		if !worthTiming(op) || perhaps || isAside(op, ops) {
			continue
		}
		if running, gap := p.Unawaited(op, stop, nil); running {
			if p.timesOnlyTheCall(op, stop) || p.isTailOfLongLoop(op, start, stop) {
				return
			}
			stream := p.streamWords(op, stop)
			remedy := "call `cudaStreamSynchronize` on " + stream + " before reading the clock"
			if stream == "the default stream" {
				remedy = "call `cudaDeviceSynchronize` before reading the clock"
			}
			p.report(stop, op, onSomePaths(finding.Finding{
				Message: "the timer stops while " + describe(op) + " may still be running",
				At:      readingPlace(stop, op, "the clock is read here"),
				Related: []finding.Place{place(op, "queued in "+op.Stream.String()+", and not waited for"), readingPlace(start, op, "the timer starts")},
				Remedy:  remedy,
			}, gap, stop)).Function = graph.CommonFrame(stop.Frame, op.Frame).Function
			return
		}
	}
}

// profilerLike matches the helpers that account for the host's time throughout a program. A name may silence a finding, never raise one.
var profilerLike = regexp.MustCompile(`(?i)profil|monitor`)

// isProfilers reports whether a timing is a profiler's that stops itself at the end of a scope, whatever that holds.
func isProfilers(start, stop *graph.Op) bool {
	for f, common := stop.Frame, graph.CommonFrame(start.Frame, stop.Frame); f != common; f = f.Parent {
		if f.Call == nil && profilerLike.MatchString(f.Function) {
			return true
		}
	}
	return false
}

// isAside reports whether a copy is of one small object, in a timing that is of other things: it holds code that was not followed.
func isAside(op *graph.Op, timed []*graph.Op) bool {
	size, known := overlap.SizeOf(op)
	return op.Kind == graph.Copy && (known && size <= smallCopy || copiesOneObject(op)) &&
		slices.ContainsFunc(timed, func(other *graph.Op) bool { return other.Assumed || other.Kind == graph.Unknown })
}

// timesOnlyTheCall reports whether the code shows that it means to time the queueing of the work: the kernel is given
// nothing to do, or the wait for it has a timing of its own. So does a frame's timer that stops just before the swap.
func (p *Pass) timesOnlyTheCall(work, stop *graph.Op) bool {
	if work.Tentative || work.Kind == graph.Kernel && !work.Library && len(work.Accesses) == 0 && work.Call != nil && len(work.Call.Args) == 0 {
		return true
	}
	wait := p.FirstWait(work, nil)
	if wait == nil || !wait.IsSync() || wait.Index+1 == len(p.Ops) {
		return false
	}
	presented := wait.Assumed && !wait.Blocking && wait.Kind == graph.DeviceSync && wait.Index == stop.Index+1
	before, after := p.Ops[wait.Index-1], p.Ops[wait.Index+1]
	return presented || before.Kind == graph.Clock && after.Kind == graph.Clock && len(after.Starts) > 0
}

// manyTimedTurns is the count from which one turn is too small a share of a timing to spoil it.
const manyTimedTurns = 50

// isTailOfLongLoop reports whether work is in the last turn of a timed loop whose turns wait for
// its stream, so that less than one turn of many escapes the timer.
func (p *Pass) isTailOfLongLoop(work, start, stop *graph.Op) bool {
	drains := func(op *graph.Op) bool {
		waits := op.Blocking && op.Direction == graph.DeviceToHost || op.Kind == graph.StreamSync
		return (waits && op.Stream == work.Stream || op.Kind == graph.DeviceSync && op.OnDeviceOf(work)) && p.Conds.Implies(work.When, op.When)
	}
	for turn := work.Turn; turn != nil && start.TurnOf(turn.Loop) == nil && stop.TurnOf(turn.Loop) == nil; turn = turn.Loop.Outer {
		if runsAtLeast(turn.Loop, manyTimedTurns) && slices.ContainsFunc(p.Ops[turn.First:work.Index], drains) {
			return true
		}
	}
	return false
}

// readingPlace points at a clock's reading in the function that does the work, since the helpers around clocks serve every timing.
func readingPlace(reading, work *graph.Op, label string) finding.Place {
	return finding.Place{Span: reading.SiteIn(graph.CommonFrame(reading.Frame, work.Frame)), Label: label}
}

func (p *Pass) checkEventTiming(start, stop *graph.Op) {
	ops := p.bracketed(start, stop)
	measured := func(op *graph.Op) bool { return op.Kind == graph.Unknown || op.IsWork() && p.Ordered(op, stop, nil) }
	missed := slices.IndexFunc(ops, worthTiming)
	if missed < 0 || stop.Captured != nil || slices.ContainsFunc(ops, measured) {
		return
	}
	op := ops[missed]
	p.report(stop, op, finding.Finding{
		Message: fmt.Sprintf("%v is recorded in %v, which does not wait for %s", stop.Event, stop.Stream, describe(op)),
		At:      place(stop, "the timing ends here"),
		Related: []finding.Place{place(op, "queued in "+op.Stream.String()), place(start, "the timing starts")},
		Remedy:  "record both events in " + p.streamWords(op, stop),
	})
}
