package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "pageable-async-copy",
	Group:   Pageable,
	Level:   finding.Warning,
	Summary: "An asynchronous copy uses pageable host memory",
	What: "An asynchronous copy reads or writes memory from `malloc`, `new`, the stack, a static or a standard " +
		"container. There is one finding a function. It is a note for a single object, a copy under 1 KB, or " +
		"when the host waits right after it or times it by itself.",
	Why: "The runtime stages pageable memory through a pinned buffer of its own. The copy is several times " +
		"slower and holds the host, so the overlap that the call asks for does not happen.",
	Remedy: "Allocate the buffer once with `cudaMallocHost`, or pin it with `cudaHostRegister`. The copy then " +
		"really is asynchronous: wait before touching the buffer again.",
	Quiet: "The kind of memory is unknown, as for a parameter that no caller in the project supplies. It is only a note " +
		"unless one of these holds. Independent work for another stream follows. One function allocates the buffer, uploads it and " +
		"launches a kernel behind it. A loop copies the same buffer again, and it is 2 MB or more, or a library's own. " +
		"A library copies 2 MB or more.",
	Bad: `#include <cstdlib>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void process(float *device, cudaStream_t stream) {
  const size_t bytes = 16 << 20;
  float *input = (float *)malloc(bytes);
  for (size_t i = 0; i < bytes / sizeof(float); i++) input[i] = 1.0f;
  cudaMemcpyAsync(device, input, bytes, cudaMemcpyHostToDevice, stream);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
  free(input);
}
`,
	Good: `#include <cstdlib>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void process(float *device, cudaStream_t stream) {
  const size_t bytes = 16 << 20;
  float *input;
  cudaMallocHost(&input, bytes);
  for (size_t i = 0; i < bytes / sizeof(float); i++) input[i] = 1.0f;
  cudaMemcpyAsync(device, input, bytes, cudaMemcpyHostToDevice, stream);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
  cudaFreeHost(input);
}
`,
	check: checkPageableAsyncCopy,
})

// smallCopyBytes is the size under which staging costs no more than the call itself.
const smallCopyBytes = 1024

// largeCopyBytes is the size from which pinning saves about a quarter of a millisecond in each copy.
const largeCopyBytes = 2 << 20

func checkPageableAsyncCopy(p *Pass) {
	relied := map[*graph.Op]bool{}
	for _, c := range p.Conflicts() {
		relied[c.Accident] = true
	}
	byFunction := map[source.Span]int{}
	for _, op := range p.Ops {
		side := op.HostSide()
		if side == nil || op.Blocking || side.Memory != graph.Pageable || relied[op] {
			continue
		}
		level := finding.Warning
		if n, ok := op.Bytes.Value(); op.Single || ok && n < smallCopyBytes || p.waitsRightAfter(op) || p.isTimedByItself(op) || !p.costsTime(op) {
			level = finding.Note
		}
		_, frame := op.UserSite()
		function := frame.Code.In(frame.Code.File)
		i, seen := byFunction[function]
		if seen && level <= p.outcome.Reports[i].Level {
			p.alsoAt(i, place(op, side.Buffer.String()+" is pageable too"))
			continue
		}
		f := finding.Finding{
			Level:   level,
			Message: describe(op) + " uses pageable memory " + side.Buffer.String() + ", so it holds the host and cannot overlap",
			At:      finding.Place{Label: "staged through the driver's own buffer"},
			Remedy:  "allocate " + side.Buffer.String() + " with `cudaMallocHost`, or pin it with `cudaHostRegister`",
		}
		if p.isRewrittenAtOnce(op) {
			f.Remedy += "; then also wait for this copy before the host writes that memory again"
		}
		if side.Buffer.Made.Valid() {
			f.Related = []finding.Place{{Span: side.Buffer.Made, Label: "allocated here"}}
		}
		p.report(op, nil, f).Key.Site = function
		byFunction[function] = len(p.outcome.Reports) - 1
		if seen {
			p.alsoAt(byFunction[function], finding.Place{Span: p.outcome.Reports[i].At.Span, Label: "this copy's memory is pageable too"})
		}
	}
}

// isRewrittenAtOnce reports whether the host changes an upload's source before any wait, which only staging makes safe.
func (p *Pass) isRewrittenAtOnce(copied *graph.Op) bool {
	return copied.Direction == graph.HostToDevice && slices.ContainsFunc(p.after(copied), func(op *graph.Op) bool {
		changes := func(a graph.Access) bool { return a.Mode.Changes() && a.MayDepend(copied.HostSide()) }
		return !op.Queued() && slices.ContainsFunc(op.Accesses, changes) && p.Conds.Compatible(op.When, copied.When) && p.Awaited(copied, op, nil) == nil
	})
}

// waitsRightAfter reports whether the host waits for a copy before it queues anything that the copy could overlap with.
func (p *Pass) waitsRightAfter(copied *graph.Op) bool {
	const mostSearched = 32
	for _, op := range p.Ops[copied.Index+1 : min(len(p.Ops), copied.Index+mostSearched)] {
		switch {
		case !p.Conds.Compatible(op.When, copied.When):
		case op.IsSync() || op.Blocking && !op.IsWork() || op.Kind == graph.Exit:
			return true
		case op.IsWork() && (op.Kind != graph.Copy || op.Stream != copied.Stream):
			return false
		}
	}
	return false
}

// isTimedByItself reports whether clocks bracket nothing but copies, as in a comparison of ways to copy.
func (p *Pass) isTimedByItself(copied *graph.Op) bool {
	meetsClock := func(step int) bool {
		for i := copied.Index; i >= 0 && i < len(p.Ops) && max(i-copied.Index, copied.Index-i) < maxOpsAround; i += step {
			if op := p.Ops[i]; op.Kind != graph.Copy && p.Conds.Compatible(op.When, copied.When) {
				return op.Kind == graph.Clock && op.Turn == copied.Turn
			}
		}
		return false
	}
	return meetsClock(-1) && meetsClock(1)
}

// costsTime reports whether pinning would gain something: a large copy that is not a one-off gets faster,
// and any but a small one keeps the host from queueing independent work in another stream.
func (p *Pass) costsTime(copied *graph.Op) bool {
	n, known := copied.Bytes.Value()
	host := copied.HostSide()
	sameBuffer := func(other *graph.Access) bool { return other.Buffer == host.Buffer }
	sameBytes := func(other *graph.Access) bool { return other.Overlap(host) == graph.Overlapping }
	switch {
	case known && n >= largeCopyBytes && (copied.Turn == nil && !p.Program || copied.Captured != nil || p.copiesInOtherTurn(copied, sameBuffer)):
		return true
	case !known && !p.Program && !host.Buffer.Local && host.Buffer.Fresh && p.copiesInOtherTurn(copied, sameBytes):
		return true // pinning costs more than one copy gains
	case (known || !host.Buffer.Local) && p.feedsOwnLaunch(copied):
		return true
	case known && n < sliceBytes, copied.Stream.IsDefault():
		return false
	}
	for _, op := range p.after(copied) {
		if op.IsSync() || op.Kind == graph.Clock {
			break
		}
		if p.couldRunBeside(copied, op) {
			return true
		}
	}
	return false
}

// feedsOwnLaunch reports whether one function allocates a buffer, uploads it in a stream and launches a kernel behind it,
// which is how overlap is taught and what its author expects.
func (p *Pass) feedsOwnLaunch(copied *graph.Op) bool {
	_, frame := copied.UserSite()
	if buffer := copied.HostSide().Buffer; copied.Direction != graph.HostToDevice || copied.Stream.IsDefault() || !buffer.Fresh || buffer.Owner != frame {
		return false
	}
	for _, op := range p.Ops[copied.Index+1 : min(frame.End, copied.Index+maxOpsAround)] {
		if op.Kind == graph.Kernel && op.Stream == copied.Stream {
			return !op.Library && op.Frame == frame && op.Turn == copied.Turn
		}
	}
	return false
}

func (p *Pass) couldRunBeside(copied, later *graph.Op) bool {
	created := later.IsWork() && (later.Stream.Kind == graph.Blocking || later.Stream.Kind == graph.NonBlocking)
	if !created || copied.Stream.Opaque || later.Stream == copied.Stream || later.Stream.Made == copied.Stream.Made && later.Stream.Name == copied.Stream.Name {
		return false
	}
	sameEngine := later.Kind == graph.Copy && later.Direction == copied.Direction
	shares := later.Library && later.Partial || slices.ContainsFunc(later.Accesses, func(a graph.Access) bool {
		return a.MayDepend(&copied.Accesses[0]) || a.MayDepend(&copied.Accesses[1])
	})
	return !sameEngine && !shares && graph.SameDevice(later.Stream.Device, copied.Stream.Device) &&
		p.Conds.Compatible(later.When, copied.When) && !p.Leads(copied, later, graph.Assumptions)
}

// copiesInOtherTurn reports whether another turn of a loop makes the same call on accepted host memory.
func (p *Pass) copiesInOtherTurn(copied *graph.Op, accept func(*graph.Access) bool) bool {
	for turn := copied.Turn; turn != nil; turn = turn.Loop.Outer {
		first, end := turn.Loop.Span()
		if slices.ContainsFunc(p.Ops[first:end], func(op *graph.Op) bool {
			return op.Site == copied.Site && op.TurnOf(turn.Loop) != turn && op.HostSide() != nil && accept(op.HostSide())
		}) {
			return true
		}
	}
	return false
}
