package flow

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// field returns a declared field of an object.
func (m *machine) field(object place, d index.Found, owner *typ) value {
	cell := m.fieldOf(m.node(object), m.sema.fieldLabel(d, owner))
	if cell.declaredType == nil && d.Variable() != nil {
		cell.declaredType = m.fieldType(d, owner)
		m.describe(cell, d, cell.declaredType)
	}
	t := cell.declaredType
	if t.is(referenceKind) {
		return m.dereference(m.peek(place{block: cell, typ: pointerTo(t.elem)}), site{})
	}
	if object.typ != nil && object.typ.volatile && t != nil {
		qualified := *t
		qualified.volatile, t = true, &qualified
	}
	return place{block: cell, typ: t}
}

func (m *machine) fieldType(d index.Found, owner *typ) *typ {
	t := m.sema.variableType(d, owner)
	if t.is(arrayKind) {
		m.within(scopeOf(d, owner), func() { t = m.withLengths(t, d.Variable().Type) })
	}
	return t
}

// ownedDecl identifies a constant of one instance of a class, or one outside any.
type ownedDecl struct {
	decl  *index.Decl
	owner *class
}

func ownedBy(d index.Found, owner *typ) ownedDecl {
	if owner == nil {
		return ownedDecl{decl: d.Decl}
	}
	return ownedDecl{d.Decl, owner.class}
}

func (m *machine) describe(cell *block, d index.Found, t *typ) {
	elem := t
	for elem.is(arrayKind) {
		elem = elem.elem
	}
	cell.decl, cell.isArray = d.Decl, t.is(arrayKind)
	cell.mayHoldHandle = elem.is(pointerKind) || elem.is(streamKind) || elem.is(eventKind) || isLibraryHandle(elem) ||
		elem.is(containerKind) && (!elem.elem.isNumber() || elem.container.kind != sequenceKind)
	if t != nil && (!cell.isArray || t.length != nil) {
		cell.size = graph.SizeOf(m.sizeOf(t))
	}
	if m.learning {
		m.declared = append(m.declared, cell)
	}
}

var handleTypes = regexp.MustCompile(`^cu[a-z]+[A-Za-z]*(Handle|Handle_t|Generator_t)$`)

func isLibraryHandle(t *typ) bool {
	return t.is(unknownKind) && strings.HasPrefix(t.name.String(), "cu") && handleTypes.MatchString(t.name.String())
}

// global returns a variable at namespace scope, or a static member. Only a constant is known to hold its initial value.
func (m *machine) global(found []index.Found, owner *typ) value {
	d := found[0]
	for _, other := range found {
		if d.Has(skeleton.Extern) && !other.Has(skeleton.Extern) {
			d = other
		}
	}
	key := index.Place{Name: d.Name}
	v := d.Variable()
	fixed := v != nil && isConstant(v.Type) && (v.Init != nil || v.Args != nil)
	if d.Has(skeleton.Static) || fixed {
		key = d.Place()
	} else if len(d.Scope) > 0 {
		key.Name = name.Of(fmt.Sprint(d.Scope, d.Name)) // its declaration in a header and its definition are one variable
	}
	if owner != nil && len(owner.args) > 0 && !fixed {
		key.Name = name.OfBytes(appendKeys([]byte(key.Name.String()), owner.args))
	}
	if len(d.Template) > 0 {
		return m.unknown()
	} else if known := m.constants[ownedBy(d, owner)]; known != nil {
		return known
	} else if known := m.globals[key]; known != nil && (!fixed || owner == nil) {
		return known
	}
	b := m.newRegion(d.Name, entryState)
	b.variable, b.memory = true, graph.Pageable
	p := place{block: b}
	if m.globals[key] = p; v == nil {
		return p
	}
	if d.Has(skeleton.Managed) {
		b.memory = graph.Managed
	} else if d.Has(skeleton.Device) {
		b.memory = graph.DeviceMemory
	}
	guard, kernel := m.guard, m.kernel
	m.guard, m.kernel = cond.True, nil
	m.within(scope{at: d, class: owner, bindings: m.sema.bindTemplate(d, owner, nil)}, func() {
		p.typ = m.sizedType(v)
		m.describe(b, d, p.typ)
		if m.globals[key] = p; fixed {
			m.constants[ownedBy(d, owner)] = p
		}
		constructed := m.program && !d.Has(skeleton.Extern|skeleton.Device) && kernel == nil &&
			(p.typ.is(classKind) || p.typ.is(containerKind) || (p.typ.is(streamKind) || v.Init != nil) && len(d.Unit.Setters(d.Decl)) == 0)
		if (fixed || constructed) && m.depth < mostLookupDepth {
			m.depth++
			b.contents, b.zeroed = freshState, p.typ.is(streamKind)
			m.initialize(p, v, site{Node: m.frame.place})
			m.depth--
		} else if v.Init != nil && !p.typ.isNumber() {
			m.noteCallables(v.Init)
		}
	})
	m.guard, m.kernel = guard, kernel
	return p
}

// noteCallables looks through an initializer that is not run: a call through the variable may reach what it names.
func (m *machine) noteCallables(initializer ir.Expr) {
	ir.Walk(initializer, func(t ir.Tree) bool {
		if n, ok := t.(*ir.Name); ok {
			found, _ := m.sema.lookupDecls(&m.frame.scope, n.Scope, n.Name)
			m.lambdasWait = m.lambdasWait || ClassifyName(n.Name) == WaitCall || m.isCallableThatWaits(&function{candidates: found})
		}
		return true
	})
}
