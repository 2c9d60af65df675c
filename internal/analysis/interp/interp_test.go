package interp_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/testproject"
)

const (
	clear = "cudaMemset(p, 0, 4);"
	wait  = "cudaDeviceSynchronize();"
)

func TestControlFlowDecidesWhatIsEmitted(t *testing.T) {
	for title, c := range map[string]struct{ text, want string }{
		"a constant branch":   {"void root(int *p) { if (2 > 3) " + clear + " else " + wait + " }", "cudaDeviceSynchronize"},
		"a counted loop":      {"void root(int *p) { for (int i = 0; i < 3; i++) if (i == 1) " + clear + " else " + wait + " }", "cudaDeviceSynchronize cudaMemset cudaDeviceSynchronize"},
		"falling through":     {"void root(int *p) { switch (1) { case 0: " + wait + " case 1: " + clear + " case 2: " + wait + " break; default: " + clear + " } }", "cudaMemset cudaDeviceSynchronize"},
		"a destructor":        {"struct G { ~G() { " + wait + " } }; void root(int *p) { G g; " + clear + " return; }", "cudaMemset cudaDeviceSynchronize"},
		"a captured variable": {"void root(int *p) { int n = 0; auto f = [&] { n++; }; f(); if (n == 1) " + clear + " }", "cudaMemset"},
		"an exit":             {"void root(int *p) { " + clear + " exit(1); " + wait + " }", "cudaMemset"},
	} {
		if got := testproject.Names(testproject.Run(t, c.text).Graph); got != c.want {
			t.Errorf("%s: got %q, want %q", title, got, c.want)
		}
	}
}

func TestArmsOfABranchExcludeEachOther(t *testing.T) {
	g := testproject.Run(t, "void root(int *p, int n) { if (n > 4) "+clear+" else "+wait+" if (n > 8) "+wait+" }").Graph
	then, otherwise, stricter := g.Ops[0].When, g.Ops[1].When, g.Ops[2].When
	if g.Conds.Compatible(then, otherwise) || !g.Conds.Implies(stricter, then) {
		t.Error("the conditions do not follow from the tests")
	}
}

func TestALambdaIsRunAtEveryCall(t *testing.T) {
	const calls = 200
	text := "void root(int *p) { auto step = [&](int k) { for (int i = 0; i < 4; i++) k += i * k; " + clear + " };" + strings.Repeat(" step(1);", calls) + " }"
	if got := strings.Count(testproject.Names(testproject.Run(t, text).Graph), "cudaMemset"); got != calls {
		t.Errorf("%d of %d calls were followed", got, calls)
	}
}
