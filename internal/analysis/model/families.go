package model

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/interp"
)

// WaitForFamilies covers the streams that a loop of unknown length would wait for, had more turns been followed.
func (m *Runtime) WaitForFamilies(run *interp.LoopRun) {
	if len(run.Turns) == 0 || slices.ContainsFunc(m.Ops[run.Turns[0].First:], (*graph.Op).IsWork) {
		return
	}
	if m.Summarizing && slices.ContainsFunc(m.VaryingWaits(run), func(op *graph.Op) bool { return op.Kind == graph.StreamSync && !op.Stream.Fresh }) {
		m.MayWaitForAll(interp.At(run.Node), "the turns of a loop that are not followed") // only a caller knows the other streams
	}
	for _, op := range m.VaryingWaits(run) {
		if op.Kind != graph.StreamSync {
			continue
		}
		// Further turns go on in the same direction, so they miss what the loop started beyond.
		onward := m.created
		if !op.Stream.Made.Valid() {
			onward = m.Inherited
		} else if before := m.Ops[run.Turns[len(run.Turns)-2].First+op.Index-run.Turns[len(run.Turns)-1].First]; m.Slots == 0 {
			if from, to := slices.Index(m.created, before.Stream), slices.Index(m.created, op.Stream); from >= 0 && from < to {
				onward = m.created[to:]
			}
		}
		for _, s := range onward {
			waited := func(w *graph.Op) bool { return w.Stream == s }
			if s.Made == op.Stream.Made && arrayOf(s.Name) == arrayOf(op.Stream.Name) && !slices.ContainsFunc(m.Ops[run.Turns[0].First:], waited) {
				m.Emit(interp.At(run.Node), &graph.Op{Kind: graph.StreamSync, Name: op.Name, Stream: s, Assumed: true})
			}
		}
	}
}

func arrayOf(element string) string {
	array, _, _ := strings.Cut(element, "[")
	return array
}
