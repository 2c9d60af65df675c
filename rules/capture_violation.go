package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var _ = register(&Rule{
	ID:      "capture-violation",
	Group:   API,
	Level:   finding.Error,
	Summary: "A call breaks or escapes a stream capture",
	What: "Between `cudaStreamBeginCapture` and `cudaStreamEndCapture` there is a call that fails during " +
		"capture, work in the legacy stream, a wait for an event that was recorded outside, or a fork into another stream that is never joined.",
	Why: "Synchronizing, querying, `cudaMalloc` and `cudaFree` invalidate a capture in global mode, " +
		"and so do the waits within Thrust's algorithms and cuBLAS's results on the host. " +
		"Legacy-stream work fails if the captured stream is blocking; if it is not, the work runs once and is " +
		"silently missing from the graph.",
	Remedy: "Move the call out of the capture or use its stream-ordered form, queue all work in the captured " +
		"stream, and join each fork with an event before the capture ends.",
	Quiet: "The call cannot run while the capture is open, the capture's mode allows it, or it is a helper's wait behind a debug flag.",
	Bad: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

cudaGraph_t record_step(float *data) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<1, 256, 0, stream>>>(data);
  cudaStreamSynchronize(stream);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}
`,
	Good: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

cudaGraph_t record_step(float *data) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<1, 256, 0, stream>>>(data);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}
`,
	check: checkCaptureViolation,
})

func checkCaptureViolation(p *Pass) {
	for _, op := range p.Ops {
		switch c := op.During; {
		case op.Kind == graph.BeginCapture && op.Stream.Kind == graph.Legacy && !p.hasOwnStreamElsewhere(op):
			p.report(op, nil, finding.Finding{
				Message: "the legacy default stream cannot be captured",
				At:      finding.Place{Label: "fails here"},
				Remedy:  "capture a stream of your own",
			})
		case op.Captured == nil && !op.Assumed && len(op.Records) == 1 && endedUnrun(op.Records[0], op) && p.certain(op.Records[0], op):
			p.report(op, op.Records[0], finding.Finding{
				Message: describe(op) + " uses " + op.Event.String() + ", which was last recorded in a capture",
				At:      finding.Place{Label: "fails here"},
				Related: []finding.Place{place(op.Records[0], "this record is only an edge of the graph")},
				Remedy:  "record the event after `cudaGraphLaunch`, or with `cudaEventRecordExternal` in the capture",
			})
		case c == nil || c.End == nil || c.Begin.Stream.Kind == graph.Legacy || op.Assumed || !p.certain(c.Begin, op):
		case op.Kind == graph.DeviceSync && op.Frame != c.Begin.Frame && (p.IsOptional(op, c.Begin.When) || p.IsDoubtful(op) && !p.Conds.Implies(c.Begin.When, op.When)):
			// A helper that waits in a debug mode, which nobody combines with a capture.
		case op.Kind == graph.EndCapture:
			p.checkForksJoined(c)
		default:
			if problem, remedy := p.captureProblem(op, c); problem != "" {
				p.report(op, c.Begin, finding.Finding{
					Message: describe(op) + " " + problem,
					At:      finding.Place{Label: "during the capture"},
					Related: []finding.Place{place(c.Begin, "the capture of "+c.Begin.Stream.String()+" begins here")},
					Remedy:  remedy,
				})
			}
		}
	}
}

// hasOwnStreamElsewhere reports whether the same call gets a created stream on another path.
// Then the program tells the paths apart, by means that were not understood.
func (p *Pass) hasOwnStreamElsewhere(op *graph.Op) bool {
	return slices.ContainsFunc(p.around(op), func(other *graph.Op) bool {
		return other.Site == op.Site && other.Frame == op.Frame && other.Stream != nil && other.Stream.Kind != graph.Legacy && !p.Conds.Compatible(op.When, other.When)
	})
}

func (p *Pass) captureProblem(op *graph.Op, c *graph.Capture) (problem, remedy string) {
	const fails = "fails while a stream is being captured"
	capturedEvent := len(op.Records) > 0 && op.Records[0].Captured == c
	switch {
	case op.IsSync() && (!c.Relaxed || op.Kind == graph.DeviceSync || op.Stream == c.Begin.Stream || capturedEvent):
		return fails, "wait after `cudaGraphLaunch` instead, or skip the wait while capturing"
	case op.Kind == graph.Kernel && op.Blocking && op.Captured == c && op.Row.Has(cudaapi.Uncapturable):
		return "waits for its stream, which " + fails, "use a form that does not wait, such as `thrust::cuda::par_nosync` or a result in device memory"
	case op.Kind == graph.StreamWait && op.Captured == c && op.Stream == c.Begin.Stream && len(op.Records) > 0 && !slices.ContainsFunc(op.Records, mayBeCaptured):
		return "waits for an event that was recorded outside the capture, which fails in every mode",
			"wait before the capture begins, or pass `cudaEventWaitExternal` to make the graph wait each time that it runs"
	case (op.Kind == graph.Alloc || op.Kind == graph.Free && op.Blocking) && !op.Queued() && !c.Relaxed:
		return fails, "allocate and release outside the capture, or use `cudaMallocAsync` and `cudaFreeAsync`"
	case op.IsWork() && op.Stream.Kind == graph.Legacy && c.Begin.Stream.Kind == graph.NonBlocking:
		return "runs in the default stream at once, and is left out of the captured graph", "queue it in " + p.capturedStream(op, c)
	case op.IsWork() && op.Stream.Kind == graph.Legacy:
		return "uses the default stream during a capture, so it fails or is left out of the graph", "queue it in " + p.capturedStream(op, c)
	}
	return "", ""
}

// endedUnrun reports whether a record belongs to a capture that is over. Measured: a wait for its event then fails.
func endedUnrun(record, wait *graph.Op) bool {
	c := record.Captured
	return c != nil && !record.External && record.Stream == c.Begin.Stream && c.End != nil && c.End.Index < wait.Index
}

func mayBeCaptured(record *graph.Op) bool {
	return record.Captured != nil || record.During != nil && record.Stream.Opaque
}

// capturedStream names the stream of a capture as the function of an operation does.
func (p *Pass) capturedStream(op *graph.Op, c *graph.Capture) string {
	_, frame := op.UserSite()
	if name := spell.Stream(p.Graph, c.Begin.Stream, spell.Before(op, frame)); name != "" {
		return "stream `" + name + "`"
	}
	return "the stream that is being captured"
}

func (p *Pass) checkForksJoined(c *graph.Capture) {
	if slices.ContainsFunc(p.Ops[c.Begin.Index:c.End.Index], func(op *graph.Op) bool { return op.Assumed }) {
		return
	}
	last, forks := map[*graph.Stream]*graph.Op{}, []*graph.Op{}
	for _, op := range c.Ops {
		if op.Kind == graph.StreamWait && !op.External && last[op.Stream] == nil && op.Stream != c.Begin.Stream && !op.Stream.Opaque {
			forks = append(forks, op)
		}
		if op.IsWork() || op.Kind == graph.StreamWait && (op.Stream == c.Begin.Stream || last[op.Stream] == nil) {
			last[op.Stream] = op
		}
	}
	for _, fork := range forks {
		if end := last[c.Begin.Stream]; end != nil && p.Leads(last[fork.Stream], end, nil) || !p.certain(fork, c.End) {
			continue
		}
		p.report(c.End, fork, finding.Finding{
			Message: "the capture ends although " + fork.Stream.String() + " was forked into it and never joined",
			At:      finding.Place{Label: "fails here"},
			Related: []finding.Place{place(fork, "forked here")},
			Remedy:  "record an event in " + p.streamWords(fork, c.End) + " after its last work, and make " + p.streamWords(c.End, c.End) + " wait for it",
		})
	}
}
