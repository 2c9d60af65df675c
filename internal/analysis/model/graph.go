package model

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

func captureIn(args []heap.Value, i int) *graph.Capture {
	if i >= len(args) {
		return nil
	}
	given, _ := args[i].(heap.Capture)
	return given.Capture
}

func (m *Runtime) graphCall(c *apiCall) heap.Value {
	known, _ := c.arg(cudaapi.Graph).(heap.Capture)
	switch c.Effect {
	case cudaapi.BeginCapture:
		op := m.inStream(m.newOp(graph.BeginCapture, c), c)
		mode, modeKnown := m.flags(c)
		op.Capture = &graph.Capture{Relaxed: !modeKnown || mode == relaxedCapture}
		m.capturing[op.Stream], m.anyCapture = op.Capture, m.Guard
		m.Emit(c.Site, op)
	case cudaapi.EndCapture:
		op := m.inStream(m.newOp(graph.EndCapture, c), c)
		op.Capture, m.anyCapture = m.capturing[op.Stream], cond.False
		if m.Emit(c.Site, op); op.Capture != nil {
			return m.made(c, heap.Capture{Capture: op.Capture})
		}
		m.forgetOuts(c, 0)
	case cudaapi.Instantiate:
		if known.Capture != nil {
			return m.made(c, known)
		}
		m.forgetOuts(c, 0)
	case cudaapi.UpdateGraph:
		if from := captureIn(c.args, 1); known.Capture != nil && from != nil {
			m.updates[known.Capture] = graphUpdate{from, m.Guard}
		} else if known.Capture != nil {
			known.Updated = true
		}
		m.forgetOuts(c, 0)
		return m.Unknown()
	default:
		op := m.inStream(m.newOp(graph.GraphLaunch, c), c)
		op.Capture = known.Capture
		if update, ok := m.updates[known.Capture]; ok && m.Conds.Implies(m.Guard, update.when) {
			op.Capture = update.to
		} else if ok && m.Conds.Compatible(m.Guard, update.when) {
			op.Capture = nil
		}
		m.Emit(c.Site, op)
	}
	return nil
}
