package summary

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
)

// A summary keeps its conditions exactly, the simplest first, until they fill its share of nodes. Work under any
// other is left out, and a wait under one is taken to happen. Neither can raise a finding in a caller.

const (
	mostOpTests    = 32 // nodes, for the conditions of operations
	mostValueTests = 10 // and for those of values
)

func affordableConditions(ops []*graph.Op, conds *cond.Space) map[cond.Cond]bool {
	var distinct []cond.Cond
	for _, op := range ops {
		if op.When != cond.True {
			distinct = append(distinct, op.When)
		}
	}
	slices.SortFunc(distinct, func(a, b cond.Cond) int { return cmp.Or(conds.Weight(a)-conds.Weight(b), int(a-b)) })
	nodes := map[cond.Cond]bool{}
	for _, c := range slices.Compact(distinct) {
		admit(nodes, conds, c, mostOpTests)
	}
	return nodes
}

// admit adds a condition's nodes to a set, unless that would make it larger than most.
func admit(nodes map[cond.Cond]bool, conds *cond.Space, c cond.Cond, most int) bool {
	if c == cond.True || c == cond.False || nodes[c&^1] {
		return true
	}
	if conds.Weight(c) > most {
		return false
	}
	var added []cond.Cond
	conds.Nodes(c, func(node cond.Cond) bool {
		if nodes[node] {
			return false
		}
		nodes[node], added = true, append(added, node)
		return true
	})
	if len(nodes) <= most {
		return true
	}
	for _, node := range added {
		delete(nodes, node)
	}
	return false
}

func (x *Maker) isTooIntricate(op *graph.Op) bool {
	return op.When != cond.True && !x.affordable[op.When&^1]
}

// isVague reports whether a choice is between numbers, of which one is not known. Its conditions would tell a caller little.
func (x *Maker) isVague(c *heap.Choice) bool {
	plain, unknown := true, false
	heap.Alternatives(c, func(v heap.Value) {
		info := x.m.InfoOf(v)
		plain, unknown = plain && x.m.IsPlainNumber(v), unknown || info != nil && info.Opaque && info.Claim == nil
	})
	return plain && unknown
}

// affords reports whether the condition of a value can be kept.
func (x *Maker) affords(c cond.Cond) bool {
	return admit(x.affordable, x.m.Conds, c, x.mostTests)
}

// weakened returns a condition that can be kept, and that holds wherever c does.
func (x *Maker) weakened(c cond.Cond) cond.Cond {
	if x.affords(c) {
		return c
	}
	return cond.True
}
