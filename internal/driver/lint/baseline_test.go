package lint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/config"
)

// rewrite is --write-baseline. It returns the path of each entry.
func rewrite(t *testing.T, path string, options Options, lint func(*testing.T, Options) *Result) string {
	t.Helper()
	old, err := baseline.LoadToRewrite(path)
	testtool.Must(t, err)
	options.Rewriting = &Rewriting{path, old}
	accepted := lint(t, options).Accepted
	testtool.Must(t, accepted.Save(path))
	var paths []string
	for id, entries := range accepted {
		paths = append(paths, slices.Repeat([]string{id.Path}, len(entries))...)
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

func analysed(t *testing.T, options Options) *Result {
	t.Helper()
	options.NoFixes = true
	r, err := Run(options)
	testtool.Must(t, err)
	return r
}

func TestBaselineSurvivesEditsButNotCopies(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{".cudalint.toml": "baseline = 'b.json'", "src/a.cu": "f(RACE, 1);\ng(RACE);\n"})
	rewrite(t, filepath.Join(dir, "b.json"), Options{Dir: dir}, run)
	testtool.Files{"src/a.cu": "h(RACE);\r\ng(RACE);\r\nf(\r\n  RACE, /* one */ 1\r\n);\r\n\tg( RACE ); // moved"}.Write(t, dir)
	r := run(t, Options{Dir: filepath.Join(dir, "src")})
	expect(t, r, "a.cu:1:error a.cu:2:error")
	if r.Summary.Baselined != 2 || r.Summary.Stale != 0 {
		t.Errorf("got %+v", r.Summary)
	}
}

// program spells out one letter for each statement.
var program = strings.NewReplacer(
	"{", "void f(float *d, cudaStream_t s) {\nfloat *h;\ncudaMallocHost(&h, 1024);\n", "}", "cudaStreamSynchronize(s);\n}\n",
	"C", "cudaMemcpyAsync(h, d, 1024, cudaMemcpyDeviceToHost, s);\n", "D", "cudaMemcpyAsync(h, d + 256, 1024, cudaMemcpyDeviceToHost, s);\n",
	"W", "cudaStreamSynchronize(s);\n", "R", "printf(\"%f\", h[3]);\n", "Q", "printf(\"%f\", h[4]);\n",
	"1", "puts(\"one\");\n", "2", "puts(\"two\");\n", "3", "puts(\"three\");\n", "_", "\n// moved\n",
).Replace

func TestEntryAcceptsOnlyItsOwnRace(t *testing.T) {
	for name, c := range map[string]struct {
		then, now string
		reported  int
	}{
		"lines added around it":              {"{CR}", "_{1C2_R3}", 0},
		"its neighbours replaced":            {"{1CR2}", "{3CR}", 0},
		"a safe twin added":                  {"{CR1}", "{CR1WCWR}", 0},
		"lines added between twins":          {"{CRW1CWR}", "{2CR3W1_CWR}", 0},
		"one landmark of a twin edited":      {"{CRW1CWR}", "{CRW2CWR}", 0},
		"one of its ends mended":             {"{CRQ}", "{CRWQ}", 0},
		"many ends, unchanged":               {"{CRQQQQQQQ}", "_{CRQQQQQQQ}", 0},
		"moved to its twin":                  {"{CRW1CWR}", "{CWRW1CR}", 1},
		"moved to a twin with no landmark":   {"{CRWCWR}", "{CWRWCR}", 1},
		"moved to a new twin":                {"{CR1}", "{CWR1CR}", 1},
		"moved to a new twin just above":     {"{CR1}", "{CRWCWR1}", 1},
		"deleted, and its twin breaks":       {"{1CRW2CWR3}", "{12CR3}", 1},
		"mended, and another copy races":     {"{CR}", "{CWDR}", 1},
		"a second access joins it":           {"{CR}", "{CRQ}", 1},
		"the same access joins it":           {"{CR}", "{CRR}", 1},
		"an access joins beyond those shown": {"{CRQQQQQQQ}", "{CRQQQQQQQQ}", 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testtool.Project(t, testtool.Files{".cudalint.toml": "baseline = 'b.json'\nselect = ['host-read-before-sync']", "a.cu": program(c.then)})
			if got := rewrite(t, filepath.Join(dir, "b.json"), Options{Dir: dir}, analysed); got != "a.cu" {
				t.Fatalf("recorded %q", got)
			}
			testtool.Files{"a.cu": program(c.now)}.Write(t, dir)
			if r := analysed(t, Options{Dir: dir}); len(r.Findings) != c.reported || r.Summary.Baselined != 1-c.reported || r.Summary.Stale != c.reported {
				t.Errorf("got %d findings and %+v", len(r.Findings), r.Summary)
			}
		})
	}
}

func TestPartialRunReplacesOnlyItsEntries(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{
		".git/HEAD": "", "a/x.cu": "RACE;", "a/gone.cu": "RACE;", "b/y.cu": "RACE;", "b/gone.cu": "RACE;", "b/cut.cu": "RACE;",
		"one/.git": "", "one/k.cu": "RACE;", "two/.git": "", "two/l.cu": "RACE;",
	})
	path := filepath.Join(dir, "base.json")
	step := func(want string, settings config.Settings, paths ...string) {
		t.Helper()
		if got := rewrite(t, path, Options{Dir: dir, Paths: paths, Settings: settings}, run); got != want {
			t.Errorf("after a run on %v:\n got %s\nwant %s", paths, got, want)
		}
	}
	const all = "a/gone.cu a/x.cu b/cut.cu b/gone.cu b/y.cu k.cu l.cu"
	step(all, config.Settings{})
	step(all, config.Settings{}, "one")
	testtool.Must(t, os.Remove(filepath.Join(dir, "a/gone.cu")))
	testtool.Must(t, os.Remove(filepath.Join(dir, "b/gone.cu")))
	testtool.Files{"a/x.cu": "", "a/new.cu": "RACE;", "b/y.cu": "", "b/cut.cu": "LIMIT;"}.Write(t, dir)
	step(all, config.Settings{Select: config.RuleSet{"removed-api": true}})
	step("a/new.cu b/cut.cu b/gone.cu b/y.cu k.cu l.cu", config.Settings{}, "a")
	var excluding config.Settings
	testtool.Must(t, config.Dir(dir).Exclude(&excluding)("{two,y.cu}"))
	step("a/new.cu b/cut.cu b/y.cu k.cu l.cu", excluding)
}

func TestFindingOutsideThePathsIsRecordedOnce(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{
		".git/HEAD":    "",
		"lib/fetch.cu": "void fetch(float *h, float *d, cudaStream_t s) {\n" + program("C") + "}",
		"app/main.cu":  "void fetch(float *h, float *d, cudaStream_t s);\n" + program("{") + "fetch(h, d, s);" + program("R}"),
	})
	for _, path := range []string{"lib", "lib", ".", "lib"} {
		options := Options{Dir: dir, Paths: []string{path}, Settings: config.Settings{Select: config.RuleSet{"host-read-before-sync": true}}}
		if got := rewrite(t, filepath.Join(dir, "b.json"), options, analysed); got != "app/main.cu" {
			t.Errorf("after a run on %s: %s", path, got)
		}
	}
}
