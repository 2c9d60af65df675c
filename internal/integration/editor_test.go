package integration_test

import (
	"path/filepath"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// TestNeovim has a real editor see a finding, apply its fix and see it go. The script holds the steps.
func TestNeovim(t *testing.T) {
	nvim := testtool.Need(t, "nvim")
	script, err := filepath.Abs(filepath.Join("testdata", "neovim.lua"))
	testtool.Must(t, err)
	home := t.TempDir()
	binary := filepath.Join(home, "cudalint")
	shell{T: t}.run("go", "build", "-o", binary, "../../cmd/cudalint")

	files := sample(t, "my sources é")
	s := newRepository(t, files)
	s.env = append(s.env, "CUDALINT="+binary, "XDG_STATE_HOME="+home, "XDG_CACHE_HOME="+home)
	s.expect(0, "all steps passed", nvim, "--clean", "--headless", "-n", "-l", script, filepath.Join("my sources é", "main.cu"))
	if status := s.run("git", "status", "--short"); status != "" {
		t.Errorf("the editor's text reached the disk: %s", status)
	}
}
