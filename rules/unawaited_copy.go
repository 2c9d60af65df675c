package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "unawaited-copy",
	Group:   Sync,
	Level:   finding.Warning,
	Summary: "Nothing waits for a download before the program ends",
	What:    "An asynchronous copy to the host is queued, and nothing waits for it before `main` ends.",
	Why: "The program can exit before the copy runs. Its data is never seen, and an error in the work before " +
		"it is never reported.",
	Remedy: "Synchronize the copy's stream before using the result, or remove the copy if nothing needs it.",
	Quiet:  "The code is a library function, which may leave the wait to its caller.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

int main() {
  float *device, *host;
  cudaMalloc(&device, 256 * sizeof(float));
  cudaMallocHost(&host, 256 * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  fill<<<1, 256, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, 256 * sizeof(float), cudaMemcpyDeviceToHost, stream);
  return 0;
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

int main() {
  float *device, *host;
  cudaMalloc(&device, 256 * sizeof(float));
  cudaMallocHost(&host, 256 * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  fill<<<1, 256, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, 256 * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return 0;
}
`,
	check: checkUnawaitedCopy,
})

func checkUnawaitedCopy(p *Pass) {
	if !p.Program {
		return
	}
	end := slices.IndexFunc(p.Ops, func(op *graph.Op) bool { return op.Kind == graph.Exit })
	if end < 0 {
		return
	}
	// A download that is used too early is another rule's, and one that unknown code gets may be awaited there.
	settled, handedOn := map[source.Span]bool{}, map[*graph.Buffer]int{}
	for _, c := range p.Conflicts() {
		settled[c.Earlier.Op.Site] = settled[c.Earlier.Op.Site] || !c.Later.Op.Queued()
	}
	for _, op := range p.Ops {
		for _, a := range op.Accesses {
			if op.Kind == graph.Unknown {
				handedOn[a.Buffer] = op.Index
			}
		}
	}
	for _, op := range p.Ops {
		if op.Kind != graph.Copy || op.Direction != graph.DeviceToHost || op.Blocking || op.Captured != nil || op.Thread != 0 || goesOnUnfollowed(op) {
			continue
		}
		target := op.HostSide()
		if target.Memory == graph.Pageable || settled[op.Site] || handedOn[target.Buffer] > op.Index ||
			p.FirstWait(op, graph.Accidents) != nil || p.Awaited(op, p.Ops[end], graph.Accidents) != nil {
			continue
		}
		p.report(op, nil, finding.Finding{
			Message: "nothing waits for the download into " + target.Buffer.String() + " before `main` ends",
			At:      finding.Place{Label: "queued in " + op.Stream.String()},
			Remedy:  "call `cudaStreamSynchronize` on " + p.streamWords(op, op) + " before the result is used",
		})
	}
}

// goesOnUnfollowed reports whether an operation is in the last followed turn of a loop that a flag or a break ends.
// Its path may never be seen to leave the loop. The turns before it stand for it.
func goesOnUnfollowed(op *graph.Op) bool {
	for turn := op.Turn; turn != nil; turn = turn.Loop.Outer {
		if turns := turn.Loop.Turns; turn.Loop.Trips == graph.UnknownTrips && !turn.Loop.Counted && len(turns) > 1 && turn == turns[len(turns)-1] {
			return true
		}
	}
	return false
}
