package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// endLives destroys objects in reverse order, on all paths that made them and have not ended since.
func (m *Machine) endLives(objects []heap.Place, temporaries bool, s Site) {
	if m.Device != nil {
		return
	}
	guard := m.Guard
	for _, p := range slices.Backward(objects) {
		cell := m.Node(p)
		plain := !cell.Exposed && !p.Type.Is(sema.ClassKind) && !p.Type.Is(sema.ContainerKind) && !p.Type.Is(sema.Array)
		if plain || cell.Released || cell.Temporary != temporaries && !cell.Moved {
			continue
		}
		f := m.Frame
		leaving := m.Conds.Or(m.Conds.Or(guard, f.returnedIf), m.Conds.Or(f.breaks, f.continues))
		if m.Guard = m.Conds.And(m.Conds.And(cell.Born, m.Alive), leaving); m.Guard != cond.False {
			m.Destroy(p, s)
			m.Release(cell, s)
		}
	}
	m.Guard = guard
}

// Release notes the end of host memory that queued work has used.
func (m *Machine) Release(b *heap.Block, s Site) {
	if m.AskAbout(b, heap.AskExposed); b.Exposed {
		m.Emit(s, &graph.Op{Kind: graph.Free, Accesses: []graph.Access{m.AccessTo(heap.Pointer{Block: b}, b.Size, graph.Write)}})
	}
}

func (m *Machine) Destroy(p heap.Place, s Site) {
	if m.Depth > sema.MostLookupDepth {
		return
	}
	m.step()
	m.Depth++
	defer func() { m.Depth-- }()
	switch t := p.Type; {
	case t.Is(sema.Array) && (t.Elem.Is(sema.ClassKind) || t.Elem.Is(sema.ContainerKind)):
		for i := m.FollowedCount(m.LengthOf(t)) - 1; i >= 0; i-- {
			m.Destroy(heap.Place(m.Advance(heap.Pointer{Block: p.Block, Offset: p.Offset, Type: t.Elem}, linear.Of(i))), s)
		}
	case t.Is(sema.ContainerKind):
		m.library.DestroyContainer(p, s)
	case t.Is(sema.ClassKind):
		const emptyBody = 2
		target, ok := m.Pick(m.Resolver.Special(m.Frame.At.Unit, t, skeleton.Destructor), nil, nil)
		if ok && len(target.Body) > emptyBody {
			target.This = &p
			m.calls.Enter(target, nil, s)
		} else if ok {
			m.NoteRead(target.Decl)
		}
		for _, field := range slices.Backward(m.Node(p).Children) {
			if field.IsField && field.Decl != nil && field.Decl.Class == t.Class.Decl {
				m.Destroy(heap.Place{Block: field, Type: field.DeclaredType}, s)
			}
		}
		for _, base := range slices.Backward(m.Resolver.BasesOf(t)) {
			m.Destroy(heap.Place{Block: p.Block, Offset: p.Offset, Type: base}, s)
		}
	}
}

func (m *Machine) newObject(x *ir.New) heap.Value {
	t, s := m.resolveType(x.Type), At(x)
	var count graph.Size
	if x.Count != nil {
		count = graph.SizeOf(m.Number(m.Rvalue(x.Count)).Term)
	}
	if len(x.Placement) == 0 || isNothrow(x.Placement[0]) {
		return m.AllocateObject(t, count, m.Arguments(x.Args), s)
	}
	placement, args := m.Arguments(x.Placement), m.Arguments(x.Args)
	return m.Each(m.Load(placement[0], s), func(where heap.Value) heap.Value {
		p, ok := m.ToPointer(where, t)
		if _, isObject := where.(heap.Place); !ok || isObject || len(placement) > 1 {
			p = heap.Pointer{Block: m.NewRegion(0, heap.FreshState), Type: t} // from an arena, whose kind of memory is not known
		}
		if !count.Known && p.Block.Root().Memory != graph.DeviceMemory {
			m.Construct(heap.Place(p), args, s)
		}
		return p
	})
}

func isNothrow(x ir.Expr) bool {
	n, ok := x.(*ir.Name)
	return ok && n.Name.String() == "nothrow"
}

// AllocateObject makes an object on the heap, or an array if the count is known, through the class's own operator new.
func (m *Machine) AllocateObject(t *sema.Type, count graph.Size, args []heap.Value, s Site) heap.Pointer {
	size := m.SizeOf(t)
	if count.Known {
		size = m.Multiply(size, count.Term)
	}
	p := heap.Pointer{Block: m.NewRegion(0, heap.FreshState), Type: t}
	p.Block.Memory, p.Block.Size, p.Block.Made = graph.Pageable, graph.SizeOf(size), m.Span(s)
	id := operatorNew
	if count.Known {
		id = name.Of("operatornew[]")
	}
	if found, owner := m.Resolver.Member(t, id); len(found) > 0 {
		p.Block.Memory = graph.UnknownMemory
		if own, ok := m.ToPointer(m.Load(m.CallDeclared(heap.Place(p), found, owner, ir.Segment{Name: id}, []heap.Value{heap.Integer{Term: size}}, s), s), t); ok {
			p = own
		}
	}
	switch object := t.Is(sema.ClassKind) || t.Is(sema.ContainerKind); {
	case count.Known && object:
		m.Construct(heap.Place{Block: p.Block, Offset: p.Offset, Type: &sema.Type{Kind: sema.Array, Elem: t, Length: m.AsLength(count.Term)}}, nil, s)
	case !count.Known && (object || len(args) > 0):
		m.Construct(heap.Place(p), args, s)
	}
	return p
}

func (m *Machine) DeleteObject(v heap.Value, s Site) {
	p, ok := m.ToPointer(v, nil)
	if !ok || p.Block.Released {
		return
	}
	if dynamic := m.dynamicType(heap.Place(p), p.Type.Is(sema.ClassKind) && len(p.Type.Class.Unit.Subclasses(p.Type.Class.Decl)) > 0); dynamic != nil {
		p.Type = dynamic
	}
	m.Destroy(heap.Place(p), s)
	if found, owner := m.Resolver.Member(p.Type, operatorDelete); len(found) > 0 {
		m.CallDeclared(heap.Place(p), found, owner, ir.Segment{Name: operatorDelete}, []heap.Value{p}, s)
	} else {
		m.Release(p.Block, s)
	}
}

// copiesNaively reports whether a class releases something in its destructor, and says nothing about copies.
func (m *Machine) copiesNaively(t *sema.Type) bool {
	if !t.Is(sema.ClassKind) || m.Device != nil || len(t.Class.Bases) > 0 {
		return false
	}
	destroys := false
	for _, d := range t.Class.Members {
		own := d.Role == skeleton.Constructor && slices.ContainsFunc(d.Params, func(word token.Token) bool { return word.Text == t.Name })
		if own || d.Kind == skeleton.Variable && d.Variable() != nil && len(d.Variable().Type.Path) > 1 {
			return false // a member such as a shared_ptr may count the copies
		}
		destroys = destroys || d.Role == skeleton.Destructor
	}
	return destroys
}
