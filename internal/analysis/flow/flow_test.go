package flow_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/testproject"
)

// bulk makes a function too costly to inline.
var bulk = strings.Repeat("if (noise() == 1) for (int r = 0; r < 3; r++) tell(r);\n", 12)

func TestALargeFunctionIsRunOnceForAllItsCalls(t *testing.T) {
	steps := func(calls int) int {
		return testproject.Run(t, "void step(int *p) {"+bulk+"cudaMemset(p, 0, 4); }\nvoid root(int *p) {"+strings.Repeat("step(p);", calls)+"}").Steps
	}
	body := testproject.Run(t, "void root(int *p) {"+bulk+"cudaMemset(p, 0, 4); }").Steps
	if each := (steps(101) - steps(1)) / 100; each > body/10 {
		t.Errorf("a further call takes %d steps, and the body %d", each, body)
	}
}

func TestACallersConstantsDecideASummarysBranchesAndLoops(t *testing.T) {
	run := testproject.Run(t, "void step(cudaStream_t *s, int n, bool all) {"+bulk+`
  if (all) cudaDeviceSynchronize();
  else for (int i = 0; i < n; i++) cudaStreamSynchronize(s[i]);
}
void root(cudaStream_t *s) { step(s, 2, false); step(s, 2, true); }`)
	if got, want := testproject.Names(run.Graph), "cudaStreamSynchronize cudaStreamSynchronize cudaDeviceSynchronize"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACycleGivesTheSameWhereverItWasEnteredFirst(t *testing.T) {
	text := "void odd(int *p, int n);\nvoid even(int *p, int n) {" + bulk + "cudaMemset(p, 0, 4); if (n) odd(p, n - 1); }\n" +
		"void odd(int *p, int n) {" + bulk + "cudaFree(0); cudaDeviceSynchronize(); if (n) even(p, n - 1); }\n" +
		"void other(int *p, int n) { odd(p, n); }\nvoid root(int *p, int n) { even(p, n); }"
	root := testproject.Function(t, text, "root")
	alone := testproject.Names(flow.New(nil, false).Run(root, flow.Mode{}).Graph)
	analysis := flow.New(nil, false)
	analysis.Run(index.Found{Decl: root.Unit.Lookup(name.Of("other"))[0], Unit: root.Unit}, flow.Mode{})
	if after := testproject.Names(analysis.Run(root, flow.Mode{}).Graph); after != alone || !strings.HasPrefix(alone, "cudaMemset cudaDeviceSynchronize") {
		t.Errorf("alone %q, after another root %q", alone, after)
	}
}
