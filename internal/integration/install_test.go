package integration_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// install runs go install in a clone, removes the clone, and returns the folder of the binary.
func install(t *testing.T) string {
	t.Helper()
	source, bin := clone(t), t.TempDir()
	source.env = append(source.env, "GOBIN="+bin)
	source.run("go", "install", "./...")
	testtool.Must(t, os.RemoveAll(source.dir))
	return bin
}

func TestGoInstall(t *testing.T) {
	bin := install(t)
	// pre-commit installs every main package.
	if programs, _ := os.ReadDir(bin); len(programs) != 1 {
		t.Errorf("installed %v, want only cudalint", programs)
	}
	project := shell{T: t, dir: testtool.Project(t, sample(t, "src"))}
	project.expect(1, raceRule, filepath.Join(bin, "cudalint"), "src")
}

func TestReleaseArchive(t *testing.T) {
	archive := clone(t).run(testtool.Need(t, "bash"), "scripts/release", "v1.2.3", t.TempDir())
	unpacked := shell{T: t, dir: t.TempDir()}
	unpacked.run(testtool.Need(t, "tar"), "--strip-components=1", "-xzf", archive[strings.LastIndex(archive, "\n")+1:])
	if licences := readFile(t, filepath.Join(unpacked.dir, "THIRD_PARTY_LICENSES")); !strings.Contains(licences, "spf13/cobra") || !strings.Contains(licences, "Apache License") {
		t.Errorf("the licences of the linked modules are missing:\n%s", licences)
	}
	binary := filepath.Join(unpacked.dir, "cudalint")
	project := shell{T: t, dir: testtool.Project(t, sample(t, "src"))}
	project.expect(0, "cudalint 1.2.3\n", binary, "--version")
	project.expect(1, raceRule, binary)
}
