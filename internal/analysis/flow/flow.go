// Package flow runs a root function to its stream graph. It joins the interpreter to the model of CUDA,
// and decides how each call is handled.
package flow

import (
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/model"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Analysis is what the runs over one project share. It is safe for concurrent use.
type Analysis struct {
	wrappers *model.Wrappers
	resolved sema.Project
	shapes   sync.Map // *index.Decl to *shape: what a field or global is ever assigned
	facts    sync.Map // index.Found to func() map[index.Place]*shape
}

// New returns an analysis in which models take the place of the functions that they name.
func New(models []cudaapi.Call) *Analysis { return &Analysis{wrappers: model.NewWrappers(models)} }

// ModeledNames returns the last names of the models.
func (a *Analysis) ModeledNames() name.Set { return a.wrappers.LastNames() }

// Mode says how a root is run.
type Mode = interp.Mode

// Result is one root's run.
type Result struct {
	Graph *graph.Graph
	Steps int // the effort that it took
	interp.Trace

	memory *heap.Heap
}

// Recycle lets a later run use this one's memory. The graph must not be used afterwards.
func (r *Result) Recycle() {
	r.memory.Recycle()
	r.Graph = nil
}

// run is one root's machine, with the choice of how each call is handled.
type run struct {
	*model.Runtime
	analysis       *Analysis
	confinedTo     *index.Unit
	inLargeProject bool
}

func (a *Analysis) newRun(mode interp.Mode) *run {
	m := &run{analysis: a}
	m.Runtime = model.New(a.resolved.NewResolver(), mode, a.wrappers, m)
	return m
}

// Run analyses a function as a root: its parameters, and all that was stored before, are unknown.
func (a *Analysis) Run(root index.Found, mode interp.Mode) *Result {
	m := a.newRun(mode)
	m.Program = root.Name.String() == "main" && len(root.Scope) == 0
	m.inLargeProject = root.Unit.InLargeProject()
	if root.StaysInUnit() {
		m.confinedTo = root.Unit
	}
	finished := m.RunRoot(m.Resolver.General(root))
	result := &Result{Steps: m.Effort(), Trace: m.Trace, memory: m.Heap}
	if m.Root != nil {
		result.Graph = graph.Build(m.Root, m.Program && finished, m.Ops, m.Conds)
	}
	return result
}
