package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// overAlternatives combines a condition on each alternative of v.
func (m *Machine) overAlternatives(v heap.Value, f func(heap.Value) cond.Cond) cond.Cond {
	c, ok := v.(*heap.Choice)
	if !ok {
		return f(v)
	}
	yes, no := m.overAlternatives(c.Yes, f), m.overAlternatives(c.No, f)
	return m.simple(m.Conds.Or(m.Conds.And(c.When, yes), m.Conds.And(c.When.Not(), no)))
}

// truth returns the condition under which a loaded value is true.
func (m *Machine) truth(v heap.Value) cond.Cond {
	return m.overAlternatives(v, func(v heap.Value) cond.Cond {
		switch v := v.(type) {
		case heap.Integer:
			if n, ok := m.SampleOf(v.Term); ok && v.Counted {
				m.countedTests++
				return heap.TruthOf(n != 0)
			}
			return m.IsZeroTerm(v.Term).Not()
		case heap.Pointer:
			if v.Block.Origin == heap.FreshState || v.Block.Owner != nil {
				return cond.True
			}
			return m.IsZeroTerm(m.AddressOf(v.Block)).Not()
		case heap.Place:
			if converted := m.ConvertObject(v, sema.BoolType, Site{}); converted != nil {
				return m.truth(converted)
			}
			return m.Conds.Atom()
		case heap.Stream:
			return m.Exists(v, v.Fresh)
		case heap.Event:
			return m.Exists(v, v.Made.Valid())
		}
		return cond.True
	})
}

// Compare applies a comparison to loaded values.
func (m *Machine) Compare(operator string, a, b heap.Value) cond.Cond {
	if operator == "!=" {
		return m.Compare("==", a, b).Not()
	}
	return m.overAlternatives(a, func(a heap.Value) cond.Cond {
		return m.overAlternatives(b, func(b heap.Value) cond.Cond { return m.compareLeaves(operator, a, b) })
	})
}

func (m *Machine) compareLeaves(operator string, a, b heap.Value) cond.Cond {
	if operator == "==" {
		p, leftPointer := a.(heap.Pointer)
		q, rightPointer := b.(heap.Pointer)
		switch {
		case heap.Same(a, b):
			return cond.True
		case heap.IsZero(b):
			return m.truth(a).Not()
		case heap.IsZero(a):
			return m.truth(b).Not()
		case leftPointer && rightPointer && p.Block != q.Block && p.Block.Origin == heap.FreshState && q.Block.Origin == heap.FreshState:
			return cond.False
		case isFreshStream(a) && isFreshStream(b):
			return cond.False
		}
	}
	x, y := m.Number(a), m.Number(b)
	if d := x.Const - y.Const; operator != "==" && (x.Const == heap.SixtyFourKB || y.Const == heap.SixtyFourKB || d == heap.SixtyFourKB+1 || d == -heap.SixtyFourKB-1) {
		m.sizeTests++
	}
	d := x.Sub(y.Term)
	if n, ok := m.SampleOf(d); ok && (x.Counted || y.Counted) {
		d = linear.Of(n)
		m.countedTests++
	}
	switch operator {
	case "==":
		return m.IsZeroTerm(d)
	case "<":
		return m.NotPositive(d.Plus(1))
	case "<=":
		return m.NotPositive(d)
	case ">":
		return m.NotPositive(d).Not()
	}
	return m.NotPositive(d.Plus(1)).Not()
}

func isFreshStream(v heap.Value) bool {
	s, ok := v.(heap.Stream)
	return ok && s.Fresh
}

// lighten keeps the guard near the weight that it had at base, by forgetting which early exits have been passed since.
func (m *Machine) lighten(base cond.Cond) {
	allowed := heap.MostAdded
	if m.Queries > 0 {
		allowed = heap.Heaviest // which query succeeded must not be forgotten lightly
	}
	if m.Guard != base && m.Conds.Weight(m.Guard) > min(m.Conds.Weight(base)+allowed, cond.MaxWeight-1) {
		m.Guard = m.Conds.And(base, m.Conds.Atom())
		m.settleQueries()
	}
}

// gather adds the current paths to those that have left a construct. If that gets heavy, all that entered it are taken to have.
func (m *Machine) gather(left, entered cond.Cond) cond.Cond {
	if left = m.Conds.Or(left, m.Guard); m.Conds.Weight(left) > min(m.Conds.Weight(entered)+2*heap.MostAdded, cond.MaxWeight-1) {
		return entered
	}
	return left
}

// simple returns a condition, or for a heavy one that is undecided here, a new atom.
func (m *Machine) simple(c cond.Cond) cond.Cond {
	switch weight := m.Conds.Weight(c); {
	case weight <= heap.MostAdded, m.Queries > 0 && weight <= heap.Heaviest:
		return c
	case !m.Conds.Compatible(m.Guard, c):
		return cond.False
	case m.Conds.Implies(m.Guard, c):
		return cond.True
	}
	return m.Conds.Atom()
}
