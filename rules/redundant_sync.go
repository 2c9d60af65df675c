package rules

import (
	"fmt"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "redundant-sync",
	Group:   Overlap,
	Level:   finding.Note,
	Summary: "A wait orders nothing new that anything needs",
	What: "A synchronization repeats an earlier one with nothing queued between them, or waits for work that " +
		"nothing on the host or in another stream uses before a later wait covers it too.",
	Why: "The device runs dry while the host wakes up and queues the next work, and readers look for a " +
		"dependency that is not there.",
	Remedy: "Remove the wait. Work in one stream is already in order.",
	Quiet: "The wait is next to a timing, or its status is checked after a launch. Only a caller waits again. Any use of the function " +
		"needs the wait. Code that was not followed, or cannot be read, runs between the two waits. The wait is for the " +
		"device, and a caller may have work in a non-blocking stream of the program. The wait is in a test, or is there " +
		"for the `cudaGetLastError` after it.",
	Bad: `__global__ void add_one(float *data) { data[threadIdx.x] += 1.0f; }

void count_from_zero(float *data, cudaStream_t stream) {
  cudaMemsetAsync(data, 0, 256 * sizeof(float), stream);
  cudaStreamSynchronize(stream);
  add_one<<<1, 256, 0, stream>>>(data);
  cudaStreamSynchronize(stream);
}
`,
	Good: `__global__ void add_one(float *data) { data[threadIdx.x] += 1.0f; }

void count_from_zero(float *data, cudaStream_t stream) {
  cudaMemsetAsync(data, 0, 256 * sizeof(float), stream);
  add_one<<<1, 256, 0, stream>>>(data);
  cudaStreamSynchronize(stream);
}
`,
	check: checkRedundantSync,
})

func checkRedundantSync(p *Pass) {
	for _, w := range p.waits() {
		f := finding.Finding{At: place(w.Op, "redundant wait"), Remedy: "remove the wait"}
		switch {
		case p.isMeant(w.Op):
			p.veto(w.Op)
			continue
		case w.Purpose == waits.Repeated:
			f.Message = describe(w.Op) + " has nothing to wait for"
			f.Related = []finding.Place{place(w.Other, "nothing was queued since this wait")}
		case w.Purpose == waits.Superseded && !checksLaunch(w) && !endsItsFunction(w):
			f.Message = describe(w.Op) + " waits for work that nothing needs before the next wait"
			f.Related = []finding.Place{place(w.Other, "this waits for the same work")}
			f.Notes = []string{fmt.Sprintf("on %s the model expects it to leave the device idle for %v",
				p.model.Device().Title(), p.model.Device().Calls.LaunchAndWait)}
		default:
			p.veto(w.Op)
			continue
		}
		p.report(w.Op, w.Other, f)
	}
}

// isMeant reports whether a wait is there for the status check after it, or is in a test, where nobody minds it.
func (p *Pass) isMeant(wait *graph.Op) bool {
	_, frame := wait.UserSite()
	return wait.Diagnoses || p.heat().InTest(frame)
}

// checksLaunch reports whether a wait is there to catch the errors of the kernel that was launched last.
func checksLaunch(w *waits.Wait) bool {
	var last *graph.Op
	for _, op := range w.PendingWork() {
		if last == nil || op.Index > last.Index {
			last = op
		}
	}
	return w.Op.Checked && last != nil && (last.Kind == graph.Kernel || last.Kind == graph.GraphLaunch)
}

// endsItsFunction reports whether only a caller's wait covers the work too. The function then promises to finish it.
func endsItsFunction(w *waits.Wait) bool {
	_, frame := w.Op.UserSite()
	return !w.Other.Frame.Within(frame)
}
