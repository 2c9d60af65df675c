package analyzer_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// witness holds a race. It follows each hostile input, to show that the rest is still analysed.
const witness = `
int witness(int *device, cudaStream_t stream) {
  int *host;
  cudaMallocHost(&host, 4);
  cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream);
  return host[0];
}
`

// expectSurvival checks that the witness is found, and that the named limit is reported; with none, that nothing is skipped.
func expectSurvival(t *testing.T, dir, reason string) {
	t.Helper()
	report, err := analyzer.Run(analyzer.Options{Dir: dir})
	testtool.Must(t, err)
	if !slices.ContainsFunc(report.Findings, func(f result.Finding) bool { return f.Function == "witness" && f.Level == result.Error }) {
		t.Errorf("the race after the input is lost; skips: %+v", report.Skips)
	}
	named := slices.ContainsFunc(report.Skips, func(s result.Skip) bool { return strings.Contains(s.Reason, reason) && s.Path != "" })
	if !report.Complete() || reason != perhapsSteps && named != (reason != noLimit) {
		t.Errorf("want a skip for %q and no fault, got %+v", reason, report.Skips[:min(3, len(report.Skips))])
	}
}

// numbered repeats text, with $ standing for each number below n and @ for the next.
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "$", fmt.Sprint(i)), "@", fmt.Sprint(i+1)))
	}
	return all.String()
}

func inFunction(body string) string {
	return "void hostile(int a, int *p) {\n  cudaFree(p);\n  " + body + "\n}\n"
}

const (
	noLimit      = ""
	brackets     = "nested brackets"
	statement    = "tokens in a statement"
	scopes       = "nested scopes"
	steps        = "analysis steps"
	perhapsSteps = "perhaps " + steps // for input that a cleverer analysis would finish
	macro        = "tokens from one macro"
	unit         = "tokens in one translation unit"
)

// The sizes are such that a stack overflow ends the test, and anything quadratic makes it take minutes.
func TestHostileText(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped: works up to each limit")
	}
	const n = 30_000
	many := func(text string) string { return strings.Repeat(text, n) }
	nested := func(open, middle, end string) string { return many(open) + middle + many(end) }
	doublingMacro := "#define M0 a + a\n" + numbered("#define M@ M$ + M$\n", 40)
	for name, c := range map[string]struct{ text, reason string }{
		"casts or products":       {inFunction("a = " + many("(a)*(a)*(a)*(a)*") + "a;"), statement},
		"comparisons":             {inFunction("a = " + many("a<") + "a;"), statement},
		"parentheses":             {inFunction("a = " + nested("(", "a", ")") + ";"), brackets},
		"calls":                   {inFunction(nested("f(", "a", ")") + ";"), brackets},
		"subscripts":              {inFunction(nested("p[", "a", "]") + ";"), brackets},
		"blocks":                  {inFunction(nested("{", "a++;", "}")), brackets},
		"lists":                   {inFunction("S s = " + nested("{", "1", "}") + ";"), noLimit},
		"lambdas":                 {inFunction(nested("[&]{", "a++;", "}();")), brackets},
		"attributes":              {inFunction(many("[[ __attribute__(") + ";"), brackets},
		"open parentheses":        {inFunction(many("f(") + ";"), brackets},
		"open braces":             {inFunction(many("a = {") + ";"), brackets},
		"closing brackets":        {many(")]}"), noLimit},
		"launches":                {inFunction(strings.Repeat("k<<<", n/3) + ";"), statement},
		"prefixes":                {inFunction("a = " + many("!") + "a;"), statement},
		"new":                     {inFunction(many("new ") + "int;"), statement},
		"conditionals":            {inFunction("a = " + many("a ? a : ") + "a;"), statement},
		"members":                 {inFunction("p" + many("->p") + ";"), statement},
		"sum of lambdas":          {inFunction("a = " + many("[]{;}() + ") + "a;"), statement},
		"labels":                  {inFunction(many("a: ") + ";"), statement},
		"ifs":                     {inFunction(many("if (a) ") + ";"), statement},
		"loops":                   {inFunction(many("for (;;) ") + ";"), statement},
		"else-if chain":           {inFunction(many("if (a) { a++; } else ") + ";"), statement},
		"long else-if chain":      {inFunction(numbered("if (a == $) { cudaMemset(p, 0, $); } else ", 1000) + ";"), noLimit},
		"long nest of loops":      {inFunction(strings.Repeat("while (a--) ", 1000) + "cudaMemset(p, 0, 4);"), perhapsSteps},
		"least integer":           {inFunction("if (a * (1LL << 63) > 0) cudaFree(p);"), noLimit},
		"long sum":                {inFunction("a = " + strings.Repeat("a + ", 9000) + "a;"), noLimit},
		"no semicolons":           {inFunction(strings.Repeat("a = 1\n", 2000)), noLimit},
		"locals":                  {inFunction(numbered("int v$ = a;\n", n/5)), noLimit},
		"table":                   {inFunction("static const S table[] = {" + many("{1, \"a\"},") + "};"), noLimit},
		"table in a vector":       {inFunction("std::vector<S> table{" + many("{1, 2},") + "};"), noLimit},
		"globals":                 {numbered("int g$;\n", n), noLimit},
		"declarators":             {"cudaStream_t " + numbered("s$, ", n/5) + "s;\n" + inFunction("cudaStreamSynchronize(s);"), noLimit},
		"enumerators":             {"enum E {" + numbered("e$,", n) + "};\n" + inFunction("cudaMemset(p, 0, e29999);"), noLimit},
		"fields":                  {"struct S {" + numbered("int f$;", n/5) + "};\n" + inFunction("S s; cudaMemset(p, 0, s.f7);"), noLimit},
		"classes without ends":    {numbered("struct S$ {}\n", n/2), noLimit},
		"namespaces":              {nested("namespace a {", "", "}"), scopes},
		"classes":                 {nested("struct a {", "", "};"), scopes},
		"qualifiers":              {"void " + many("a::") + "f() {}", noLimit},
		"templates":               {nested("a<", "a", ">") + " v;", noLimit},
		"parameters":              {"void f(" + nested("int (*p)(", "", ")") + ") { cudaFree(0); }", noLimit},
		"open heads":              {many("a(") + ";", noLimit},
		"aliases":                 {"using T0 = int;\n" + numbered("using T@ = T$;\n", n/10) + inFunction("T3000 v; cudaMemset(p, 0, sizeof v);"), noLimit},
		"circular types":          {"using A = B; using B = A; struct C : C { C c; }; const int k = k + 1;\n" + inFunction("A x; C c; c.f(); cudaMemset(p, 0, k + sizeof(C));"), noLimit},
		"doubling fields":         {"struct S0 { S0() { cudaFree(0); } };\n" + numbered("struct S@ { S$ a, b; };\n", 40) + inFunction("S40 s;"), perhapsSteps},
		"doubling plain fields":   {"struct S0 { cudaStream_t s; };\n" + numbered("struct S@ { S$ a, b; };\n", 40) + inFunction("S40 s{}; S40 t = s; g(t);"), noLimit},
		"deep sums in deep calls": {"int f0(int a) { return cudaFree(0); }\n#define SUM " + strings.Repeat("+ a ", 9000) + "\n" + numbered("int f@(int a) { return f$(a) SUM; }\n", 8), "nested calls"},
		"doubling bases":          {"struct S0 {};\n" + numbered("struct L$ : S$ {}; struct S@ : S$, L$ {};\n", 40) + inFunction("S40 s; s.f(p);"), perhapsSteps},
		"groups":                  {nested("#ifdef A\na;\n", "", "#endif\n"), noLimit},
		"condition":               {"#if " + nested("(", "1", ")") + "\n#endif\n#if " + many("a(+") + "\n#endif", noLimit},
		"doubling macro":          {doublingMacro + inFunction("a = M40;"), macro},
		"doubling condition":      {doublingMacro + "#if M40\n#endif", macro},
		"repeated macro bomb":     {doublingMacro + strings.Repeat("int v = M40;\n#undef X\n", 1000), unit},
		"doubling argument":       {"#define TWICE(x) x x\n" + inFunction(strings.Repeat("TWICE(", 40)+"a;"+strings.Repeat(")", 40)), macro},
		"doubling paste":          {"#define CAT(x) x##x\n#define TWICE(x) CAT(x)\n" + inFunction(strings.Repeat("TWICE(", 40)+"a"+strings.Repeat(")", 40)+";"), macro},
		"nested macro uses":       {"#define ID(x) x\n" + inFunction(nested("ID(", "a", ")")+";"), macro},
		"circular macros":         {"#define A B\n#define B A\n" + inFunction("A;"), noLimit},
		"includes itself":         {"#ifndef ONCE\n#define ONCE\n#include \"loop.h\"\n#endif", "nested includes"},
		"mutual recursion":        {"void g(int *p);\nvoid f(int *p) { cudaMemset(p, 0, 4); g(p); g(p); }\nvoid g(int *p) { f(p); f(p); }", noLimit},
		"recursive lambda":        {inFunction("std::function<void()> f = [&] { cudaFree(p); f(); f(); }; f();"), noLimit},
		"recursive template":      {"template <int N> void f() { cudaFree(0); f<N + 1>(); f<N + 2>(); }\n" + inFunction("f<0>();"), noLimit},
		"doubling call tree":      {"void f0(int *p) { cudaMemset(p, 0, 4); }\n" + numbered("void f@(int *p) { f$(p); f$(p); }\n", 40), noLimit},
		"deep chain of callers":   {"void f0(int *p) { cudaMemset(p, 0, 4); }\n" + numbered("void f@(int *p) { f$(p); }\n", 2*limit.CallDepth), "nested calls"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testtool.Files{"a.cu": c.text + witness, "loop.h": "#include \"loop.h\"\n#include \"loop.h\"\n"}
			expectSurvival(t, testtool.Project(t, files), c.reason)
		})
	}
}

func TestDoublingIncludes(t *testing.T) {
	for reason, leaf := range map[string]string{"includes in one translation unit": "", unit: strings.Repeat("int a;", 10_000)} {
		files := testtool.Files{"a.cu": "#include \"40.h\"\n" + witness, "0.h": leaf}
		for i := range 40 {
			files[fmt.Sprint(i+1, ".h")] = strings.Repeat(fmt.Sprintf("#include \"%d.h\"\n", i), 2)
		}
		expectSurvival(t, testtool.Project(t, files), reason)
	}
}

func TestFilesThatAreNoSource(t *testing.T) {
	includer := testtool.Files{"a.cu": "#include \"odd.cuh\"\n" + witness}
	t.Run("binary", func(t *testing.T) {
		noise := make([]byte, 1<<20)
		_, err := rand.NewChaCha8([32]byte{}).Read(noise)
		testtool.Must(t, err)
		dir := testtool.Project(t, includer)
		testtool.Files{"odd.cuh": string(noise)}.Write(t, dir)
		expectSurvival(t, dir, "a binary file")
	})
	t.Run("huge", func(t *testing.T) {
		dir := testtool.Project(t, includer)
		testtool.Files{"odd.cuh": ""}.Write(t, dir)
		testtool.Must(t, os.Truncate(filepath.Join(dir, "odd.cuh"), limit.FileBytes+1))
		expectSurvival(t, dir, "bytes in a file")
	})
}
