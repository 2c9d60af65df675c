package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

// The types of values, and the constants of types as numbers.

// typeOf returns a value's type, as far as it is known.
func (m *machine) typeOf(v value) *typ {
	switch v := v.(type) {
	case place:
		if v.typ == nil {
			return m.typeOf(m.node(v).val)
		}
		return v.typ
	case pointer:
		return pointerTo(v.typ)
	case stream:
		return streamType
	case event:
		return eventType
	case *choice:
		return m.typeOf(v.yes)
	case *typ:
		return v
	}
	return nil
}

var anyElement = name.Of("element")

// sizeOf returns a type's size, which is a symbol unless the type is a plain one.
func (m *machine) sizeOf(t *typ) linear.Term {
	switch {
	case t == nil:
		return m.named("sizeof", anyElement)
	case t.size > 0:
		return linear.Of(t.size)
	case t.kind == referenceKind:
		return m.sizeOf(t.elem)
	case t.kind == arrayKind && t.length != nil:
		return m.multiply(m.lengthOf(t).Term, m.sizeOf(t.elem))
	}
	return m.named("sizeof", t.name)
}

// lengthOf returns the length of an array.
func (m *machine) lengthOf(t *typ) graph.Size {
	if t.length == nil {
		return graph.Size{}
	}
	if computed, ok := m.lengths[t.length]; ok {
		return graph.SizeOf(computed)
	}
	return graph.SizeOf(m.numberOf(*t.length).Term)
}

// asLength lets a number that this run has computed be the length of an array type. To any other run it is unknown.
func (m *machine) asLength(n linear.Term) *constArg {
	if value, fixed := n.Value(); fixed {
		return &constArg{value: value}
	}
	length := unknownConstant
	m.lengths[&length] = n
	return &length
}

// valueOf returns a template argument as a value.
func (m *machine) valueOf(arg argument) value {
	if c, ok := arg.(constArg); ok {
		return m.numberOf(c)
	}
	return arg
}

func (m *machine) numberOf(c constArg) integer {
	n := integer{Term: linear.Of(c.value), enum: c.enum}
	if c.symbol == unknownConstant.symbol {
		n.Term = m.newSymbol(symbolInfo{opaque: true}).Term()
	} else if c.symbol != 0 {
		n.Term = m.named("constant", c.symbol)
	}
	return n
}

// asConstArg is the reverse of numberOf. Any other unknown number goes by the name of the variable that holds it.
func (m *machine) asConstArg(n integer, variable name.ID) constArg {
	if value, fixed := n.Value(); fixed {
		return constArg{value: value, enum: n.enum}
	}
	if info := m.infoOf(n); info != nil && info.operator == "" && info.namedAs.operator == "constant" {
		variable = info.namedAs.name
	}
	return constArg{symbol: variable, enum: n.enum}
}
