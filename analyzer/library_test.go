package analyzer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// The library styles have no main. Their oracle is the one for programs, asked about the worst caller.

// asParameters writes a program as one function that is handed its created streams. A caller in sight passes null for all.
func asParameters(s source) testtool.Files {
	var own []string
	for line := range strings.Lines(s.declarations + s.setUp) {
		if !strings.Contains(line, "given") {
			own = append(own, line)
		}
	}
	return testtool.Files{"library.cu": fmt.Sprintf(
		"%s\nvoid run(cudaStream_t given2, cudaStream_t given3, cudaStream_t given4, cudaStream_t given5) {\n%s%s\n}\nvoid test() { run(0, 0, 0, 0); }\n",
		s.head, strings.Join(own, ""), strings.Join(s.steps, "\n"))}
}

// forWorstCaller keeps a program to two created streams, which the worst caller makes different and non-blocking.
func forWorstCaller(program []step) []step {
	program = slices.Clone(program)
	for i, s := range program {
		if s.stream == blockingA || s.stream == blockingB {
			program[i].stream += nonBlockingA - blockingA
		}
	}
	return program
}

func TestStreamParametersGetTheWorstCallersVerdict(t *testing.T) {
	t.Parallel()
	r, counts := rand.New(rand.NewPCG(*programSeed, 1)), map[verdict]int{}
	st := style{stream: "given%d", layout: asParameters}
	for i := range *programCount {
		program := forWorstCaller(randomProgram(r))
		want, files := oracle(program), st.render(program)
		var got verdict
		for _, f := range run(t, analyzer.Options{Dir: testtool.Project(t, files)}) {
			got.onHost = got.onHost || f.Rule == "host-read-before-sync" || f.Rule == "host-write-in-flight"
			// With its other end, ignored-stream is a race that the default stream is to blame for.
			got.onDevice = got.onDevice || f.Rule == "stream-race" || f.Rule == "staged-copy-race" || f.Rule == "ignored-stream" && len(f.Related) > 0
		}
		if counts[want]++; got != want {
			t.Fatalf("program %d: got %+v, want %+v\n%v", i, got, want, files)
		}
	}
	if len(counts) < 4 {
		t.Fatalf("some verdict never occurs: %+v", counts)
	}
}

// asMethods writes a class whose constructor creates everything, with a public method for each part of a program.
func asMethods(methods [][]step) testtool.Files {
	st := style{stream: "stream%d_", layout: func(s source) testtool.Files {
		text := s.head + "class Library {\n" + s.declarations + "public:\nLibrary() {\n" + s.setUp + "}\n"
		for i, method := range methods {
			text += fmt.Sprintf("void method%d() {\n%s\n}\n", i, strings.Join(s.steps[:len(method)], "\n"))
			s.steps = s.steps[len(method):]
		}
		return testtool.Files{"library.cu": text + "};\n"}
	}}
	return st.render(slices.Concat(methods...))
}

// inAnyOrder judges every two calls, of one method or of two.
func inAnyOrder(methods [][]step) (v verdict) {
	for _, first := range methods {
		for _, second := range methods {
			both := oracle(slices.Concat(first, second))
			v = verdict{v.onHost || both.onHost, v.onDevice || both.onDevice}
		}
	}
	return v
}

func randomMethods(r *rand.Rand, allowed func(step) bool) [][]step {
	methods := make([][]step, 2+r.IntN(2))
	for i := range methods {
		for length := 1 + r.IntN(2); len(methods[i]) < length; {
			if s := randomStep(r); allowed(s) {
				methods[i] = append(methods[i], s)
			}
		}
	}
	return methods
}

// A class without any wait is reported exactly where some two calls race. One with waits leaves
// it to the caller to use them, so it is reported only where two calls race, and wherever one call does.
func TestPublicMethodsGetTheVerdictOfAnyOrder(t *testing.T) {
	t.Parallel()
	r, counts := rand.New(rand.NewPCG(*programSeed, 2)), map[verdict]int{}
	neverWaits := func(s step) bool {
		queues := s.action == launch || s.action == setAsync || s.action == copyAsync && !holdsHost(s)
		return queues && s.stream >= blockingA || (s.action == hostRead || s.action == hostWrite)
	}
	for i := range *programCount {
		methods := randomMethods(r, neverWaits)
		want, files := inAnyOrder(methods), asMethods(methods)
		counts[want]++
		if got := lintForRaces(t, files); got != want {
			t.Fatalf("class %d without waits: got %+v, want %+v\n%v", i, got, want, files)
		}

		methods = randomMethods(r, func(step) bool { return true })
		most, files := inAnyOrder(methods), asMethods(methods)
		got := lintForRaces(t, files)
		misses := func(method []step) bool { return !includes(got, oracle(method)) }
		if !includes(most, got) || slices.ContainsFunc(methods, misses) {
			t.Fatalf("class %d with waits: got %+v, and any two calls have %+v\n%v", i, got, most, files)
		}
	}
	if len(counts) < 4 {
		t.Fatalf("some verdict never occurs: %+v", counts)
	}
}

func includes(all, some verdict) bool {
	return (all.onHost || !some.onHost) && (all.onDevice || !some.onDevice)
}
