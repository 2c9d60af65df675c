package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// temporary evaluates T(args).
func (m *machine) temporary(t *typ, args []value, s site) value {
	switch {
	case t == nil || t.kind == unknownKind && len(args) != 1 && t.name != dim3Name:
		return m.unknownCall(0, args, s)
	case t.kind != classKind && t.kind != containerKind && t.kind != arrayKind && t.name != dim3Name:
		if len(args) == 0 {
			return constant(0)
		}
		if _, isList := args[0].(*list); isList && t.kind == unknownKind {
			break
		}
		return m.convert(m.load(args[0], s), t, s)
	case len(args) == 1:
		if p, ok := args[0].(place); ok && m.isObject(p) && m.node(p).temporary && m.sema.fits(p.typ, t) {
			return p
		}
	}
	p := place{block: m.newRegion(0, freshState), typ: t}
	p.block.temporary, p.block.memory, p.block.scope = true, graph.Pageable, m.frame.graph
	m.construct(p, args, s)
	m.frame.temps = append(m.frame.temps, p)
	return p
}

var (
	dim3Name = name.Of("dim3")
	axes     = []name.ID{name.Of("x"), name.Of("y"), name.Of("z")}
)

// construct initializes the object at a place.
func (m *machine) construct(p place, args []value, s site) {
	var braces *list
	if len(args) == 1 {
		if braces, _ = args[0].(*list); braces != nil {
			args = braces.items
		}
	}
	t := p.typ
	switch m.step(); {
	case m.depth > mostLookupDepth:
	case t.is(arrayKind):
		m.constructArray(p, args, braces != nil, s)
	case t.is(containerKind):
		m.constructContainer(p, args, braces != nil, s)
	case t.is(classKind):
		m.depth++
		m.constructClass(p, args, braces, s)
		m.depth--
	case t.is(referenceKind):
		if len(args) == 1 {
			m.poke(place{block: m.node(p)}, m.each(args[0], m.addressValue))
		}
	case len(args) == 1 && m.holdsObject(args[0]) && t.kindOrUnknown() == unknownKind:
		m.each(args[0], func(v value) value { m.copyObject(p, v, s); return nil })
	case t != nil && t.name == dim3Name:
		for i, axis := range axes {
			size := value(constant(1))
			if i < len(args) {
				size = m.number(args[i])
			}
			m.poke(place{block: m.fieldOf(m.node(p), axis)}, size)
		}
	case t.kindOrUnknown() == unknownKind && t != nil && (len(args) != 1 || braces != nil || t.size == 0 && s.call == nil && m.isForeignClass(t, args)):
		m.constructForeign(p, args, braces, s)
	case len(args) == 0:
		m.poke(p, constant(0))
	default:
		m.poke(p, m.convert(m.load(args[0], s), t, s))
	}
}

// isForeignClass guesses whether T x(a), of an unknown T, runs a constructor that may use the stream or event a.
func (m *machine) isForeignClass(t *typ, args []value) bool {
	given := m.typeOf(args[0])
	return (given.is(streamKind) || given.is(eventKind)) && len(t.args) > 0
}

// constructForeign makes an object of a class from a missing header.
func (m *machine) constructForeign(p place, args []value, braces *list, s site) {
	cell := m.node(p)
	if braces != nil && (len(args) == 0 || len(args) == 1 && isZero(args[0]) || len(braces.fields) > 0) {
		cell.zeroed = true
		for i, id := range braces.fields {
			m.assign(place{block: m.fieldOf(cell, id)}, m.load(args[i], s), s)
		}
		return
	}
	if cell.contents = opaqueState; len(args) > 0 {
		m.unknownCall(p.typ.name, args, s)
	}
}

func (m *machine) addressValue(v value) value {
	if p, ok := v.(place); ok {
		return pointer(p)
	}
	held := m.newVariable(0)
	held.val = v
	return pointer{block: held}
}

func (m *machine) constructArray(p place, args []value, braces bool, s site) {
	elem, start := p.typ.elem, pointer{p.block, p.offset, p.typ.elem}
	if len(args) == 1 && !braces {
		if from, ok := args[0].(place); ok && from.typ.is(arrayKind) {
			m.copyCells(m.node(p), m.node(from), 1)
		}
		return
	}
	count := int64(len(args))
	if elem.is(classKind) || elem.is(containerKind) {
		count = max(count, m.followedCount(m.lengthOf(p.typ)))
	} else if braces && len(args) < mostCellsCopied && (len(args) > 0 || !elem.isNumber()) {
		p.block.zeroed = true
	}
	for i := range min(count, mostCellsCopied) {
		element := place(m.advance(start, linear.Of(i)))
		if i < int64(len(args)) {
			m.construct(element, args[i:i+1], s)
		} else {
			m.construct(element, nil, s)
		}
	}
	if count > mostCellsCopied {
		m.forget(p.block, false)
	}
}

// followedCount is how many elements of an array of objects are constructed and destroyed.
func (m *machine) followedCount(length graph.Size) int64 {
	if n, ok := m.sampleOf(length.Term); ok && length.Known && n <= mostSlots {
		return n
	}
	return unknownTurns
}

func (m *machine) constructClass(p place, args []value, braces *list, s site) {
	t, cell := p.typ, m.node(p)
	if cell.class == nil || !m.sema.derivesFrom(cell.class, t) {
		cell.class = t
	}
	if m.effort() > lavishSteps && m.kernel == nil && !t.class.Touches() && !m.carriesMemory(args) && !m.holdsObjects(args) && !classAllocates(t.class) {
		cell.contents = opaqueState
		return
	}
	var original place
	if len(args) == 1 {
		if from, ok := args[0].(place); ok && m.isObject(from) && m.sema.fits(from.typ, t) {
			original = from
		}
	}
	constructors := m.sema.special(m.frame.at.Unit, t, skeleton.Constructor)
	if original.block != nil {
		constructors = only(constructors, func(c definition) bool {
			params := c.Signature().Params
			return len(params) == 1 && params[0].Type.Kind == ir.Reference && len(params[0].Type.Elem.Path) > 0 &&
				params[0].Type.Elem.Path[len(params[0].Type.Elem.Path)-1].Name == t.name
		})
	}
	target, ok := m.pick(constructors, nil, args)
	declared := slices.ContainsFunc(t.class.MembersNamed(t.class.Name), func(d *index.Decl) bool { return d.Role == skeleton.Constructor })
	switch {
	case original.block != nil && (!ok || m.node(original).temporary && !m.node(original).moved):
		m.copyObject(p, original, s)
	case ok:
		target.this = &p
		if m.enter(target, args, s); len(target.Body) > smallFunction && !cell.written {
			cell.contents = opaqueState
		}
	case !declared && len(args) > 0 && len(m.sema.basesOf(t)) == 1 && m.sema.basesOf(t)[0].is(classKind) && (braces == nil || len(fieldsOf(t)) == 0):
		// It inherits its base's constructors.
		m.constructBase(p, m.sema.basesOf(t)[0], args, s)
		for _, d := range fieldsOf(t) {
			m.constructField(p, d, nil, s)
		}
	case declared && (len(args) > 0 || len(target.rivals) > 0), len(args) > 0 && braces == nil && len(m.sema.basesOf(t)) > 0:
		m.unresolved(target, t.name, args, s)
		cell.contents = opaqueState
	default:
		cell.zeroed = cell.zeroed || braces != nil
		m.constructFields(p, args, braces, s)
	}
}

func (m *machine) holdsObjects(args []value) bool {
	return slices.ContainsFunc(args, func(v value) bool {
		_, isList := v.(*list)
		return isList || m.typeOf(v).is(classKind)
	})
}

// allocates reports whether a class may hold memory or a clock reading that its constructor gives it.
func classAllocates(c *class) bool {
	return slices.ContainsFunc(c.MembersNamed(c.Name), func(d *index.Decl) bool {
		return d.Kind == skeleton.Function && slices.ContainsFunc(d.Mentions(), func(id name.ID) bool { return allocators[id] || tellingWords[id] })
	})
}

// constructFields initializes an object that has no constructor, from a list if one is given.
func (m *machine) constructFields(p place, args []value, braces *list, s site) {
	positional := braces != nil && len(braces.fields) == 0
	for _, base := range m.sema.basesOf(p.typ) {
		var own []value
		if positional && len(args) > 0 && base.is(classKind) && m.isAggregateFor(args[0], base) {
			own, args = args[:1], args[1:]
		}
		m.constructBase(p, base, own, s)
	}
	for i, d := range fieldsOf(p.typ) {
		if v := d.Variable(); positional && i < len(args) && v != nil && v.Type.Kind == ir.Array {
			args = m.withBraces(args, i, m.fieldType(d, p.typ))
		}
		if braces != nil && len(braces.fields) > 0 {
			i = slices.Index(braces.fields, d.Name)
		}
		if i >= 0 && i < len(args) {
			m.constructField(p, d, args[i:i+1], s)
		} else {
			m.constructField(p, d, nil, s)
		}
	}
}

func (m *machine) isAggregateFor(v value, base *typ) bool {
	_, isList := v.(*list)
	return isList || m.sema.derivesFrom(m.typeOf(v), base)
}

// withBraces gathers the arguments from i on that an array takes, if its own braces were left out.
func (m *machine) withBraces(args []value, i int, array *typ) []value {
	if array == nil {
		return args
	}
	length, known := m.lengthOf(array).Value()
	if _, isList := args[i].(*list); isList || !known || length < 1 || array.elem.isNumber() && array.elem.size == 1 {
		return args
	}
	end := i + int(min(length, int64(len(args)-i)))
	return slices.Concat(args[:i], []value{&list{items: args[i:end]}}, args[end:])
}

func (m *machine) constructBase(p place, base *typ, args []value, s site) {
	if base.is(classKind) || base.is(containerKind) {
		m.construct(place{p.block, p.offset, base}, args, s)
	} else if len(args) > 0 {
		m.unknownCall(base.name, args, s)
	}
}

// constructField initializes one field. Nil arguments mean that it was not mentioned.
func (m *machine) constructField(object place, d index.Found, args []value, s site) {
	v := d.Variable()
	if v == nil || args == nil && v.Init == nil && (v.Type.Kind == ir.Pointer || v.Type.Kind == ir.Named && builtinTypes[v.Type.Path[0].Name] != nil) {
		return
	}
	m.field(object, d, object.typ)
	cell := m.fieldOf(m.node(object), m.sema.fieldLabel(d, object.typ))
	field := place{block: cell, typ: cell.declaredType}
	if field.typ.is(classKind) && m.isNestedIn(object.block, field.typ) {
		return // a name that resolved to the wrong class: none can hold itself
	}
	if args != nil {
		m.split(args, mostSplits-1, func(args []value) value { m.construct(field, args, s); return nil })
		return
	}
	m.frame.place = m.frame.placeOf(s)
	m.within(scopeOf(d, object.typ), func() {
		m.frame.this = &object
		m.initialize(field, v, site{})
	})
}

func (m *machine) isNestedIn(b *block, t *typ) bool {
	for ; b != nil; b = b.owner {
		if b.class != nil && b.class.class.Decl == t.class.Decl && len(t.args) == 0 {
			return true
		}
	}
	return false
}

// initializeMembers runs a constructor's initializer list, and the defaults for what it leaves out.
func (m *machine) initializeMembers(this place, initializers []ir.Initializer) {
	argumentsFor := func(id name.ID) ([]value, site) {
		for _, init := range initializers {
			if init.Name == id {
				return m.arguments(init.Args), site{Node: init.Node}
			}
		}
		return nil, site{}
	}
	if args, s := argumentsFor(this.typ.name); args != nil {
		m.construct(this, args, s)
		return
	}
	fields := fieldsOf(this.typ)
	for i, base := range m.sema.basesOf(this.typ) {
		args, s := argumentsFor(base.name)
		if len(initializers) > 0 && args == nil && i == 0 && !slices.ContainsFunc(fields, func(d index.Found) bool { return d.Name == initializers[0].Name }) {
			args, s = argumentsFor(initializers[0].Name) // the base under an alias
		}
		m.constructBase(this, base, args, s)
	}
	for _, d := range fields {
		args, s := argumentsFor(d.Name)
		m.constructField(this, d, args, s)
	}
}

// copyObject copies an object field by field. A temporary is moved, so it is not destroyed as well.
func (m *machine) copyObject(to place, v value, s site) {
	from, ok := v.(place)
	switch {
	case ok && m.isObject(from) && m.sema.fits(from.typ, to.typ):
		m.touch(from, graph.Read, s)
		if m.kernel != nil && (m.isShared(to.block) || m.isShared(from.block)) {
			return
		}
		source := m.node(from)
		if from.typ.is(containerKind) && !source.temporary {
			m.readObject(from, s)
		}
		m.copyCells(m.node(to), source, flag(from.typ.is(containerKind) && from.typ.container.kind == arrayContainerKind))
		source.released = source.released || source.temporary
		if to.typ == nil || to.typ.kind == unknownKind {
			m.node(to).class = from.typ
		}
	case m.kernel != nil && m.isShared(to.block):
	default:
		if _, isList := v.(*list); isList || !m.isNumeric(v) {
			m.construct(to, []value{v}, s)
		} else {
			m.forget(m.node(to), true)
			m.node(to).clock = m.clockOf(v)
		}
	}
}

// readObject notes that all of an object is read, with the elements of a container.
func (m *machine) readObject(p place, s site) {
	m.touch(p, graph.Read, s)
	cell := m.node(p)
	for _, field := range cell.children {
		if field.isField && field.exposed {
			m.use(pointer{block: field}, field.size, graph.Read, s, "")
		}
		if data, ok := m.narrow(field.val, m.guard).(pointer); ok && field.label == dataName && data.block.contained && data.block.memory != graph.DeviceMemory {
			m.use(data, data.block.size, graph.Read, s, "")
		}
	}
}

// convertObject applies a conversion function, and returns nil if there is none.
func (m *machine) convertObject(p place, to *typ, s site) value {
	if p.typ.is(containerKind) {
		return m.convertContainer(p, to)
	}
	conversion, ok := m.sema.conversion(m.frame.at.Unit, p.typ, to)
	if !ok {
		return nil
	}
	best := callee{definition: conversion, this: &p}
	if result := m.load(m.enter(best, nil, s), s); !m.holdsPlace(result) {
		return result
	}
	return nil
}

var (
	stdScope       = []ir.Segment{{Name: name.Of("std")}}
	operatorNew    = name.Of("operatornew")
	operatorDelete = name.Of("operatordelete")
)

// component returns the i-th part of an object, for a structured binding.
func (m *machine) component(object value, i int) value {
	p, ok := object.(place)
	switch {
	case !ok:
	case p.typ.is(classKind):
		if fields := fieldsOf(p.typ); i < len(fields) {
			return m.field(p, fields[i], p.typ)
		}
	case p.typ.is(containerKind) && p.typ.container.kind == tupleKind && i < len(tupleFields):
		return m.fieldNamed(p, tupleFields[i])
	case p.typ.is(containerKind), p.typ.is(arrayKind):
		_, element := m.elementsOf(p, site{})
		return element(linear.Of(int64(i)))
	}
	return m.unknown()
}
