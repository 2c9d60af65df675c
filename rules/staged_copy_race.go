package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "staged-copy-race",
	Group:   SixtyKB,
	Level:   finding.Error,
	Summary: "A non-blocking stream uses a blocking upload that may not have landed",
	What: "Work in a non-blocking stream uses the target of a `cudaMemcpy` or `cudaMemcpyToSymbol` from " +
		"pageable memory, and nothing orders the two.",
	Why: "Such a copy returns once its source is staged; the data may not be on the device yet. A non-blocking " +
		"stream does not wait for the legacy stream that carries it. No size is safe, and copies above 64 KB " +
		"are the likeliest to be late.",
	Remedy: "Queue the upload in the stream that uses it, with `cudaMemcpyAsync`, or synchronize the default " +
		"stream after it.",
	Quiet: "The source is pinned, so that the call waits for the whole copy, or the reader is in the legacy " +
		"stream or a blocking one.",
	Bad: `#include <vector>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void upload_and_scale(float *device) {
  std::vector<float> input(1 << 18, 1.0f);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemcpy(device, input.data(), input.size() * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
}
`,
	Good: `#include <vector>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void upload_and_scale(float *device) {
  std::vector<float> input(1 << 18, 1.0f);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemcpy(device, input.data(), input.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaStreamSynchronize(cudaStreamLegacy);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
}
`,
	check: checkStagedCopyRace,
})

func checkStagedCopyRace(p *Pass) {
	p.reportConflicts(stagedRace, func(c graph.Conflict) finding.Finding {
		copied, user := c.Earlier.Op, c.Later.Op
		return finding.Finding{
			Message: describe(user) + " uses " + c.Later.Buffer.String() + " in non-blocking " + user.Stream.String() +
				" before the upload from pageable memory is known to have landed",
			At:     finding.Place{Label: "queued in " + user.Stream.String()},
			Notes:  []string{"a non-blocking stream takes no part in the default stream's ordering"},
			Remedy: "upload with `cudaMemcpyAsync` in " + p.streamWordsAt(user, user, remedyPoints(copied, user)[0]) + ", or " + p.hostWait(copied, user) + " after the copy",
		}
	})
}
