package rules

import (
	"fmt"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "alloc-in-loop",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Each turn of a loop allocates and frees the same memory",
	What:    "Device, managed or pinned memory of one size is allocated and freed again in each turn of a loop." + judgedLevel,
	Why: "Each pair costs about 0.1 ms for device memory and 0.7 ms a megabyte for pinned memory, and `cudaFree` " +
		"waits for every stream, so nothing overlaps across it.",
	Remedy: "Allocate once before the loop and reuse the buffer, or use `cudaMallocAsync` and `cudaFreeAsync`.",
	Quiet: coldCode + " The size changes between turns, the allocation is kept, or it is stream-ordered. It is only the " +
		"fallback of a pool. The loop moves from device to device, or times each turn.",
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

func checkAllocInLoop(p *Pass) {
	for _, s := range p.stallsLedBy(stall.Allocation) {
		made := s.Causes[0].Calls[0].Accesses[0]
		memory := ""
		if made.Memory != graph.UnknownMemory {
			memory = fmt.Sprintf(" in %v memory", made.Memory)
		}
		p.reportStall(s, finding.Finding{
			Message: fmt.Sprintf("%v is allocated%s and freed again in each turn, with the same size", made.Buffer, memory),
			At:      finding.Place{Label: "allocated in each turn"},
		})
	}
}
