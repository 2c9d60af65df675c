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
