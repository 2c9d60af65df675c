package heap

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

// meaning says that an atom holds where a term is not positive.
type meaning struct {
	atom cond.Cond
	term linear.Term
}

type logic struct {
	thresholds map[string]*[]threshold // by the term without its constant, unless that is a lone symbol
	bounds     map[linear.Key][]bound
	meanings   []meaning // of the atoms of thresholds on the host, in order
}

// NotPositive returns the condition t <= 0. Conditions on one term imply each other as they should.
func (h *Heap) NotPositive(t linear.Term) cond.Cond {
	if n, ok := t.Value(); ok {
		return TruthOf(n <= 0)
	}
	if t.Parts[0].Times < 0 && t.Parts[0].Times != math.MinInt64 {
		return h.NotPositive(t.Scale(-1).Plus(1)).Not()
	}
	if t.Const > 0 && h.Device != nil && h.isSumOfIndexes(t) {
		return cond.False
	}
	all := h.thresholdsOf(t.Plus(-t.Const))
	known := *all
	i, found := slices.BinarySearchFunc(known, -t.Const, func(x threshold, n int64) int { return cmp.Compare(x.atMost, n) })
	if found {
		return known[i].holds
	}
	holds := h.Conds.Atom()
	if h.Device == nil {
		h.meanings = append(h.meanings, meaning{holds, t})
	}
	if i < len(known) && h.Conds.Weight(known[i].holds) < MostAdded/2 {
		holds = h.Conds.And(holds, known[i].holds)
	}
	if i > 0 && h.Conds.Weight(known[i-1].holds) < MostAdded/2 {
		holds = h.Conds.Or(holds, known[i-1].holds)
	}
	*all = slices.Insert(withRoom(known), i, threshold{-t.Const, holds})
	h.noteBound(t, holds)
	return holds
}

func (h *Heap) thresholdsOf(t linear.Term) *[]threshold {
	if s, lone := t.Symbol(); lone {
		return &h.Symbols[s].thresholds
	}
	var buffer [48]byte
	key := t.Append(buffer[:0])
	known := h.thresholds[string(key)]
	if known == nil {
		known = new([]threshold)
		h.thresholds[string(key)] = known
	}
	return known
}

func (l *logic) reset() {
	l.thresholds, l.bounds, l.meanings = cleared(l.thresholds), cleared(l.bounds), emptied(l.meanings)
}

// noteBound remembers what t <= 0 says about an index that varies, from which a kernel's extent follows.
func (h *Heap) noteBound(t linear.Term, holds cond.Cond) {
	fixed, varying := h.Separate(t)
	if varying.IsZero() {
		return
	}
	h.noteIndexTest(fixed, varying, holds)
	limit := fixed.Scale(-1).Plus(1)
	if varying.Parts[0].Times < 0 {
		varying, limit, holds = varying.Scale(-1), fixed, holds.Not()
	}
	h.bounds[varying.Key()] = append(h.bounds[varying.Key()], bound{limit, holds})
	if h.Device != nil && len(h.Device.axes) < MostAccesses && !slices.ContainsFunc(h.Device.axes, varying.Equal) {
		h.Device.axes = append(h.Device.axes, varying)
	}
	if reach := h.hull(linear.Term{}, varying, graph.SizeOf(linear.Of(1))).Size; h.Device == nil || reach.Known && limit.AtLeast(reach.Term) {
		return // every thread passes this test
	}
	for _, part := range varying.Parts {
		for _, f := range h.factorsOf(part.Symbol) {
			if info := h.Symbols[f]; info.Variation == Ranging && len(info.tests) < MostLeaves {
				info.tests = append(info.tests, holds)
			}
		}
	}
}

func TruthOf(b bool) cond.Cond {
	if b {
		return cond.True
	}
	return cond.False
}

func (h *Heap) IsZeroTerm(t linear.Term) cond.Cond {
	return h.Conds.And(h.NotPositive(t), h.NotPositive(t.Plus(1)).Not())
}

// Exists is the condition that a handle is not null, which is open for one that was made before the root ran.
func (h *Heap) Exists(handle Value, made bool) cond.Cond {
	if made {
		return cond.True
	}
	if _, ok := h.existence[handle]; !ok {
		if h.existence == nil {
			h.existence = map[Value]cond.Cond{}
		}
		h.existence[handle] = h.Conds.Atom()
	}
	return h.existence[handle]
}

func (h *Heap) Boolean(c cond.Cond) Value { return h.Choose(c, One, Zero) }

// Boxing a value allocates, so the commonest are boxed once.
var Zero, One Value = Int(0), Int(1)

// Conditions can grow exponentially, so heavy ones are replaced by something simpler that they imply, or by a new atom.
const (
	Heaviest  = 120 // nodes in the condition on entry to a function, or in that of a choice
	MostAdded = 24  // nodes that one block or loop may add
)
