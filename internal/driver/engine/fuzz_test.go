package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/rules"
)

const classSeed = `template <class T, int N = 2> struct Buffer {
  T *host, *device; cudaStream_t streams[N]; std::vector<T> all;
  Buffer(int n) : all(n) { cudaMallocHost(&host, n * sizeof(T)); cudaMalloc(&device, n); for (auto &s : streams) cudaStreamCreate(&s); }
  virtual ~Buffer() { cudaFreeHost(host); }
  T &operator[](int i) { return host[i % N]; }
  void fetch(int i = 0) { cudaMemcpyAsync(all.data(), device + i, 4, cudaMemcpyDefault, streams[i]); }
};
enum { first, second };
int main(int argc, char **argv) {
  auto b = std::make_unique<Buffer<float>>(argc);
  auto f = [&, n = 1](auto... a) { b->fetch(a...); return n; };
  switch (f(second)) { case 1: goto done; default: std::thread(f).join(); }
  do { thrust::fill(thrust::cuda::par.on(b->streams[0]), b->device, b->device + 4, 0); } while (cudaStreamQuery(0) != cudaSuccess);
done:
  return argc ? (*b)[0] : Buffer<int>{4}.all[0];
}`

// Whatever the input, the analysis has no fault, and its findings lie within the file.
func FuzzLint(f *testing.F) {
	for _, rule := range rules.All() {
		f.Add([]byte(rule.Bad))
	}
	f.Add([]byte(classSeed))
	root := f.TempDir()
	paths := []string{filepath.Join(root, "a.cu")}
	f.Fuzz(func(t *testing.T, text []byte) {
		overlay := map[string][]byte{paths[0]: append([]byte{}, text...)}
		result := engine.Open(engine.Options{Root: root, Files: paths, Overlay: overlay, CUDAVersion: cudaapi.Version{Major: 13}}).Lint(paths)
		for _, skip := range result.Skips {
			if skip.Fault {
				t.Errorf("line %d: %s", skip.Line, skip.Reason)
			}
		}
		for _, found := range result.Findings {
			if at := found.At.Span; !at.Valid() || at.Start > at.End || int(at.End) > len(at.File.Text) {
				t.Errorf("%s lies at %d to %d", found.Rule, at.Start, at.End)
			}
		}
	})
}
