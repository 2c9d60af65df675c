package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func (m *machine) cast(v value, t *typ, s site) value {
	switch {
	case t.is(referenceKind):
		return m.each(v, func(v value) value {
			if p, ok := v.(place); ok && t.elem != nil && t.elem.kind != unknownKind {
				p.typ = t.elem
				return p
			}
			return v
		})
	case t.is(voidKind):
		return nil
	case t.is(classKind), t.is(containerKind):
		return m.temporary(t, []value{v}, s)
	}
	return m.convert(m.load(v, s), t, s)
}

// convert gives a loaded value a type other than a class.
func (m *machine) convert(v value, t *typ, s site) value {
	if l, ok := v.(*list); ok && !l.pack && t != nil && t.kind != unknownKind {
		if v = constant(0); len(l.items) > 0 {
			v = m.load(l.items[0], s)
		}
	}
	if t == nil || t.kind == unknownKind {
		return v
	}
	if m.holdsPlace(v) {
		v = m.each(v, func(v value) value {
			if p, ok := v.(place); ok {
				if converted := m.convertObject(p, t, s); converted != nil {
					return converted
				}
				return m.derive(m.clockIn(p))
			}
			return v
		})
	}
	switch t.kind {
	case boolKind:
		if info := m.infoOf(v); info != nil && info.claim != nil {
			return v
		}
		return m.boolean(m.truth(v))
	case floatKind:
		// Fractions are not modelled, so arithmetic on one must not be folded as if it were whole.
		if i, ok := v.(integer); ok && len(i.Parts) == 0 && i.Const != 0 {
			return integer{Term: m.apply("real", i.Term, linear.Term{})}
		}
	case intKind:
		if _, ok := v.(pointer); ok {
			return m.number(v)
		}
	}
	return m.adapt(v, t)
}

// adapt lets a pointer point to the type that it is used as.
func (m *machine) adapt(v value, t *typ) value {
	if !t.is(pointerKind) {
		return v
	}
	switch v := v.(type) {
	case *choice:
		return m.choose(v.when, m.adapt(v.yes, t), m.adapt(v.no, t))
	case integer, pointer:
		if info := m.infoOf(v); info != nil && (info.stream != nil || info.event != nil || info.handle != nil) {
			return v
		}
		if p, ok := m.toPointer(v, t.elem); ok {
			return p
		}
	}
	return v
}

func (m *machine) sizeofExpr(x *ir.Sizeof) value {
	operand := x.X
	if t := x.Type; t != nil && t.Kind == ir.Named && len(t.Path) == 1 && m.lookupType(t.Path) == nil {
		if n := (&ir.Name{Segment: t.Path[0]}); m.lookupValue(n) != nil {
			operand = n
		}
	} else if t != nil && t.Kind == ir.Array && t.Elem.Kind == ir.Named && len(t.Elem.Path) == 1 && m.lookupType(t.Elem.Path) == nil {
		operand = &ir.Index{X: &ir.Name{Segment: t.Elem.Path[0]}, At: &ir.Int{}}
	}
	if operand == nil {
		return integer{Term: m.sizeOf(m.resolveType(x.Type))}
	}
	if n, ok := operand.(*ir.Name); ok && m.lookupValue(n) == nil {
		return integer{Term: m.sizeOf(m.resolveType(&ir.Type{Path: append(slices.Clone(n.Scope), n.Segment)}))}
	}
	return integer{Term: m.sizeOf(m.frame.typeOfExpr(operand))}
}
