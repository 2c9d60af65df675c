package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var _ = register(&Rule{
	ID:      "event-not-ready",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "Elapsed time is read from an event that cannot give it",
	What: "`cudaEventElapsedTime` is called before its events are known to be complete, or on an event created " +
		"with `cudaEventDisableTiming`.",
	Why: "The call does not wait. It returns an error and leaves the result unset, so unchecked code prints a " +
		"time that was never measured.",
	Remedy: "Call `cudaEventSynchronize` on the later event first, and create both events with timing enabled.",
	Quiet: "Any wait covers the events: a stream or device synchronization, a blocking download, or a query that " +
		"succeeded. The code compares the status with `cudaErrorNotReady`.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float time_fill(float *data) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  fill<<<1, 256>>>(data);
  cudaEventRecord(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  return ms;
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float time_fill(float *data) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  fill<<<1, 256>>>(data);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  return ms;
}
`,
	check: checkEventNotReady,
})

func checkEventNotReady(p *Pass) {
	latest := map[*graph.Event]*graph.Op{}
	for _, op := range p.Ops {
		if op.Kind == graph.Record {
			latest[op.Event] = op
		}
		if op.Kind != graph.Elapsed {
			continue
		}
		for _, event := range []*graph.Event{op.Event, op.Since} {
			if p.reportUntimed(op, event) || p.reportPending(op, event, latest[event]) {
				break
			}
		}
	}
}

func (p *Pass) reportUntimed(op *graph.Op, event *graph.Event) bool {
	if !event.NoTiming {
		return false
	}
	f := finding.Finding{
		Message: "`cudaEventElapsedTime` fails on " + event.String() + ", which was created with `cudaEventDisableTiming`",
		At:      finding.Place{Label: "fails here"},
		Remedy:  "create the event without that flag",
	}
	if event.Made.Valid() {
		f.Related = []finding.Place{{Span: event.Made, Label: "created here"}}
	}
	p.report(op, nil, f)
	return true
}

func (p *Pass) reportPending(op *graph.Op, event *graph.Event, record *graph.Op) bool {
	if record == nil || op.Retried || record.Captured != nil || !p.certain(record, op) {
		return false
	}
	pending, gap := p.Unawaited(record, op, nil)
	if !pending {
		return false
	}
	role, remedy := cudaapi.Event, "call `cudaEventSynchronize` on that event first"
	if event != op.Event {
		role = cudaapi.Since
	}
	_, frame := op.UserSite()
	if name := spell.Argument(op, role, spell.Before(op, frame)); name != "" {
		remedy = "call `cudaEventSynchronize(" + name + ")` first"
	}
	p.report(op, record, onSomePaths(finding.Finding{
		Message: "`cudaEventElapsedTime` reads " + event.String() + " before it is known to be complete",
		At:      finding.Place{Label: "may return `cudaErrorNotReady`"},
		Related: []finding.Place{place(record, "recorded here, in "+record.Stream.String())},
		Notes:   []string{"a record is only queued, and nothing in between waits for it"},
		Remedy:  remedy,
	}, gap, op))
	return true
}
