package integration_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	actionlint := testtool.Need(t, "actionlint")
	repository := clone(t)
	// Pointed at this checkout, the workflow to copy has its inputs checked against action.yml.
	example := readFile(t, filepath.Join(repository.dir, "docs", "ci", "cudalint.yml"))
	local := regexp.MustCompile(`cudalint/cudalint@\S+`).ReplaceAllString(example, "./")
	testtool.Files{".github/workflows/example.yml": example, ".github/workflows/local.yml": local}.Write(t, repository.dir)
	repository.run(actionlint)

	testtool.Files{".github/workflows/local.yml": strings.Replace(local, "fail-on:", "fail-at:", 1)}.Write(t, repository.dir)
	repository.expect(1, "fail-at", actionlint)
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			ID, If, Uses, Run string
			Env               map[string]string
		}
	}
}

var (
	contextValue = regexp.MustCompile(`^\$\{\{ ([\w.-]+) \}\}$`)
	unlessOutput = regexp.MustCompile(`^steps\.([\w-]+)\.outputs\.([\w-]+) != '(\w+)'$`)
)

// runAction runs the shell steps as a runner would, up to the first that fails. Its context has keys such as inputs.paths.
// It returns their log, the exit code, and whether the upload was reached.
func runAction(workspace shell, actionDir string, context map[string]string) (log string, code int, uploads bool) {
	workspace.Helper()
	var a action
	testtool.Must(workspace, yaml.Unmarshal([]byte(readFile(workspace.T, filepath.Join(actionDir, "action.yml"))), &a))
	outputs := workspace.TempDir()
	for _, step := range a.Runs.Steps {
		if unless := unlessOutput.FindStringSubmatch(step.If); unless != nil {
			if written, _ := os.ReadFile(filepath.Join(outputs, unless[1])); strings.Contains(string(written), unless[2]+"="+unless[3]+"\n") {
				continue
			}
		}
		uploads = uploads || strings.Contains(step.Uses, "upload-sarif")
		if strings.Contains(step.Run, "${{") {
			workspace.Errorf("an expression is pasted into a script: %s", step.Run)
		}
		s := workspace
		s.env = append([]string{"GITHUB_ACTION_PATH=" + actionDir, "GITHUB_OUTPUT=" + filepath.Join(outputs, step.ID)}, workspace.env...)
		for variable, expression := range step.Env {
			name := contextValue.FindStringSubmatch(expression)[1]
			value, given := context[name]
			if !given {
				value = a.Inputs[strings.TrimPrefix(name, "inputs.")].Default
			}
			s.env = append(s.env, variable+"="+value)
		}
		output, code := s.try("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		if log += output; code != 0 {
			return log, code, uploads
		}
	}
	return log, 0, uploads
}

func TestActionSteps(t *testing.T) {
	testtool.Need(t, "bash")
	const folder = "my src; $(touch ran) *"
	source, workspace := clone(t), newRepository(t, sample(t, folder))
	workspace.env = append(sharedBuildCache(t), "RUNNER_TEMP="+t.TempDir())
	for _, c := range []struct {
		name    string
		inputs  map[string]string
		code    int
		uploads bool
		log     string
	}{
		{"findings are uploaded, then fail the job", nil, 1, true, raceRule},
		{"inputs are data", map[string]string{"inputs.paths": folder + "\n", "inputs.args": "--ignore\nsync\n-DX=`touch ran`\n"}, 0, true, warningRule},
		{"annotations", map[string]string{"inputs.format": "github", "inputs.fail-on": "never"}, 0, true, "::error file=my src"},
		{"a bad path uploads nothing", map[string]string{"inputs.paths": "--version"}, 2, false, "--version: no such file"},
	} {
		log, code, uploads := runAction(workspace, source.dir, c.inputs)
		if code != c.code || uploads != c.uploads || !strings.Contains(log, c.log) {
			t.Errorf("%s: exit %d, uploads %v, want %d, %v and %q in:\n%s", c.name, code, uploads, c.code, c.uploads, c.log, log)
		}
		if report := filepath.Join(workspace.dir, "cudalint.sarif"); uploads {
			if !strings.Contains(readFile(t, report), `"ruleId": "removed-api"`) {
				t.Errorf("%s: the SARIF lacks the warning", c.name)
			}
			testtool.Must(t, os.Remove(report))
		}
	}
	if _, err := os.Stat(filepath.Join(workspace.dir, "ran")); err == nil {
		t.Error("an input was run as a command")
	}
}
