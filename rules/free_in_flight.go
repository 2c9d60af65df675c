package rules

import (
	"strings"

	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var _ = register(&Rule{
	ID:      "free-in-flight",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "Memory is released while queued work still uses it",
	What: "Memory is released or reused under queued work: `cudaFreeAsync` in a stream that is not ordered " +
		"after the last use, `free` of registered memory, a range that is unmapped, or memory that a graph " +
		"uses and that is gone when the graph runs.",
	Why: "The allocator hands the memory to someone else while the GPU still reads or writes it. The damage " +
		"shows up in unrelated data.",
	Remedy: "Free in the stream that last uses the memory, or order the free after that use with an event. Keep " +
		"host memory alive until the work that uses it is complete. Call `record_stream` on a PyTorch tensor that another stream uses.",
	Quiet: "The release is `cudaFree`, `cudaFreeHost` or `cudaHostUnregister`, which wait for the device.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void with_scratch() {
  cudaStream_t work, cleanup;
  cudaStreamCreate(&work);
  cudaStreamCreate(&cleanup);
  float *scratch;
  cudaMallocAsync(&scratch, 256 * sizeof(float), work);
  fill<<<1, 256, 0, work>>>(scratch);
  cudaFreeAsync(scratch, cleanup);
  cudaDeviceSynchronize();
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void with_scratch() {
  cudaStream_t work, cleanup;
  cudaStreamCreate(&work);
  cudaStreamCreate(&cleanup);
  float *scratch;
  cudaMallocAsync(&scratch, 256 * sizeof(float), work);
  fill<<<1, 256, 0, work>>>(scratch);
  cudaFreeAsync(scratch, work);
  cudaDeviceSynchronize();
}
`,
	check: checkFreeInFlight,
})

func checkFreeInFlight(p *Pass) {
	p.reportConflicts(earlyFree, func(c graph.Conflict) finding.Finding {
		first, second := c.Earlier.Op, c.Later.Op
		f := finding.Finding{
			Message: c.Earlier.Buffer.String() + " is released while " + describe(first) + " in " + first.Stream.String() + " may still be using it",
			At:      finding.Place{Label: "released here"},
			Remedy:  p.hostWait(first, second) + " before the release",
		}
		switch {
		case first.Kind == graph.Free:
			f.Message, f.At.Label = describe(second)+" uses "+c.Later.Buffer.String()+" after its release was queued in "+first.Stream.String(), "used here"
			f.Remedy = "release it after this use, in the stream that uses it last"
		case second.Queued() && strings.HasPrefix(second.Name, "~"):
			f.Notes = []string{"its destructor lets later work in " + second.Stream.String() + " reuse the memory"}
			f.Remedy = "keep it alive until " + describe(first) + " is done, or allocate it in " + p.streamWords(first, second)
		case second.Queued():
			f.Remedy = "release it in " + p.streamWords(first, second) + ", or " + p.eventRemedy(first, second)
		}
		return f
	})
	p.checkCapturedMemory()
}

// checkCapturedMemory finds memory that a graph uses, and that is gone when it runs.
func (p *Pass) checkCapturedMemory() {
	released := map[*graph.Buffer]*graph.Op{}
	for _, op := range p.Ops {
		if op.Kind == graph.Free && op.Captured == nil && (op.Row == nil || op.Row.Effect != cudaapi.Unregister) && (!op.Queued() || !op.Implied) {
			released[op.Accesses[0].Buffer] = op
		}
		if op.Kind == graph.Exit && !p.Program {
			p.checkEscapingGraphs(released)
		}
		if op.Kind != graph.GraphLaunch || op.Capture == nil || op.Capture.Updated {
			continue
		}
		p.reportDeadCopies(op.Capture, released, op)
	}
}

// checkEscapingGraphs covers a graph that is left for the root's caller to launch.
func (p *Pass) checkEscapingGraphs(released map[*graph.Buffer]*graph.Op) {
	launched := map[*graph.Capture]bool{}
	for _, op := range p.Ops {
		launched[op.Capture] = launched[op.Capture] || op.Kind == graph.GraphLaunch
		if op.Kind == graph.Free && op.Name == "" {
			released[op.Accesses[0].Buffer] = op
		}
	}
	for _, op := range p.Ops {
		if op.Kind == graph.EndCapture && op.Capture != nil && !launched[op.Capture] && !op.Capture.Updated {
			p.reportDeadCopies(op.Capture, released, op)
		}
	}
}

func (p *Pass) reportDeadCopies(capture *graph.Capture, released map[*graph.Buffer]*graph.Op, use *graph.Op) {
	for _, copied := range capture.Ops {
		gone := slices.IndexFunc(copied.Accesses, func(a graph.Access) bool {
			end := released[a.Buffer]
			// A graph that is left for the caller may be kept only to be updated or thrown away, unless a copy's local has died.
			return end != nil && end.Index > copied.Index && a.Mode&^graph.Maybe != 0 && p.certain(end, use) &&
				(use.Kind == graph.GraphLaunch || copied.HostSide() != nil && copied.HostSide().Buffer == a.Buffer)
		})
		if gone < 0 || !copied.IsWork() {
			continue
		}
		side := copied.Accesses[gone]
		f := finding.Finding{
			Message: side.Buffer.String() + " is gone before the graph that uses it runs",
			At:      finding.Place{Label: "its life ends here"},
			Related: []finding.Place{place(copied, describe(copied)+" is only recorded here")},
			Notes:   []string{"a graph keeps addresses, and uses the memory there at every launch"},
			Remedy:  "keep the memory alive for as long as the graph can be launched, or make the graph again",
		}
		if use.Kind == graph.GraphLaunch {
			f.Related = append(f.Related, place(use, "the graph runs here"))
		}
		p.report(released[side.Buffer], copied, f)
	}
}
