package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "assumed-async-copy",
	Group:   SixtyKB,
	Level:   finding.Warning,
	Summary: "A blocking copy is cut to 64 KB to make it asynchronous",
	What: "A blocking copy is sliced into pieces of 64 KB, or guarded by a comparison with that size, in the " +
		"hope that it will not block.",
	Why: "An old programming guide called copies of 64 KB or less asynchronous. Each piece still waits for " +
		"earlier work in the legacy and blocking streams, and adds the latency of one more call.",
	Remedy: "Make one `cudaMemcpyAsync` from pinned memory, in a stream of its own.",
	Quiet:  "The copy is asynchronous already, or its size has nothing to do with 64 KB.",
	Bad: `void upload(char *device, const char *host, size_t bytes) {
  const size_t piece = 64 * 1024;
  for (size_t done = 0; done + piece <= bytes; done += piece)
    cudaMemcpy(device + done, host + done, piece, cudaMemcpyHostToDevice);
}
`,
	Good: `void upload(char *device, const char *pinned, size_t bytes, cudaStream_t stream) {
  cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream);
}
`,
	check: checkAssumedAsyncCopy,
})

const sliceBytes = 64 << 10

func checkAssumedAsyncCopy(p *Pass) {
	previous := map[source.Span]*graph.Op{}
	for _, op := range p.Ops {
		if op.HostSide() == nil || !op.Blocking || op.Implied {
			continue
		}
		before := previous[op.Site]
		previous[op.Site] = op
		if !op.SizeGuard && !continuesSlice(before, op) {
			continue
		}
		p.report(op, nil, finding.Finding{
			Message: describe(op) + " is sliced or guarded at 64 KB, which does not make it asynchronous",
			At:      finding.Place{Label: "waits for earlier work at every size"},
			Notes:   []string{"each piece waits for the legacy stream and all blocking streams, and pays the cost of a call"},
			Remedy:  "copy all of it with one `cudaMemcpyAsync`, from pinned memory, in a stream of its own",
		})
	}
}

// continuesSlice reports whether a copy moves the next 64 KB of the same two buffers, with no other work in between.
func continuesSlice(before, op *graph.Op) bool {
	if n, ok := op.Bytes.Value(); before == nil || !ok || n != sliceBytes || op.Index != before.Index+1 {
		return false
	}
	for i, a := range op.Accesses {
		if a.Buffer != before.Accesses[i].Buffer || !a.Start.Equal(before.Accesses[i].Start.Plus(sliceBytes)) {
			return false
		}
	}
	return true
}
