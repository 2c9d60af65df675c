package rules

import (
	"slices"
	"testing"
)

// PanicIn adds, until the test ends, a rule that panics on the graph of one function.
func PanicIn(t *testing.T, function string) {
	before := slices.Clone(registry)
	t.Cleanup(func() { registry = before })
	register(&Rule{ID: "faulty", check: func(p *Pass) {
		if p.Ops[0].Frame.Function == function {
			panic("a bug")
		}
	}})
}
