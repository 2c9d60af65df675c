package analyzer_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/rules"
	"golang.org/x/tools/txtar"
)

const commonHeader = "common.cuh"

// TestCases lints each .cu and .txtar file under testdata as a project of its own, and holds the
// findings against its comments. testdata/README.md describes those.
func TestCases(t *testing.T) {
	eachCase(t, func(path string, files testtool.Files) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			for _, complaint := range check(t, files) {
				t.Error(complaint)
			}
		})
	})
}

func eachCase(t *testing.T, visit func(path string, files testtool.Files)) {
	cases, count := os.DirFS(filepath.Join("..", "testdata")), 0
	common, err := fs.ReadFile(cases, commonHeader)
	testtool.Must(t, err)
	testtool.Must(t, fs.WalkDir(cases, ".", func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".cu" && ext != ".txtar" {
			return err
		}
		count++
		text, err := fs.ReadFile(cases, path)
		files := unpack(path, text)
		files[commonHeader] = string(common)
		visit(path, files)
		return err
	}))
	if count == 0 {
		t.Fatal("testdata holds no cases")
	}
}

func unpack(path string, text []byte) testtool.Files {
	if filepath.Ext(path) != ".txtar" {
		return testtool.Files{filepath.Base(path): string(text)}
	}
	files := testtool.Files{}
	for _, file := range txtar.Parse(text).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// A mark is one rule, or one choice of rules, in a want, miss or never comment.
type mark struct {
	verb  string
	path  string
	line  int
	rules []string
}

func (m mark) covers(f result.Finding) bool {
	return m.verb != "never" && m.path == f.Location.Path && m.line == f.Location.Start.Line && slices.Contains(m.rules, f.Rule)
}

var markComment = regexp.MustCompile(`// (want|miss|never): *((?:[\w|-]+, *)*[\w|-]*)`)

func marksIn(files testtool.Files) (marks []mark) {
	for path, text := range files {
		for i, line := range strings.Split(text, "\n") {
			for _, comment := range markComment.FindAllStringSubmatch(line, -1) {
				for choice := range strings.SplitSeq(comment[2], ",") {
					marks = append(marks, mark{comment[1], path, i + 1, strings.Split(strings.TrimSpace(choice), "|")})
				}
			}
		}
	}
	return marks
}

// check lints a project and lists where its findings and its marks disagree.
func check(t *testing.T, files testtool.Files) (complaints []string) {
	t.Helper()
	found := run(t, analyzer.Options{Dir: testtool.Project(t, files)})
	complain := func(path string, line int, what, detail string) {
		complaints = append(complaints, fmt.Sprintf("%s:%d: %s %s", path, line, what, detail))
	}
	named := map[string]bool{}
	for _, m := range marksIn(files) {
		for _, id := range m.rules {
			named[id] = true
			if !slices.ContainsFunc(rules.All(), func(r *rules.Rule) bool { return r.ID == id }) {
				complain(m.path, m.line, "unknown rule", id)
			}
		}
		at := slices.IndexFunc(found, m.covers)
		switch {
		case at < 0 && m.verb == "want":
			complain(m.path, m.line, "missing", strings.Join(m.rules, "|"))
		case at >= 0 && m.verb == "miss":
			complain(m.path, m.line, "no longer missed", found[at].Rule)
		}
		if at >= 0 {
			found = slices.Delete(found, at, at+1)
		}
	}
	for _, f := range found {
		if f.Level != result.Note || named[f.Rule] {
			complain(f.Location.Path, f.Location.Start.Line, "extra", f.Rule+": "+f.Message)
		}
	}
	slices.Sort(complaints)
	return complaints
}

func TestCasesCanFail(t *testing.T) {
	const (
		race = "int f(int *d) { int *h; cudaMallocHost(&h, 4); cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost); return *h; }"
		note = "void f(int *d) { int h; cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost); cudaStreamSynchronize(0); }"
	)
	for _, c := range []struct{ text, complaints string }{
		{race + " // want: host-read-before-sync", ""},
		{race + " // want: stream-race|host-read-before-sync", ""},
		{race, "1: extra host-read-before-sync"},
		{race + "\n// want: host-read-before-sync", "1: extra host-read-before-sync.*2: missing host-read-before-sync"},
		{race + " // want: host-read-before-sync, stream-race", "1: missing stream-race"},
		{race + " // miss: host-read-before-sync too hard", "1: no longer missed host-read-before-sync"},
		{note, ""},
		{note + " // miss: stream-race too hard", ""},
		{note + " // never: needless-copy-sync", "1: extra needless-copy-sync"},
		{note + " // never: stream-rase", "1: unknown rule stream-rase"},
	} {
		got := strings.Join(check(t, testtool.Files{"case.cu": c.text + "\n"}), " ")
		if (got == "") != (c.complaints == "") || !regexp.MustCompile(c.complaints).MatchString(got) {
			t.Errorf("%s\ngot %q, want %q", c.text, got, c.complaints)
		}
	}
}
