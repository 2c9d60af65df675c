package model

import (
	"slices"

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
	m.AskValue(c.arg(cudaapi.Graph), heap.AskIdentity)
	switch c.Effect {
	case cudaapi.BeginCapture:
		op := m.inStream(m.newOp(graph.BeginCapture, c), c)
		mode, modeKnown := m.flags(c)
		op.Capture = &graph.Capture{Relaxed: !modeKnown || mode == relaxedCapture}
		m.capturing[op.Stream], m.anyCapture = op.Capture, m.Guard
		m.Emit(c.Site, op)
	case cudaapi.EndCapture:
		m.AskValue(c.arg(cudaapi.Stream), heap.AskIdentity)
		op := m.inStream(m.newOp(graph.EndCapture, c), c)
		op.Capture, m.anyCapture = m.capturing[op.Stream], cond.False
		if m.Emit(c.Site, op); op.Capture != nil {
			return m.made(c, heap.Capture{Capture: op.Capture})
		}
		m.forgetOuts(c, 0)
	case cudaapi.CreateGraph:
		m.Effects++
		return m.made(c, heap.Capture{Capture: &graph.Capture{}})
	case cudaapi.AddEdges:
		m.addEdges(c, known.Capture, m.elements(c.arg(cudaapi.After), c.arg(cudaapi.Nodes)), m.elements(c.arg(cudaapi.Before), c.arg(cudaapi.Nodes)))
	case cudaapi.RelaxCapture:
		m.forgetOuts(c, 0)
		for _, open := range m.capturing {
			open.Relaxed = true
		}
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

// performAsNode is perform, also for a call that adds its work to a graph. A node has a stream to itself, and its handle is an event.
func (m *Runtime) performAsNode(c *apiCall) heap.Value {
	if c.Index(cudaapi.Parent) < 0 {
		return m.perform(c)
	}
	parent, known := c.arg(cudaapi.Parent).(heap.Capture)
	if m.AskValue(c.arg(cudaapi.Parent), heap.AskIdentity); !known {
		parent.Capture = &graph.Capture{Updated: true}
	}
	c.node = &graph.Stream{Kind: graph.NonBlocking, Device: graph.AnyDevice, NodeOf: parent.Capture}
	handle, first := heap.Event{Event: &graph.Event{Variable: m.madeAt(c.Site), Device: graph.AnyDevice}}, len(m.Ops)
	m.perform(c)
	for _, op := range m.Ops[first:] {
		if op.Stream == c.node {
			op.Event = handle.Event
		}
	}
	earlier := m.elements(c.arg(cudaapi.After), c.arg(cudaapi.Nodes))
	m.addEdges(c, parent.Capture, earlier, slices.Repeat([]heap.Value{handle}, len(earlier)))
	return m.made(c, handle)
}

func (m *Runtime) addEdges(c *apiCall, to *graph.Capture, earlier, later []heap.Value) {
	if to == nil {
		return
	}
	to.Tangled = to.Tangled || earlier == nil || len(earlier) != len(later) || m.Turn != nil && c.Effect == cudaapi.AddEdges
	for i := range min(len(earlier), len(later)) {
		from, knownFrom := earlier[i].(heap.Event)
		node, knownNode := later[i].(heap.Event)
		if knownFrom && knownNode && !from.Opaque && !node.Opaque && from.Made.Valid() && node.Made.Valid() {
			m.Emit(c.Site, &graph.Op{Kind: graph.Dependency, Name: c.title, Capture: to, Since: from.Event, Event: node.Event})
		} else {
			to.Tangled = true
		}
	}
}
