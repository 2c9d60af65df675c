package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// endLives destroys objects in reverse order, on all paths that made them and have not ended since.
func (m *machine) endLives(objects []place, temporaries bool, s site) {
	if m.kernel != nil {
		return
	}
	guard := m.guard
	for _, p := range slices.Backward(objects) {
		cell := m.node(p)
		plain := !cell.exposed && !p.typ.is(classKind) && !p.typ.is(containerKind) && !p.typ.is(arrayKind)
		if plain || cell.released || cell.temporary != temporaries && !cell.moved {
			continue
		}
		f := m.frame
		leaving := m.conds.Or(m.conds.Or(guard, f.returnedIf), m.conds.Or(f.breaks, f.continues))
		if m.guard = m.conds.And(m.conds.And(cell.born, m.alive), leaving); m.guard != cond.False {
			m.destroy(p, s)
			m.release(cell, s)
		}
	}
	m.guard = guard
}

// release notes the end of host memory that queued work has used.
func (m *machine) release(b *block, s site) {
	if b.exposed {
		m.emit(s, &graph.Op{Kind: graph.Free, Accesses: []graph.Access{m.accessTo(pointer{block: b}, b.size, graph.Write)}})
	}
}

func (m *machine) destroy(p place, s site) {
	if m.depth > mostLookupDepth {
		return
	}
	m.step()
	m.depth++
	defer func() { m.depth-- }()
	switch t := p.typ; {
	case t.is(arrayKind) && (t.elem.is(classKind) || t.elem.is(containerKind)):
		for i := m.followedCount(m.lengthOf(t)) - 1; i >= 0; i-- {
			m.destroy(place(m.advance(pointer{p.block, p.offset, t.elem}, linear.Of(i))), s)
		}
	case t.is(containerKind):
		m.destroyContainer(p, s)
	case t.is(classKind):
		if target, ok := m.pick(m.sema.special(m.frame.at.Unit, t, skeleton.Destructor), nil, nil); ok && (target.Touches() || holdsCallable(m.node(p)) || m.isWorthEnding(target, p)) {
			target.this = &p
			m.enter(target, nil, s)
		}
		for _, field := range slices.Backward(m.node(p).children) {
			if field.isField && field.decl != nil && field.decl.Class == t.class.Decl {
				m.destroy(place{block: field, typ: field.declaredType}, s)
			}
		}
		for _, base := range slices.Backward(m.sema.basesOf(t)) {
			m.destroy(place{p.block, p.offset, base}, s)
		}
	}
}

func (m *machine) newObject(x *ir.New) value {
	t, s := m.resolveType(x.Type), at(x)
	var count graph.Size
	if x.Count != nil {
		count = graph.SizeOf(m.number(m.rvalue(x.Count)).Term)
	}
	if len(x.Placement) == 0 || isNothrow(x.Placement[0]) {
		return m.allocateObject(t, count, m.arguments(x.Args), s)
	}
	placement, args := m.arguments(x.Placement), m.arguments(x.Args)
	return m.each(m.load(placement[0], s), func(where value) value {
		p, ok := m.toPointer(where, t)
		if _, isObject := where.(place); !ok || isObject || len(placement) > 1 {
			p = pointer{block: m.newRegion(0, freshState), typ: t} // from an arena, whose kind of memory is not known
		}
		if !count.Known && p.block.root().memory != graph.DeviceMemory {
			m.construct(place(p), args, s)
		}
		return p
	})
}

func isNothrow(x ir.Expr) bool {
	n, ok := x.(*ir.Name)
	return ok && n.Name.String() == "nothrow"
}

// allocateObject makes an object on the heap, or an array if the count is known, through the class's own operator new.
func (m *machine) allocateObject(t *typ, count graph.Size, args []value, s site) pointer {
	size := m.sizeOf(t)
	if count.Known {
		size = m.multiply(size, count.Term)
	}
	p := pointer{block: m.newRegion(0, freshState), typ: t}
	p.block.memory, p.block.size, p.block.made = graph.Pageable, graph.SizeOf(size), m.span(s)
	id := operatorNew
	if count.Known {
		id = name.Of("operatornew[]")
	}
	if found, owner := m.sema.member(t, id); len(found) > 0 {
		p.block.memory = graph.UnknownMemory
		if own, ok := m.toPointer(m.load(m.callDeclared(place(p), found, owner, ir.Segment{Name: id}, []value{integer{Term: size}}, s), s), t); ok {
			p = own
		}
	}
	switch object := t.is(classKind) || t.is(containerKind); {
	case count.Known && object:
		m.construct(place{p.block, p.offset, &typ{kind: arrayKind, elem: t, length: m.asLength(count.Term)}}, nil, s)
	case !count.Known && (object || len(args) > 0):
		m.construct(place(p), args, s)
	}
	return p
}

func (m *machine) deleteObject(v value, s site) {
	p, ok := m.toPointer(v, nil)
	if !ok || p.block.released {
		return
	}
	if dynamic := m.node(place(p)).class; dynamic != nil {
		p.typ = dynamic
	}
	m.destroy(place(p), s)
	if found, owner := m.sema.member(p.typ, operatorDelete); len(found) > 0 {
		m.callDeclared(place(p), found, owner, ir.Segment{Name: operatorDelete}, []value{p}, s)
	} else {
		m.release(p.block, s)
	}
}

// copiesNaively reports whether a class releases something in its destructor, and says nothing about copies.
func (m *machine) copiesNaively(t *typ) bool {
	if !t.is(classKind) || m.kernel != nil || len(t.class.Bases) > 0 {
		return false
	}
	destroys := false
	for _, d := range t.class.Members {
		own := d.Role == skeleton.Constructor && slices.ContainsFunc(d.Params, func(word token.Token) bool { return word.Text == t.name })
		if own || d.Kind == skeleton.Variable && d.Variable() != nil && len(d.Variable().Type.Path) > 1 {
			return false // a member such as a shared_ptr may count the copies
		}
		destroys = destroys || d.Role == skeleton.Destructor
	}
	return destroys
}
