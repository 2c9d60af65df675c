package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// Assume gives values to the variables, parameters and fields of these names, where they would be unknown.
// It must be called before the first run.
func (a *Analysis) Assume(values map[string]int64) *Analysis {
	a.assumed = heap.NewAssumptions(values)
	return a
}

// describeInputs tells the graph what its unknown sizes and counts depend on.
func (m *run) describeInputs(g *graph.Graph) {
	bulk := map[linear.Symbol]bool{}
	scale := func(t linear.Term) {
		for _, s := range m.InputsOf(nil, t) {
			bulk[s] = true
		}
	}
	for _, grid := range m.Grids() {
		scale(grid)
	}
	for _, op := range g.Ops {
		if op.Kind == graph.Alloc {
			scale(op.Bytes.Term)
		}
	}
	for _, op := range g.Ops {
		if op.Kind != graph.Copy && op.Kind != graph.Set || len(op.Bytes.Term.Parts) == 0 {
			continue
		}
		for _, access := range op.Accesses {
			scale(access.Buffer.Size.Term)
		}
		inputs := m.InputsOf(nil, op.Bytes.Term)
		op.Scale = &graph.Scale{
			Fixed: len(inputs) == 0, Inputs: m.NamesOf(inputs),
			Bulk: slices.ContainsFunc(inputs, func(s linear.Symbol) bool { return bulk[s] }),
		}
	}
	for s, info := range m.Symbols {
		if info.Sampled {
			g.Samples = append(g.Samples, graph.Sample{Inputs: m.NamesOf(m.InputsOf(nil, linear.Symbol(s).Term())), Value: info.Sample})
		}
	}
}
