package integration_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/discover"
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

	for _, name := range []string{"old.hip", "old.inl", "OLD.CU"} {
		project.stage(testtool.Files{name: "void finish() { cudaThreadSynchronize(); }\n"})
		project.expect(0, name+":1:", "git", "commit", "-m", "Add another kind of source")
	}
	project.stage(testtool.Files{"old.cu.txt": "void finish() { cudaThreadSynchronize(); }\n"})
	project.expect(0, "Skipped", "git", "commit", "-m", "Add no source")
}

func TestHooksTakeEverySource(t *testing.T) {
	var hooks []struct {
		ID, Files string
		Types     []string
		TypesOr   []string `yaml:"types_or"`
	}
	testtool.Must(t, yaml.Unmarshal([]byte(readFile(t, filepath.Join(checkout(t), ".pre-commit-hooks.yaml"))), &hooks))
	for _, hook := range hooks {
		if len(hook.Types)+len(hook.TypesOr) > 0 {
			t.Errorf("%s filters by type, and pre-commit has none for some sources", hook.ID)
		}
		files := regexp.MustCompile(hook.Files)
		eachExtension(func(extension string) {
			if got, want := files.MatchString("a"+extension), discover.IsSource(extension); got != want {
				t.Fatalf("%s takes %s: %t, want %t", hook.ID, extension, got, want)
			}
		})
	}
}
