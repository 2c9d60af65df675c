package sema

import (
	"slices"
	"strconv"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// mostBaseDepth bounds how far up its bases a class is searched.
const mostBaseDepth = 6

// BasesOf returns the direct bases of a class.
func (r *Resolver) BasesOf(t *Type) []*Type {
	c := t.Class
	if known := c.bases.Load(); known != nil {
		return *known
	}
	var bases []*Type
	in := Scope{At: c.Found, Bindings: c.bindings}
	for i, written := range c.BaseTypes() {
		key := declKey{Found: c.Found, owner: c, arguments: "base " + strconv.Itoa(i)}
		base := asType(r.once(key, func() Arg { return partOf(c, r.ResolveType(&in, written)) }))
		if base != nil && (base.Class == nil || base.Class.Place() != c.Place()) {
			bases = append(bases, base)
		}
	}
	if len(r.open) == 0 {
		c.bases.Store(&bases)
	}
	return bases
}

// DerivesFrom reports whether t is base, or a class derived from it, whatever their template arguments.
func (r *Resolver) DerivesFrom(t, base *Type) bool { return r.derives(t, base, 0) }

func (r *Resolver) derives(t, base *Type, depth int) bool {
	if t == nil || base == nil || t.Class == nil || base.Class == nil || depth > mostBaseDepth {
		return false
	}
	return t.Class.Place() == base.Class.Place() || slices.ContainsFunc(r.BasesOf(t), func(b *Type) bool { return r.derives(b, base, depth+1) })
}

type memberKey struct {
	class *Class
	name  name.ID
}

type membership struct {
	found []index.Found
	owner *Type
}

// Member returns the declarations of a name in a class or its bases, and the class that has them.
func (r *Resolver) Member(t *Type, id name.ID) ([]index.Found, *Type) {
	if t == nil || t.Class == nil {
		return nil, nil
	}
	key := memberKey{t.Class, id}
	known, ok := r.shared.members.Get(key)
	if !ok {
		known = r.searchClass(t, id, 0)
		if len(r.open) == 0 { // else its bases may not be complete yet
			r.shared.members.Put(key, known)
		}
	}
	return known.found, known.owner
}

func (r *Resolver) searchClass(t *Type, id name.ID, depth int) (in membership) {
	if t.Class == nil || depth > mostBaseDepth {
		return in
	}
	for _, d := range t.Class.MembersNamed(id) {
		if d.Role != skeleton.Constructor && d.Role != skeleton.Destructor {
			in = membership{append(in.found, index.Found{Decl: d, Unit: t.Class.Unit}), t.Class.plain}
		}
	}
	if in.owner != nil {
		in.found = slices.Clip(in.found)
		return in
	}
	for _, base := range r.BasesOf(t) {
		if in = r.searchClass(base, id, depth+1); in.owner != nil {
			break
		}
	}
	return in
}

// FieldLabel tells a field from one of the same name in a base class.
func (r *Resolver) FieldLabel(d index.Found, owner *Type) name.ID {
	if owner == nil || owner.Class == nil || len(owner.Class.Bases) == 0 {
		return d.Name
	}
	for _, base := range r.BasesOf(owner) {
		if hidden, _ := r.Member(base, d.Name); len(hidden) > 0 && hidden[0].Kind == skeleton.Variable {
			return name.Of(owner.Name.String() + "::" + d.Name.String())
		}
	}
	return d.Name
}

type lookupKey struct {
	from            index.Found
	qualifier, name name.ID
}

// LookupDecls returns the nearest declarations of a name, and their class if they are members. The list is shared.
func (r *Resolver) LookupDecls(in *Scope, qualifiers []ir.Segment, id name.ID) ([]index.Found, *Type) {
	if len(qualifiers) == 0 {
		if found, owner := r.Member(in.ClassType, id); len(found) > 0 {
			return found, owner
		}
	}
	visible := in.At.Unit.Lookup(id)
	if len(visible) == 0 {
		return nil, nil
	}
	key := lookupKey{from: in.At, name: id}
	if len(qualifiers) > 0 {
		key.qualifier = qualifiers[0].Name
		if LibraryNamespaces[key.qualifier] && !slices.ContainsFunc(visible, func(d *index.Decl) bool { return slices.Contains(d.Scope, key.qualifier) }) {
			// Only a model, which may be written in another namespace, can have it.
			if visible = visible[modelsFrom(visible):]; len(visible) == 0 {
				return nil, nil
			}
		}
		if owner := r.LookupType(in, qualifiers); owner.Is(ClassKind) {
			found, holder := r.Member(owner, id)
			if len(found) > 0 || !slices.ContainsFunc(visible, func(d *index.Decl) bool { return inNamesake(d, owner.Class.Decl) }) {
				return found, holder
			}
		}
	}
	if len(qualifiers) > 1 || len(visible) == 1 {
		return nearestOf(in.At, visible, qualifiers), nil
	}
	best, ok := r.shared.lookups.Get(key)
	if !ok {
		best = r.shared.lookups.Put(key, nearestOf(in.At, visible, qualifiers))
	}
	return best, nil
}

// modelsFrom returns where the models' declarations start, which come last.
func modelsFrom(visible []*index.Decl) int {
	if i := slices.IndexFunc(visible, func(d *index.Decl) bool { return d.Piece.Model != nil }); i >= 0 {
		return i
	}
	return len(visible)
}

func nearestOf(from index.Found, visible []*index.Decl, written []ir.Segment) []index.Found {
	qualifiers := namespaces(from.Unit, written)
	var best []index.Found
	bestRank := 0
	for _, d := range visible {
		rank := rankOf(from, d, qualifiers)
		if rank > bestRank {
			best, bestRank = best[:0], rank
		}
		if rank == bestRank && rank > 0 {
			best = append(best, index.Found{Decl: d, Unit: from.Unit})
		}
	}
	return slices.Clip(best)
}

func namespaces(unit *index.Unit, written []ir.Segment) []name.ID {
	var names []name.ID
	for _, s := range written {
		names = append(names, s.Name)
		for _, d := range unit.Lookup(s.Name) {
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

// rankOf is nearness, but stricter for a model's names: they are common words, and stand where the project has none.
func rankOf(from index.Found, d *index.Decl, qualifiers []name.ID) int {
	model := d.Piece.Model
	if model == nil {
		return nearness(from, from.Scope, d, qualifiers)
	}
	switch rank := nearness(from, model.Canonical(from.Scope), d, model.Canonical(qualifiers)); {
	case rank > 2:
		return rank
	case rank == 2 && (len(qualifiers) > 0 || from.Unit.Imports(d)):
		return 1
	}
	return 0
}

// nearness ranks a declaration for a name with the given qualifiers: 0 if it cannot be meant, and
// more for an enclosing scope than for one that a using directive or an argument's type may bring in.
func nearness(from index.Found, current []name.ID, d *index.Decl, qualifiers []name.ID) int {
	scope := d.Scope
	if from.Kind == skeleton.Class {
		current = append(slices.Clip(current), from.Name)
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
		if !isMember(from.Unit, d) && (len(scope) == 0 || slices.Contains(scope, qualifiers[0])) {
			return 1
		}
		return 0
	case outer <= len(current) && slices.Equal(scope[:outer], current[:outer]) && (d.Class != nil || d.Kind == skeleton.Class || !isMember(from.Unit, d)):
		return 3 + outer
	case isMember(from.Unit, d) && (len(qualifiers) == 0 || d.Class == nil):
		return 0
	}
	return 2
}

func isMember(unit *index.Unit, d *index.Decl) bool {
	return d.Class != nil || d.Kind != skeleton.Enumerator && d.ClassName() != 0 &&
		slices.ContainsFunc(unit.Lookup(d.ClassName()), func(c *index.Decl) bool { return c.Kind == skeleton.Class && !inNamesake(d, c) })
}

// inNamesake reports whether a declaration lies directly in a namespace that encloses a class of the same name.
func inNamesake(d, class *index.Decl) bool {
	return d.ClassName() == class.Name && len(d.Scope) <= len(class.Scope) && slices.Equal(d.Scope, class.Scope[:len(d.Scope)])
}

// outermost stands for the place of a name that starts with ::.
var outermost = &index.Decl{Decl: &skeleton.Decl{Kind: skeleton.NamespaceAlias}}

// LookupName is lookupDecls for a name as it is written in an expression.
func (r *Resolver) LookupName(in *Scope, n *ir.Name) ([]index.Found, *Type) {
	if n.Global && len(n.Scope) == 0 {
		in = &Scope{At: index.Found{Decl: outermost, Unit: in.At.Unit}}
	}
	return r.LookupDecls(in, n.Scope, n.Name)
}

// ClassOf returns the class of a member function, with its template arguments unknown, or nil.
func (r *Resolver) ClassOf(f index.Found) *Type {
	var best *index.Decl
	var all []index.Found // the template and its specializations
	for _, d := range f.Unit.Lookup(f.ClassName()) {
		if d.Kind != skeleton.Class {
			continue
		}
		inScope := slices.Equal(d.Scope, f.Scope[:len(f.Scope)-1])
		if best == nil || d == f.Class || f.Class == nil && inScope && len(d.Specialization) == 0 {
			best = d
		}
		if inScope && len(d.Specialization) > 0 {
			all = append(all, index.Found{Decl: d, Unit: f.Unit})
		}
	}
	switch {
	case best == nil:
		return nil
	case f.Class != nil || len(all) == 0:
		return r.generalClass(index.Found{Decl: best, Unit: f.Unit})
	case len(best.Specialization) == 0:
		all = slices.Insert(all, 0, index.Found{Decl: best, Unit: f.Unit})
	}
	in := Scope{At: f}
	for _, param := range f.OwnerTemplate {
		in.Bindings = append(in.Bindings, templateBinding{param.Name, unknownArgument(param)})
	}
	if class := r.selectClass(all, nil, r.TemplateArgs(&in, f.DefinedFor())); class.Is(ClassKind) {
		return class
	}
	return r.generalClass(all[0])
}

// generalClass returns a class, which may be a specialization, with none of its own template arguments known.
func (r *Resolver) generalClass(d index.Found) *Type {
	own := unknownArguments(d.Template)
	if len(d.Specialization) == 0 {
		return r.classInstance(d, nil, own, own)
	}
	return r.classInstance(d, nil, r.TemplateArgs(&Scope{At: d, Bindings: r.BindTemplate(d, nil, own)}, d.SpecializedFor()), own)
}

// OverridesVirtual reports whether a base of t declares the method as virtual.
func (r *Resolver) OverridesVirtual(t *Type, id name.ID) bool {
	return t != nil && slices.ContainsFunc(r.BasesOf(t), func(base *Type) bool {
		found, _ := r.Member(base, id)
		return len(found) > 0 && found[0].Has(skeleton.Virtual)
	})
}

// IsTrivial reports whether making an object of a class without arguments runs no code and sets nothing.
func (r *Resolver) IsTrivial(t *Type) bool { return r.isTrivial(t, map[*Class]bool{}) }

func (r *Resolver) isTrivial(t *Type, open map[*Class]bool) bool {
	for t.Is(Array) {
		t = t.Elem
	}
	if !t.Is(ClassKind) {
		return !t.Is(ContainerKind) && !t.Is(Unknown)
	}
	if known := t.Class.trivial.Load(); known != nil || open[t.Class] {
		return known != nil && *known
	}
	open[t.Class] = true
	trivial := !slices.ContainsFunc(t.Class.Members, func(d *index.Decl) bool {
		if d.Kind != skeleton.Variable || d.Has(skeleton.Static) || d.Variable() == nil {
			return d.Role == skeleton.Constructor || d.Role == skeleton.Destructor || d.Has(skeleton.Virtual)
		}
		return d.Variable().Init != nil || !r.isTrivial(r.VariableType(index.Found{Decl: d, Unit: t.Class.Unit}, t), open)
	}) && !slices.ContainsFunc(r.BasesOf(t), func(base *Type) bool { return !r.isTrivial(base, open) })
	t.Class.trivial.Store(&trivial)
	return trivial
}
