package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func (m *Machine) MayWaitForAll(s Site, by string) {
	m.Emit(s, &graph.Op{Kind: graph.DeviceSync, Name: by, Device: graph.AnyDevice, Assumed: true})
}

// Site is where something happens in the current function.
type Site struct {
	ir.Node
	Expr *ir.Call
}

func At(tree ir.Tree) Site {
	call, _ := tree.(*ir.Call)
	return Site{tree.Range(), call}
}

// Argument returns the place of a call's i-th argument, if the values that it passes are those that were written.
func (s Site) Argument(i, count int) Site {
	if s.Expr == nil || len(s.Expr.Args) != count {
		return s
	}
	return Site{Node: s.Expr.Args[i].Range()}
}

func (m *Machine) Span(s Site) source.Span {
	if call := m.Frame.inModel(); call != nil {
		return call.site
	}
	if m.Frame.borrowed || s.End == 0 {
		return m.Frame.place.In(m.Frame.file())
	}
	return s.In(m.Frame.file())
}

// Emit adds an operation in the current context. Code that runs on the device emits none.
func (m *Machine) Emit(s Site, op *graph.Op) *graph.Op {
	if m.Device != nil || m.Guard == cond.False || m.Frame.Graph.Code == nil {
		return op
	}
	op.Site, op.Call, op.Frame, op.Turn = m.Span(s), s.Expr, m.Frame.Graph, m.Turn
	op.When, op.Thread, op.Probed, op.Index = m.Guard, m.Thread.Number, m.Thread.probing, len(m.Ops)
	if call := m.Frame.inModel(); call != nil {
		call.attribute(op)
	}
	if !op.Assumed || op.Kind != graph.DeviceSync {
		op.Device, op.Switches = m.CurrentDevice(), m.Thread.Switches
	}
	if op.Kind != graph.HostAccess && op.Kind != graph.Unknown && (op.Kind != graph.Free || op.Name != "") && !op.Assumed {
		m.Effects++
	}
	if op.Choice != graph.Chosen && m.isGivenStreamNull() {
		op.Choice = graph.Chosen
	}
	m.HasWaited = m.HasWaited || op.IsSync() || op.Blocking
	m.HasWaitedForAll = m.HasWaitedForAll || op.Assumed && op.Kind == graph.DeviceSync && op.Device == graph.AnyDevice && op.Thread == 0
	m.Ops = append(m.Ops, op)
	return op
}
