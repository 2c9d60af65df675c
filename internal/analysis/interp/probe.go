package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// probe runs a statement that no path reaches, such as an error path or the arm of a flag that is off.
// It runs by itself, like another thread, under a condition that the code after it excludes.
func (m *Machine) probe(s ir.Stmt) {
	if !m.Mode.Probe || s == nil || m.Device != nil || m.probed[s] || m.lastLive == cond.False || !m.hasUnreachedCall(s) {
		return
	}
	m.probed[s] = true
	f, guard, outer, alive := m.Frame, m.Guard, m.Thread, m.Alive
	saved, apart := *f, m.Conds.Atom()
	live := m.lastLive
	m.threads++
	m.Guard, m.Thread = m.Conds.And(live, apart), Thread{Number: m.threads, Device: outer.Device, probing: true}
	if loop, ok := s.(*ir.Loop); ok && guard != cond.False {
		m.exec(loop.Body)
	} else if loop, ok := s.(*ir.RangeLoop); ok && guard != cond.False {
		m.scoped(loop.Node, func() { m.declare(loop.Var, m.Unknown()); m.exec(loop.Body) })
	} else {
		m.exec(s)
	}
	f.returned, f.returnedIf, f.breaks, f.continues = saved.returned, saved.returnedIf, saved.breaks, saved.continues
	m.Guard, m.Thread, m.Alive, m.lastLive = m.Conds.And(guard, apart.Not()), outer, alive, live
}

func (m *Machine) hasUnreachedCall(s ir.Stmt) (found bool) {
	ir.Walk(s, func(t ir.Tree) bool {
		if call, ok := t.(*ir.Call); ok && Classify(call) != Other && !m.Reached[call.In(m.Frame.file())] {
			found = true
		}
		return !found
	})
	return found
}
