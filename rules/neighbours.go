package rules

import "github.com/cudalint/cudalint/internal/analysis/graph"

// around returns the operations near one, among which are those of the other branches of its function.
func (p *Pass) around(op *graph.Op) []*graph.Op {
	return p.Ops[max(0, op.Index-maxOpsAround):min(len(p.Ops), op.Index+maxOpsAround)]
}
