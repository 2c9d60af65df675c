package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "stream-race",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "Two unordered device operations share memory, and one writes it",
	What: "Two kernels, copies or library calls use the same memory, at least one writes it, and no stream, " +
		"event or host wait orders them. The same goes for work on the buffer of an `MPI_Isend` or `MPI_Irecv` that has not completed, " +
		"for nodes of a graph that no edges link, and for a dependent launch that uses what the kernel ahead still writes before it has waited for it. " +
		"It is a warning where a function writes its caller's memory in a non-blocking stream that it destroys with no wait.",
	Why: "Work in different streams runs in any order, or at once. The result depends on the GPU, its load and " +
		"the sizes involved.",
	Remedy: "Record an event after the first operation and make the other stream wait for it with " +
		"`cudaStreamWaitEvent`, or queue both in one stream.",
	Quiet: "The two use different slices of a buffer, or the slices cannot be told; both only read, or only use " +
		"atomics. A `static` or private function is judged only for the streams that its callers pass.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }
__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void produce_and_consume(float *data) {
  cudaStream_t producer, consumer;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  fill<<<1, 256, 0, producer>>>(data);
  scale<<<1, 256, 0, consumer>>>(data);
  cudaDeviceSynchronize();
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }
__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void produce_and_consume(float *data) {
  cudaStream_t producer, consumer;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  cudaEvent_t filled;
  cudaEventCreateWithFlags(&filled, cudaEventDisableTiming);
  fill<<<1, 256, 0, producer>>>(data);
  cudaEventRecord(filled, producer);
  cudaStreamWaitEvent(consumer, filled, 0);
  scale<<<1, 256, 0, consumer>>>(data);
  cudaDeviceSynchronize();
}
`,
	Library: &Library{
		What: "Two streams that arrive as parameters or fields may differ, and an object's public methods may be called in any " +
			"order. A race that needs either is a warning that says so. It is an error where a caller shows it.",
		Bad: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void upload_and_scale(float *data, const float *input, cudaStream_t copy, cudaStream_t compute, cudaEvent_t uploaded) {
  cudaMemcpyAsync(data, input, 256 * sizeof(float), cudaMemcpyHostToDevice, copy);
  cudaEventRecord(uploaded, copy);
  scale<<<1, 256, 0, compute>>>(data);
}
`,
		Good: `__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void upload_and_scale(float *data, const float *input, cudaStream_t copy, cudaStream_t compute, cudaEvent_t uploaded) {
  cudaMemcpyAsync(data, input, 256 * sizeof(float), cudaMemcpyHostToDevice, copy);
  cudaEventRecord(uploaded, copy);
  cudaStreamWaitEvent(compute, uploaded, 0);
  scale<<<1, 256, 0, compute>>>(data);
}
`,
	},
	check: checkStreamRace,
})

func checkStreamRace(p *Pass) {
	p.reportConflicts(deviceRace, func(c graph.Conflict) finding.Finding {
		first, second := c.Earlier.Op, c.Later.Op
		return finding.Finding{
			Message: describe(second) + " " + verb(c.Later.Mode) + " " + c.Later.Buffer.String() + " in " + second.Stream.String() +
				" while " + describe(first) + " in " + first.Stream.String() + " may still be using it",
			At:     finding.Place{Label: "queued in " + second.Stream.String()},
			Remedy: p.eventRemedy(first, second),
		}
	})
	for _, op := range p.Ops {
		if op.InUseUntil > op.Index {
			p.checkTransfer(op)
		}
		if op.Dependent {
			p.checkDependentLaunch(op)
		}
	}
}

// checkTransfer finds work on a buffer that is queued while a non-blocking MPI call still uses it.
func (p *Pass) checkTransfer(transfer *graph.Op) {
	for _, op := range p.Ops[transfer.Index+1 : min(transfer.InUseUntil, len(p.Ops))] {
		if !op.IsWork() || op.Captured != nil || !p.certain(transfer, op) {
			continue
		}
		for _, sent := range transfer.Accesses {
			i := slices.IndexFunc(op.Accesses, func(a graph.Access) bool {
				return a.Mode.Conflicts(sent.Mode) && a.Overlap(&sent) == graph.Overlapping
			})
			if i < 0 {
				continue
			}
			p.report(op, transfer, finding.Finding{
				Message: describe(op) + " " + verb(op.Accesses[i].Mode) + " " + sent.Buffer.String() + " while " + describe(transfer) + " may still be using it",
				At:      finding.Place{Label: "queued in " + op.Stream.String()},
				Related: []finding.Place{place(transfer, describe(transfer)+" "+verb(sent.Mode)+" it from here until its request completes")},
				Notes:   []string{"MPI knows nothing of streams, and nothing in between completes the request"},
				Remedy:  "call `MPI_Wait` on the request first",
			})
			return
		}
	}
}

// checkDependentLaunch finds what a kernel uses before it waits for the one ahead, and that one uses after it has let it start.
// Measured: without such a trigger, the two do not overlap.
func (p *Pass) checkDependentLaunch(op *graph.Op) {
	i := slices.IndexFunc(op.After, func(e graph.Edge) bool { return e.Why == graph.StreamOrder })
	if i < 0 {
		return
	}
	ahead := op.After[i].From
	if ahead.Kind != graph.Kernel || !p.certain(ahead, op) || p.Awaited(ahead, op, nil) != nil {
		return
	}
	for _, own := range op.Accesses {
		if !slices.ContainsFunc(ahead.Accesses, func(a graph.Access) bool { return a.Late.Conflicts(own.Early) && a.Overlap(&own) == graph.Overlapping }) {
			continue
		}
		p.report(op, ahead, finding.Finding{
			Message: describe(op) + " " + verb(own.Early) + " " + own.Buffer.String() + " while " + describe(ahead) + " may still be using it",
			At:      finding.Place{Label: "launched as a dependent"},
			Related: []finding.Place{place(ahead, describe(ahead)+" lets the next kernel start before it is done with it")},
			Notes:   []string{"a dependent launch is behind the kernel ahead of it only from its own wait on"},
			Remedy:  "call `cudaGridDependencySynchronize()` in " + describe(op) + " before this access",
		})
		return
	}
}
