package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (m *Machine) cast(v heap.Value, t *sema.Type, s Site) heap.Value {
	switch {
	case t.Is(sema.Reference):
		return m.Each(v, func(v heap.Value) heap.Value {
			if p, ok := v.(heap.Place); ok && t.Elem != nil && t.Elem.Kind != sema.Unknown {
				p.Type = t.Elem
				return p
			}
			return v
		})
	case t.Is(sema.Void):
		return nil
	case t.Is(sema.ClassKind), t.Is(sema.ContainerKind):
		return m.Temporary(t, []heap.Value{v}, s)
	}
	return m.Convert(m.Load(v, s), t, s)
}

// Convert gives a loaded value a type other than a class.
func (m *Machine) Convert(v heap.Value, t *sema.Type, s Site) heap.Value {
	if l, ok := v.(*heap.List); ok && !l.Pack && t != nil && t.Kind != sema.Unknown {
		if v = heap.Int(0); len(l.Items) > 0 {
			v = m.Load(l.Items[0], s)
		}
	}
	if t == nil || t.Kind == sema.Unknown {
		return v
	}
	if m.HoldsPlace(v) {
		v = m.Each(v, func(v heap.Value) heap.Value {
			if p, ok := v.(heap.Place); ok {
				if converted := m.ConvertObject(p, t, s); converted != nil {
					return converted
				}
				return m.Derive(m.ClockIn(p))
			}
			return v
		})
	}
	switch t.Kind {
	case sema.Bool:
		if info := m.InfoOf(v); info != nil && info.Claim != nil {
			return v
		}
		return m.Boolean(m.truth(v))
	case sema.Float:
		// Fractions are not modelled, so arithmetic on one must not be folded as if it were whole.
		if i, ok := v.(heap.Integer); ok && len(i.Parts) == 0 && i.Const != 0 {
			return heap.Integer{Term: m.Apply("real", i.Term, linear.Term{})}
		}
	case sema.Int:
		if _, ok := v.(heap.Pointer); ok {
			return m.Number(v)
		}
	}
	return m.Adapt(v, t)
}

func (m *Machine) sizeofExpr(x *ir.Sizeof) heap.Value {
	operand := x.X
	if t := x.Type; t != nil && t.Kind == ir.Named && len(t.Path) == 1 && m.LookupType(t.Path) == nil {
		if n := (&ir.Name{Segment: t.Path[0]}); m.LookupValue(n) != nil {
			operand = n
		}
	} else if t != nil && t.Kind == ir.Array && t.Elem.Kind == ir.Named && len(t.Elem.Path) == 1 && m.LookupType(t.Elem.Path) == nil {
		operand = &ir.Index{X: &ir.Name{Segment: t.Elem.Path[0]}, At: &ir.Int{}}
	}
	if operand == nil {
		return heap.Integer{Term: m.SizeOf(m.resolveType(x.Type))}
	}
	if n, ok := operand.(*ir.Name); ok && m.LookupValue(n) == nil {
		return heap.Integer{Term: m.SizeOf(m.resolveType(&ir.Type{Path: append(slices.Clone(n.Scope), n.Segment)}))}
	}
	return heap.Integer{Term: m.SizeOf(m.Frame.TypeOfExpr(operand))}
}

// ToPointer is asAddress, with an object's conversion function.
func (m *Machine) ToPointer(v heap.Value, elem *sema.Type) (heap.Pointer, bool) {
	if p, ok := m.Narrow(v, m.Guard).(heap.Place); ok {
		if converted := m.ConvertObject(p, sema.PointerTo(elem), Site{}); converted != nil {
			return m.ToPointer(converted, elem)
		}
	}
	return m.AsAddress(v, elem)
}
