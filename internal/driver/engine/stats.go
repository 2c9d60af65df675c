package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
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

// inventory is what coverage needs to know of a function, kept so that its tree need not be.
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

// callsInPiece returns the calls in host functions, and those outside any declaration that was recognized.
func (p *Project) callsInPiece(piece *index.Piece) []call {
	var calls []call
	var declared []source.Span
	for _, d := range piece.Decls {
		if d.Kind == skeleton.Function && d.RunsOnHost() {
			calls = append(calls, p.inventoryOf(d, nil).calls...)
		}
		if d.Kind == skeleton.Function || d.Kind == skeleton.Prototype {
			declared = append(declared, d.Span())
		}
	}
	slices.SortFunc(declared, source.Span.Compare)
	end := int32(0)
	for _, c := range callsInTokens(piece.File, piece.Tokens) {
		for ; len(declared) > 0 && declared[0].Start <= c.span.Start; declared = declared[1:] {
			end = max(end, declared[0].End)
		}
		if c.span.Start >= end {
			calls = append(calls, c)
		}
	}
	return calls
}

func (c *Coverage) add(counts bool) {
	if c.Total++; counts {
		c.Count++
	}
}

func (r *lintRun) stats(homes []index.Home) Stats {
	stats := Stats{Files: len(r.targets), ParsedFiles: len(homes), Roots: len(r.roots)}
	stats.Builds = buildconfig.Of(r.index).Choices(slices.Collect(maps.Keys(r.targets)))
	byClass := map[flow.CallClass]*Coverage{flow.CopyCall: &stats.Copies, flow.LaunchCall: &stats.Launches, flow.WaitCall: &stats.Waits}
	found := make([][]call, len(homes))
	parallel.Each(homes, func(i int, home index.Home) {
		for _, piece := range home.Pieces {
			found[i] = append(found[i], r.callsInPiece(piece)...)
		}
	})
	for _, c := range slices.Concat(found...) {
		facts, reached := r.reached[c.span]
		switch byClass[c.class].add(reached); {
		case reached:
			if stats.StreamKnown.add(!facts.streamUnknown); c.class == flow.CopyCall {
				stats.MemoryKnown.add(!facts.memoryUnknown)
			}
		case c.parsed:
			stats.GivenUp = append(stats.GivenUp, GivenUp{c.span, "no path that was followed reaches this call"})
		default:
			stats.GivenUp = append(stats.GivenUp, GivenUp{c.span, "this call is in code that did not parse"})
		}
	}
	seen := map[*index.Decl]bool{}
	for _, root := range r.roots {
		for span, reason := range root.givenUp {
			if r.targets[span.File.Path] {
				stats.GivenUp = append(stats.GivenUp, GivenUp{span, reason})
			}
		}
		for _, d := range root.followed {
			if !seen[d] && r.targets[d.File.Path] {
				seen[d] = true
				for _, lost := range r.inventoryOf(d, nil).unparsed {
					stats.GivenUp = append(stats.GivenUp, GivenUp{lost.In(d.File), "this statement did not parse"})
				}
			}
		}
	}
	slices.SortFunc(stats.GivenUp, func(a, b GivenUp) int {
		if order := a.Span.Compare(b.Span); order != 0 {
			return order
		}
		return strings.Compare(a.Reason, b.Reason)
	})
	stats.GivenUp = slices.Compact(stats.GivenUp)
	return stats
}
