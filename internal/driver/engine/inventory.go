package engine

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// call is a copy, launch or wait in the source.
type call struct {
	class  flow.CallClass
	span   source.Span
	parsed bool
}

// callsInTokens finds calls without the parser, so that what the parser loses is still counted.
func callsInTokens(file *source.File, tokens []token.Token) []call {
	var calls []call
	for i, t := range tokens {
		class := flow.Other
		if token.OpensLaunch(tokens, i) > 0 && token.At(tokens, i-1).Kind != '<' {
			class = flow.LaunchCall
		} else if t.Kind == token.Ident && token.At(tokens, i+1).Kind == '(' {
			class = flow.ClassifyName(t.Text)
		}
		if class != flow.Other {
			calls = append(calls, call{class: class, span: source.Span{File: file, Start: t.Start, End: t.End()}})
		}
	}
	return calls
}

// inventory is what probing and coverage need to know of a function, kept so that its tree need not be.
type inventory struct {
	calls    []call
	unparsed []ir.Node
}

// inventoryOf takes the function's tree if the caller has it at hand, else nil.
func (p *Project) inventoryOf(d *index.Decl, code *ir.Function) inventory {
	known, ok := p.inventories.Load(d)
	if !ok {
		made := inventory{calls: slices.Concat(callsInTokens(d.File, d.Inits), callsInTokens(d.File, d.Body))}
		if code == nil && len(made.calls) > 0 {
			code, _ = d.Code() // if that fails, the calls count as not parsed
		}
		if code != nil {
			made = inventory{callsIn(d, code, made.calls), code.Unparsed}
		}
		known = made
		if code != nil {
			p.inventories.Store(d, made)
		}
	}
	result, _ := known.(inventory)
	return result
}

func callsIn(d *index.Decl, code *ir.Function, written []call) []call {
	if len(written) == 0 {
		return nil
	}
	var calls []call
	visit := func(t ir.Tree) bool {
		if c, ok := t.(*ir.Call); ok && flow.Classify(c) != flow.Other {
			calls = append(calls, call{flow.Classify(c), c.In(d.File), true})
		}
		return true
	}
	ir.Walk(code.Body, visit)
	for _, init := range code.Initializers {
		for _, arg := range init.Args {
			ir.Walk(arg, visit)
		}
	}
	if len(calls) >= len(written) {
		return calls
	}
	for _, c := range written {
		if !slices.ContainsFunc(calls, func(parsed call) bool { return parsed.span.Contains(c.span) }) {
			calls = append(calls, c)
		}
	}
	return calls
}
