package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// elementsOf returns the length of what a range-based loop runs over, and a way to reach each element.
func (m *Machine) elementsOf(v heap.Value, s Site) (linear.Term, func(linear.Term) heap.Value) {
	if l, ok := v.(*heap.List); ok {
		return linear.Of(int64(len(l.Items))), func(i linear.Term) heap.Value {
			if n, ok := i.Value(); ok && n < int64(len(l.Items)) {
				return l.Items[n]
			}
			return m.Unknown()
		}
	}
	p, ok := m.Narrow(v, m.Guard).(heap.Place)
	switch {
	case ok && p.Type.Is(sema.ContainerKind) && p.Type.Container.Kind != sema.Map:
		return m.library.Count(p), func(i linear.Term) heap.Value { return m.library.Element(p, i, s) }
	case ok && p.Type.Is(sema.Array) && p.Type.Length != nil:
		return m.LengthOf(p.Type).Term, func(i linear.Term) heap.Value {
			return heap.Place(m.Advance(heap.Pointer{Block: p.Block, Offset: p.Offset, Type: p.Type.Elem}, i))
		}
	case ok && p.Type.Is(sema.ClassKind):
		begin := m.Load(m.CallMember(p, ir.Segment{Name: name.Of("begin")}, nil, s), s)
		if start, ok := begin.(heap.Pointer); ok {
			end := m.Load(m.CallMember(p, ir.Segment{Name: name.Of("end")}, nil, s), s)
			return m.Number(m.Arithmetic("-", end, start)).Term, func(i linear.Term) heap.Value { return heap.Place(m.Advance(start, i)) }
		}
	}
	items := heap.Pointer{Block: m.NewRegion(0, heap.OpaqueState)}
	return m.Unknown().Term, func(i linear.Term) heap.Value { return heap.Place(m.Advance(items, i)) }
}
