package heap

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
func (h *Heap) noteIndexTest(fixed, varying linear.Term, holds cond.Cond) {
	if h.Device == nil || len(h.Device.tests) == mostIndexTests {
		return
	}
	test := indexTest{holds: holds, fixed: fixed}
	if test.indexes, test.derived = h.indexesIn(varying, 0); len(test.indexes) == 0 {
		return
	}
	if fixed.Positive() {
		test.atFirst = holds.Not()
	} else if fixed.Scale(-1).Plus(1).Positive() {
		test.atFirst = holds
	}
	h.Device.tests = append(h.Device.tests, test)
}

// isSumOfIndexes reports whether all of a term's parts start from zero and only grow.
func (h *Heap) isSumOfIndexes(t linear.Term) bool {
	return !slices.ContainsFunc(t.Parts, func(p linear.Part) bool { return p.Times < 0 || h.Symbols[p.Symbol].Variation != Ranging })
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
func (h *Heap) indexesIn(t linear.Term, depth int) (indexes []linear.Symbol, derived bool) {
	for _, p := range t.Parts {
		for _, f := range h.factorsOf(p.Symbol) {
			switch info := h.Symbols[f]; {
			case info.Variation == Wild:
				return nil, false
			case info.Variation == Uniform:
			case info.operator != "" && depth < mostSampleDepth:
				inner, _ := h.indexesIn(info.left, depth+1)
				indexes, derived = append(indexes, inner...), true
			default:
				indexes = append(indexes, f)
			}
		}
	}
	return indexes, derived
}

// underIndexTests weakens what a range claims by the tests of its own indexes that the current code is under.
func (h *Heap) underIndexTests(r graph.Range, varying linear.Term) graph.Range {
	if h.Device == nil || len(h.Device.tests) == 0 || h.Guard == cond.True {
		return r
	}
	indexes, _ := h.indexesIn(varying, 0)
	var failed []byte
	middle := h.Guard
	for _, test := range h.Device.tests {
		if !slices.ContainsFunc(test.indexes, func(s linear.Symbol) bool { return slices.Contains(indexes, s) }) {
			continue
		}
		if !h.Conds.Compatible(h.Guard, test.atFirst) {
			failed = test.fixed.Append(failed)
		}
		if h.Conds.Implies(h.Guard, test.holds) || h.Conds.Implies(h.Guard, test.holds.Not()) {
			r.Thinned = r.Thinned || test.derived
		} else if !test.derived {
			middle = h.Conds.And(middle, test.atMiddle())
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
