package sema

import (
	"slices"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Instance is a function with its class and template arguments. Each exists once.
type Instance struct {
	index.Found
	ClassType *Type
	Bindings  Bindings

	types atomic.Pointer[Signature]
}

// Signature is a function's types. A result that is not stated is nil.
type Signature struct {
	Params []*Type
	Result *Type
}

// Definition is a body that a call may reach.
type Definition struct {
	*Instance
	Defaults *index.Found // the prototype, which holds the default arguments
}

// OwnScope returns the scope of the function's parameters.
func (f *Instance) OwnScope() Scope {
	return Scope{At: f.Found, ClassType: f.ClassType, Bindings: f.Bindings}
}

// InstanceOf returns a function for its own template arguments, of which the missing ones take their defaults.
func (r *Resolver) InstanceOf(d index.Found, class *Type, args []Arg) *Instance {
	asked := keyOf(d, class, args)
	if known, ok := r.shared.asked.Get(asked); ok {
		return known
	}
	key := asked
	if key.Found = atHome(d, class, args); class != nil {
		class = class.Class.plain
	}
	made := r.shared.instances.Put(key, &Instance{Found: key.Found, ClassType: class, Bindings: r.BindTemplate(key.Found, class, args)})
	return r.shared.asked.Put(asked, made)
}

// General returns a function as any caller may use it: no template argument is known, neither its own nor its class's.
func (r *Resolver) General(d index.Found) *Instance {
	return r.InstanceOf(d, r.ClassOf(d), unknownArguments(d.Template))
}

// SignatureOf returns the types of a function's parameters and result.
func (r *Resolver) SignatureOf(f *Instance) *Signature {
	if known := f.types.Load(); known != nil {
		return known
	}
	in, written := f.OwnScope(), f.Signature()
	types := &Signature{Result: r.ResolveType(&in, written.Result), Params: make([]*Type, len(written.Params))}
	for i, param := range written.Params {
		types.Params[i] = r.ResolveType(&in, param.Type)
	}
	f.types.Store(types)
	return types
}

type definitionsKey struct {
	first    index.Found
	count    int
	class    *Class
	callerIn *index.Unit
}

// DefinitionsOf finds the bodies behind a function's declarations: in the caller's unit first, then in the nearest others.
// The list is shared.
func (r *Resolver) DefinitionsOf(unit *index.Unit, declared []index.Found, class *Type) []Definition {
	if len(declared) == 0 {
		return nil
	}
	key := definitionsKey{first: declared[0], count: len(declared)}
	if class != nil {
		key.class = class.Class
	}
	if slices.ContainsFunc(declared, isPrototype) {
		key.callerIn = unit
	}
	known, ok := r.shared.definitions.Get(key)
	if !ok {
		prototypes := slices.DeleteFunc(slices.Clone(declared), func(d index.Found) bool { return !isPrototype(d) })
		known = r.shared.definitions.Put(key, r.withDefaults(bodiesOf(unit, declared, prototypes, class), prototypes, class))
	}
	return known
}

func isPrototype(d index.Found) bool { return d.Kind == skeleton.Prototype }

func bodiesOf(unit *index.Unit, declared, prototypes []index.Found, class *Type) []index.Found {
	defined := slices.DeleteFunc(slices.Clone(declared), func(d index.Found) bool { return d.Kind != skeleton.Function })
	switch {
	case len(prototypes) > 0 && class != nil:
		id := prototypes[0].Name
		var outOfLine []index.Found
		for _, u := range []*index.Unit{unit, class.Class.Unit} {
			for _, d := range u.Lookup(id) {
				if d.Kind == skeleton.Function && d.Class == nil && d.ClassName() == class.Name && d.Role == prototypes[0].Role && (u == unit || len(outOfLine) == 0) {
					outOfLine = append(outOfLine, index.Found{Decl: d, Unit: u})
				}
			}
		}
		if len(outOfLine) < len(prototypes) {
			outOfLine = append(outOfLine, unit.Elsewhere(id, class.Class.Decl)...)
		}
		defined = append(defined, slices.DeleteFunc(outOfLine, func(d index.Found) bool { return d.Role != prototypes[0].Role })...)
	case len(prototypes) > 0 && !allDefined(prototypes, defined):
		for _, d := range unit.Elsewhere(prototypes[0].Name, nil) {
			if d.ClassName() == prototypes[0].ClassName() || d.ClassName() == 0 || prototypes[0].ClassName() == 0 {
				defined = append(defined, d)
			}
		}
	}
	return defined
}

// Undeclared finds the bodies of a function whose prototype is in a missing header.
func (r *Resolver) Undeclared(unit *index.Unit, n *ir.Name) []Definition {
	var found []Definition
	for _, d := range unit.Undeclared(n.Name) {
		if len(n.Scope) > 0 && d.ClassName() != n.Scope[len(n.Scope)-1].Name {
			continue
		}
		// The header that the caller lacks may be in sight of the definition.
		var prototypes []index.Found
		for _, p := range slices.Backward(d.Unit.Lookup(d.Name)) {
			if p.Kind == skeleton.Prototype {
				prototypes = append(prototypes, index.Found{Decl: p, Unit: d.Unit})
			}
		}
		found = append(found, r.withDefaults([]index.Found{d}, prototypes, nil)...)
	}
	return found
}

func (r *Resolver) withDefaults(bodies, prototypes []index.Found, class *Type) []Definition {
	var found []Definition
	for _, d := range bodies {
		if slices.ContainsFunc(found, func(c Definition) bool { return c.Place() == d.Place() }) {
			continue
		}
		c := Definition{Instance: r.InstanceOf(d, class, nil)}
		if i := slices.IndexFunc(prototypes, func(p index.Found) bool { return sameArity(p, d) }); i >= 0 {
			c.Defaults = &prototypes[i]
		}
		found = append(found, c)
	}
	return slices.Clip(found)
}

func sameArity(a, b index.Found) bool { return len(a.Signature().Params) == len(b.Signature().Params) }

func allDefined(prototypes, defined []index.Found) bool {
	return !slices.ContainsFunc(prototypes, func(p index.Found) bool {
		return !slices.ContainsFunc(defined, func(d index.Found) bool {
			return slices.EqualFunc(p.Signature().Params, d.Signature().Params, func(a, b *ir.Var) bool { return baseName(a.Type) == baseName(b.Type) })
		})
	})
}

// baseName is the last word of a type as it is written, less its pointers. That tells most overloads apart.
func baseName(t *ir.Type) name.ID {
	for t != nil && t.Elem != nil {
		t = t.Elem
	}
	if t == nil || len(t.Path) == 0 {
		return 0
	}
	return t.Path[len(t.Path)-1].Name
}

// Special returns a class's constructors or its destructor.
func (r *Resolver) Special(unit *index.Unit, t *Type, role skeleton.Role) []Definition {
	var declared []index.Found
	for _, d := range t.Class.MembersNamed(t.Class.Name) {
		if d.Role == role {
			declared = append(declared, index.Found{Decl: d, Unit: t.Class.Unit})
		}
	}
	return r.DefinitionsOf(unit, declared, t)
}

// Only returns the definitions that pass a test, and leaves the list as it is.
func Only(candidates []Definition, keep func(Definition) bool) []Definition {
	drop := func(c Definition) bool { return !keep(c) }
	if !slices.ContainsFunc(candidates, drop) {
		return candidates
	}
	return slices.DeleteFunc(slices.Clone(candidates), drop)
}
