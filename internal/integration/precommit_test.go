package integration_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// mendedRepository returns the sample with its wait committed, and the edit that deletes the wait.
func mendedRepository(t *testing.T) (project shell, mended, broken testtool.Files) {
	t.Helper()
	testtool.Need(t, "pre-commit")
	files := sample(t, "src")
	broken = testtool.Files{"src/transfer.cu": files["src/transfer.cu"]}
	files["src/transfer.cu"] = withWait(files["src/transfer.cu"])
	project = newRepository(t, files)
	project.env = append(append(project.env, sharedBuildCache(t)...), "PRE_COMMIT_HOME="+t.TempDir())
	return project, testtool.Files{"src/transfer.cu": files["src/transfer.cu"] + "\n"}, broken
}

func (s shell) stage(files testtool.Files) {
	s.Helper()
	files.Write(s, s.dir)
	s.run("git", "add", ".")
}

// Only the helper is staged; the read that its wait protected is in another file.
func TestHookBuiltFromSource(t *testing.T) {
	project, mended, broken := mendedRepository(t)
	hooks := clone(t).dir
	project.stage(broken)
	project.expect(1, raceRule, "pre-commit", "try-repo", hooks, "cudalint")
	project.stage(mended)
	project.expect(0, "Passed", "pre-commit", "try-repo", hooks, "cudalint")
}

func TestSystemHookOnRealCommits(t *testing.T) {
	project, mended, broken := mendedRepository(t)
	project.env = append(project.env, "PATH="+install(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	hooks := clone(t)
	project.stage(testtool.Files{".pre-commit-config.yaml": fmt.Sprintf(
		"repos: [{repo: %q, rev: %q, hooks: [{id: cudalint-system}]}]\n", hooks.dir, hooks.run("git", "rev-parse", "HEAD"))})
	project.run("pre-commit", "install")

	project.stage(broken)
	project.expect(1, raceRule, "git", "commit", "-m", "Delete the wait")
	project.stage(mended)
	project.expect(0, "Passed", "git", "commit", "-m", "Keep the wait")
	project.stage(testtool.Files{"-old.cu": "void finish() { cudaThreadSynchronize(); }\n"})
	project.expect(0, warningRule, "git", "commit", "-m", "Add a warning")
}
