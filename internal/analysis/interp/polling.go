package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// settleQueries takes the queries so far to have succeeded, when the conditions that could show it are given up.
func (m *Machine) settleQueries() {
	if m.Device != nil {
		return
	}
	for _, query := range m.Unsettled {
		m.assumeSuccess(query)
	}
	m.Unsettled = nil
}

func (m *Machine) assumeSuccess(query *graph.Op) {
	m.Emit(Site{}, &graph.Op{Kind: query.Kind, Name: query.Name, Stream: query.Stream, Event: query.Event, Assumed: true})
}

// settlePolls takes a while loop that does nothing but poll to have waited, though it keeps its results in
// counters and queues. One that is shown to end on a failure has not.
func (m *Machine) settlePolls(run *LoopRun) {
	loop, plain := run.Node.(*ir.Loop)
	if !plain || loop.Step != nil || !run.decided || len(run.Turns) == 0 || m.Frame.breaks != cond.False || m.Guard == cond.False {
		return
	}
	ops := m.Ops[run.Turns[0].First:]
	var queries []*graph.Op
	for _, op := range ops {
		if op.Query {
			queries = append(queries, op)
		}
	}
	if len(queries) == 0 || slices.ContainsFunc(ops, (*graph.Op).IsWork) {
		return
	}
	if last := queries[len(queries)-1]; !m.Conds.Compatible(m.Conds.And(m.Guard, last.When), last.Succeeded) {
		return
	}
	for _, query := range queries {
		m.assumeSuccess(query)
	}
}

var (
	notReadyNames  = name.SetOf("cudaErrorNotReady", "CUDA_ERROR_NOT_READY", "hipErrorNotReady")
	lastErrorNames = name.SetOf("cudaGetLastError", "cudaPeekAtLastError", "hipGetLastError", "hipPeekAtLastError")
)

// NoteStatusUse learns from a name what the code does with the status of the latest call.
func (m *Machine) NoteStatusUse(id name.ID) {
	if len(m.Ops) == 0 {
		return
	}
	if last := m.Ops[len(m.Ops)-1]; last.Kind == graph.Elapsed && notReadyNames[id] {
		last.Retried = true
	} else if last.IsSync() && lastErrorNames[id] {
		last.Checked, last.Diagnoses = true, true
	}
}
