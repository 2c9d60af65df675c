//go:build linux || darwin

package savedfile

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestReplaceKeepsModeAndLink(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"real": "old"})
	file, link := filepath.Join(dir, "real"), filepath.Join(dir, "link")
	testtool.Must(t, errors.Join(os.Chmod(file, 0o600), os.Symlink("real", link)))
	testtool.Must(t, Replace(link, []byte("new")))
	text, _ := Read(file)
	info, _ := os.Stat(file)
	if entries, _ := os.ReadDir(dir); string(text) != "new" || info.Mode() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q with mode %v among %v", text, info.Mode(), entries)
	}
}

func TestPipeIsNeitherReadNorReplaced(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	testtool.Must(t, syscall.Mkfifo(pipe, 0o600))
	if _, err := Read(pipe); !errors.Is(err, ErrNotRegular) || !errors.Is(Replace(pipe, nil), ErrNotRegular) {
		t.Errorf("got %v", err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := Read(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func noDraftIn(t *testing.T, dir string) {
	t.Helper()
	if left, _ := filepath.Glob(filepath.Join(dir, ".cudalint-*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestReplaceKeepsHardLinks(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"one": "old and long"})
	one, two := filepath.Join(dir, "one"), filepath.Join(dir, "two")
	testtool.Must(t, os.Link(one, two))
	testtool.Must(t, Replace(one, []byte("new")))
	holds(t, two, "new")
	noDraftIn(t, dir)
}

func TestReplaceKeepsOwner(t *testing.T) {
	const other = 4321
	path := filepath.Join(testtool.Project(t, testtool.Files{"a": "old"}), "a")
	if os.Chown(path, other, other) != nil {
		t.Skip("only the superuser can give a file away")
	}
	testtool.Must(t, Replace(path, []byte("new")))
	var stat syscall.Stat_t
	testtool.Must(t, syscall.Stat(path, &stat))
	if holds(t, path, "new"); stat.Uid != other || stat.Gid != other {
		t.Errorf("owned by %d:%d", stat.Uid, stat.Gid)
	}
}

func TestReplaceKeepsAttributes(t *testing.T) {
	path := filepath.Join(testtool.Project(t, testtool.Files{"a": "old"}), "a")
	if unix.Setxattr(path, "user.tag", []byte("red"), 0) != nil {
		t.Skip("the file system has no extended attributes")
	}
	testtool.Must(t, Replace(path, []byte("new")))
	holds(t, path, "new")
	if _, err := unix.Getxattr(path, "user.tag", nil); err != nil {
		t.Error(err)
	}
}

func TestOneReadOnlyFileKeepsAllAsTheyWere(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"a": "old", "b": "old"})
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	testtool.Must(t, os.Chmod(b, 0o444))
	if changed, err := ReplaceAll(map[string][]byte{a: []byte("new"), b: []byte("new")}); changed != nil || !errors.Is(err, ErrReadOnly) {
		t.Errorf("changed %v, with %v", changed, err)
	}
	holds(t, a, "old")
	holds(t, b, "old")
	noDraftIn(t, dir)
}

func TestFailedWriteTellsWhatChanged(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"a": "old", "b": "old"})
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	t.Cleanup(func() { rename = os.Rename })
	rename = func(from, to string) error {
		if filepath.Base(to) == "b" {
			return syscall.EIO
		}
		return os.Rename(from, to)
	}
	changed, err := ReplaceAll(map[string][]byte{a: []byte("new"), b: []byte("new")})
	if !slices.Equal(changed, []string{a}) || !errors.Is(err, syscall.EIO) {
		t.Errorf("changed %v, with %v", changed, err)
	}
	holds(t, a, "new")
	holds(t, b, "old")
	noDraftIn(t, dir)
}

// The test runs itself as a process that is told to stop as soon as its first draft exists.
func TestSignalLeavesWholeFilesAndNoDraft(t *testing.T) {
	const variable, files = "SAVEDFILE_TEST_DIR", 100
	if dir := os.Getenv(variable); dir != "" {
		contents := map[string][]byte{}
		for i := range files {
			contents[filepath.Join(dir, fmt.Sprint(i))] = []byte("new")
		}
		go func() {
			for entries, _ := os.ReadDir(dir); len(entries) == 0; entries, _ = os.ReadDir(dir) {
			}
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}()
		_, _ = ReplaceAll(contents)
		select {}
	}
	dir := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), variable+"="+dir)
	if err := child.Run(); child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("ended with %v", err)
	}
	for i := range files {
		holds(t, filepath.Join(dir, fmt.Sprint(i)), "new")
	}
	noDraftIn(t, dir)
}
