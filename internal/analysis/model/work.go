package model

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// The work that a model queues, and the memory that it says the work uses.

// uses is what the intrinsics reads, writes and the like return. It only travels to the work that it is an argument of.
type uses struct {
	operands []operand
	functor  heap.Value
	count    graph.Size
}

func (*uses) IsValue() {}

var bytesName = name.Of("bytes")

// extentOf returns the memory that a pointer, or an object of a model's class, stands for.
func (m *Runtime) extentOf(v heap.Value) (heap.Pointer, graph.Size, bool) {
	object, isObject := v.(heap.Place)
	if !isObject {
		p, ok := v.(heap.Pointer)
		return p, graph.Size{}, ok
	}
	field, ok := m.modelField(object, object.Type, sema.Pointer)
	if !ok {
		return heap.Pointer{}, graph.Size{}, false
	}
	p, ok := m.ToPointer(m.Narrow(m.Peek(field), m.Guard), nil)
	var size graph.Size
	if found, _ := m.Resolver.Member(object.Type, bytesName); ok && len(found) > 0 {
		size.Term = m.Number(m.Load(m.FieldNamed(object, bytesName), interp.Site{})).Term
		// A size of which nothing is known says something only as that of the whole buffer.
		_, lone := size.Term.Symbol()
		size.Known = !lone || p.Block.Size.Known && p.Block.Size.Term.Equal(size.Term)
	}
	return p, size, ok
}

// modelField returns the first field of a kind that a model gives an object, in its class t or a base.
func (m *Runtime) modelField(object heap.Place, t *sema.Type, kind sema.Kind) (heap.Place, bool) {
	if !t.Is(sema.ClassKind) {
		return heap.Place{}, false
	}
	for _, d := range t.Class.Members {
		if d.Kind != skeleton.Variable || d.Piece.Model == nil {
			continue
		}
		if field, ok := m.FieldNamed(object, d.Name).(heap.Place); ok && field.Type.Is(kind) {
			return field, true
		}
	}
	for _, base := range m.Resolver.BasesOf(t) {
		if field, ok := m.modelField(object, base, kind); ok {
			return field, true
		}
	}
	return heap.Place{}, false
}

func using(mode graph.Mode) func(*Runtime, intrinsicCall) heap.Value {
	return func(m *Runtime, c intrinsicCall) heap.Value {
		given, u := m.value(c, 0), &uses{}
		targets := []heap.Value{given}
		if l, ok := given.(*heap.List); ok {
			targets = l.Items
		}
		for _, target := range targets {
			p, size, ok := m.extentOf(target)
			if len(c.args) > 1 {
				size = graph.SizeOf(m.Number(m.value(c, 1)).Term)
			}
			if ok {
				u.operands = append(u.operands, operand{Pointer: p, size: size, mode: mode})
			}
		}
		return u
	}
}

func (m *Runtime) runs(c intrinsicCall) heap.Value {
	u := &uses{functor: m.value(c, 0)}
	if len(c.args) > 1 {
		u.count = graph.SizeOf(m.Number(m.value(c, 1)).Term)
	}
	return u
}

// eachPointer lists the pointers that an array is known to hold. Of an array of arrays, it cannot tell where a row ends.
func (m *Runtime) eachPointer(c intrinsicCall) heap.Value {
	all := &heap.List{}
	start, ok := m.value(c, 0).(heap.Pointer)
	if declared := start.Block; !ok || !start.Offset.IsZero() || declared.DeclaredType.Is(sema.Array) && declared.DeclaredType.Elem.Is(sema.Array) {
		return all
	}
	m.AskAbout(start.Block, heap.AskContents)
	for _, cell := range append([]*heap.Block{start.Block}, start.Block.Children...) {
		if p, ok := m.Narrow(cell.Val, m.Guard).(heap.Pointer); ok && !cell.IsField && len(all.Items) < heap.MostAccesses {
			all.Items = append(all.Items, p)
		}
	}
	return all
}

func (m *Runtime) usesFrom(c intrinsicCall, first int) (all []*uses) {
	for i := first; i < len(c.args); i++ {
		if u, ok := m.value(c, i).(*uses); ok {
			all = append(all, u)
		}
	}
	return all
}

func (m *Runtime) modelledWork(c intrinsicCall, tentative bool) heap.Value {
	if m.Device != nil {
		return nil
	}
	all := m.usesFrom(c, 1)
	return m.Each(m.streamAt(c, 0), func(in heap.Value) heap.Value {
		op := &graph.Op{Kind: graph.Kernel, Partial: true, Tentative: tentative}
		m.SetStream(op, in)
		for _, u := range all {
			op.Accesses = append(op.Accesses, m.accessesOf(u, c.Site)...)
		}
		m.Emit(c.Site, op)
		return nil
	})
}

func (m *Runtime) accessesOf(u *uses, s interp.Site) (accesses []graph.Access) {
	if _, isFunction := u.functor.(*sema.Function); u.functor != nil && !isFunction && !m.IsNumeric(u.functor) {
		return m.RunFunctor(u.functor, func() heap.Value { return heap.Integer{Term: m.eachIndex(u.count)} }, s)
	}
	for _, o := range u.operands {
		if o.Block.Root().Memory == graph.Pageable {
			// The library can only copy it, or use it at once.
			if o.mode != graph.Read {
				m.Forget(o.Block, false)
			}
			continue
		}
		a := m.Expose(o.Pointer, o.size, o.mode)
		if !o.size.Known {
			a.Shape = max(a.Shape, graph.Sparse)
		}
		accesses = append(accesses, a)
	}
	return accesses
}

func (m *Runtime) hostWork(c intrinsicCall) heap.Value {
	for _, u := range m.usesFrom(c, 0) {
		for _, o := range u.operands {
			if o.Block.Root().Memory != graph.DeviceMemory {
				m.Use(o.Pointer, o.size, o.mode, c.Site, "")
			}
			if o.mode.Changes() {
				m.Forget(o.Block, false)
			}
		}
	}
	return nil
}
