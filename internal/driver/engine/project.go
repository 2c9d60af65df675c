package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
)

// Project is an opened project. It is safe for concurrent use.
type Project struct {
	options  Options
	index    *index.Project
	analysis *flow.Analysis

	classes     classes
	inventories sync.Map // *index.Decl to inventory
	results     results
}

// Open scans a project's files. They are parsed later, and only as far as they are needed.
func Open(options Options) *Project {
	analysis := flow.New(options.Wrappers, options.Revisable).Assume(options.Assumed)
	if options.Flags == nil {
		options.Flags = func(string) preprocess.Flags { return preprocess.Flags{} }
	}
	build := buildconfig.NewProject(options.Root, buildconfig.Dialect(options.CUDAVersion), options.Flags, options.BuildFiles)
	return &Project{options: options, analysis: analysis, index: index.Open(index.Options{
		Files: buildconfig.WithTemplates(options.Files, options.BuildFiles), Overlay: options.Overlay, Modeled: analysis.ModeledNames(),
		Revisable: options.Revisable, Models: slices.Concat(models.BuiltIn(), options.Headers),
		Dialect: build.Dialect, Flags: options.Flags, Choose: func(files []*sketch.File) index.Build { return build.Choose(files) },
	})}
}

// Edited returns the project with other contents for some files, where nil means what is saved.
// Only those files are read and parsed again.
func (p *Project) Edited(edits map[string][]byte) *Project { return p.edited(edits, false) }

func (p *Project) edited(edits map[string][]byte, revisable bool) *Project {
	options := p.options.with(edits)
	options.Revisable = revisable
	return &Project{options: options, index: p.index.Edited(edits), analysis: flow.New(options.Wrappers, revisable).Assume(p.options.Assumed)}
}

// Graphs returns the graph of each root in a file, or of the chosen function, with its loops followed far enough to draw.
func (p *Project) Graphs(file string, function Choice) ([]*graph.Graph, error) {
	if skip := p.index.Skipped(file); skip != nil {
		return nil, fmt.Errorf("%s: %s", file, skip.Reason)
	}
	var candidates []index.Found
	for _, wave := range p.index.PlanFiles([]string{file}).Waves {
		for _, f := range wave {
			if f.File.Path == file && f.Kind == skeleton.Function && function.matches(f) {
				candidates = append(candidates, f)
			}
		}
	}
	if len(candidates) == 0 && function != (Choice{}) {
		return nil, fmt.Errorf("%s defines no function %s that uses CUDA", file, function)
	}
	var graphs []*graph.Graph
	entered := map[index.Place]bool{}
	for _, f := range candidates {
		if entered[f.Place()] {
			continue
		}
		run := p.analysis.Run(f, flow.Mode{Timeline: true})
		if len(run.Skips) > 0 {
			return nil, fmt.Errorf("%s:%d: %s", run.Skips[0].Path, run.Skips[0].Line, run.Skips[0].Reason)
		}
		for _, visit := range run.Visits {
			entered[visit.Decl.Place()] = entered[visit.Decl.Place()] || visit.Followed
		}
		if run.Graph != nil && slices.ContainsFunc(run.Graph.Ops, (*graph.Op).IsWork) {
			graphs = append(graphs, run.Graph)
		}
	}
	return graphs, nil
}
