//go:build unix

package savedfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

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
