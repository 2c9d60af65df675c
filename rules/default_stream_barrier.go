package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "default-stream-barrier",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Default-stream work separates streams that could overlap",
	What: "A copy, set or kernel in the legacy default stream sits between work in two other streams that shares " +
		"no data.",
	Why: "The legacy stream waits for all earlier work in blocking streams, and all their later work waits for " +
		"it. One such call makes every stream take turns.",
	Remedy: "Queue the work in the stream whose data it uses, with the `Async` form of a copy or set.",
	Quiet: "The data needs that order, as when the work gathers from several streams and feeds them all. The host " +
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
	for _, b := range p.barriers() {
		f := finding.Finding{
			Message: fmt.Sprintf("%s runs in the default stream, so %v cannot overlap %v", describe(b.op), b.later.Stream, b.earlier.Stream),
			At:      place(b.op, "waits for every blocking stream, and holds them all up"),
			Related: []finding.Place{
				place(b.earlier, "must end first, in "+b.earlier.Stream.String()),
				place(b.later, "shares no data with it, yet waits in "+b.later.Stream.String()),
			},
			Remedy: "queue it in the stream whose data it uses",
		}
		if b.op.Choice == graph.NoStreamForm && !b.op.Library {
			f.Remedy = "use the `Async` form, in the stream whose data it uses"
		}
		remedy := around(b.earlier, b.later, overlap.StreamsAndData)
		if p.estimate(&f, remedy); overlap.EngineOf(b.earlier) == overlap.EngineOf(b.later) {
			f.Level = finding.Warning // the model runs one kernel at a time, but small ones do overlap
		}
		p.report(b.op, b.later, f)
	}
}

// barrier is default-stream work, and two independent pieces of work that it orders.
type barrier struct{ op, earlier, later *graph.Op }

// barriers returns one barrier for each line that makes any.
func (p *Pass) barriers() []barrier {
	if !slices.ContainsFunc(p.Streams, func(s *graph.Stream) bool { return s.Kind == graph.Blocking }) {
		return nil
	}
	var found []barrier
	seen := map[source.Span]bool{}
	work := workOf(p.Graph)
	for i, op := range work {
		if op.Stream.Kind != graph.Legacy || seen[userSite(op)] {
			continue
		}
		before, after := neighbours(p.Graph, work, i)
		if b, ok := p.separated(op, before, after); ok {
			found, seen[userSite(op)] = append(found, b), true
		}
	}
	return found
}

func (p *Pass) separated(op *graph.Op, before, after []*graph.Op) (barrier, bool) {
	notBarriers := func(owner *graph.Op, why graph.Reason) bool {
		return why == graph.LegacyBarrier || why == graph.BlockingCall && owner.Stream == op.Stream
	}
	for _, a := range before {
		if a.Stream.Kind != graph.Blocking || !worthOverlapping(a) || p.Awaited(a, op, nil) != nil {
			continue
		}
		for _, b := range after {
			concurrent := couldOverlap(a, b) || a.Kind == graph.Kernel && b.Kind == graph.Kernel
			if concurrent && b.Stream.Kind == graph.Blocking && !p.Ordered(a, b, notBarriers) && p.Independent(a, b) {
				return barrier{op, a, b}, true
			}
		}
	}
	return barrier{}, false
}
