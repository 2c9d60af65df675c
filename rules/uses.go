package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// bufferUses holds the operations that use each whole buffer, in the order of issue.
type bufferUses map[*graph.Buffer][]*graph.Op

func usesIn(g *graph.Graph) bufferUses {
	uses := bufferUses{}
	for _, op := range g.Ops {
		for _, access := range op.Accesses {
			if ops := uses[access.Buffer.Root()]; len(ops) == 0 || ops[len(ops)-1] != op {
				uses[access.Buffer.Root()] = append(ops, op)
			}
		}
	}
	return uses
}

// between returns those of some operations, in the order of issue, that lie strictly between two indexes.
func between(ops []*graph.Op, after, before int) []*graph.Op {
	byIndex := func(op *graph.Op, index int) int { return op.Index - index }
	first, _ := slices.BinarySearchFunc(ops, after+1, byIndex)
	end, _ := slices.BinarySearchFunc(ops, before, byIndex)
	return ops[first:max(first, end)]
}
