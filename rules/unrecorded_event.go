package rules

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "unrecorded-event",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "An event is waited for or timed before anything records it",
	What: "`cudaStreamWaitEvent`, `cudaEventSynchronize` or `cudaEventElapsedTime` uses an event that nothing " +
		"has recorded by then.",
	Why: "A wait uses the latest record made before the wait was called. Without one it succeeds at once and " +
		"orders nothing, so code that looks synchronized is not.",
	Remedy: "Call `cudaEventRecord` after the work to wait for, and before the wait.",
	Quiet: "An enclosing loop records the event later, as in double buffering, or a caller or another method may " +
		"have recorded it.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data, cudaStream_t stream) {
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 256, 0, stream>>>(data);
  cudaEventSynchronize(done);
  cudaEventDestroy(done);
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data, cudaStream_t stream) {
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 256, 0, stream>>>(data);
  cudaEventRecord(done, stream);
  cudaEventSynchronize(done);
  cudaEventDestroy(done);
}
`,
	Library: &Library{
		What: "A public method waits for an event that its class creates, and that no method records or hands out.",
		Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

class Job {
 public:
  Job() { cudaEventCreate(&done_); }
  void start(float *data, cudaStream_t stream) {
    fill<<<1, 256, 0, stream>>>(data);
  }
  void wait() { cudaEventSynchronize(done_); }

 private:
  cudaEvent_t done_;
};
`,
		Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

class Job {
 public:
  Job() { cudaEventCreate(&done_); }
  void start(float *data, cudaStream_t stream) {
    fill<<<1, 256, 0, stream>>>(data);
    cudaEventRecord(done_, stream);
  }
  void wait() { cudaEventSynchronize(done_); }

 private:
  cudaEvent_t done_;
};
`,
	},
	check: checkUnrecordedEvent,
})

func checkUnrecordedEvent(p *Pass) {
	records, opaque := map[*graph.Event][]*graph.Op{}, len(p.Ops)
	// Where a loop records some events of an array, turns that were not followed may record the rest.
	inLoops := map[source.Span]bool{}
	for _, op := range p.Ops {
		if op.Kind == graph.Record {
			inLoops[op.Event.Made] = inLoops[op.Event.Made] || op.Turn != nil && int64(len(op.Turn.Loop.Turns)) != op.Turn.Loop.Trips && strings.Contains(op.Event.Name, "[")
			if records[op.Event] = append(records[op.Event], op); op.Event.Opaque {
				opaque = min(opaque, op.Index) // from here on, any event may have been recorded
			}
		}
	}
	for _, op := range p.Ops {
		if op.Kind != graph.StreamWait && op.Kind != graph.EventSync && op.Kind != graph.Elapsed || op.Assumed || op.Query || op.External {
			continue
		}
		missing := false
		for _, event := range []*graph.Event{op.Event, op.Since} {
			if event == nil || !event.Fresh || opaque < op.Index || inLoops[event.Made] || p.mayBeRecorded(op, event, records[event]) {
				continue
			}
			missing = true
			f := finding.Finding{
				Message: describe(op) + " uses " + event.String() + ", which nothing has recorded by then",
				At:      finding.Place{Label: "waits for nothing"},
				Related: []finding.Place{{Span: event.Made, Label: "created here"}},
				Notes:   []string{"a wait uses the latest record made before the wait was called; without one it returns at once"},
				Remedy:  "call `cudaEventRecord` after the work that the event stands for, on every path that leads here",
			}
			if op.Kind == graph.Elapsed {
				f.At.Label, f.Notes = "fails here", []string{"`cudaEventElapsedTime` fails on an event that was never recorded"}
			}
			if len(records[event]) > 0 {
				f.Related = append(f.Related, place(records[event][0], "recorded here, too late or not on every path"))
			}
			p.report(op, nil, f)
			break
		}
		if !missing && op.Kind != graph.Elapsed && len(op.Records) > 0 && (op.Turn != nil || op.Frame != p.Root) && op.Event.Owner != op.Frame {
			p.veto(op) // the first use of a slot waits for nothing, by design
		}
	}
}

func (p *Pass) mayBeRecorded(use *graph.Op, event *graph.Event, records []*graph.Op) bool {
	missing := use.When
	for _, r := range records {
		switch {
		case r.Thread != use.Thread:
			return true
		case r.Index < use.Index && p.Conds.Compatible(r.When, use.When):
			// A wait is harmless on a path without a record, but a timing fails, unless something unseen ties the two.
			if use.Kind != graph.Elapsed || r.Frame != use.Frame || r.Turn != use.Turn || !p.Conds.Implies(r.When, use.When) {
				return true
			}
			missing = p.Conds.And(missing, r.When.Not())
		case r.Index > use.Index && use.Kind != graph.Elapsed && (commonLoop(use, r) != nil || graph.CommonFrame(use.Frame, r.Frame) != p.Root && event.Owner != graph.CommonFrame(use.Frame, r.Frame)):
			return true // it is recorded for the next turn or call
		}
	}
	return missing == cond.False
}
