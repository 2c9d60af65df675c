package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// Styles that bury a program in harmless code. No verdict may depend on how much else there is.

// bulk makes a function too costly to inline.
var bulk = strings.Repeat("if (noise() == 1) for (int r = 0; r < 3; r++) tell(r);\n", 10)

// harmless is CUDA work on memory and a stream of its own.
const harmless = `struct Own { float *h, *d; cudaStream_t s; };
static Own own() { Own o; cudaMallocHost(&o.h, BYTES); cudaMalloc(&o.d, BYTES); cudaStreamCreateWithFlags(&o.s, cudaStreamNonBlocking); return o; }
static void exercise(const Own &o) {
  o.h[0] = 1;
  cudaMemcpyAsync(o.d, o.h, BYTES, cudaMemcpyHostToDevice, o.s);
  work<<<N / 64, 64, 0, o.s>>>(o.d, o.d, N);
  cudaStreamSynchronize(o.s);
}
`

var scaleStyles = []style{
	{name: "harmless work", preamble: harmless, layout: func(s source) testtool.Files {
		s.head += "static void warm_up(const Own &o) {\n" + strings.Repeat("exercise(o);\n", 60) + "}\n"
		s.setUp += "Own o = own();\n" + strings.Repeat("exercise(o);\n", 20)
		for i := range s.steps {
			s.steps[i] = "warm_up(o); " + s.steps[i]
		}
		s.head, s.declarations = s.head+s.declarations, ""
		return inLibrary(s)
	}},
	{name: "large helpers", layout: func(s source) testtool.Files { return inHelpers(s, bulk, 1) }},
	{name: "deep chains", layout: func(s source) testtool.Files { return inHelpers(s, "", 24) }},
	{name: "large methods", stream: "stream%d_", layout: func(s source) testtool.Files {
		for i := range s.steps {
			s.steps[i] = bulk + s.steps[i]
		}
		s.setUp = bulk + s.setUp
		return inClass(s)
	}},
	{name: "unrelated files", layout: func(s source) testtool.Files {
		files := inHelpers(s, bulk, 2)
		for i := range 320 {
			files[fmt.Sprintf("other/%d.h", i)] = fmt.Sprintf("int unrelated%d();\n", i)
		}
		return files
	}},
}

// inLibrary has no main, whose own file's functions would be inlined.
func inLibrary(s source) testtool.Files {
	return testtool.Files{"library.cu": s.head + "void run() {\n" + s.setUp + strings.Join(s.steps, "\n") + "\n}\n"}
}

// inHelpers puts each step at the end of a chain of functions, which are handed the program's state.
func inHelpers(s source, padding string, depth int) testtool.Files {
	text := s.head + "struct State {\n" + s.declarations + "void set_up() {\n" + padding + s.setUp + "}\n"
	var chains, calls string
	for i, step := range s.steps {
		text += fmt.Sprintf("void step%d() {\n%s%s\n}\n", i, padding, step)
		chains += fmt.Sprintf("static void link%d_0(State &s) { s.step%d(); }\n", i, i)
		for link := 1; link < depth; link++ {
			chains += fmt.Sprintf("static void link%d_%d(State &s) { tell(%d); link%d_%d(s); }\n", i, link, link, i, link-1)
		}
		calls += fmt.Sprintf("link%d_%d(s);\n", i, depth-1)
	}
	return testtool.Files{"main.cu": text + "};\n" + chains + "int main() {\nState s;\ns.set_up();\n" + calls + "}\n"}
}

func TestBuriedProgramsGetTheOraclesVerdict(t *testing.T) {
	programs := randomPrograms(t, *programCount/2)
	for _, st := range scaleStyles {
		t.Run(st.name, func(t *testing.T) {
			t.Parallel()
			if st.name == "unrelated files" {
				st.expectVerdicts(t, programs[:len(programs)/8])
			} else {
				st.expectVerdicts(t, programs)
			}
		})
	}
}

func TestSummariesAtEveryCallGiveTheSameVerdicts(t *testing.T) {
	t.Setenv(flow.AlwaysSummarize, "1")
	programs := randomPrograms(t, *programCount/2)
	for _, st := range styles {
		st.expectVerdicts(t, programs)
	}
	eachCase(t, func(_ string, files testtool.Files) {
		for _, complaint := range check(t, files) {
			t.Error(complaint)
		}
	})
}
