package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// settleQueries takes the queries so far to have succeeded, when the conditions that could show it are given up.
func (m *machine) settleQueries() {
	if m.kernel != nil {
		return
	}
	for _, query := range m.unsettled {
		m.assumeSuccess(query)
	}
	m.unsettled = nil
}

func (m *machine) assumeSuccess(query *graph.Op) {
	m.emit(site{}, &graph.Op{Kind: query.Kind, Name: query.Name, Stream: query.Stream, Event: query.Event, Assumed: true})
}

// settlePolls takes a while loop that does nothing but poll to have waited, though it keeps its results in
// counters and queues. One that is shown to end on a failure has not.
func (m *machine) settlePolls(run *loopRun) {
	loop, plain := run.node.(*ir.Loop)
	if !plain || loop.Step != nil || !run.decided || len(run.Turns) == 0 || m.frame.breaks != cond.False || m.guard == cond.False {
		return
	}
	ops := m.ops[run.Turns[0].First:]
	var queries []*graph.Op
	for _, op := range ops {
		if op.Query {
			queries = append(queries, op)
		}
	}
	if len(queries) == 0 || slices.ContainsFunc(ops, (*graph.Op).IsWork) {
		return
	}
	if last := queries[len(queries)-1]; !m.conds.Compatible(m.conds.And(m.guard, last.When), last.Succeeded) {
		return
	}
	for _, query := range queries {
		m.assumeSuccess(query)
	}
}

var (
	notReadyNames  = name.SetOf("cudaErrorNotReady", "CUDA_ERROR_NOT_READY")
	lastErrorNames = name.SetOf("cudaGetLastError", "cudaPeekAtLastError")
)

// noteStatusUse learns from a name what the code does with the status of the latest call.
func (m *machine) noteStatusUse(id name.ID) {
	if len(m.ops) == 0 {
		return
	}
	if last := m.ops[len(m.ops)-1]; last.Kind == graph.Elapsed && notReadyNames[id] {
		last.Retried = true
	} else if last.IsSync() && lastErrorNames[id] {
		last.Checked = true
	}
}
