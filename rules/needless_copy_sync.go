package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "needless-copy-sync",
	Group:   SixtyKB,
	Level:   finding.Note,
	Summary: "A wait follows a blocking copy that has already waited",
	What:    "A synchronization follows a blocking copy, and the copy already gave all the order that it adds.",
	Why: "It guards against something that cannot happen: at every size, a `cudaMemcpy` to the host is " +
		"complete when it returns, and the source of an upload is free to reuse. The wait misleads readers, " +
		"and stalls whatever is later added to other streams.",
	Remedy: "Remove the wait.",
	Quiet: "The wait keeps off a `staged-copy-race`, or other work is still pending. An unknown callee may need " +
		"the wait, or a non-blocking stream in a file that shares a header with this one. The wait is in a test, or is " +
		"there for the `cudaGetLastError` after it.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float first_result(float *device) {
  float first;
  fill<<<1, 256>>>(device);
  cudaMemcpy(&first, device, sizeof(float), cudaMemcpyDeviceToHost);
  cudaDeviceSynchronize();
  return first;
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float first_result(float *device) {
  float first;
  fill<<<1, 256>>>(device);
  cudaMemcpy(&first, device, sizeof(float), cudaMemcpyDeviceToHost);
  return first;
}
`,
	check: checkNeedlessCopySync,
})

func checkNeedlessCopySync(p *Pass) {
	for _, w := range p.waits() {
		if w.Purpose != waits.AfterCopy || p.isMeant(w.Op) {
			p.veto(w.Op)
			continue
		}
		label := "the data is on the host when this returns, at every size"
		if w.Other.Direction == graph.HostToDevice {
			label = "the source is free when this returns, and later work is queued behind the data"
		}
		p.report(w.Op, w.Other, finding.Finding{
			Message: describe(w.Op) + " adds nothing to the blocking " + describe(w.Other) + " before it",
			At:      place(w.Op, "needless wait"),
			Related: []finding.Place{place(w.Other, label)},
			Remedy:  "remove the wait",
		})
	}
}
