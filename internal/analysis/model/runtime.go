// Package model says what the calls and classes of CUDA and the libraries do, in terms of the stream graph.
package model

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/kernel"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Runtime is the CUDA runtime and the libraries, as one run sees them.
type Runtime struct {
	*kernel.Runner
	wrappers *Wrappers

	defaults     map[defaultKey]*graph.Stream
	created      []*graph.Stream
	capturing    map[*graph.Stream]*graph.Capture
	updates      map[*graph.Capture]graphUpdate
	stopwatch    map[*heap.Block]*graph.Op
	anyCapture   cond.Cond // the condition under which a capture is open
	requests     []request
	MayComplete  bool // it has done something that ends the transfers that were under way
	groups       int  // those that are open
	groupStarted bool // the open group has a member
}

// New returns a machine that knows CUDA and the libraries, with wrappers in place of the functions that they name.
func New(resolver *sema.Resolver, mode interp.Mode, wrappers *Wrappers, calls interp.CallHandler) *Runtime {
	m := &Runtime{
		wrappers: wrappers, anyCapture: cond.False, defaults: map[defaultKey]*graph.Stream{}, stopwatch: map[*heap.Block]*graph.Op{},
		capturing: map[*graph.Stream]*graph.Capture{}, updates: map[*graph.Capture]graphUpdate{},
	}
	m.Runner = kernel.New(interp.New(resolver, mode, calls, m))
	return m
}
