// Package testproject opens source text as a project, for the tests of the packages below the engine.
package testproject

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
)

// Function returns the function of a title in one file of CUDA source.
func Function(t testing.TB, text, title string) index.Found {
	t.Helper()
	root := filepath.Join(t.TempDir(), "project")
	path := filepath.Join(root, "a.cu")
	flags := func(string) preprocess.Flags { return preprocess.Flags{} }
	build := buildconfig.NewProject(root, buildconfig.Dialect(cudaapi.Version{Major: 13}), flags, nil)
	home := index.Open(index.Options{
		Files: []string{path}, Overlay: map[string][]byte{path: []byte(text)}, Dialect: build.Dialect, Flags: flags,
		Choose: func(files []*sketch.File) index.Build { return build.Choose(files) },
	}).Home(path)
	for _, piece := range home.Pieces {
		for _, d := range piece.Decls {
			if d.Kind == skeleton.Function && d.Title() == title {
				return index.Found{Decl: d, Unit: home.Unit}
			}
		}
	}
	t.Fatalf("no function %s", title)
	return index.Found{}
}

// Run runs the function named root, and fails the test if any of it is skipped.
func Run(t testing.TB, text string) *flow.Result {
	t.Helper()
	run := flow.New(nil, false).Run(Function(t, text, "root"), flow.Mode{})
	if len(run.Skips) > 0 || run.Graph == nil {
		t.Fatalf("skipped: %v", run.Skips)
	}
	return run
}

// Names returns the names of a graph's operations, in order. One that is only assumed has a question mark.
func Names(g *graph.Graph) string {
	var names []string
	for _, op := range g.Ops {
		switch {
		case op.Kind == graph.Exit:
		case op.Assumed:
			names = append(names, op.Name+"?")
		default:
			names = append(names, cmp.Or(op.Name, "host"))
		}
	}
	return strings.Join(names, " ")
}
