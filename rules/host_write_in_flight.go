package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "host-write-in-flight",
	Group:   Sync,
	Level:   finding.Error,
	Summary: "Host code writes memory that queued GPU work still uses",
	What: "Host code writes pinned or managed memory while a copy or kernel that reads or writes it may still " +
		"be running.",
	Why: "An asynchronous copy reads pinned memory when its turn comes, not when it is called. Refilling the " +
		"buffer early sends the next batch, or a mix of two, in place of this one.",
	Remedy: "Wait for the copy before the write: record an event after it and call `cudaEventSynchronize`, or " +
		"synchronize its stream. Two buffers used in turn keep the overlap.",
	Quiet: "The source of the copy is pageable, since the runtime stages it before the call returns, or the " +
		"ranges differ.",
	Bad: `void upload_two(int *first, int *second, cudaStream_t stream) {
  int *staging;
  cudaMallocHost(&staging, sizeof(int));
  *staging = 1;
  cudaMemcpyAsync(first, staging, sizeof(int), cudaMemcpyHostToDevice, stream);
  *staging = 2;
  cudaMemcpyAsync(second, staging, sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  cudaFreeHost(staging);
}
`,
	Good: `void upload_two(int *first, int *second, cudaStream_t stream) {
  int *staging;
  cudaMallocHost(&staging, sizeof(int));
  *staging = 1;
  cudaMemcpyAsync(first, staging, sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  *staging = 2;
  cudaMemcpyAsync(second, staging, sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  cudaFreeHost(staging);
}
`,
	Library: &Library{
		What: "A public method refills the object's pinned or managed memory while work that an earlier call has queued may " +
			"still use it, and no method lets the caller wait in between. The earlier call may be one of the same method.",
		Bad: `class Uploader {
 public:
  Uploader() {
    cudaStreamCreate(&stream_);
    cudaMallocHost(&staging_, sizeof(int));
  }
  void send(int *device, int value) {
    *staging_ = value;
    cudaMemcpyAsync(device, staging_, sizeof(int), cudaMemcpyHostToDevice, stream_);
  }

 private:
  cudaStream_t stream_;
  int *staging_;
};
`,
		Good: `class Uploader {
 public:
  Uploader() {
    cudaStreamCreate(&stream_);
    cudaMallocHost(&staging_, sizeof(int));
  }
  void send(int *device, int value) {
    cudaStreamSynchronize(stream_);
    *staging_ = value;
    cudaMemcpyAsync(device, staging_, sizeof(int), cudaMemcpyHostToDevice, stream_);
  }

 private:
  cudaStream_t stream_;
  int *staging_;
};
`,
	},
	check: checkHostWriteInFlight,
})

func checkHostWriteInFlight(p *Pass) {
	p.reportConflicts(earlyWrite, func(c graph.Conflict) finding.Finding {
		return finding.Finding{
			Message: describe(c.Later.Op) + " writes " + c.Earlier.Buffer.String() + " while " + describe(c.Earlier.Op) + " may still be using it",
			At:      finding.Place{Label: "written here"},
			Remedy:  p.hostWait(c.Earlier.Op, c.Later.Op) + " before the write, or write to a second buffer",
		}
	})
}
