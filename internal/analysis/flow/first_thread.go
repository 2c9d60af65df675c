package flow

import (
	"hash/fnv"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// A kernel's guards can keep it from the start of a range, as a stencil's do from the boundary, or thin the range out.

// indexTest is a comparison of thread indexes in a kernel.
type indexTest struct {
	holds   cond.Cond
	atFirst cond.Cond // holds or its negation, whichever the first thread finds; True if that is not known
	fixed   linear.Term
	indexes []linear.Symbol
	derived bool // it tests a quotient or remainder, which is no bound of the index itself
}

const mostIndexTests = 32

// noteIndexTest remembers the test fixed + varying <= 0.
func (m *machine) noteIndexTest(fixed, varying linear.Term, holds cond.Cond) {
	if m.kernel == nil || len(m.kernel.tests) == mostIndexTests {
		return
	}
	test := indexTest{holds: holds, fixed: fixed}
	if test.indexes, test.derived = m.indexesIn(varying, 0); len(test.indexes) == 0 {
		return
	}
	if fixed.Positive() {
		test.atFirst = holds.Not()
	} else if fixed.Scale(-1).Plus(1).Positive() {
		test.atFirst = holds
	}
	m.kernel.tests = append(m.kernel.tests, test)
}

// isSumOfIndexes reports whether all of a term's parts start from zero and only grow.
func (m *machine) isSumOfIndexes(t linear.Term) bool {
	return !slices.ContainsFunc(t.Parts, func(p linear.Part) bool { return p.Times < 0 || m.symbols[p.Symbol].variation != ranging })
}

// atMiddle returns what a thread far from both ends finds: it is past a small bound, and short of any other.
func (test indexTest) atMiddle() cond.Cond {
	const smallBound = 8
	if n, fixed := test.fixed.Value(); fixed && max(n, -n) <= smallBound && test.atFirst == test.holds {
		return test.holds.Not()
	}
	return test.atFirst
}

// indexesIn returns the ranging symbols that a term is made from, or none if it depends on data.
func (m *machine) indexesIn(t linear.Term, depth int) (indexes []linear.Symbol, derived bool) {
	for _, p := range t.Parts {
		for _, f := range m.factorsOf(p.Symbol) {
			switch info := m.symbols[f]; {
			case info.variation == wild:
				return nil, false
			case info.variation == uniform:
			case info.operator != "" && depth < mostSampleDepth:
				inner, _ := m.indexesIn(info.left, depth+1)
				indexes, derived = append(indexes, inner...), true
			default:
				indexes = append(indexes, f)
			}
		}
	}
	return indexes, derived
}

// underIndexTests weakens what a range claims by the tests of its own indexes that the current code is under.
func (m *machine) underIndexTests(r graph.Range, varying linear.Term) graph.Range {
	if m.kernel == nil || len(m.kernel.tests) == 0 || m.guard == cond.True {
		return r
	}
	indexes, _ := m.indexesIn(varying, 0)
	var failed []byte
	middle := m.guard
	for _, test := range m.kernel.tests {
		if !slices.ContainsFunc(test.indexes, func(s linear.Symbol) bool { return slices.Contains(indexes, s) }) {
			continue
		}
		if !m.conds.Compatible(m.guard, test.atFirst) {
			failed = test.fixed.Append(failed)
		}
		if m.conds.Implies(m.guard, test.holds) || m.conds.Implies(m.guard, test.holds.Not()) {
			r.Thinned = r.Thinned || test.derived
		} else if !test.derived {
			middle = m.conds.And(middle, test.atMiddle())
		}
	}
	// No thread in the middle passes a guard such as i == 0 || i == n - 1.
	if r.Thinned = r.Thinned || middle == cond.False; r.Thinned {
		r.Shape = max(r.Shape, graph.Sparse)
	}
	if failed != nil {
		sum := fnv.New32a()
		sum.Write(failed)
		r.Shape, r.LateStart = max(r.Shape, graph.Sparse), sum.Sum32()|1
	}
	return r
}
