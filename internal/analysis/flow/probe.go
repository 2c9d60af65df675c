package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// probe runs a statement that no path reaches, such as an error path or the arm of a flag that is off.
// It runs by itself, like another thread, under a condition that the code after it excludes.
func (m *machine) probe(s ir.Stmt) {
	if !m.mode.Probe || s == nil || m.kernel != nil || m.probed[s] || m.lastLive == cond.False || !m.hasUnreachedCall(s) {
		return
	}
	m.probed[s] = true
	f, guard, outer, alive := m.frame, m.guard, m.thread, m.alive
	saved, apart := *f, m.conds.Atom()
	live := m.lastLive
	m.threads++
	m.guard, m.thread = m.conds.And(live, apart), thread{number: m.threads, device: outer.device, probing: true}
	if loop, ok := s.(*ir.Loop); ok && guard != cond.False {
		m.exec(loop.Body)
	} else if loop, ok := s.(*ir.RangeLoop); ok && guard != cond.False {
		m.scoped(loop.Node, func() { m.declare(loop.Var, m.unknown()); m.exec(loop.Body) })
	} else {
		m.exec(s)
	}
	f.returned, f.returnedIf, f.breaks, f.continues = saved.returned, saved.returnedIf, saved.breaks, saved.continues
	m.guard, m.thread, m.alive, m.lastLive = m.conds.And(guard, apart.Not()), outer, alive, live
}

func (m *machine) hasUnreachedCall(s ir.Stmt) (found bool) {
	ir.Walk(s, func(t ir.Tree) bool {
		if call, ok := t.(*ir.Call); ok && Classify(call) != Other && !m.Reached[call.In(m.frame.file())] {
			found = true
		}
		return !found
	})
	return found
}
