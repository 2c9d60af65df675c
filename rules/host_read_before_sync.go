package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "host-read-before-sync",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "Host code reads memory that queued GPU work still writes",
	What: "Host code reads pinned or managed memory while a copy or kernel that writes it may still be running. " +
		"Handing such a buffer to MPI counts as a read, even when it is device memory.",
	Why: "Launches and asynchronous copies return before the work is done, at every size. The host sees old or " +
		"partly written data, depending on timing, so the bug often hides under a debugger or a profiler.",
	Remedy: "Wait before the read, as narrowly as possible: `cudaEventSynchronize` on an event recorded after the " +
		"write, or else `cudaStreamSynchronize` on its stream.",
	Quiet: "Only the buffer's address is used, the ranges differ, or the access is `volatile` or atomic. A " +
		"download into pageable memory, or memory of unknown kind, is left to `relies-on-pageable`.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float first_result(float *device, cudaStream_t stream) {
  float *host;
  cudaMallocHost(&host, 256 * sizeof(float));
  fill<<<1, 256, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, 256 * sizeof(float), cudaMemcpyDeviceToHost, stream);
  float first = host[0];
  cudaFreeHost(host);
  return first;
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

float first_result(float *device, cudaStream_t stream) {
  float *host;
  cudaMallocHost(&host, 256 * sizeof(float));
  fill<<<1, 256, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, 256 * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  float first = host[0];
  cudaFreeHost(host);
  return first;
}
`,
	Library: &Library{
		What: "A public method reads the object's pinned or managed memory, another leaves a write to it queued, and no method " +
			"lets the caller wait in between.",
		Bad: `class Counter {
 public:
  Counter() {
    cudaStreamCreate(&stream_);
    cudaMallocHost(&count_, sizeof(int));
  }
  void request(const int *device) { cudaMemcpyAsync(count_, device, sizeof(int), cudaMemcpyDeviceToHost, stream_); }
  int count() const {
    return *count_;
  }

 private:
  cudaStream_t stream_;
  int *count_;
};
`,
		Good: `class Counter {
 public:
  Counter() {
    cudaStreamCreate(&stream_);
    cudaMallocHost(&count_, sizeof(int));
  }
  void request(const int *device) { cudaMemcpyAsync(count_, device, sizeof(int), cudaMemcpyDeviceToHost, stream_); }
  int count() const {
    cudaStreamSynchronize(stream_);
    return *count_;
  }

 private:
  cudaStream_t stream_;
  int *count_;
};
`,
	},
	check: checkHostReadBeforeSync,
})

func checkHostReadBeforeSync(p *Pass) {
	p.reportConflicts(earlyRead, func(c graph.Conflict) finding.Finding {
		return finding.Finding{
			Message: describe(c.Later.Op) + " reads " + c.Earlier.Buffer.String() + " while " + describe(c.Earlier.Op) + " may still be writing it",
			At:      finding.Place{Label: "read here"},
			Remedy:  p.hostWait(c.Earlier.Op, c.Later.Op) + " before the read",
		}
	})
}
