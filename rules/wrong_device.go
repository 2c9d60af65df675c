package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "wrong-device",
	Group:   API,
	Level:   finding.Error,
	Summary: "A stream is used with another device's launch or event",
	What: "A kernel is launched in a stream that was created on another device than the current one, or an " +
		"event is recorded in another device's stream.",
	Why: "Streams and events belong to the device that was current when they were created. The launch or " +
		"record fails, and launches are rarely checked.",
	Remedy: "Call `cudaSetDevice` for the stream's device before the launch, and create each event on the device " +
		"whose stream records it.",
	Quiet: "Either device is unknown. Copies and `cudaStreamWaitEvent` may cross devices.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_on_first_device(float *data) {
  cudaStream_t first, second;
  cudaSetDevice(0);
  cudaStreamCreate(&first);
  cudaSetDevice(1);
  cudaStreamCreate(&second);
  fill<<<1, 256, 0, first>>>(data);
  cudaStreamSynchronize(first);
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_on_first_device(float *data) {
  cudaStream_t first, second;
  cudaSetDevice(0);
  cudaStreamCreate(&first);
  cudaSetDevice(1);
  cudaStreamCreate(&second);
  cudaSetDevice(0);
  fill<<<1, 256, 0, first>>>(data);
  cudaStreamSynchronize(first);
}
`,
	Library: &Library{
		What: "A caller may have any device current. So a public method that launches, allocates or clears without selecting " +
			"the object's device is reported if its constructor or a sibling selects it. So are a PyTorch entry point that " +
			"launches with no device guard, memory that a static keeps from the first call of a function that is told its " +
			"device, and a launch by a new thread, which starts on device 0, on memory of the device that its parent " +
			"selected.",
		Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

class Replica {
 public:
  explicit Replica(int device) : device_(device) {
    cudaSetDevice(device_);
    cudaMalloc(&weights_, 256 * sizeof(float));
  }
  void reset() {
    fill<<<1, 256>>>(weights_);
  }

 private:
  int device_;
  float *weights_;
};
`,
		Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

class Replica {
 public:
  explicit Replica(int device) : device_(device) {
    cudaSetDevice(device_);
    cudaMalloc(&weights_, 256 * sizeof(float));
  }
  void reset() {
    cudaSetDevice(device_);
    fill<<<1, 256>>>(weights_);
  }

 private:
  int device_;
  float *weights_;
};
`,
	},
	check: checkWrongDevice,
})

func checkWrongDevice(p *Pass) {
	for _, op := range p.Ops {
		var f finding.Finding
		switch {
		case op.Kind == graph.Kernel && !op.Library && !graph.SameDevice(op.Device, op.Stream.Device):
			f.Message = describe(op) + " is launched in " + op.Stream.String() + ", which belongs to another device than the current one"
			f.Remedy = "call `cudaSetDevice` for the stream's device before the launch"
		case op.Kind == graph.Record && !graph.SameDevice(op.Event.Device, op.Stream.Device):
			f.Message = op.Event.String() + " is recorded in " + op.Stream.String() + ", which belongs to another device than the event"
			f.Related = []finding.Place{{Span: op.Event.Made, Label: "the event is created here"}}
			f.Remedy = "create the event while the stream's device is current"
		default:
			continue
		}
		if f.At.Label = "fails here"; op.Stream.Made.Valid() {
			f.Related = append(f.Related, finding.Place{Span: op.Stream.Made, Label: "the stream is created here"})
		}
		p.report(op, nil, f)
	}
}
