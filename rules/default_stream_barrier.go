package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "default-stream-barrier",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Default-stream work separates streams that could overlap",
	What: "A copy, set or kernel in the legacy default stream sits between work in two other streams that shares " +
		"no data." + judgedLevel + " So is work that runs once, since the streams were made to overlap it.",
	Why: "The legacy stream waits for all earlier work in blocking streams, and all their later work waits for " +
		"it. One such call makes every stream take turns.",
	Remedy: "Queue the work in the stream whose data it uses, with the `Async` form of a copy or set.",
	Quiet: coldCode + " The data needs that order, as when the work gathers from several streams and feeds them all. The host " +
		"has already waited for the earlier work. The streams are non-blocking, or the file is compiled with " +
		"`--default-stream per-thread`.",
	Bad: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const size_t bytes = 1 << 24;
  float *left, *right;
  cudaMalloc(&left, bytes);
  cudaMalloc(&right, bytes);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  float *host;
  cudaMallocHost(&host, bytes);

  cudaMemcpyAsync(left, host, bytes, cudaMemcpyHostToDevice, first);
  cudaMemset(right, 0, bytes);
  scale<<<16384, 256, 0, second>>>(right);
  cudaDeviceSynchronize();
}
`,
	Good: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const size_t bytes = 1 << 24;
  float *left, *right;
  cudaMalloc(&left, bytes);
  cudaMalloc(&right, bytes);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  float *host;
  cudaMallocHost(&host, bytes);

  cudaMemcpyAsync(left, host, bytes, cudaMemcpyHostToDevice, first);
  cudaMemsetAsync(right, 0, bytes, second);
  scale<<<16384, 256, 0, second>>>(right);
  cudaDeviceSynchronize();
}
`,
	check: checkDefaultStreamBarrier,
})

func checkDefaultStreamBarrier(p *Pass) {
	for _, s := range p.stallsLedBy(stall.Barrier) {
		op := s.Causes[0].Calls[0]
		f := finding.Finding{
			Message: describe(op) + " runs in the default stream, so the other streams cannot overlap",
			At:      finding.Place{Label: "waits for every blocking stream, and holds them all up"},
		}
		if s.Stalled != nil {
			f.Related = []finding.Place{place(s.Stalled, "held up in "+s.Stalled.Stream.String())}
		}
		// One of the two rules speaks: this one where it has timed a loop, unless the function ignores a stream that it was given.
		r := p.reportStall(s, f)
		if _, frame := op.UserSite(); s.Loop != nil && s.Level == finding.Warning && len(frame.Given) == 0 {
			p.outcome.Vetoes[Key{"ignored-stream", userSite(op)}] = true
			r.Key.Site = s.Loop.Site
		} else {
			r.Key.Site = userSite(op)
		}
	}
}
