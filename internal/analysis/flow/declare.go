package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// sizedType resolves a variable's type, and takes an array's length from its initializer if none is stated.
func (m *machine) sizedType(v *ir.Var) *typ {
	t := m.resolveType(v.Type)
	if items, ok := v.Init.(*ir.List); ok && t.is(arrayKind) && t.length == nil && len(items.Items) > 0 {
		sized := *t
		sized.length = &constArg{value: int64(len(items.Items))}
		return &sized
	}
	return t
}

// declare makes a local variable. Its value is given for the variable of a range-based loop.
func (m *machine) declare(v *ir.Var, given value) {
	f, s := m.frame, at(v)
	if v.Storage == ir.Static || v.Storage == ir.Extern {
		if known := m.statics[m.staticKey(v)]; known != nil {
			f.bind(v.Name, known)
			return
		}
	}
	t := m.sizedType(v)
	if v.Storage == ir.Static && !isConstant(v.Type) || v.Storage == ir.Extern {
		m.declareStatic(v, t)
		return
	}
	if given == nil && v.Init != nil {
		given = m.eval(v.Init)
	} else if given == nil && len(v.Args) == 1 && (t == nil || t.is(referenceKind)) {
		given = m.eval(v.Args[0])
	}
	var bound value
	if given == nil {
		p := m.local(v.Name, t)
		m.initialize(p, v, s)
		bound = p
	} else {
		bound = m.bindValue(v.Name, t, given, s, true)
	}
	f.bind(v.Name, bound)
	for i, id := range v.Bindings {
		f.bind(id, m.each(bound, func(object value) value { return m.component(object, i) }))
	}
}

func (m *machine) local(id name.ID, t *typ) place {
	p := place{block: m.newVariable(id), typ: t}
	if p.block.isArray = t.is(arrayKind); t != nil && (!p.block.isArray || t.length != nil) {
		p.block.size = graph.SizeOf(m.sizeOf(t))
	}
	if m.kernel == nil {
		m.frame.objects = append(m.frame.objects, p)
	}
	return p
}

// bindValue returns what a variable or parameter of type t denotes when it is initialized with v.
func (m *machine) bindValue(id name.ID, t *typ, v value, s site, constructs bool) value {
	p, isPlace := v.(place)
	wanted := t.referent()
	untyped := wanted == nil || wanted.kind == unknownKind
	if isPlace && t.is(containerKind) && t.container.kind == ownerKind && p.typ.is(containerKind) && m.node(p).moved {
		// Ownership passes to the variable, and the source is left empty.
		made := m.local(id, t)
		m.assignContainer(made, p, s)
		m.fill(p, nil, s)
		m.node(p).released = false
		return made
	}
	if isPlace && m.isObject(p) && m.node(p).temporary && (untyped || wanted.kind == p.typ.kindOrUnknown() && m.sema.fits(p.typ, wanted)) {
		// The temporary becomes the variable.
		if cell := m.node(p); constructs {
			cell.temporary, cell.moved, cell.released = false, false, false
			cell.variable, cell.label, cell.scope = true, id, m.frame.graph
			m.frame.objects = append(m.frame.objects, p)
		}
		return p
	}
	if t.is(referenceKind) && m.holdsPlace(v) && (untyped || !isPlace || m.sema.fits(m.typeOf(p), wanted)) {
		if isPlace && !untyped && !p.typ.is(classKind) && !p.typ.is(arrayKind) && !p.typ.is(containerKind) {
			p.typ = wanted
			return p
		}
		if isPlace && wanted.is(classKind) && m.node(p).class != nil && p.typ.is(classKind) && p.typ.class.Decl != wanted.class.Decl && len(wanted.args) == 0 {
			p.typ = wanted // a method that is not virtual goes by the reference's type
			return p
		}
		return v
	}
	if isPlace && p.typ.is(arrayKind) || !m.holdsObject(v) {
		v = m.load(v, s)
	}
	if untyped && (wanted == nil || m.holdsObject(v)) {
		if wanted = m.typeOf(v); wanted != nil && wanted.volatile {
			wanted = nil
		}
	}
	made := m.local(id, wanted)
	if _, isList := v.(*list); m.holdsObject(v) && !wanted.is(pointerKind) && !wanted.isNumber() && !wanted.is(streamKind) && !wanted.is(eventKind) ||
		wanted.is(classKind) || wanted.is(containerKind) || wanted.is(arrayKind) || isList && wanted.kindOrUnknown() == unknownKind && wanted != nil {
		if !constructs && m.holdsObject(v) && m.sema.fits(m.typeOf(v), wanted) {
			// A parameter is a plain copy. It is destroyed only where the class has nothing that makes copying safe.
			made.block.released = !isPlace || !sameType(p.typ, wanted) || !m.copiesNaively(wanted)
			m.each(v, func(v value) value { m.copyObject(made, v, s); return nil })
		} else {
			m.each(v, func(v value) value { m.construct(made, []value{v}, s); return nil })
		}
		return made
	}
	v = m.convert(v, wanted, s)
	if m.poke(made, v); !constructs {
		made.block.val = v // a parameter remembers that it was given a literal zero
	}
	return made
}

func (m *machine) holdsObject(v value) (holds bool) {
	alternatives(v, func(v value) {
		p, ok := v.(place)
		holds = holds || ok && m.isObject(p)
	})
	return holds
}

// staticLocal identifies a static variable, of which each instance of a template has its own.
type staticLocal struct {
	*ir.Var
	arguments string
}

func (m *machine) staticKey(v *ir.Var) staticLocal {
	var args []argument
	if m.frame.class != nil {
		args = slices.Clone(m.frame.class.args)
	}
	for _, param := range m.frame.at.Template {
		args = append(args, m.frame.bindings.lookup(param.Name))
	}
	return staticLocal{v, string(appendKeys(nil, args))}
}

// declareStatic makes a static local. A number or handle may hold what an earlier call left; an object or buffer is taken to be made now.
func (m *machine) declareStatic(v *ir.Var, t *typ) {
	p := place{block: m.newRegion(v.Name, entryState), typ: t}
	p.block.variable, p.block.memory, p.block.isArray = true, graph.Pageable, t.is(arrayKind)
	p.block.static, m.statics[m.staticKey(v)] = true, p
	m.frame.bind(v.Name, p)
	_, computed := v.Init.(*ir.Call)
	if v.Storage == ir.Static && (m.program || computed || t.is(pointerKind) || t.is(classKind) || t.is(containerKind)) {
		m.persistent++
		p.block.contents, p.block.zeroed, p.block.born = freshState, !t.is(classKind), m.guard
		m.initialize(p, v, at(v))
		m.persistent--
	}
}

// initialize runs a declaration's initializer on the place that it declares.
func (m *machine) initialize(p place, v *ir.Var, s site) {
	args := m.arguments(v.Args)
	if v.Init != nil {
		args = []value{m.eval(v.Init)}
	}
	if len(args) > 0 || !p.typ.isNumber() && !p.typ.is(pointerKind) && !p.typ.is(streamKind) && !p.typ.is(eventKind) {
		m.construct(p, args, s)
	}
}
