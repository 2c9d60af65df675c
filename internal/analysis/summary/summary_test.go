package summary_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/model"
	"github.com/cudalint/cudalint/internal/analysis/summary"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/testproject"
)

// inlineAll runs every callee in place, so that the summary of one function can be made without a store.
type inlineAll struct {
	*model.Runtime
	maker *summary.Maker
}

func (m *inlineAll) Enter(target interp.Callee, args []heap.Value, s interp.Site) heap.Value {
	return m.Invoke(target, s, args)
}

func (m *inlineAll) Substitute(interp.Callee) bool {
	if m.Frame.Graph == m.Root {
		m.maker.Begin()
	}
	return false
}

func (*inlineAll) AssignedShape(*heap.Block) *heap.Shape { return nil }

func (*inlineAll) MemoryFrom(interp.Callee) graph.Memory { return graph.UnknownMemory }

func summarize(t *testing.T, text, title string) *summary.Summary {
	m, resolver := &inlineAll{}, new(sema.Project).NewResolver()
	m.Runtime = model.New(resolver, interp.Mode{}, model.NewWrappers(nil), m)
	defer m.Recycle()
	m.maker = summary.NewMaker(m.Runtime, nil)
	return m.maker.Finish(m.RunRoot(resolver.General(testproject.Function(t, text, title))))
}

func TestASummaryIsInTermsOfPaths(t *testing.T) {
	got := summarize(t, `struct Job {
  float *host, *device;
  cudaStream_t stream;
  int pending;
  float *fetch(int count, int wait) {
    cudaMemcpyAsync(host + 2, device, count * 4, cudaMemcpyDeviceToHost, stream);
    pending = count;
    if (wait > 0) cudaStreamSynchronize(stream);
    return host;
  }
};`, "Job::fetch").String()
	for _, want := range []string{
		"cudaMemcpyAsync writes (*this->host + 8), reads *this->device in this->stream\n",
		"cudaStreamSynchronize in this->stream if wait > 0\n",
		"stores this->pending = count\n",
		"returns this->host\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %q in\n%s", want, got)
		}
	}
}

func TestALoopsBoundAndAHostReadAreAskedAbout(t *testing.T) {
	got := summarize(t, "float root(cudaStream_t *s, int n, float *h) { for (int i = 0; i < n; i++) cudaStreamSynchronize(s[i]); return 0; } float read(float *h) { return h[0]; }", "root").String()
	if !strings.Contains(got, "asks value of n\n") {
		t.Errorf("it does not ask for the bound:\n%s", got)
	}
	if got = summarize(t, "float read(float *h) { return h[0]; }", "read").String(); !strings.Contains(got, "asks pending work of *h\n") {
		t.Errorf("it does not ask about the buffer:\n%s", got)
	}
}

func TestALongTraceKeepsWhatACallerCanMeet(t *testing.T) {
	harmless := strings.Repeat("cudaMemsetAsync(own, 0, 4, t); cudaStreamSynchronize(t);\n", 200)
	s := summarize(t, "void root(float *h, float *d, cudaStream_t s) { float *own; cudaStream_t t; cudaMalloc(&own, 4); cudaStreamCreate(&t);\n"+
		harmless+"cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s);\n"+harmless+"}", "root")
	if got := s.String(); !s.Abridged || strings.Count(got, "\n") > 20 || !strings.Contains(got, "cudaMemcpyAsync writes *h, reads *d in s\n") {
		t.Errorf("got\n%s", got)
	}
}
