package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "sync-in-loop",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Each turn of a loop waits for work that the loop does not need",
	What: "A loop synchronizes in each turn, and no host code or other stream in the loop uses what it waits for. " +
		"It is a warning where the wait keeps independent work in other streams or on other devices from overlapping, and a note " +
		"where it only costs launch latency.",
	Why: "The device drains in every turn: the next copy cannot start under this turn's kernel, and each launch " +
		"pays its full latency.",
	Remedy: "Wait once, after the loop.",
	Quiet: "The loop reads a clock, or runs code that was not followed. The wait throttles: it is for an earlier " +
		"turn's work, is not made in each turn, or paces a loop without a bound. It guards a buffer that the host or another stream uses " +
		"next.",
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
	reported := map[source.Span]bool{}
	for _, s := range p.waitsInEachTurn() {
		wait := s.ops[0]
		if reported[userSite(wait)] {
			continue
		}
		reported[userSite(wait)] = true
		f := finding.Finding{At: place(wait, "waits in each turn"), Remedy: "wait once, after the loop"}
		first, end := s.loop.Span()
		awaited, stalled := p.stalledBy(s)
		switch {
		case !wait.OnDeviceOf(s.ops[1]):
			if awaited, stalled = p.kernelIn(s.loop.Turns[0]), p.kernelIn(s.loop.Turns[1]); awaited == nil || stalled == nil {
				continue
			}
			f.Message = describe(wait) + " in each turn makes the devices work one after another"
			f.Related = []finding.Place{place(stalled, "not queued until the device before it is done")}
			f.Remedy = "queue the work of all devices first, then wait for each in a second loop"
		case stalled != nil:
			f.Message = fmt.Sprintf("%s in each turn keeps %s from overlapping %s, and nothing in the loop needs the wait",
				describe(wait), describeWork(stalled), describeWork(awaited))
			f.Related = []finding.Place{
				place(awaited, "awaited in "+awaited.Stream.String()),
				place(stalled, "stalled in "+stalled.Stream.String()),
			}
			p.estimate(&f, overlap.Variant{First: first, End: end, Without: func(op *graph.Op) bool {
				return op.IsSync() && userSite(op) == userSite(wait)
			}})
		case !s.loop.Counted:
			continue // without the wait, such a loop would queue work without end
		default:
			calls := p.model.Device().Calls
			f.Level = finding.Note
			f.Message = describe(wait) + " drains the device in each turn, and nothing in the loop needs the wait"
			f.Related = []finding.Place{loopPlace(s.loop)}
			f.Notes = []string{p.expectation(calls.LaunchAndWait, calls.Launch, " of launch overhead a turn")}
		}
		p.report(wait, awaited, f)
	}
	for _, w := range p.waits() {
		if w.Purpose == waits.Needed {
			p.veto(w.Op)
		}
	}
}

// waitsInEachTurn returns the waits that a loop makes in each turn and needs in none.
func (p *Pass) waitsInEachTurn() []*series {
	var needless []*graph.Op
	for _, w := range p.waits() {
		if w.Purpose == waits.EachTurn {
			needless = append(needless, w.Op)
		}
	}
	all := seriesOf(needless, func(op *graph.Op) *graph.Loop { return op.Turn.Loop })
	return slices.DeleteFunc(all, func(s *series) bool {
		return !s.inEachTurn() || !runsAtLeast(s.loop, 3) && s.ops[0].OnDeviceOf(s.ops[1])
	})
}

func (p *Pass) kernelIn(turn *graph.Turn) *graph.Op {
	if i := slices.IndexFunc(p.Ops[turn.First:turn.End], func(op *graph.Op) bool { return op.Kind == graph.Kernel }); i >= 0 {
		return p.Ops[turn.First+i]
	}
	return nil
}

// stalledBy returns work on either side of the first wait that nothing but the wait keeps from overlapping.
func (p *Pass) stalledBy(s *series) (awaited, stalled *graph.Op) {
	wait := s.ops[0]
	first, end := max(s.loop.Turns[0].First, wait.Index-2*nearby), min(s.loop.Turns[1].End, wait.Index+2*nearby)
	for _, b := range p.Ops[wait.Index:end] {
		for _, a := range slices.Backward(p.Ops[first:wait.Index]) {
			if couldOverlap(a, b) && !p.Leads(a, b, graph.Assumptions) && p.Awaited(a, b, nil) == wait && p.Independent(a, b) &&
				accountedFor(p.Graph, a) && accountedFor(p.Graph, b) {
				return a, b
			}
		}
	}
	return nil, nil
}
