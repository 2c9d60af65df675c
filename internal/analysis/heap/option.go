package heap

import (
	"regexp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

// comparedOnce is the number of thresholds that one test for equality makes.
const comparedOnce = 2

// Option implements graph.Options. An atom is an option if all that it tests was fixed before the root was called.
func (h *Heap) Option(atom cond.Cond, wait, a, b *graph.Op) (option graph.Option, ok bool) {
	t, ok := h.Meaning(atom)
	if !ok {
		return option, false
	}
	t = t.Plus(-t.Const)
	// What each turn compares with another number is a loop's bound or a ring's depth, which only some turns were followed for.
	if wait.Turn != nil && len(*h.thresholdsOf(t)) > comparedOnce {
		return option, false
	}
	sizes := map[*SymbolInfo]bool{}
	for _, op := range []*graph.Op{a, b} {
		h.sources(op.Bytes.Term, 0, func(info *SymbolInfo) { sizes[info] = true })
		for _, access := range op.Accesses {
			h.sources(access.Size.Term, 0, func(info *SymbolInfo) { sizes[info] = true })
		}
	}
	positive := !slices.ContainsFunc(t.Parts, func(p linear.Part) bool { return p.Times < 0 })
	h.sources(t, 0, func(info *SymbolInfo) {
		ok = ok && info.isSetOutside()
		positive = positive && (sizes[info] || info.isHandle() || info.Origin != nil && info.Origin.Label == SizeName)
		if info.Origin != nil {
			option.Names = append(option.Names, info.Origin.Path())
		}
	})
	if ok && positive {
		option.Presumed = h.NotPositive(t).Not()
	}
	return option, ok
}

// TestsLost reports whether an atom tests what code that was not followed has made, or which of several targets a call has.
func (h *Heap) TestsLost(atom cond.Cond) (lost bool) {
	if t, ok := h.Meaning(atom); ok {
		h.sources(t, 0, func(info *SymbolInfo) { lost = lost || info.Opaque && !info.Sampled || info.operator == TargetOperator })
	}
	return lost
}

// sources visits the symbols that a term is computed from. Past a depth it visits the derived symbol itself.
func (h *Heap) sources(t linear.Term, depth int, visit func(*SymbolInfo)) {
	for _, part := range t.Parts {
		for _, s := range h.factorsOf(part.Symbol) {
			info := h.Symbols[s]
			if info.operator == "" || info.operator == TargetOperator || info.Sampled || depth > mostSampleDepth || len(info.left.Parts)+len(info.right.Parts) == 0 {
				visit(info)
				continue
			}
			h.sources(info.left, depth+1, visit)
			h.sources(info.right, depth+1, visit)
		}
	}
}

// statusName matches the variables that say what a program has done or found, rather than what its user has asked for.
var statusName = regexp.MustCompile(`(?i)init|valid|ready|active|pending|busy|running|started|flight|dirty|queued|outstanding|recorded|creat|alloc|own|` +
	`rank|root|master|type|kind|loc|place|space|state|status|host|cpu|device|gpu|(^|[^a-z])(dev|cuda)_?$|(is|has|use|on|with)_?cuda`)

func (info *SymbolInfo) isSetOutside() bool {
	switch {
	case info.Sampled || info.Variation != Uniform:
		return false
	case info.namedAs.operator != "":
		return info.namedAs.operator == environment || info.Literal
	}
	if info.Object != nil && !info.isHandle() && info.AtEntry && info.Origin.Decl != nil {
		return false // a pointer in a field or global is mostly null until it is first needed
	}
	return info.AtEntry && !info.Stale && (info.isHandle() || !statusName.MatchString(info.Origin.Path()))
}

func (info *SymbolInfo) isHandle() bool {
	return info.Stream != nil || info.Event != nil || info.Handle != nil || info.Object != nil && info.Object.IsExposed()
}

// TargetOperator derives, from an object or a pointer, the number that says which target a call through it has.
const TargetOperator = "target"

// Parsed returns the number that some text from outside spells, or false if the text may be anything else.
func (h *Heap) Parsed(text linear.Term) (Integer, bool) {
	outside := len(text.Parts) > 0
	h.sources(text, 0, func(info *SymbolInfo) { outside = outside && info.isSetOutside() && !info.isHandle() })
	if !outside {
		return Integer{}, false
	}
	return Integer{Term: h.Apply("parsed", text, linear.Term{})}, true
}

const environment = "environment"

// Environment returns what a function such as getenv gives for a key, which is the same each time.
func (h *Heap) Environment(key linear.Term) Integer {
	var id name.ID
	if info := h.InfoOf(Integer{Term: key}); info != nil && info.Literal {
		id = info.namedAs.name
	}
	if id == 0 {
		return h.Unknown()
	}
	return Integer{Term: h.Named(environment, id)}
}
