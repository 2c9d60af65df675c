package interp

import (
	"fmt"
	"regexp"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// field returns a declared field of an object.
func (m *Machine) field(object heap.Place, d index.Found, owner *sema.Type) heap.Value {
	cell := m.FieldOf(m.Node(object), m.Resolver.FieldLabel(d, owner))
	if cell.DeclaredType == nil && d.Variable() != nil {
		cell.DeclaredType = m.fieldType(d, owner)
		m.Describe(cell, d.Decl, cell.DeclaredType)
	}
	t := cell.DeclaredType
	if t.Is(sema.Reference) {
		return m.Dereference(m.Peek(heap.Place{Block: cell, Type: sema.PointerTo(t.Elem)}), Site{})
	}
	if object.Type != nil && object.Type.Volatile && t != nil {
		qualified := *t
		qualified.Volatile, t = true, &qualified
	}
	return heap.Place{Block: cell, Type: t}
}

func (m *Machine) fieldType(d index.Found, owner *sema.Type) *sema.Type {
	t := m.Resolver.VariableType(d, owner)
	if t.Is(sema.Array) {
		m.within(sema.ScopeOf(d, owner), func() { t = m.withLengths(t, d.Variable().Type) })
	}
	return t
}

// ownedDecl identifies a constant of one instance of a class, or one outside any.
type ownedDecl struct {
	decl  *index.Decl
	owner *sema.Class
}

func ownedBy(d index.Found, owner *sema.Type) ownedDecl {
	if owner == nil {
		return ownedDecl{decl: d.Decl}
	}
	return ownedDecl{d.Decl, owner.Class}
}

// Describe tells a cell which field or global it is.
func (m *Machine) Describe(cell *heap.Block, d *index.Decl, t *sema.Type) {
	elem := t
	for elem.Is(sema.Array) {
		elem = elem.Elem
	}
	cell.Decl, cell.IsArray = d, t.Is(sema.Array)
	for original := cell.CopyOf; cell.IsModelled() && original != nil && original.Decl == nil; original = original.CopyOf {
		original.Decl = d // what it holds may be named after the original, and must not be after a model's field
	}
	cell.Constant = cell.Constant || cell.IsField && t != nil && t.Const && (t.IsNumber() || t.Kind == sema.Unknown)
	cell.MayHoldHandle = elem.Is(sema.Pointer) || elem.Is(sema.Stream) || elem.Is(sema.Event) || isLibraryHandle(elem) ||
		elem.Is(sema.ContainerKind) && (!elem.Elem.IsNumber() || elem.Container.Kind != sema.Sequence)
	if t != nil && (!cell.IsArray || t.Length != nil) {
		cell.Size = graph.SizeOf(m.SizeOf(t))
	}
	if m.Learning {
		m.Declared = append(m.Declared, cell)
	}
}

var handleTypes = regexp.MustCompile(`^(cu|hip)[a-z]+[A-Za-z]*(Handle|Handle_t|Generator_t)$`)

func isLibraryHandle(t *sema.Type) bool {
	return t.Is(sema.Unknown) && cudaapi.MayBeRuntime(t.Name.String()) && handleTypes.MatchString(t.Name.String())
}

// global returns a variable at namespace scope, or a static member. Only a constant is known to hold its initial value.
func (m *Machine) global(found []index.Found, owner *sema.Type) heap.Value {
	d := found[0]
	for _, other := range found {
		if d.Has(skeleton.Extern) && !other.Has(skeleton.Extern) {
			d = other
		}
	}
	key := index.Place{Name: d.Name}
	v := d.Variable()
	fixed := v != nil && sema.IsConstant(v.Type) && (v.Init != nil || v.Args != nil)
	if d.Has(skeleton.Static) || fixed {
		key = d.Place()
	} else if len(d.Scope) > 0 {
		key.Name = name.Of(fmt.Sprint(d.Scope, d.Name)) // its declaration in a header and its definition are one variable
	}
	if owner != nil && len(owner.Args) > 0 && !fixed {
		key.Name = name.OfBytes(sema.AppendKeys([]byte(key.Name.String()), owner.Args))
	}
	if len(d.Template) > 0 {
		return m.Unknown()
	} else if known := m.constants[ownedBy(d, owner)]; known != nil {
		return known
	} else if known := m.Globals[key]; known != nil && (!fixed || owner == nil) {
		return known
	}
	b := m.NewRegion(d.Name, heap.EntryState)
	b.Variable, b.Constant, b.Memory = true, fixed, graph.Pageable
	m.noteOutside(b, Outside{found: found, owner: owner})
	p := heap.Place{Block: b}
	if m.Globals[key] = p; v == nil {
		return p
	}
	if d.Has(skeleton.Managed) {
		b.Memory = graph.Managed
	} else if d.Has(skeleton.Device) {
		b.Memory = graph.DeviceMemory
	}
	guard, device := m.Guard, m.Device
	m.Guard, m.Device = cond.True, nil
	m.within(sema.Scope{At: d, ClassType: owner, Bindings: m.Resolver.BindTemplate(d, owner, nil)}, func() {
		p.Type = m.sizedType(v)
		m.Describe(b, d.Decl, p.Type)
		if m.Globals[key] = p; fixed {
			m.constants[ownedBy(d, owner)] = p
		}
		zeroed := p.Type.Is(sema.Stream) || p.Type.Is(sema.Bool)
		constructed := m.Program && !d.Has(skeleton.Extern|skeleton.Device) && device == nil &&
			(p.Type.Is(sema.ClassKind) || p.Type.Is(sema.ContainerKind) || (zeroed || v.Init != nil) && !d.IsSet())
		if (fixed || constructed) && m.Depth < sema.MostLookupDepth {
			m.Depth++
			b.Contents, b.Zeroed = heap.FreshState, zeroed
			m.initialize(p, v, Site{Node: m.Frame.place})
			m.Depth--
		} else if v.Init != nil && !p.Type.IsNumber() {
			m.noteCallables(v.Init)
		}
	})
	m.Guard, m.Device = guard, device
	return p
}

// noteCallables looks through an initializer that is not run: a call through the variable may reach what it names.
func (m *Machine) noteCallables(initializer ir.Expr) {
	ir.Walk(initializer, func(t ir.Tree) bool {
		if n, ok := t.(*ir.Name); ok {
			found, _ := m.Resolver.LookupDecls(&m.Frame.Scope, n.Scope, n.Name)
			m.LambdasWait = m.LambdasWait || ClassifyName(n.Name) == WaitCall || m.IsCallableThatWaits(&sema.Function{Candidates: found})
		}
		return true
	})
}
