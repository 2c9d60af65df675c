package model

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (m *Runtime) DestroyContainer(p heap.Place, s interp.Site) {
	cell, t := m.Node(p), p.Type
	held := cell.Field(heap.DataName)
	switch {
	case t.Container.Kind == sema.FixedArray:
		m.Destroy(heap.Place{Block: cell, Offset: linear.Term{}, Type: &sema.Type{Kind: sema.Array, Elem: t.Elem, Length: t.Length}}, s)
	case t.Container.Kind == sema.Box && t.Elem.Is(sema.ClassKind) && held != nil && held.Class != nil:
		m.Destroy(heap.Place{Block: held, Type: t.Elem}, s)
		held.Class = nil
	case t.Container.Kind == sema.Tuple:
		for i, id := range slices.Backward(heap.TupleFields) {
			if part := cell.Field(id); part != nil && part.CopyOf == nil {
				m.destroyElement(heap.Place{Block: part, Type: t.TypeArg(i)}, s)
			}
		}
	case held == nil || held.Val == nil:
	case t.Container.Kind == sema.Map && cell.CopyOf == nil && !cell.Copied:
		if data, ok := m.Narrow(held.Val, m.Guard).(heap.Pointer); ok {
			m.destroyElements(t, data, s)
		}
	case t.Container.Kind == sema.UniqueOwner || t.Container.Kind == sema.SharedOwner && cell.CopyOf == nil && !cell.Copied:
		m.Each(m.Narrow(held.Val, m.Guard), func(v heap.Value) heap.Value { m.destroyOwned(p, v, s); return nil })
	case t.Container.Kind == sema.SharedOwner && cell.CopyOf == nil:
		// Whether this is the last owner is not known.
		if owned, ok := m.Narrow(held.Val, m.Guard).(heap.Pointer); ok && owned.Type.Is(sema.ClassKind) {
			m.UnknownCall(0, []heap.Value{owned}, s)
		}
	case t.Container.Kind == sema.Sequence:
		if data, ok := m.Narrow(held.Val, m.Guard).(heap.Pointer); ok {
			m.destroySequence(p, data, s)
		}
	}
}

func (m *Runtime) destroyOwned(owner heap.Place, v heap.Value, s interp.Site) {
	deleter := m.Node(owner).Field(heap.CallName)
	switch t := owner.Type.TypeArg(1); {
	case heap.IsZero(v) && (owner.Type.Container.Kind != sema.SharedOwner || deleter == nil):
	case deleter != nil && deleter.Val != nil:
		m.CallValue(deleter.Val, []heap.Value{v}, s)
	case t.Is(sema.ClassKind):
		m.CallValue(heap.Place{Block: m.NewVariable(0), Type: t}, []heap.Value{v}, s)
	case t == nil:
		m.DeleteObject(v, s)
	}
}

func (m *Runtime) destroyElement(element heap.Value, s interp.Site) {
	if p, ok := element.(heap.Place); ok && (p.Type.Is(sema.ClassKind) || p.Type.Is(sema.ContainerKind)) && m.Node(p).Written {
		m.Destroy(p, s)
		m.Node(p).Written = false
	}
}

func (m *Runtime) destroyElements(t *sema.Type, data heap.Pointer, s interp.Site) {
	if (t.Elem.Is(sema.ClassKind) || t.Elem.Is(sema.ContainerKind)) && data.Block.Written {
		for _, cell := range slices.Backward(append([]*heap.Block{data.Block}, data.Block.Children...)) {
			if !cell.IsField {
				m.destroyElement(heap.Place{Block: cell, Type: t.Elem}, s)
			}
		}
	}
}

func (m *Runtime) destroySequence(p heap.Place, data heap.Pointer, s interp.Site) {
	t := p.Type
	m.destroyElements(t, data, s)
	if data.Block.Memory == graph.Pageable || data.Block.Memory == graph.UnknownMemory {
		m.Release(data.Block, s)
		return
	}
	op := &graph.Op{Kind: graph.Free, Name: t.Name.String(), Library: true, Blocking: true, Implied: true}
	op.Accesses = []graph.Access{m.AccessTo(data, data.Block.Size, 0)}
	m.Emit(s, op)
}
