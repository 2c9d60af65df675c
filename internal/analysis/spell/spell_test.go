package spell_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

const prelude = `
__global__ void k(float *data) { data[threadIdx.x]++; }
struct Lane { cudaStream_t queue; cudaEvent_t done; float *host; };
#define DOWNLOAD(to, stream) cudaMemcpyAsync(to, d, 4, cudaMemcpyDeviceToHost, stream)
`

// setUp starts a main. No helper knows its names.
const setUp = `
int main() {
  float *dev, *pinned;
  cudaMalloc(&dev, 128);
  cudaMallocHost(&pinned, 128);
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEvent_t begun, ended;
  cudaEventCreate(&begun);
  cudaEventCreate(&ended);
`

func TestRemediesUseTheNamesOfTheirFunction(t *testing.T) {
	for name, c := range map[string]struct{ helpers, main, rule, remedy string }{
		"a parameter that is passed 0": {
			"float f(float *d, float *h, cudaStream_t s) { DOWNLOAD(h, s); return h[0]; }",
			"f(dev, pinned, 0);", "host-read-before-sync", "`cudaStreamSynchronize(s)` before",
		},
		"a parameter that is passed a stream": {
			"float f(float *d, float *h, cudaStream_t s) { DOWNLOAD(h, s); return h[0]; }",
			"f(dev, pinned, first);", "host-read-before-sync", "`cudaStreamSynchronize(s)` before",
		},
		"the default stream beside a parameter": {
			"float f(float *d, float *h, cudaStream_t s) { DOWNLOAD(h, 0); return h[0]; }",
			"f(dev, pinned, 0);", "host-read-before-sync", "`cudaStreamSynchronize(0)` before",
		},
		"the caller of two helpers": {
			"void f(float *d, Lane *l) { DOWNLOAD(l->host, l->queue); }\nfloat g(float *h) { float sum = h[0]; sum += h[1]; return sum; }",
			"Lane lane{first, ended, pinned}; f(dev, &lane); g(pinned);", "host-read-before-sync", "`cudaStreamSynchronize(lane.queue)` in `main`",
		},
		"an event": {
			"float f(float *d, Lane &l) { DOWNLOAD(l.host, l.queue); cudaEventRecord(l.done, l.queue); return l.host[0]; }",
			"Lane lane{first, ended, pinned}; f(dev, lane);", "host-read-before-sync", "`cudaEventSynchronize(l.done)` before",
		},
		"a private member": {
			"class C { cudaStream_t own; public: C() { cudaStreamCreate(&own); } void f(float *d, float *h) { DOWNLOAD(h, own); } };",
			"C c; c.f(dev, pinned); float x = pinned[0];", "host-read-before-sync", "wait for the stream of `cudaMemcpyAsync`",
		},
		"another turn's stream": {
			"",
			"cudaStream_t all[2] = {first, second}; float *d = dev;\nfor (int i = 0; i < 2; i++) {\nif (i) printf(\"%f\", pinned[0]);\nDOWNLOAD(pinned + i, all[i]); }",
			"host-read-before-sync", "wait for the stream of the earlier `cudaMemcpyAsync`",
		},
		"two streams": {
			"void f(float *d, cudaStream_t a, cudaStream_t b) { k<<<1, 32, 0, a>>>(d);\nk<<<1, 32, 0, b>>>(d); }",
			"f(dev, first, second);", "stream-race", "in stream `a` after kernel `k`, and make stream `b` wait",
		},
		"two turns' streams": {
			"",
			"cudaStream_t all[2] = {first, second};\nfor (int i = 0; i < 2; i++) k<<<1, 32, 0, all[i]>>>(dev);",
			"stream-race", "make stream `all[i]` of the later turn or call wait",
		},
		"a timing": {
			"void f(cudaEvent_t from, cudaEvent_t to) { float ms; cudaEventRecord(from); cudaEventRecord(to); cudaEventElapsedTime(&ms, from, to); }",
			"f(begun, ended);", "event-not-ready", "`cudaEventSynchronize(to)`",
		},
		"a stream that is left out": {
			"void f(float *d, cudaStream_t s) { d += 1; k<<<1, 32>>>(d); printf(\"queued\"); }",
			"f(dev, first);", "ignored-stream", "queue it in `s`",
		},
		"a wait for the device": {
			"void f(float *d, cudaStream_t s) { k<<<1, 32, 0, s>>>(d); cudaDeviceSynchronize(); }",
			"f(dev, first); return 0;", "broad-sync", "on stream `s`",
		},
		"a capture": {
			"void f(float *d, cudaStream_t s) { cudaGraph_t g; cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); k<<<1, 32>>>(d); cudaStreamEndCapture(s, &g); }",
			"f(dev, first);", "capture-violation", "queue it in stream `s`",
		},
	} {
		dir := testtool.Project(t, testtool.Files{"a.cu": prelude + c.helpers + setUp + c.main + "\n}\n"})
		result, err := lint.Run(lint.Options{Dir: dir, NoFixes: true, Settings: config.Settings{Level: finding.Note}})
		testtool.Must(t, err)
		remedies := ""
		for _, f := range result.Findings {
			if f.Rule == c.rule {
				remedies += f.Remedy + "\n"
			}
		}
		if !strings.Contains(remedies, c.remedy) {
			t.Errorf("%s: got %q, want %q", name, remedies, c.remedy)
		}
	}
}
