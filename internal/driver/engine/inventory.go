package engine

import (
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/driver/coverage"
)

// inventory is what probing and coverage need to know of a function, kept so that its tree need not be.
// It is empty for one without a copy, set, launch or wait.
type inventory struct {
	calls    []source.Span // of those
	unparsed []source.Span // the statements that did not parse, or the whole function
}

// inventoryOf takes the function's tree if the caller has it at hand, else nil.
func (p *Project) inventoryOf(d *index.Decl, code *ir.Function) inventory {
	known, ok := p.inventories.Load(d)
	if !ok {
		known = takeInventory(d, code)
		p.inventories.Store(d, known)
	}
	result, _ := known.(inventory)
	return result
}

func takeInventory(d *index.Decl, code *ir.Function) (made inventory) {
	if !coverage.Holds(d.Inits) && !coverage.Holds(d.Body) {
		return made
	}
	if code == nil {
		code, _ = d.Code()
	}
	if code == nil {
		return inventory{unparsed: []source.Span{d.Span()}}
	}
	visit := func(t ir.Tree) bool {
		if c, ok := t.(*ir.Call); ok && interp.Classify(c) != interp.Other {
			made.calls = append(made.calls, c.In(d.File))
		}
		return true
	}
	ir.Walk(code.Body, visit)
	for _, init := range code.Initializers {
		for _, arg := range init.Args {
			ir.Walk(arg, visit)
		}
	}
	for _, lost := range code.Unparsed {
		made.unparsed = append(made.unparsed, lost.In(d.File))
	}
	return made
}
