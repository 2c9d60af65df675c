package integration_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// stages lists the packages in the order of docs/architecture.md. One may import only its own stage and earlier ones.
var stages = [][]string{
	{"internal/base", "analyzer/result"},
	{"internal/cuda"},
	{"internal/cxx"},
	{"internal/analysis"},
	{"rules"},
	{"internal/fix"},
	{"internal/driver"},
	{"internal/ui", "sarif"},
	{"analyzer", "cmd", "scripts", "internal/integration", "internal/testproject"},
}

// Within a stage, the compiler allows any order. These pairs are what keeps the analysis in layers.
var forbidden = map[string][]string{
	"internal/analysis/heap":   {"internal/analysis/interp"},
	"internal/analysis/interp": {"internal/analysis/kernel", "internal/analysis/model", "internal/analysis/summary"},
	"internal/analysis/graph":  {"internal/analysis/heap", "internal/cxx/sema"},
	"rules":                    {"internal/analysis/heap", "internal/analysis/interp", "internal/analysis/flow"},
}

func stageOf(pkg string) int {
	return slices.IndexFunc(stages, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
	})
}

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/cudalint/cudalint/"
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	testtool.Must(t, err)
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		if stageOf(pkg) < 0 {
			t.Errorf("%s is in no stage", pkg)
		}
		for _, path := range paths[1:] {
			imported, own := strings.CutPrefix(path, module)
			if own && (stageOf(imported) > stageOf(pkg) || slices.Contains(forbidden[pkg], imported)) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
