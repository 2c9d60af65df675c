package analyzer_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

var (
	programCount = flag.Int("programs", 80, "how many random programs to lint in each style")
	programSeed  = flag.Uint64("seed", 1, "the seed of the random programs")
)

func TestRandomProgramsGetTheOraclesVerdict(t *testing.T) {
	programs := randomPrograms(t, *programCount)
	for _, st := range styles {
		t.Run(st.name, func(t *testing.T) {
			t.Parallel()
			st.expectVerdicts(t, programs)
		})
	}
}

func randomPrograms(t *testing.T, count int) [][]step {
	r, counts := rand.New(rand.NewPCG(*programSeed, 0)), map[verdict]int{}
	programs := make([][]step, count)
	for i := range programs {
		programs[i] = randomProgram(r)
		counts[oracle(programs[i])]++
	}
	if t.Logf("programs by verdict: %+v", counts); len(counts) < 4 {
		t.Fatal("some verdict never occurs")
	}
	return programs
}

func (st *style) expectVerdicts(t *testing.T, programs [][]step) {
	t.Helper()
	oracle := oracle
	if st.oracle != nil {
		oracle = st.oracle
	}
	for i, program := range programs {
		files := st.render(program)
		if got, want := lintForRaces(t, files), oracle(program); got != want {
			t.Fatalf("%s, program %d: got %+v, want %+v\n%v", st.name, i, got, want, files)
		}
	}
}

func lintForRaces(t *testing.T, files testtool.Files) (v verdict) {
	t.Helper()
	for _, f := range run(t, analyzer.Options{Dir: testtool.Project(t, files)}) {
		switch f.Rule {
		case "host-read-before-sync", "host-write-in-flight":
			v.onHost = true
		case "stream-race", "staged-copy-race":
			v.onDevice = true
		case "free-in-flight", "use-after-destroy", "memcpy-direction", "wrong-device", "capture-violation":
			t.Errorf("%s:%d: %s: %s\n%v", f.Location.Path, f.Location.Start.Line, f.Rule, f.Message, files)
		}
	}
	return v
}
