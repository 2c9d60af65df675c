package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func (m *machine) exec(s ir.Stmt) {
	if s == nil {
		return
	}
	f := m.frame
	if label, ok := s.(*ir.Label); ok {
		if jumped, ok := f.gotos[label.Name]; ok {
			m.guard = m.conds.Or(m.guard, jumped)
			delete(f.gotos, label.Name)
		}
		return
	}
	if m.guard == cond.False {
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
		m.endLives(f.temps[temps:], true, site{Node: s.Range()})
		f.temps = f.temps[:temps]
	}
}

func (m *machine) execKind(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Block:
		run := func() { m.scoped(s.Node, func() { m.execAll(s.Stmts) }) }
		if s.Parallel {
			m.inParallel(at(s), run)
		} else {
			run()
		}
	case *ir.ExprStmt:
		m.discarded, _ = s.X.(*ir.Call)
		m.eval(s.X)
	case *ir.Declare:
		for _, v := range s.Vars {
			m.declare(v, nil)
		}
	case *ir.Alias:
		if t := m.resolveType(s.Type); t != nil {
			m.frame.bind(s.Name, t)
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

func (m *machine) execAll(stmts []ir.Stmt) {
	base := m.guard
	for i := 0; i < len(stmts); i++ {
		s := stmts[i]
		label, isLabel := s.(*ir.Label)
		if isLabel {
			base = m.frame.entry
		}
		if m.lighten(base); m.guard != cond.False {
			m.lastLive = m.guard
		}
		if m.exec(s); isLabel && m.guard != cond.False && m.kernel == nil {
			if body := gotoLoop(label, stmts[i+1:]); len(body) > 0 {
				m.repeat(label, body)
				i += len(body)
			}
		}
	}
}

// scoped runs code in a scope of its own. Its objects die once, on all paths that leave it by any way but an exit.
func (m *machine) scoped(scope ir.Node, run func()) {
	f := m.frame
	names, objects := len(f.vars.names), len(f.objects)
	run()
	if len(f.objects) > objects {
		f.place = ir.Node{Start: max(scope.Start, scope.End-1), End: scope.End}
		m.endLives(f.objects[objects:], false, site{Node: f.place})
		f.objects = f.objects[:objects]
	}
	f.vars.keep(names)
}

func (m *machine) ifStmt(s *ir.If) {
	m.exec(s.Init)
	tests := m.sizeTests
	when := m.condition(s.Cond)
	if m.sizeTests > tests {
		m.sizeGuards++
		defer func() { m.sizeGuards-- }()
	}
	m.lastLive = m.guard
	if !m.conds.Compatible(m.guard, when) {
		m.probe(s.Then)
	} else if !m.conds.Compatible(m.guard, when.Not()) {
		m.probe(s.Else)
	}
	m.branch(when, func() value { m.exec(s.Then); return nil }, func() value { m.exec(s.Else); return nil })
}

func (m *machine) switchStmt(s *ir.Switch) {
	m.exec(s.Init)
	on, f := m.rvalue(s.On), m.frame
	entry, outerBreaks, breakable := m.guard, f.breaks, f.breakable
	f.breakable = entry
	defer func() { f.breakable = breakable }()
	returned, continues, ended := f.returnedIf, f.continues, m.ended
	matches, unmatched := make([]cond.Cond, len(s.Cases)), entry
	for i, c := range s.Cases {
		if c.Value != nil {
			// Labels differ even where their values are not known.
			matches[i] = m.conds.And(unmatched, m.compare("==", on, m.rvalue(c.Value)))
			unmatched = m.conds.And(unmatched, matches[i].Not())
		}
	}
	m.guard, f.breaks = cond.False, cond.False
	for i, c := range s.Cases {
		if c.Value == nil {
			matches[i], unmatched = unmatched, cond.False
		}
		m.guard, m.lastLive = m.conds.Or(m.guard, matches[i]), entry
		m.execAll(c.Stmts)
	}
	if m.guard = m.conds.Or(m.conds.Or(m.guard, f.breaks), unmatched); m.guard != cond.False && f.returnedIf == returned && f.continues == continues && m.ended == ended {
		m.guard = entry
	}
	f.breaks = outerBreaks
}

func (m *machine) jump(s *ir.Jump) {
	switch f := m.frame; s.Kind {
	case ir.Break:
		f.breaks = m.gather(f.breaks, f.breakable)
	case ir.Continue:
		f.continues = m.gather(f.continues, f.breakable)
	case ir.Goto:
		if f.gotos == nil {
			f.gotos = map[name.ID]cond.Cond{}
		}
		if earlier, ok := f.gotos[s.Label]; ok {
			m.guard = m.gather(earlier, f.entry)
		}
		f.gotos[s.Label] = m.guard
	case ir.Throw:
		m.endPath()
		return
	}
	m.frame.jumps++
	m.guard = cond.False
}

func (m *machine) endPath() {
	if alive := m.conds.And(m.alive, m.guard.Not()); m.conds.Weight(alive) <= mostAdded {
		m.alive = alive
	}
	m.ended++
	m.guard = cond.False
}

func (m *machine) returnStmt(s *ir.Return) {
	f := m.frame
	var v value
	if s.X != nil {
		first := len(m.ops)
		v = m.each(m.eval(s.X), func(v value) value { return m.result(v, at(s)) })
		for _, op := range m.ops[first:] {
			op.Returned = op.Returned || op.Kind == graph.HostAccess && op.Frame == f.graph && op.Accesses[0].Buffer.Local
		}
	}
	if m.guard == cond.False {
		return
	}
	if n, ok := constantOf(v); ok && n != 0 && f.graph.Depth == 0 && m.program {
		m.endPath()
		return
	}
	if v != nil {
		f.returned = m.choose(m.guard, v, f.returned)
	}
	f.jumps++
	f.returnedIf, m.guard = m.gather(f.returnedIf, f.entry), cond.False
}

// result converts a returned value to the function's result type.
func (m *machine) result(v value, s site) value {
	t := m.frame.result
	p, isPlace := v.(place)
	switch {
	case t.is(referenceKind):
		return v
	case isPlace && m.isObject(p) && (t == nil || t.kind == unknownKind || t.kind == p.typ.kindOrUnknown()):
		if cell := m.node(p); cell.temporary || cell.variable && cell.scope == m.frame.graph {
			if !cell.temporary {
				m.readObject(p, s)
			}
			cell.temporary, cell.released = true, true
			return p
		}
		t = p.typ
		fallthrough
	case t.is(classKind), t.is(containerKind):
		made, _ := m.temporary(t, []value{v}, s).(place)
		if made.block == nil {
			return m.unknown()
		}
		made.block.released = true
		return made
	}
	return m.convert(m.load(v, s), t, s)
}
