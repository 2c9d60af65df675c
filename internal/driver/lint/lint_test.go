package lint

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/engine"
)

// findMarks stands in for the engine: RACE is a stream-race, and LIMIT cuts a file short.
func findMarks(p *Project) (found engine.Result) {
	for _, path := range p.Targets {
		saved, unsaved := p.Engine.Overlay[path]
		if !unsaved {
			saved, _ = os.ReadFile(path)
		}
		file := source.NewFile(path, saved)
		for i := range file.Text {
			if bytes.HasPrefix(file.Text[i:], []byte("RACE")) {
				at := finding.Place{Span: source.Span{File: file, Start: int32(i), End: int32(i + 4)}}
				found.Findings = append(found.Findings, finding.Finding{Rule: "stream-race", Level: finding.Error, At: at})
			}
		}
		if bytes.Contains(file.Text, []byte("LIMIT")) {
			found.Skips = append(found.Skips, finding.Skip{Path: path, Reason: "limit"})
		}
	}
	return found
}

func run(t *testing.T, options Options) *Result {
	t.Helper()
	plan, err := Resolve(options)
	testtool.Must(t, err)
	return plan.Lint(findMarks)
}

func expect(t *testing.T, r *Result, want string) {
	t.Helper()
	var got []string
	for _, f := range r.Report().Findings {
		got = append(got, fmt.Sprintf("%s:%d:%s", f.Location.Path, f.Location.Start.Line, f.Level))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestNestedProjectKeepsItsSettings(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{
		".git/HEAD": "", "a.cu": "RACE;", "vendor/v.cu": "RACE;", "vendor/lib/.git": "", "vendor/lib/l.cu": "RACE;",
		"inner/.cudalint.toml": "levels.sync = 'warning'\nfail-on = 'error'", "inner/b.cu": "RACE;",
	})
	whole := run(t, Options{Dir: dir})
	expect(t, whole, "a.cu:1:error inner/b.cu:1:warning")
	if want := (result.Summary{Files: 2, Excluded: 2}); whole.Summary != want || !whole.Failed {
		t.Errorf("got %+v, failed %v", whole.Summary, whole.Failed)
	}
	alone := run(t, Options{Dir: filepath.Join(dir, "inner"), Paths: []string{"b.cu", "."}})
	expect(t, alone, "inner/b.cu:1:warning")
	if alone.Failed || alone.Findings[0].Fingerprint != whole.Findings[1].Fingerprint {
		t.Errorf("alone, the file gives %+v", alone)
	}
}

func TestWholeRootIsContext(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{".git/HEAD": "", ".gitignore": "gen/", "gen/g.cu": "", "src/a.cu": "", "vendor/v.h": "", "build/b.cu": "", "k.txt": ""})
	plan, err := Resolve(Options{Dir: dir, Paths: []string{"k.txt", "gen", "new.cu"}, Overlay: map[string][]byte{"new.cu": []byte("RACE;")}})
	testtool.Must(t, err)
	p := plan.Projects[0]
	got := strings.ReplaceAll(filepath.ToSlash(fmt.Sprint(p.Engine.Files, p.Targets)), filepath.ToSlash(dir)+"/", "")
	if want := "[gen/g.cu k.txt new.cu src/a.cu vendor/v.h] [gen/g.cu k.txt new.cu]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	expect(t, plan.Lint(findMarks), "new.cu:1:error")
}

func TestBadPaths(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{".git/HEAD": "", "a.cu": "RACE;", "docs/x.md": "", "vendor/v.cu": "RACE;"})
	if _, err := Resolve(Options{Dir: dir, Paths: []string{"docs"}}); err == nil || err.Error() != "docs: "+errNoSources.Error() {
		t.Errorf("got %v", err)
	}
	r := run(t, Options{Dir: dir, Paths: []string{"gone.cu", "a.cu", "vendor/v.cu"}})
	expect(t, r, "a.cu:1:error")
	if skips := r.Report().Skips; len(skips) != 2 || !skips[0].Fault || skips[1].Fault || !strings.Contains(skips[1].Reason, "`vendor/`") {
		t.Errorf("got %+v", skips)
	}
}

func TestSuppressions(t *testing.T) {
	const comment = " // cudalint: ignore[stream-race]"
	dir := testtool.Project(t, testtool.Files{"used.cu": "RACE;" + comment, "stale.cu": "a();" + comment, "cut.cu": "LIMIT;" + comment,
		"kept.cu": "a(); // cudalint: ignore[stream-race, unused-suppression]"})
	r := run(t, Options{Dir: dir})
	expect(t, r, "stale.cu:1:warning")
	if r.Summary.Suppressed != 2 {
		t.Errorf("got %+v", r.Summary)
	}
	expect(t, run(t, Options{Dir: dir, Settings: config.Settings{Select: config.RuleSet{"unused-suppression": true}}}), "")
}

func TestTrackedSourcesAreLintedWhereverTheyLie(t *testing.T) {
	git := testtool.Need(t, "git")
	dir := testtool.Project(t, testtool.Files{
		".gitignore": "reduce\n*.gen.cu\n", "src/build/a.cu": "RACE;", "reduce/deep/b.cu": "RACE;", "c.gen.cu": "RACE;",
		"vendor/build/v.cu": "RACE;", "build/_deps/d.cu": "RACE;",
	})
	testtool.Must(t, exec.Command(git, "init", "-q", dir).Run())
	testtool.Must(t, exec.Command(git, "-C", dir, "add", "-f", ".").Run())
	testtool.Files{"src/build/made.cu": "RACE;", "reduce/made.cu": "RACE;", "made.gen.cu": "RACE;"}.Write(t, dir)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(dir, "of-another-checkout"))
	whole := run(t, Options{Dir: dir})
	expect(t, whole, "c.gen.cu:1:error reduce/deep/b.cu:1:error src/build/a.cu:1:error")
	if whole.Summary.Excluded != 2 || len(whole.Skips) != 1 || whole.Skips[0].Path != filepath.Join(dir, "src", "build") {
		t.Errorf("got %+v and %+v", whole.Summary, whole.Skips)
	}
	expect(t, run(t, Options{Dir: dir, Paths: []string{"src/build/a.cu", "src/build/made.cu"}}), "src/build/a.cu:1:error")
	expect(t, run(t, Options{Dir: dir, Paths: []string{"reduce"}}), "reduce/deep/b.cu:1:error reduce/made.cu:1:error")

	t.Setenv("PATH", dir)
	testtool.Files{"plain.cu": ""}.Write(t, dir)
	if skips := run(t, Options{Dir: dir}).Skips; len(skips) == 0 || !strings.Contains(skips[0].Reason, "git cannot list them") {
		t.Errorf("without git: %+v", skips)
	}
}

func TestSourcesInAFolderNamedBuildAreNotPassedOverSilently(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{
		".cudalint.toml": "exclude = ['old/build']", ".gitignore": "/out/build", "a.cu": "", "src/build/b.cu": "",
		"old/build/c.cu": "", "out/build/d.cu": "", "vendor/build/e.cu": "", "build/CMakeCache.txt": "", "build/config.h": "", "docs/build/index.html": "",
	})
	if skips := run(t, Options{Dir: dir}).Report().Skips; len(skips) != 1 || skips[0].Path != "src/build" {
		t.Errorf("got %+v", skips)
	}
}
