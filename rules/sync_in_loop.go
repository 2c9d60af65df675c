package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "sync-in-loop",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Each turn of a loop waits for work that the loop does not need",
	What: "A loop synchronizes in each turn, sooner than the host or another stream needs the work. That keeps other " +
		"streams or devices from overlapping, or only costs launch latency." + judgedLevel +
		" A wait between two streams that were made to overlap is reported outside loops too.",
	Why: "The device drains in every turn: the next copy cannot start under this turn's kernel, and each launch " +
		"pays its full latency.",
	Remedy: "Wait once, after the loop, or else just before a result is used or a buffer is reused.",
	Quiet: coldCode + " The loop reads a clock. The wait is there for the `cudaGetLastError` after it, or has a condition " +
		"of its own. It throttles: it is for an earlier turn's work, is not made in each turn, or paces a loop without a bound.",
	Bad: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]);

  for (int i = 0; i < chunks; i++) {
    cudaStream_t stream = streams[i % 2];
    cudaMemcpyAsync(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice, stream);
    scale<<<count / 256, 256, 0, stream>>>(device + i * count);
    cudaMemcpyAsync(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
  }
}
`,
	Good: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]);

  for (int i = 0; i < chunks; i++) {
    cudaStream_t stream = streams[i % 2];
    cudaMemcpyAsync(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice, stream);
    scale<<<count / 256, 256, 0, stream>>>(device + i * count);
    cudaMemcpyAsync(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
}
`,
	check: checkSyncInLoop,
})

func checkSyncInLoop(p *Pass) {
	for _, s := range p.stallsLedBy(stall.Wait) {
		wait := s.Causes[0].Calls[0]
		f := finding.Finding{At: finding.Place{Label: "waits in each turn"}}
		switch {
		case s.Loop == nil:
			f.Message, f.At.Label = describe(wait)+" keeps the streams from overlapping", "waits before the other stream has its work"
		case s.Devices:
			f.Message = describe(wait) + " in each turn makes the devices work one after another"
		case s.Overlaps:
			f.Message = describe(wait) + " in each turn keeps the turns from overlapping"
		case s.Loop.Counted && p.purposeOf(wait) == waits.EachTurn:
			f.Message = describe(wait) + " drains the device in each turn, and nothing in the loop needs the wait"
			r := p.reportStall(s, f)
			r.Key.Site = userSite(wait) // where a use that needs the wait withdraws it
			continue
		default:
			continue // without the wait, a loop that has no bound would queue work without end
		}
		if s.Stalled != nil {
			f.Related = []finding.Place{place(s.Stalled, "not queued until the wait is over")}
		}
		r := p.reportStall(s, f)
		r.Key.Site.End = r.Key.Site.Start // the wait is moved, not removed, so other uses do not withdraw it
	}
	for _, w := range p.waits() {
		if w.Purpose == waits.Needed {
			p.veto(w.Op)
		}
	}
}
