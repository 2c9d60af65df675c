package stall

import (
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func TestTestsAreToldByMacroFolderAndFile(t *testing.T) {
	heat := NewHeat(&graph.Graph{}, "/home/tests/project")
	for _, c := range []struct {
		function, path string
		inTest         bool
	}{
		{"run", "src/blur.cu", false}, // the folders above the project say nothing
		{"main", "test.cu", false},
		{"run", "src/latest/contest.cu", false},
		{"LATEST", "src/blur.cu", false},
		{"TYPED_TEST_P", "src/blur.cu", true},
		{"BOOST_AUTO_TEST_CASE", "src/blur.cu", true},
		{"run", "tests/blur.cu", true},
		{"run", "src/unit_tests/blur.cu", true},
		{"run", "benchmarks/blur.cu", true},
		{"run", "src/blur_test.cu", true},
		{"run", "src/test_blur.cu", true},
		{"main", "src/testBlur.cu", true},
		{"run", "src/BlurTest.cpp", true},
	} {
		frame := &graph.Frame{Function: c.function, Code: &ir.Function{File: source.NewFile(heat.root+"/"+c.path, nil)}}
		if got := heat.InTest(frame); got != c.inTest {
			t.Errorf("%s in %s: got %v", c.function, c.path, got)
		}
	}
}
