// Package testtool has what the tests of several packages need: outside programs and scratch projects.
package testtool

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need returns the path of a program. Without it the test is skipped, or fails under CI=true.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on PATH; .ci/install-tools installs it", program)
	}
	if err != nil {
		t.Skipf("skipped: %s is not on PATH; .ci/run installs it and runs this test", program)
	}
	return path
}

// Files maps slash-separated paths to their contents.
type Files map[string]string

// Write puts the files under dir.
func (files Files) Write(t testing.TB, dir string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Project writes the files to a new folder, and returns its path with links resolved.
func Project(t testing.TB, files Files) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	files.Write(t, dir)
	return dir
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
