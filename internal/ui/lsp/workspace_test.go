package lsp

import (
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

const (
	reader = `void fetch(float *h, float *d, cudaStream_t s);
float first(float *d, cudaStream_t s) {
  float *h;
  cudaMallocHost(&h, 4);
  fetch(h, d, s);
  /* 😀 */ return h[0];
}
`
	waiting = `void fetch(float *h, float *d, cudaStream_t s) {
  cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s);
  cudaStreamSynchronize(s);
}
`
)

var hasty = strings.Replace(waiting, "  cudaStreamSynchronize(s);\n", "", 1)

func TestFindingsFollowTheUnsavedTextOfOtherFiles(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"fetch.cu": waiting})
	w, path, fetch := newWorkspace(lint.Options{Dir: dir}), filepath.Join(dir, "unsaved.cu"), uri.File(filepath.Join(dir, "fetch.cu"))
	expect := func(when string, want int) {
		t.Helper()
		if state := w.analyse(); len(state.findings[path]) != want || state.problems != nil {
			t.Fatalf("%s: %d findings, want %d; problems: %q", when, len(state.findings[path]), want, state.problems)
		}
	}
	w.set(uri.File(path), 1, reader)
	expect("at first", 0)
	w.set(fetch, 1, hasty)
	expect("without the wait", 1)
	if start := rangeOf(w.analyse().findings[path][0].At.Span).Start; start.Line != 5 || start.Character != 11 {
		t.Errorf("the finding starts at %v, which is not in UTF-16 units from 0", start)
	}

	// An edit reads no other file again: the disk is not looked at before a save.
	w.close(fetch)
	expect("after closing without saving", 0)
	testtool.Files{"fetch.cu": hasty}.Write(t, dir)
	w.set(uri.File(path), 2, reader+"\n")
	expect("after an edit", 0)
	w.reload()
	expect("after a save", 1)
}

func TestASaveKeepsTheProjectUnlessMoreThanBodiesHaveChanged(t *testing.T) {
	optional := strings.Replace(waiting, "  cudaStreamSynchronize(s);\n", "#ifndef HASTY\n  cudaStreamSynchronize(s);\n#endif\n", 1)
	for _, c := range []struct {
		name     string
		written  testtool.Files
		kept     bool
		findings int
	}{
		{"nothing", nil, true, 0},
		{"a body", testtool.Files{"fetch.cu": fetchHead + strings.Replace(optional, "cudaStreamSynchronize", "cudaStreamQuery      ", 1)}, true, 1},
		{"the settings", testtool.Files{".cudalint.toml": "defines = ['HASTY']\n"}, false, 1},
		{"a build file", testtool.Files{"Makefile": "NVCCFLAGS = -DHASTY\n"}, false, 1},
		{"an include that is not listed", testtool.Files{"present.options": "#define HASTY\n"}, false, 1},
		{"an include that was missing", testtool.Files{"missing.options": "#define HASTY\n"}, false, 1},
		{"a new header", testtool.Files{"include/missing.h": "#define HASTY\n"}, false, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := testtool.Project(t, testtool.Files{".cudalint.toml": "", "Makefile": "", "present.options": "", "fetch.cu": fetchHead + optional, "reader.cu": reader})
			w, path := newWorkspace(lint.Options{Dir: dir}), filepath.Join(dir, "reader.cu")
			w.set(uri.File(path), 1, reader)
			if found := w.analyse().findings[path]; len(found) > 0 {
				t.Fatalf("at first: %s", found[0].Message)
			}
			before := w.projects[dir].engine
			c.written.Write(t, dir)
			w.reload()
			state := w.analyse()
			if kept := state.problems == nil && w.projects[dir].engine == before; len(state.findings[path]) != c.findings || kept != c.kept {
				t.Errorf("%d findings, kept: %v, problems: %q", len(state.findings[path]), kept, state.problems)
			}
		})
	}
}

const fetchHead = "#include \"present.options\"\n#include \"missing.options\"\n#include \"missing.h\"\n"

func TestBadSettingsAreShownUntilMended(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{".cudalint.toml": "loudness = 1\n"})
	w := newWorkspace(lint.Options{Dir: dir})
	w.set(uri.File(filepath.Join(dir, "a.cu")), 1, "")
	if problems := w.analyse().problems; len(problems) != 1 || !strings.Contains(problems[0], "loudness") {
		t.Errorf("got %q", problems)
	}
	testtool.Files{".cudalint.toml": ""}.Write(t, dir)
	if w.reload(); w.analyse().problems != nil {
		t.Errorf("got %q", w.analyse().problems)
	}
}

func TestBadSettingsLeaveOtherProjectsAlone(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"good/.git": "", "bad/.cudalint.toml": "loudness = 1\n", "worse/.cudalint.toml": "baseline = 'gone.json'\n"})
	w, path := newWorkspace(lint.Options{Dir: dir}), filepath.Join(dir, "good", "a.cu")
	w.set(uri.File(path), 1, hasty+reader)
	w.set(uri.File(filepath.Join(dir, "bad", "a.cu")), 1, "")
	w.set(uri.File(filepath.Join(dir, "worse", "a.cu")), 1, "")
	for version := range int32(2) {
		if state := w.analyse(); len(state.findings[path]) != 1 || len(state.problems) != 2 {
			t.Errorf("%d findings, with the problems %q", len(state.findings[path]), state.problems)
		}
		w.set(uri.File(path), version+2, hasty+reader+"\n")
	}
}

func TestCommentBeingTypedIsMarkedAndNotAnnounced(t *testing.T) {
	dir := testtool.Project(t, nil)
	w, path := newWorkspace(lint.Options{Dir: dir}), filepath.Join(dir, "a.cu")
	w.set(uri.File(path), 1, waiting+"/* to do\n"+hasty)
	if state := w.analyse(); len(state.skips[path]) != 1 || skipDiagnostic(state.skips[path][0]).Range.Start.Line != 4 || state.problems != nil {
		t.Errorf("got %+v and %q", state.skips, state.problems)
	}
}
