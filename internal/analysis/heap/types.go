package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// The types of values, and the constants of types as numbers.

// TypeOf returns a value's type, as far as it is known.
func (h *Heap) TypeOf(v Value) *sema.Type {
	switch v := v.(type) {
	case Place:
		if v.Type == nil {
			return h.TypeOf(h.Node(v).Val)
		}
		return v.Type
	case Pointer:
		return sema.PointerTo(v.Type)
	case Stream:
		return sema.StreamType
	case Event:
		return sema.EventType
	case *Choice:
		return h.TypeOf(v.Yes)
	case *sema.Type:
		return v
	}
	return nil
}

var anyElement = name.Of("element")

// SizeOf returns a type's size, which is a symbol unless the type is a plain one.
func (h *Heap) SizeOf(t *sema.Type) linear.Term {
	switch {
	case t == nil:
		return h.Named("sizeof", anyElement)
	case t.Size > 0:
		return linear.Of(t.Size)
	case t.Kind == sema.Reference:
		return h.SizeOf(t.Elem)
	case t.Kind == sema.Array && t.Length != nil:
		return h.Multiply(h.LengthOf(t).Term, h.SizeOf(t.Elem))
	}
	return h.Named("sizeof", t.Name)
}

// LengthOf returns the length of an array.
func (h *Heap) LengthOf(t *sema.Type) graph.Size {
	if t.Length == nil {
		return graph.Size{}
	}
	if computed, ok := h.lengths[t.Length]; ok {
		return graph.SizeOf(computed)
	}
	return graph.SizeOf(h.NumberOf(*t.Length).Term)
}

// AsLength lets a number that this run has computed be the length of an array type. To any other run it is unknown.
func (h *Heap) AsLength(n linear.Term) *sema.Constant {
	if value, fixed := n.Value(); fixed {
		return &sema.Constant{Value: value}
	}
	length := sema.UnknownConstant
	h.lengths[&length] = n
	return &length
}

// ValueOf returns a template argument as a value.
func (h *Heap) ValueOf(arg sema.Arg) Value {
	if c, ok := arg.(sema.Constant); ok {
		return h.NumberOf(c)
	}
	return arg
}

func (h *Heap) NumberOf(c sema.Constant) Integer {
	n := Integer{Term: linear.Of(c.Value), Enum: c.Enum}
	if c.Symbol == sema.UnknownConstant.Symbol {
		n.Term = h.NewSymbol(SymbolInfo{Opaque: true}).Term()
	} else if c.Symbol != 0 {
		n.Term = h.Named("constant", c.Symbol)
	}
	return n
}

// AsConstArg is the reverse of numberOf. Any other unknown number goes by the name of the variable that holds it.
func (h *Heap) AsConstArg(n Integer, variable name.ID) sema.Constant {
	if value, fixed := n.Value(); fixed {
		return sema.Constant{Value: value, Enum: n.Enum}
	}
	if info := h.InfoOf(n); info != nil && info.operator == "" && info.namedAs.operator == "constant" {
		variable = info.namedAs.name
	}
	return sema.Constant{Symbol: variable, Enum: n.Enum}
}
