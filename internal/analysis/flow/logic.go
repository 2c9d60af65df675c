package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// threshold is the condition that some term is at most a constant.
type threshold struct {
	atMost int64
	holds  cond.Cond
}

// bound is the condition that the varying part of some index is below a limit.
type bound struct {
	limit linear.Term
	holds cond.Cond
}

type logic struct {
	thresholds map[linear.Key][]threshold // by the term without its constant, sorted
	bounds     map[linear.Key][]bound
	sizeTests  int // counts comparisons with 64 KB
	sizeGuards int // the enclosing branches that such a comparison decides
}

// notPositive returns the condition t <= 0. Conditions on one term imply each other as they should.
func (m *machine) notPositive(t linear.Term) cond.Cond {
	if n, ok := t.Value(); ok {
		return truthOf(n <= 0)
	}
	if t.Parts[0].Times < 0 && t.Parts[0].Times != math.MinInt64 {
		return m.notPositive(t.Scale(-1).Plus(1)).Not()
	}
	if t.Const > 0 && m.kernel != nil && m.isSumOfIndexes(t) {
		return cond.False
	}
	key := t.Plus(-t.Const).Key()
	known := m.thresholds[key]
	i, found := slices.BinarySearchFunc(known, -t.Const, func(x threshold, n int64) int { return cmp.Compare(x.atMost, n) })
	if found {
		return known[i].holds
	}
	holds := m.conds.Atom()
	if i < len(known) && m.conds.Weight(known[i].holds) < mostAdded/2 {
		holds = m.conds.And(holds, known[i].holds)
	}
	if i > 0 && m.conds.Weight(known[i-1].holds) < mostAdded/2 {
		holds = m.conds.Or(holds, known[i-1].holds)
	}
	m.thresholds[key] = slices.Insert(known, i, threshold{-t.Const, holds})
	m.noteBound(t, holds)
	return holds
}

// noteBound remembers what t <= 0 says about an index that varies, from which a kernel's extent follows.
func (m *machine) noteBound(t linear.Term, holds cond.Cond) {
	fixed, varying := m.separate(t)
	if varying.IsZero() {
		return
	}
	m.noteIndexTest(fixed, varying, holds)
	limit := fixed.Scale(-1).Plus(1)
	if varying.Parts[0].Times < 0 {
		varying, limit, holds = varying.Scale(-1), fixed, holds.Not()
	}
	m.bounds[varying.Key()] = append(m.bounds[varying.Key()], bound{limit, holds})
	if reach := m.hull(linear.Term{}, varying, graph.SizeOf(linear.Of(1))).Size; m.kernel == nil || reach.Known && limit.AtLeast(reach.Term) {
		return // every thread passes this test
	}
	for _, part := range varying.Parts {
		for _, f := range m.factorsOf(part.Symbol) {
			if info := m.symbols[f]; info.variation == ranging && len(info.tests) < mostLeaves {
				info.tests = append(info.tests, holds)
			}
		}
	}
}

func truthOf(b bool) cond.Cond {
	if b {
		return cond.True
	}
	return cond.False
}

func (m *machine) isZeroTerm(t linear.Term) cond.Cond {
	return m.conds.And(m.notPositive(t), m.notPositive(t.Plus(1)).Not())
}

// overAlternatives combines a condition on each alternative of v.
func (m *machine) overAlternatives(v value, f func(value) cond.Cond) cond.Cond {
	c, ok := v.(*choice)
	if !ok {
		return f(v)
	}
	yes, no := m.overAlternatives(c.yes, f), m.overAlternatives(c.no, f)
	return m.simple(m.conds.Or(m.conds.And(c.when, yes), m.conds.And(c.when.Not(), no)))
}

// truth returns the condition under which a loaded value is true.
func (m *machine) truth(v value) cond.Cond {
	return m.overAlternatives(v, func(v value) cond.Cond {
		switch v := v.(type) {
		case integer:
			if n, ok := m.sampleOf(v.Term); ok && v.counted {
				m.countedTests++
				return truthOf(n != 0)
			}
			return m.isZeroTerm(v.Term).Not()
		case pointer:
			if v.block.origin == freshState || v.block.owner != nil {
				return cond.True
			}
			return m.isZeroTerm(m.addressOf(v.block)).Not()
		case place:
			if converted := m.convertObject(v, boolType, site{}); converted != nil {
				return m.truth(converted)
			}
			return m.conds.Atom()
		case stream:
			return m.exists(v, v.Fresh)
		case event:
			return m.exists(v, v.Made.Valid())
		}
		return cond.True
	})
}

// exists is the condition that a handle is not null, which is open for one that was made before the root ran.
func (m *machine) exists(handle value, made bool) cond.Cond {
	if made {
		return cond.True
	}
	if _, ok := m.existence[handle]; !ok {
		m.existence[handle] = m.conds.Atom()
	}
	return m.existence[handle]
}

func (m *machine) boolean(c cond.Cond) value { return m.choose(c, one, zero) }

// Boxing a value allocates, so the commonest are boxed once.
var zero, one value = constant(0), constant(1)

// compare applies a comparison to loaded values.
func (m *machine) compare(operator string, a, b value) cond.Cond {
	if operator == "!=" {
		return m.compare("==", a, b).Not()
	}
	return m.overAlternatives(a, func(a value) cond.Cond {
		return m.overAlternatives(b, func(b value) cond.Cond { return m.compareLeaves(operator, a, b) })
	})
}

func (m *machine) compareLeaves(operator string, a, b value) cond.Cond {
	if operator == "==" {
		p, leftPointer := a.(pointer)
		q, rightPointer := b.(pointer)
		switch {
		case same(a, b):
			return cond.True
		case isZero(b):
			return m.truth(a).Not()
		case isZero(a):
			return m.truth(b).Not()
		case leftPointer && rightPointer && p.block != q.block && p.block.origin == freshState && q.block.origin == freshState:
			return cond.False
		case isFreshStream(a) && isFreshStream(b):
			return cond.False
		}
	}
	x, y := m.number(a), m.number(b)
	if d := x.Const - y.Const; operator != "==" && (x.Const == sixtyFourKB || y.Const == sixtyFourKB || d == sixtyFourKB+1 || d == -sixtyFourKB-1) {
		m.sizeTests++
	}
	d := x.Sub(y.Term)
	if n, ok := m.sampleOf(d); ok && (x.counted || y.counted) {
		d = linear.Of(n)
		m.countedTests++
	}
	switch operator {
	case "==":
		return m.isZeroTerm(d)
	case "<":
		return m.notPositive(d.Plus(1))
	case "<=":
		return m.notPositive(d)
	case ">":
		return m.notPositive(d).Not()
	}
	return m.notPositive(d.Plus(1)).Not()
}

func isFreshStream(v value) bool {
	s, ok := v.(stream)
	return ok && s.Fresh
}

// Conditions can grow exponentially, so heavy ones are replaced by something simpler that they imply, or by a new atom.
const (
	heaviest  = 120 // nodes in the condition on entry to a function, or in that of a choice
	mostAdded = 24  // nodes that one block or loop may add
)

// lighten keeps the guard near the weight that it had at base, by forgetting which early exits have been passed since.
func (m *machine) lighten(base cond.Cond) {
	allowed := mostAdded
	if m.queries > 0 {
		allowed = heaviest // which query succeeded must not be forgotten lightly
	}
	if m.guard != base && m.conds.Weight(m.guard) > min(m.conds.Weight(base)+allowed, cond.MaxWeight-1) {
		m.guard = m.conds.And(base, m.conds.Atom())
		m.settleQueries()
	}
}

// gather adds the current paths to those that have left a construct. If that gets heavy, all that entered it are taken to have.
func (m *machine) gather(left, entered cond.Cond) cond.Cond {
	if left = m.conds.Or(left, m.guard); m.conds.Weight(left) > min(m.conds.Weight(entered)+2*mostAdded, cond.MaxWeight-1) {
		return entered
	}
	return left
}

// simple returns a condition, or for a heavy one that is undecided here, a new atom.
func (m *machine) simple(c cond.Cond) cond.Cond {
	switch weight := m.conds.Weight(c); {
	case weight <= mostAdded, m.queries > 0 && weight <= heaviest:
		return c
	case !m.conds.Compatible(m.guard, c):
		return cond.False
	case m.conds.Implies(m.guard, c):
		return cond.True
	}
	return m.conds.Atom()
}
