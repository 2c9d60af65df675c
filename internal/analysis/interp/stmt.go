package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (m *Machine) exec(s ir.Stmt) {
	if s == nil {
		return
	}
	f := m.Frame
	if label, ok := s.(*ir.Label); ok {
		if jumped, ok := f.gotos[label.Name]; ok {
			m.Guard = m.Conds.Or(m.Guard, jumped)
			delete(f.gotos, label.Name)
		}
		return
	}
	if m.Guard == cond.False {
		m.probe(s)
		return
	}
	m.step()
	f.place = s.Range()
	temps, outer := len(f.temps), m.descend()
	m.execKind(s)
	m.descent = outer
	if len(f.temps) > temps {
		f.place = s.Range()
		m.endLives(f.temps[temps:], true, Site{Node: s.Range()})
		f.temps = f.temps[:temps]
	}
}

func (m *Machine) execKind(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Block:
		run := func() { m.scoped(s.Node, func() { m.execAll(s.Stmts) }) }
		if s.Parallel {
			m.inParallel(At(s), run)
		} else {
			run()
		}
	case *ir.ExprStmt:
		m.Discarded, _ = s.X.(*ir.Call)
		m.eval(s.X)
	case *ir.Declare:
		for _, v := range s.Vars {
			m.declare(v, nil)
		}
	case *ir.Alias:
		if t := m.resolveType(s.Type); t != nil {
			m.Frame.bind(s.Name, t)
		}
	case *ir.If:
		m.scoped(s.Node, func() { m.ifStmt(s) })
	case *ir.Loop:
		m.scoped(s.Node, func() { m.loopStmt(s) })
	case *ir.RangeLoop:
		m.scoped(s.Node, func() { m.rangeLoop(s) })
	case *ir.Switch:
		m.scoped(s.Node, func() { m.switchStmt(s) })
	case *ir.Return:
		m.returnStmt(s)
	case *ir.Jump:
		m.jump(s)
	}
}

func (m *Machine) execAll(stmts []ir.Stmt) {
	base := m.Guard
	for i := 0; i < len(stmts); i++ {
		s := stmts[i]
		label, isLabel := s.(*ir.Label)
		if isLabel {
			base = m.Frame.entry
		}
		if m.lighten(base); m.Guard != cond.False {
			m.lastLive = m.Guard
		}
		if m.exec(s); isLabel && m.Guard != cond.False && m.Device == nil {
			if body := gotoLoop(label, stmts[i+1:]); len(body) > 0 {
				m.repeat(label, body)
				i += len(body)
			}
		}
	}
}

// scoped runs code in a scope of its own. Its objects die once, on all paths that leave it by any way but an exit.
func (m *Machine) scoped(scope ir.Node, run func()) {
	f := m.Frame
	names, objects := len(f.vars.names), len(f.objects)
	run()
	if len(f.objects) > objects {
		f.place = ir.Node{Start: max(scope.Start, scope.End-1), End: scope.End}
		m.endLives(f.objects[objects:], false, Site{Node: f.place})
		f.objects = f.objects[:objects]
	}
	f.vars.keep(names)
}

func (m *Machine) ifStmt(s *ir.If) {
	m.exec(s.Init)
	tests := m.sizeTests
	when := m.condition(s.Cond)
	if m.sizeTests > tests {
		m.SizeGuards++
		defer func() { m.SizeGuards-- }()
	}
	m.lastLive = m.Guard
	if !m.Conds.Compatible(m.Guard, when) {
		m.probe(s.Then)
	} else if !m.Conds.Compatible(m.Guard, when.Not()) {
		m.probe(s.Else)
	}
	m.Branch(when, func() heap.Value { m.exec(s.Then); return nil }, func() heap.Value { m.exec(s.Else); return nil })
}

func (m *Machine) switchStmt(s *ir.Switch) {
	m.exec(s.Init)
	on, f := m.Rvalue(s.On), m.Frame
	entry, outerBreaks, breakable := m.Guard, f.breaks, f.breakable
	f.breakable = entry
	defer func() { f.breakable = breakable }()
	returned, continues, ended := f.returnedIf, f.continues, m.ended
	matches, unmatched := make([]cond.Cond, len(s.Cases)), entry
	for i, c := range s.Cases {
		if c.Value != nil {
			// Labels differ even where their values are not known.
			matches[i] = m.Conds.And(unmatched, m.Compare("==", on, m.Rvalue(c.Value)))
			unmatched = m.Conds.And(unmatched, matches[i].Not())
		}
	}
	m.Guard, f.breaks = cond.False, cond.False
	for i, c := range s.Cases {
		if c.Value == nil {
			matches[i], unmatched = unmatched, cond.False
		}
		m.Guard, m.lastLive = m.Conds.Or(m.Guard, matches[i]), entry
		m.execAll(c.Stmts)
	}
	if m.Guard = m.Conds.Or(m.Conds.Or(m.Guard, f.breaks), unmatched); m.Guard != cond.False && f.returnedIf == returned && f.continues == continues && m.ended == ended {
		m.Guard = entry
	}
	f.breaks = outerBreaks
}

func (m *Machine) jump(s *ir.Jump) {
	switch f := m.Frame; s.Kind {
	case ir.Break:
		f.breaks = m.gather(f.breaks, f.breakable)
	case ir.Continue:
		f.continues = m.gather(f.continues, f.breakable)
	case ir.Goto:
		if f.gotos == nil {
			f.gotos = map[name.ID]cond.Cond{}
		}
		if earlier, ok := f.gotos[s.Label]; ok {
			m.Guard = m.gather(earlier, f.entry)
		}
		f.gotos[s.Label] = m.Guard
	case ir.Throw:
		m.EndPath()
		return
	}
	m.Frame.jumps++
	m.Guard = cond.False
}

func (m *Machine) EndPath() {
	if alive := m.Conds.And(m.Alive, m.Guard.Not()); m.Conds.Weight(alive) <= heap.MostAdded {
		m.Alive = alive
	}
	m.ended++
	m.Guard = cond.False
}

func (m *Machine) returnStmt(s *ir.Return) {
	f := m.Frame
	var v heap.Value
	if s.X != nil {
		first := len(m.Ops)
		v = m.Each(m.eval(s.X), func(v heap.Value) heap.Value { return m.result(v, At(s)) })
		for _, op := range m.Ops[first:] {
			op.Returned = op.Returned || f.model == nil && op.Kind == graph.HostAccess && op.Frame == f.Graph && op.Accesses[0].Buffer.Local
		}
	}
	if m.Guard == cond.False {
		return
	}
	if n, ok := heap.ConstantOf(v); ok && n != 0 && f.Graph.Depth == 0 && f.model == nil && m.Program {
		m.EndPath()
		return
	}
	if v != nil {
		f.returned = m.Choose(m.Guard, v, f.returned)
	}
	f.jumps++
	f.returnedIf, m.Guard = m.gather(f.returnedIf, f.entry), cond.False
}

// result converts a returned value to the function's result type.
func (m *Machine) result(v heap.Value, s Site) heap.Value {
	t := m.Frame.result
	p, isPlace := v.(heap.Place)
	switch {
	case t.Is(sema.Reference):
		return v
	case isPlace && m.IsObject(p) && (t == nil || t.Kind == sema.Unknown || t.Kind == p.Type.KindOrUnknown()):
		if cell := m.Node(p); cell.Temporary || cell.Variable && cell.Scope == m.Frame.Graph {
			if !cell.Temporary {
				m.readObject(p, s)
			}
			cell.Temporary, cell.Released = true, true
			return p
		}
		t = p.Type
		fallthrough
	case t.Is(sema.ClassKind), t.Is(sema.ContainerKind):
		made, _ := m.Temporary(t, []heap.Value{v}, s).(heap.Place)
		if made.Block == nil {
			return m.Unknown()
		}
		made.Block.Released = true
		return made
	}
	return m.Convert(m.Load(v, s), t, s)
}
