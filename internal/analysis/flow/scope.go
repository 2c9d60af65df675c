package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// frame is one activation of a function, or the context in which a declaration's parts are evaluated.
type frame struct {
	graph    *graph.Frame
	at       index.Found
	borrowed bool // the code belongs to a declaration, and its operations are put at the caller's place
	place    ir.Node
	given    value // its stream parameter
	class    *typ
	this     *place
	outer    *frame // of a lambda: where it was written
	captured bool   // a lambda was written in it, so it may outlive its activation
	starved  bool   // one of its calls was not followed, for lack of effort
	hops     int    // the calls between files that lead here
	caller   *frame

	bindings map[name.ID]value
	vars     variables
	objects  []place // the locals whose lives end with the open scopes
	temps    []place

	result           *typ
	returned         value
	returnedIf       cond.Cond
	breaks           cond.Cond
	continues        cond.Cond
	jumps            int       // counts returns, breaks, continues and gotos
	entry, breakable cond.Cond // the guard on entry to the function, and to the innermost loop or switch
	gotos            map[name.ID]cond.Cond
}

func (f *frame) file() *source.File {
	if f.graph.Code != nil {
		return f.graph.Code.File
	}
	return f.at.File
}

func (f *frame) bind(id name.ID, v value) { f.vars.bind(id, v) }

func (f *frame) lookup(id name.ID) (value, bool) {
	for ; f != nil; f = f.outer {
		if v := f.vars.lookup(id); v != nil {
			return v, true
		}
		if v := f.bindings[id]; v != nil {
			return v, true
		}
	}
	return nil, false
}

func (f *frame) binds(id name.ID) bool {
	_, bound := f.lookup(id)
	return bound
}

// within evaluates part of a declaration where it was written.
func within[T any](m *machine, d index.Found, class *typ, bindings map[name.ID]value, evaluate func() T) T {
	caller, f := m.frame, m.newFrame()
	f.at, f.class, f.bindings, f.borrowed = d, class, bindings, true
	f.caller, f.graph, f.hops, f.place = caller, caller.graph, caller.hops, caller.place
	if bindings == nil && class != nil {
		f.bindings = class.class.bindings
	}
	m.frame = f
	result := evaluate()
	m.frame, caller.temps = caller, append(caller.temps, f.temps...)
	m.dropFrame(f)
	return result
}

var (
	thisName = name.Of("this")
	// libraryNamespaces are known from tables, even where a project carries a copy of the library.
	libraryNamespaces = name.SetOf("std", "thrust", "cub", "at", "torch", "c10", "rmm", "boost", "cuda", "cv")
)

// member returns the declarations of a name in a class or its bases, and the class that has them.
func (m *machine) member(t *typ, id name.ID, depth int) ([]index.Found, *typ) {
	if t == nil || t.class == nil || depth > mostNameParts {
		return nil, nil
	}
	var found []index.Found
	for _, d := range t.class.MembersNamed(id) {
		if d.Role != skeleton.Constructor && d.Role != skeleton.Destructor {
			found = append(found, index.Found{Decl: d, Unit: t.class.Unit})
		}
	}
	if len(found) > 0 {
		return found, t
	}
	for _, base := range m.basesOf(t) {
		if found, owner := m.member(base, id, depth+1); len(found) > 0 {
			return found, owner
		}
	}
	return nil, nil
}

// lookupDecls returns the nearest declarations of a name, and their class if they are members.
func (m *machine) lookupDecls(scope []ir.Segment, id name.ID) ([]index.Found, *typ) {
	if len(scope) == 0 {
		if found, owner := m.member(m.frame.class, id, 0); len(found) > 0 {
			return found, owner
		}
	}
	visible := m.frame.at.Unit.Lookup(id)
	if len(visible) == 0 {
		return nil, nil
	}
	if len(scope) > 0 {
		if libraryNamespaces[scope[0].Name] && !slices.ContainsFunc(visible, func(d *index.Decl) bool { return slices.Contains(d.Scope, scope[0].Name) }) {
			return nil, nil
		}
		if owner := m.lookupType(scope); owner.is(classKind) {
			return m.member(owner, id, 0)
		}
	}
	qualifiers := m.namespaces(scope)
	var best []index.Found
	bestRank := 0
	for _, d := range visible {
		rank := m.nearness(d, qualifiers)
		if rank > bestRank {
			best, bestRank = best[:0], rank
		}
		if rank == bestRank && rank > 0 {
			best = append(best, index.Found{Decl: d, Unit: m.frame.at.Unit})
		}
	}
	return best, nil
}

func (m *machine) namespaces(scope []ir.Segment) []name.ID {
	var names []name.ID
	for _, s := range scope {
		names = append(names, s.Name)
		for _, d := range m.frame.at.Unit.Lookup(s.Name) {
			if d.Kind == skeleton.NamespaceAlias && len(names) == 1 {
				names = names[:0]
				for _, t := range d.Tokens {
					if t.Kind == token.Ident {
						names = append(names, t.Text)
					}
				}
				break
			}
		}
	}
	return names
}

// nearness ranks a declaration for a name with the given qualifiers: 0 if it cannot be meant, and
// more for an enclosing scope than for one that a using directive or an argument's type may bring in.
func (m *machine) nearness(d *index.Decl, qualifiers []name.ID) int {
	scope, current := d.Scope, m.frame.at.Scope
	if m.frame.at.Kind == skeleton.Class {
		current = append(current[:len(current):len(current)], m.frame.at.Name)
	}
	if d.Kind == skeleton.Enumerator && (len(qualifiers) == 0 || qualifiers[len(qualifiers)-1] != d.ClassName()) {
		scope = scope[:len(scope)-1]
	}
	outer := len(scope) - len(qualifiers)
	switch {
	case d.Role == skeleton.Constructor || d.Role == skeleton.Destructor:
		return 0
	case outer < 0 || !slices.Equal(scope[outer:], qualifiers):
		// Macros from a missing header may have opened the namespace, or a using declaration re-exported the name.
		if !m.isMember(d) && (len(scope) == 0 || slices.Contains(scope, qualifiers[0])) {
			return 1
		}
		return 0
	case outer <= len(current) && slices.Equal(scope[:outer], current[:outer]) && (d.Class != nil || d.Kind == skeleton.Class || !m.isMember(d)):
		return 3 + outer
	case m.isMember(d) && (len(qualifiers) == 0 || d.Class == nil):
		return 0
	}
	return 2
}

func (m *machine) isMember(d *index.Decl) bool {
	return d.Class != nil || d.Kind != skeleton.Enumerator && d.ClassName() != 0 &&
		slices.ContainsFunc(m.frame.at.Unit.Lookup(d.ClassName()), func(c *index.Decl) bool { return c.Kind == skeleton.Class })
}

// classOf returns the class of a member function, with its template arguments unknown.
func (m *machine) classOf(f index.Found) *typ {
	var best *index.Decl
	for _, d := range f.Unit.Lookup(f.ClassName()) {
		if d.Kind == skeleton.Class && (best == nil || d == f.Class || f.Class == nil && slices.Equal(d.Scope, f.Scope[:len(f.Scope)-1]) && len(d.Specialization) == 0) {
			best = d
		}
	}
	if best == nil {
		return nil
	}
	return m.declaredType([]index.Found{{Decl: best, Unit: f.Unit}}, nil, nil, false)
}

// lookupValue returns what a name denotes, or nil if it is declared nowhere in sight.
func (m *machine) lookupValue(n *ir.Name) value {
	if n.Global && len(n.Scope) == 0 {
		plain := &ir.Name{Node: n.Node, Segment: n.Segment}
		outermost := index.Found{Decl: &index.Decl{Decl: &skeleton.Decl{File: m.frame.at.File}}, Unit: m.frame.at.Unit}
		return within(m, outermost, nil, nil, func() value { return m.lookupValue(plain) })
	}
	if len(n.Scope) == 0 {
		if v, ok := m.frame.lookup(n.Name); ok {
			return v
		}
		if n.Name == thisName && m.frame.this != nil {
			return pointer(*m.frame.this)
		}
		if m.kernel != nil {
			if v := m.kernel.builtins[n.Name]; v != nil {
				return v
			}
		}
	}
	if c, ok := cudaapi.Constant(n.Name.String()); ok {
		m.noteStatusUse(n.Name)
		return integer{Term: constant(c).Term, written: literalIf(n.Name.String() == "NULL")}
	}
	found, owner := m.lookupDecls(n.Scope, n.Name)
	if len(found) == 0 {
		return m.libraryValue(n)
	}
	d := found[len(found)-1]
	switch d.Kind {
	case skeleton.Variable:
		if owner != nil && !d.Has(skeleton.Static) && m.frame.this != nil {
			return m.field(*m.frame.this, d, owner)
		}
		return m.global(found, owner)
	case skeleton.Enumerator:
		return m.enumerator(d, owner)
	case skeleton.Function, skeleton.Prototype:
		return &function{candidates: found, args: m.templateArgs(n.Args), name: n}
	}
	return nil
}

func literalIf(literal bool) graph.StreamChoice {
	if literal {
		return graph.LiteralZero
	}
	return graph.Chosen
}

func (m *machine) namesAPI(n *ir.Name) bool {
	return strings.HasPrefix(n.Name.String(), "cu") && len(m.rowsFor(n, false)) > 0
}

func (m *machine) name(n *ir.Name) value {
	if v := m.lookupValue(n); v != nil {
		return v
	}
	if m.namesAPI(n) {
		return &function{name: n}
	}
	// A variable from a missing header or an elided declaration. It may be a constant, which no call changes.
	if m.unnamed[n.Name] == nil {
		b := m.newRegion(n.Name, entryState)
		b.variable = true
		m.unnamed[n.Name] = b
	}
	return place{block: m.unnamed[n.Name]}
}
