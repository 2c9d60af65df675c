package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// around returns the stretch of conditional operations that one lies in, among which are those of the other branches.
func (p *Pass) around(op *graph.Op) []*graph.Op {
	if op.When == cond.True {
		return nil
	}
	first, end := op.Index, op.Index
	for first > 0 && p.Ops[first-1].When != cond.True {
		first--
	}
	for end < len(p.Ops) && p.Ops[end].When != cond.True {
		end++
	}
	return p.Ops[first:end]
}
