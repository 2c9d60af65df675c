package model_test

import (
	"slices"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/testproject"
)

func TestACopysDirectionGoesByItsPointers(t *testing.T) {
	g := testproject.Run(t, `void root() {
  float *h, *d;
  cudaMallocHost(&h, 64);
  cudaMalloc(&d, 64);
  cudaStream_t s;
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  cudaMemcpyAsync(h, d, 64, cudaMemcpyDefault, s);
}`).Graph
	op := g.Ops[slices.IndexFunc(g.Ops, func(op *graph.Op) bool { return op.Kind == graph.Copy })]
	if op.Direction != graph.DeviceToHost || op.HostSide().Memory != graph.Pinned || op.Stream.Kind != graph.NonBlocking || op.Blocking {
		t.Errorf("got %+v", op)
	}
}

func TestUnknownCodeMayWaitOnlyForWhatItIsGiven(t *testing.T) {
	g := testproject.Run(t, "void root(cudaStream_t s, int n) { elsewhere(n); handed(s); }").Graph
	if got := testproject.Names(g); got != "handed?" || g.Ops[0].Kind != graph.StreamSync || g.Ops[0].Stream.Name != "s" {
		t.Errorf("got %q", got)
	}
}

func TestALibraryWorksInItsHandlesStream(t *testing.T) {
	g := testproject.Run(t, `void root(float *x, float a, cudaStream_t s) {
  cublasHandle_t h;
  cublasCreate(&h);
  cublasSscal(h, 8, &a, x, 1);
  cublasSetStream(h, s);
  cublasSscal(h, 8, &a, x, 1);
}`).Graph
	work := slices.DeleteFunc(g.Ops, func(op *graph.Op) bool { return op.Kind != graph.Kernel })
	if len(work) != 2 || work[0].Choice != graph.HandleUnset || work[1].Stream.Name != "s" {
		t.Errorf("got %+v", work)
	}
}
