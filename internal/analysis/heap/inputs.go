package heap

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// An input is a number that is known only at run time. The user may give it a value, by the name of what holds it.

// Assumptions holds the values that the user gave, by the last part of their names.
type Assumptions map[name.ID][]assumption

type assumption struct {
	written string
	value   int64
}

// NewAssumptions takes names of the forms n, function::n, Class::n and object.n. Of two that match, the longer wins.
func NewAssumptions(values map[string]int64) Assumptions {
	all := Assumptions{}
	for written, value := range values {
		written = strings.ReplaceAll(written, "->", ".")
		last := name.Of(written[strings.LastIndexAny(written, ".:")+1:])
		all[last] = append(all[last], assumption{written, value})
		slices.SortFunc(all[last], func(a, b assumption) int {
			if len(a.written) != len(b.written) {
				return len(b.written) - len(a.written)
			}
			return strings.Compare(a.written, b.written)
		})
	}
	return all
}

func (a assumption) names(cell *Block) bool {
	if scope, _, qualified := strings.Cut(a.written, "::"+cell.Label.String()); qualified {
		if cell.Decl != nil && cell.IsField {
			return cell.Decl.ClassName().String() == scope
		}
		return cell.Scope != nil && (cell.Scope.Function == scope || strings.HasSuffix(cell.Scope.Function, "::"+scope))
	}
	return strings.HasSuffix("."+strings.ReplaceAll(cell.Path(), "->", "."), "."+a.written) || a.written == cell.Label.String()
}

// inputs is what a run knows of its inputs.
type inputs struct {
	Assumed Assumptions
	labels  []name.ID // by symbol: the first variable or field that held it
	grids   []linear.Term
	choices map[linear.Symbol]*Choice // what each result of OneOf stands for
}

// asInput returns what host code reads from a cell: the assumed value in place of a number that is not known.
func (h *Heap) asInput(cell *Block, t *sema.Type, v Value) Value {
	if cell.Label == 0 || cell.IsArray || h.Device != nil {
		return v
	}
	i, plain := v.(Integer)
	if plain && len(i.Parts) == 0 || !t.IsNumber() && t.KindOrUnknown() != sema.Unknown {
		return v
	}
	if plain {
		h.label(i, cell.Label)
	} else if choice, ok := v.(*Choice); ok {
		Alternatives(choice, func(v Value) {
			i, _ := v.(Integer)
			h.label(i, cell.Label)
		})
	}
	for _, a := range h.Assumed[cell.Label] {
		if a.names(cell) && h.IsPlainNumber(v) && !h.Varies(i.Term) && !h.isCallers(v) {
			return Int(a.value)
		}
	}
	return v
}

// isCallers reports whether a summary's number comes from its caller, who may know it.
func (h *Heap) isCallers(v Value) (is bool) {
	if !h.Summarizing {
		return false
	}
	Alternatives(v, func(v Value) {
		i, _ := v.(Integer)
		is = is || slices.ContainsFunc(h.InputsOf(nil, i.Term), func(s linear.Symbol) bool { return !h.Symbols[s].Opaque })
	})
	return is
}

func (h *Heap) label(i Integer, id name.ID) {
	s, lone := i.Symbol()
	if !lone {
		return
	}
	if missing := int(s) + 1 - len(h.labels); missing > 0 {
		h.labels = append(h.labels, make([]name.ID, missing)...)
	}
	if h.labels[s] == 0 {
		h.labels[s] = id
	}
}

// OneOf returns an unknown number that stands for a choice, such as between a default and an argument.
func (h *Heap) OneOf(choice *Choice) Integer {
	n := h.Derive(choice)
	if h.choices == nil {
		h.choices = map[linear.Symbol]*Choice{}
	}
	s, _ := n.Symbol()
	h.choices[s] = choice
	return n
}

// NoteGrid remembers the size of a launch, since what scales with it is bulk data.
func (h *Heap) NoteGrid(sizes []linear.Term) {
	for _, size := range sizes {
		if last := len(h.grids) - 1; len(size.Parts) > 0 && (last < 0 || !h.grids[last].Equal(size)) {
			h.grids = append(h.grids, size)
		}
	}
}

// Grids returns the unknown sizes of the run's launches.
func (h *Heap) Grids() []linear.Term { return h.grids }

// mostInputDepth bounds the chain of derivations that is followed back to inputs.
const mostInputDepth = 6

// InputsOf adds the inputs that a term is computed from. The size of a type is none.
func (h *Heap) InputsOf(found []linear.Symbol, t linear.Term) []linear.Symbol {
	var visit func(s linear.Symbol, depth int)
	visit = func(s linear.Symbol, depth int) {
		switch info := h.Symbols[s]; {
		case info.namedAs.operator == "sizeof", slices.Contains(found, s):
		case info.factors != nil:
			for _, f := range info.factors {
				visit(f, depth)
			}
		case info.operator != "" && depth < mostInputDepth:
			for _, p := range slices.Concat(info.left.Parts, info.right.Parts) {
				visit(p.Symbol, depth+1)
			}
		case h.choices[s] != nil && depth < mostInputDepth && hasUnknown(h.choices[s]):
			Alternatives(h.choices[s], func(v Value) {
				i, _ := v.(Integer)
				for _, p := range i.Parts {
					visit(p.Symbol, depth+2)
				}
			})
		default:
			found = append(found, s)
		}
	}
	for _, p := range t.Parts {
		visit(p.Symbol, 0)
	}
	return found
}

func hasUnknown(choice *Choice) (has bool) {
	Alternatives(choice, func(v Value) {
		i, _ := v.(Integer)
		has = has || len(i.Parts) > 0
	})
	return has
}

// NamesOf returns the names by which some inputs can be given values.
func (h *Heap) NamesOf(inputs []linear.Symbol) (names []string) {
	for _, s := range inputs {
		if int(s) >= len(h.labels) || h.labels[s] == 0 {
			continue
		}
		// The interpreter's own cells have names that no source can spell.
		if label := h.labels[s].String(); !strings.ContainsAny(label, "$(") && !slices.Contains(names, label) {
			names = append(names, label)
		}
	}
	return names
}
