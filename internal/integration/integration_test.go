// Package integration_test tries cudalint with the real programs that install it, run it and read its reports.
package integration_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

const (
	raceRule    = "[host-read-before-sync]"
	warningRule = "[removed-api]"
)

// shell runs programs in a folder.
type shell struct {
	*testing.T
	dir string
	env []string
}

// try returns a program's output and exit code.
func (s shell) try(program string, args ...string) (string, int) {
	s.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testtool.Must(s, err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

// expect checks the exit code, and that the output holds some text.
func (s shell) expect(code int, text, program string, args ...string) string {
	s.Helper()
	output, got := s.try(program, args...)
	if got != code || !strings.Contains(output, text) {
		s.Fatalf("%s %q: exit %d, want %d and %q in:\n%s", program, args, got, code, text, output)
	}
	return output
}

func (s shell) run(program string, args ...string) string {
	s.Helper()
	return strings.TrimSpace(s.expect(0, "", program, args...))
}

// newRepository returns a git repository of the files, all committed.
func newRepository(t *testing.T, files testtool.Files) shell {
	t.Helper()
	testtool.Need(t, "git")
	s := shell{t, testtool.Project(t, files), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	s.run("git", "init", "-q")
	s.run("git", "config", "user.name", "Test")
	s.run("git", "config", "user.email", "test@example.com")
	s.run("git", "add", ".")
	s.run("git", "commit", "-qm", "Start")
	return s
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testtool.Must(t, err)
	return string(text)
}

// sample returns a project with a warning, and a race between two of its files.
func sample(t *testing.T, folder string) testtool.Files {
	t.Helper()
	files := testtool.Files{}
	for _, name := range []string{"main.cu", "transfer.cu", "transfer.h", "legacy.cu"} {
		files[filepath.Join(folder, name)] = readFile(t, filepath.Join("testdata", "project", name))
	}
	return files
}

func withWait(transfer string) string {
	return strings.Replace(transfer, "// wait", "cudaStreamSynchronize(stream);", 1)
}

// eachExtension visits every extension of up to four characters, so that a test needs no list of those that cudalint reads.
func eachExtension(visit func(string)) {
	var extend func(string)
	extend = func(extension string) {
		if visit(extension); len(extension) < len(".cppm") {
			for _, next := range "abcdefghijklmnopqrstuvwxyz+" {
				extend(extension + string(next))
			}
		}
	}
	extend(".")
}

func checkout(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("..", ".."))
	testtool.Must(t, err)
	return dir
}

// clone returns a repository of what committing the checkout would give, so that work in progress is tested too.
func clone(t *testing.T) shell {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped: builds cudalint")
	}
	top := shell{T: t, dir: checkout(t)}
	listing, code := top.try(testtool.Need(t, "git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if code != 0 {
		t.Skip("skipped: this is not a git checkout")
	}
	files := testtool.Files{}
	for name := range strings.SplitSeq(listing, "\x00") {
		if text, err := os.ReadFile(filepath.Join(top.dir, name)); err == nil { // it may be deleted
			files[name] = string(text)
		}
	}
	s := newRepository(t, files)
	s.env = append(s.env, sharedBuildCache(t)...)
	return s
}

// sharedBuildCache spares each copy the downloads and most of the compiling.
func sharedBuildCache(t *testing.T) []string {
	t.Helper()
	s := shell{T: t}
	return []string{"GOMODCACHE=" + s.run("go", "env", "GOMODCACHE"), "GOFLAGS=" + s.run("go", "env", "GOFLAGS") + " -trimpath"}
}
