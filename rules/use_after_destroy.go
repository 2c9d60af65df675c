package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var _ = register(&Rule{
	ID:      "use-after-destroy",
	Group:   API,
	Level:   finding.Error,
	Summary: "A stream or event is used after its destruction",
	What: "A stream or event is passed to CUDA after `cudaStreamDestroy` or `cudaEventDestroy` has released it, or after `cudaDeviceReset`. " +
		"It is a warning for the release of an RMM container, which fails only with some memory resources.",
	Why:    "The handle dangles. The call may fail, crash, or act on a newer stream or event that took its place.",
	Remedy: "Destroy the stream or event after its last use.",
	Quiet: "The variable is given a new stream or event first. Destroying a stream whose work is still queued is " +
		"allowed. It is destroyed on only some of the paths to the use, as in the clean-up after an error.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  fill<<<1, 256, 0, stream>>>(data);
  cudaStreamDestroy(stream);
  cudaStreamSynchronize(stream);
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  fill<<<1, 256, 0, stream>>>(data);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}
`,
	check: checkUseAfterDestroy,
})

func checkUseAfterDestroy(p *Pass) {
	destroyed := map[fmt.Stringer]*graph.Op{}
	var reset *graph.Op
	for _, op := range p.Ops {
		if op.Row.Has(cudaapi.Resets) {
			reset = op
		} else if s := op.Stream; reset != nil && op.Kind != graph.Destroy && s != nil && s.Fresh && p.madeBefore(s, reset) {
			destroyed[s] = reset
		}
		var handles []fmt.Stringer
		for _, event := range []*graph.Event{op.Event, op.Since} {
			if event != nil && !event.Opaque {
				handles = append(handles, event)
			}
		}
		if op.Stream != nil && !op.Stream.IsDefault() && !op.Stream.Opaque {
			handles = append(handles, op.Stream)
		}
		for _, handle := range handles {
			end := destroyed[handle]
			if op.Kind == graph.Destroy {
				destroyed[handle] = op
			} else if end != nil && !op.Assumed && end.Thread == op.Thread && p.Conds.Implies(op.When, end.When) {
				// A destruction on only some paths is nearly always a clean-up that does not come back.
				p.reportUseAfterDestroy(op, end, handle)
				delete(destroyed, handle)
			}
		}
	}
}

func (p *Pass) reportUseAfterDestroy(op, end *graph.Op, handle fmt.Stringer) {
	f := finding.Finding{
		Message: describe(op) + " uses " + handle.String() + " after it was destroyed",
		At:      finding.Place{Label: "used here"},
		Related: []finding.Place{place(end, "destroyed here")},
		Remedy:  "destroy it after its last use",
	}
	if op.Kind == graph.Free && op.Implied {
		f.Level, f.At.Label = finding.Warning, "frees its storage in that stream here"
		f.Notes = []string{"RMM's default memory resource ignores the stream, but a pool does not"}
	}
	p.report(op, end, f)
}

// madeBefore reports whether a stream is shown to have been made before a reset, on the device that is reset.
func (p *Pass) madeBefore(s *graph.Stream, reset *graph.Op) bool {
	sameDevice := s.Device == reset.Device && (s.Device != graph.AnyDevice || !slices.ContainsFunc(p.Ops, func(op *graph.Op) bool { return op.Switches > 0 }))
	return sameDevice && s.Serial <= reset.Serial
}
