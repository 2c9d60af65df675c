package analyzer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/sarif"
)

func reportOn(t *testing.T, files testtool.Files, defines ...string) *result.Report {
	t.Helper()
	report, err := analyzer.Run(analyzer.Options{Dir: testtool.Project(t, files), Defines: defines})
	testtool.Must(t, err)
	return report
}

func spellCoverage(c *result.Coverage) string {
	text := fmt.Sprintf("%d of %d", c.Checked, c.Operations)
	for _, reason := range c.Unchecked {
		text += fmt.Sprintf(", %d %s", reason.Count, reason.Kind)
	}
	return text
}

const wait = "cudaDeviceSynchronize();"

// within puts lines in a function that has one wait besides.
func within(lines ...string) string {
	return "void f(float *a, float *b, cudaStream_t s) {\n" + wait + "\n" + strings.Join(lines, "\n") + "\n}\n"
}

func TestCoverageCountsWhatIsWritten(t *testing.T) {
	const kernel = "template <class T> __global__ void k(T *a) {}\n"
	for name, c := range map[string]struct{ text, want string }{
		"each class":              {kernel + within("cudaMemcpy(a, b, 4, cudaMemcpyDefault); cudaMemsetAsync(a, 0, 4, s);", "k<float><<<dim3(1, 2), 1, 0, s>>>(a); k << <1, 1 >> > (a);"), "5 of 5"},
		"mere mentions":           {"cudaError_t cudaStreamSynchronize(cudaStream_t);\n#define UNUSED " + wait + "\n" + within("// "+wait, `puts("`+wait+`"); cudaMalloc(&a, 4);`), "1 of 1"},
		"each use of a macro":     {"#define BOTH cudaMemset(a, 0, 4);" + wait + wait + "\n" + within("BOTH", "BOTH"), "5 of 5"},
		"a repeated argument":     {"#define TWICE(x) x x\n" + within("TWICE("+wait+")"), "2 of 2"},
		"a dropped argument":      {"#define CHECKED(x) (void)0\n" + within("CHECKED(cudaDeviceSynchronize());"), "1 of 2, 1 macro"},
		"a renamed call":          {"#define cudaStreamSynchronize(s) puts(\"\")\n" + within("cudaStreamSynchronize(s);"), "1 of 1"},
		"arms that are never on":  {within("#if 0", wait, "#ifdef _WIN32", wait, "#endif", "#elif 1", "#else", wait, "#endif", "#if (A && 0)", wait, "#endif"), "1 of 1"},
		"another platform":        {within("#if defined(_WIN32) || defined(__APPLE__)", wait, "#endif", "#ifndef __linux__", wait, "#endif"), "1 of 3, 2 other-platform"},
		"another back end":        {within("#ifdef USE_ROCM", "#ifdef FAST", "hipDeviceSynchronize();", "#endif", "#elif USE_MUSA", "musaDeviceSynchronize();", "#endif"), "1 of 3, 2 other-back-end"},
		"another version":         {within("#if CUDART_VERSION < 9000", wait, "#endif"), "1 of 2, 1 other-version"},
		"device code":             {"__global__ void inner() {}\n__global__ void outer() { inner<<<1, 1>>>(); }\n" + within("#ifdef __CUDA_ARCH__", wait, "#endif"), "1 of 3, 2 device-code"},
		"a syntax error":          {within("int int = ;") + "void g() {" + wait + "}", "1 of 2, 1 not-parsed"},
		"code before any case":    {within("switch (*(int *)a) { cudaMemset(a, 0, 4); case 1: break; }"), "1 of 2, 1 not-reached"},
		"a set in a dead branch":  {within("if (0) cudaMemset(a, 0, 4);"), "2 of 2"},
		"a fragment":              {wait, "0 of 1, 1 outside-function"},
		"a file without any code": {"", "0 of 0"},
	} {
		if got := spellCoverage(reportOn(t, testtool.Files{"a.cu": c.text}).Summary.Coverage); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCoverageHintChecksTheCode(t *testing.T) {
	for condition, flags := range map[string]string{
		"#ifdef DEBUG":                               "-DDEBUG",
		"#if defined(DEBUG) && !defined(_WIN32)":     "-DDEBUG",
		"#if defined(_WIN32) or DEBUG_LEVEL > 2":     "-DDEBUG_LEVEL=3",
		"#if !DEBUG\n#else\n#if (VERBOSE == 2)":      "-DDEBUG -DVERBOSE=2",
		"#ifndef G\n#define G\n#if DEBUG && VERBOSE": "-DDEBUG -DVERBOSE",
	} {
		files := testtool.Files{"a.cu": within(condition, wait, strings.Repeat("#endif\n", strings.Count(condition, "#if")))}
		if got := reportOn(t, files).Summary.Coverage.Unchecked; len(got) != 1 || got[0].Kind != result.Macro || got[0].Hint != "try `"+flags+"` (1)" {
			t.Errorf("%q: got %+v, want %s", condition, got, flags)
		}
		if got := spellCoverage(reportOn(t, files, strings.Fields(strings.ReplaceAll(flags, "-D", ""))...).Summary.Coverage); got != "2 of 2" {
			t.Errorf("%q with %s: %s", condition, flags, got)
		}
	}
}

func TestCoverageCountsFilesThatAreNotRead(t *testing.T) {
	report := reportOn(t, testtool.Files{
		"cuda/a.cu": within(), "hip/a.cpp": "void f() { hipDeviceSynchronize(); }", "musa/b.mu": "void f() { k<<<1, 1>>>(); }",
		"made.cu.in": within(), "solver.cuf": "call k<<<1, 1>>>(a)\nstatus = cudaDeviceSynchronize()", "vendor/v.cu": within(), "vendor/v.cuf": wait,
		"compile_commands.json": `[{"directory": ".", "file": "cuda/a.cu", "command": "nvcc -c cuda/a.cu"}]`,
	})
	c := report.Summary.Coverage
	if got := spellCoverage(c); got != "1 of 6, 3 unread-file, 2 other-back-end" || fmt.Sprint(c.CompilationDatabases) != "[compile_commands.json]" {
		t.Errorf("got %s with %v", got, c.CompilationDatabases)
	}
	var log bytes.Buffer
	_, err := sarif.Write(&log, report)
	testtool.Must(t, err)
	var decoded struct {
		Runs []struct {
			Properties struct{ Coverage *result.Coverage }
		}
	}
	testtool.Must(t, json.Unmarshal(log.Bytes(), &decoded))
	if got := decoded.Runs[0].Properties.Coverage; !reflect.DeepEqual(got, c) {
		t.Errorf("SARIF has %+v, want %+v", got, c)
	}
}
