package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "broad-sync",
	Group:   Overlap,
	Level:   finding.Note,
	Summary: "The whole device is awaited where one stream would do",
	What: "A function that was given a stream calls `cudaDeviceSynchronize`, and all the work that it has queued " +
		"is in that stream.",
	Why: "The call also waits for every other stream, so the callers' independent work holds this function up. " +
		"It fails during stream capture, too.",
	Remedy: "Call `cudaStreamSynchronize` on the stream.",
	Quiet: "Work in another stream is pending, in any use of the function. The wait is part of a timing or a test, is there for " +
		"the `cudaGetLastError` after it, or has a condition of its own, as in `if (stream == 0)`.",
	Bad: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void scale_and_finish(float *data, cudaStream_t stream) {
  scale<<<1, 256, 0, stream>>>(data);
  cudaDeviceSynchronize();
}
`,
	Good: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void scale_and_finish(float *data, cudaStream_t stream) {
  scale<<<1, 256, 0, stream>>>(data);
  cudaStreamSynchronize(stream);
}
`,
	check: checkBroadSync,
})

func checkBroadSync(p *Pass) {
	for _, w := range p.waits() {
		if w.Op.Kind != graph.DeviceSync {
			continue
		}
		_, frame := w.Op.UserSite()
		// What callers queued in other streams is the harm, not a reason for the wait.
		own := slices.DeleteFunc(w.PendingWork(), func(op *graph.Op) bool { return op.Index < frame.First })
		if len(own) == 0 {
			continue
		}
		last := own[len(own)-1]
		elsewhere := slices.ContainsFunc(own, func(op *graph.Op) bool { return op.Stream != last.Stream })
		timed := w.Op.Index+1 < frame.End && p.Ops[w.Op.Index+1].Measures()
		meant := timed || p.isMeant(w.Op) || !p.Conds.Implies(last.When, w.Op.When)
		if elsewhere || meant || w.Purpose != waits.Needed {
			p.veto(w.Op)
		} else if slices.Contains(frame.Given, last.Stream) && !last.Stream.IsDefault() {
			p.report(w.Op, last, finding.Finding{
				Message: fmt.Sprintf("%s waits for every stream, and this function's work is all in %v", describe(w.Op), last.Stream),
				At:      place(w.Op, "waits for the whole device"),
				Related: []finding.Place{place(last, "queued in "+last.Stream.String())},
				Remedy:  "call `cudaStreamSynchronize` on " + p.streamWordsAt(last, w.Op, spell.Before(w.Op, frame)),
			})
		}
	}
}
