package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "alloc-in-loop",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Each turn of a loop allocates and frees the same memory",
	What: "Device, managed or pinned memory of one size is allocated and freed again in each turn of a loop. " +
		"It is a note where the turn has a long loop of kernels of its own, beside which the allocation costs little, " +
		"in a loop that also makes allocations which it keeps, as set-up does, and in a loop that is timed, whose author may mean to measure it.",
	Why: "Each pair costs about 0.1 ms for device memory and 0.7 ms a megabyte for pinned memory, and `cudaFree` " +
		"waits for every stream, so nothing overlaps across it.",
	Remedy: "Allocate once before the loop and reuse the buffer, or use `cudaMallocAsync` and `cudaFreeAsync`.",
	Quiet: "The size changes between turns, the allocation is kept, or it is stream-ordered. The loop has under 8 " +
		"turns, moves from device to device, or times each turn.",
	Bad: `__global__ void smooth(const float *in, float *out) { out[threadIdx.x] = 0.5f * in[threadIdx.x]; }

void relax(float *field, int sweeps) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    float *scratch;
    cudaMalloc(&scratch, 256 * sizeof(float));
    smooth<<<1, 256>>>(field, scratch);
    smooth<<<1, 256>>>(scratch, field);
    cudaFree(scratch);
  }
}
`,
	Good: `__global__ void smooth(const float *in, float *out) { out[threadIdx.x] = 0.5f * in[threadIdx.x]; }

void relax(float *field, int sweeps) {
  float *scratch;
  cudaMalloc(&scratch, 256 * sizeof(float));
  for (int sweep = 0; sweep < sweeps; sweep++) {
    smooth<<<1, 256>>>(field, scratch);
    smooth<<<1, 256>>>(scratch, field);
  }
  cudaFree(scratch);
}
`,
	check: checkAllocInLoop,
})

const manyAllocations = 8

func checkAllocInLoop(p *Pass) {
	frees := map[*graph.Buffer]*graph.Op{}
	for _, op := range p.Ops {
		if op.Kind == graph.Free && op.Stream == nil && len(op.Accesses) > 0 {
			frees[op.Accesses[0].Buffer] = op
		}
	}
	loopOf := func(op *graph.Op) *graph.Loop {
		if op.Kind != graph.Alloc || op.Stream != nil || len(op.Accesses) == 0 || op.Accesses[0].Memory == graph.Pageable {
			return nil
		}
		if free := frees[op.Accesses[0].Buffer]; free != nil {
			if loop := commonLoop(op, free); loop != nil && op.TurnOf(loop) == free.TurnOf(loop) {
				return loop
			}
		}
		return nil
	}
	var loops []*graph.Loop
	repeated, contents := map[*graph.Loop][]*graph.Op{}, loopContents{}
	for _, s := range seriesOf(p.Ops, loopOf) {
		if s.inEachTurn() && s.sameSize() && runsAtLeast(s.loop, manyAllocations) &&
			!contents.has(p.Graph, s.loop, graph.Clock, graph.Elapsed) {
			if repeated[s.loop] == nil {
				loops = append(loops, s.loop)
			}
			repeated[s.loop] = append(repeated[s.loop], s.ops[0])
		}
	}
	for _, loop := range loops {
		p.reportAllocations(loop, repeated[loop], frees)
	}
}

func (p *Pass) reportAllocations(loop *graph.Loop, allocs []*graph.Op, frees map[*graph.Buffer]*graph.Op) {
	first := allocs[0].Accesses[0]
	free := frees[first.Buffer]
	f := finding.Finding{
		Message: fmt.Sprintf("%v is allocated in %v memory and freed again in each turn, with the same size", first.Buffer, first.Memory),
		At:      place(allocs[0], "allocated in each turn"),
		Related: []finding.Place{place(free, "freed, which waits for every stream"), loopPlace(loop)},
		Remedy:  "allocate once, before the loop",
	}
	turn := loop.Turns[0]
	amortized := slices.ContainsFunc(p.Ops[turn.First:turn.End], func(op *graph.Op) bool {
		return op.Kind == graph.Kernel && op.Turn != turn && op.Turn != allocs[0].Turn && runsAtLeast(op.Turn.Loop, manyAllocations)
	})
	setsUp := slices.ContainsFunc(p.Ops[turn.First:turn.End], func(op *graph.Op) bool {
		if op.Kind != graph.Alloc || len(op.Accesses) == 0 || op.Accesses[0].Memory == graph.Pageable || op.Stream != nil {
			return false
		}
		freed := frees[op.Accesses[0].Buffer]
		return freed == nil || freed.TurnOf(loop) == nil
	})
	if amortized || setsUp || isTimed(p.Graph, loop) {
		f.Level = finding.Note
	}
	var each overlap.Micros
	sized := true
	for i, op := range allocs {
		if i > 0 && i <= maxAlikeShown {
			f.Related = append(f.Related, place(op, "so is this"))
		}
		size, known := overlap.SizeOf(op)
		each, sized = each+p.model.Device().AllocationTime(op.Accesses[0].Memory, size), sized && known
	}
	switch {
	case sized && loop.Trips == graph.UnknownTrips:
		f.Notes = []string{p.expectation(each, 0, " of allocation a turn")}
	case sized:
		f.Notes = []string{p.expectation(each*overlap.Micros(loop.Trips), each, " of allocation")}
	}
	p.report(allocs[0], free, f)
}
