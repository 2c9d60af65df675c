package integration_test

import (
	"os"
	"path/filepath"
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

// pipInstall installs into a fresh virtual environment with no package index, and checks what pip put on its PATH.
func pipInstall(t *testing.T, version string, arguments ...string) {
	t.Helper()
	project := shell{T: t, dir: testtool.Project(t, sample(t, "src")), env: sharedBuildCache(t)}
	environment := t.TempDir()
	project.run(testtool.Need(t, "python3"), "-m", "venv", environment)
	pip, binary := filepath.Join(environment, "bin", "pip"), filepath.Join(environment, "bin", "cudalint")
	project.run(pip, append([]string{"install", "--no-index"}, arguments...)...)
	project.expect(0, "cudalint "+version+"\n", binary, "--version")
	project.expect(1, raceRule, binary)
	project.expect(0, "THIRD_PARTY_LICENSES", pip, "show", "--files", "cudalint")
}

func TestPipInstallFromGit(t *testing.T) {
	source := clone(t)
	source.run("git", "tag", "v1.2.3-rc.1")
	source.run("git", "commit", "-q", "--allow-empty", "-m", "Go past the tag")
	pipInstall(t, "1.2.3-rc.1+g"+source.run("git", "rev-parse", "--short", "HEAD"), "git+file://"+source.dir)
}

func TestPipInstallFromSourceArchive(t *testing.T) {
	source, dist := clone(t), t.TempDir()
	source.run("git", "tag", "v1.2.3")
	source.env = append(source.env, "PYTHONPATH=scripts")
	source.run(testtool.Need(t, "python3"), "-c", "import sys, distribution.backend as b; b.build_sdist(sys.argv[1])", dist)
	pipInstall(t, "1.2.3", filepath.Join(dist, "cudalint-1.2.3.tar.gz"))
}
