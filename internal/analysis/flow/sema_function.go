package flow

import (
	"slices"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// instance is a function with its class and template arguments. Each exists once.
type instance struct {
	index.Found
	class    *typ
	bindings bindings

	types atomic.Pointer[signature]
}

// signature is a function's types. A result that is not stated is nil.
type signature struct {
	params []*typ
	result *typ
}

// definition is a body that a call may reach.
type definition struct {
	*instance
	defaults *index.Found // the prototype, which holds the default arguments
}

// ownScope returns the scope of the function's parameters.
func (f *instance) ownScope() scope { return scope{at: f.Found, class: f.class, bindings: f.bindings} }

// instanceOf returns a function for its own template arguments, of which the missing ones take their defaults.
func (r *resolver) instanceOf(d index.Found, class *typ, args []argument) *instance {
	key := keyOf(d, class, args)
	if known, ok := r.shared.instances.Get(key); ok {
		return known
	}
	if class != nil {
		class = class.class.plain
	}
	return r.shared.instances.Put(key, &instance{Found: d, class: class, bindings: r.bindTemplate(d, class, args)})
}

// general returns a function as any caller may use it: no template argument is known, neither its own nor its class's.
func (r *resolver) general(d index.Found) *instance {
	return r.instanceOf(d, r.classOf(d), unknownArguments(d.Template))
}

// signatureOf returns the types of a function's parameters and result.
func (r *resolver) signatureOf(f *instance) *signature {
	if known := f.types.Load(); known != nil {
		return known
	}
	in, written := f.ownScope(), f.Signature()
	types := &signature{result: r.resolveType(&in, written.Result), params: make([]*typ, len(written.Params))}
	for i, param := range written.Params {
		types.params[i] = r.resolveType(&in, param.Type)
	}
	f.types.Store(types)
	return types
}

type definitionsKey struct {
	first    index.Found
	count    int
	class    *class
	callerIn *index.Unit
}

// definitionsOf finds the bodies behind a function's declarations: in the caller's unit first, then in the nearest others.
// The list is shared.
func (r *resolver) definitionsOf(unit *index.Unit, declared []index.Found, class *typ) []definition {
	if len(declared) == 0 {
		return nil
	}
	key := definitionsKey{first: declared[0], count: len(declared)}
	if class != nil {
		key.class = class.class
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

func bodiesOf(unit *index.Unit, declared, prototypes []index.Found, class *typ) []index.Found {
	defined := slices.DeleteFunc(slices.Clone(declared), func(d index.Found) bool { return d.Kind != skeleton.Function })
	switch {
	case len(prototypes) > 0 && class != nil:
		id := prototypes[0].Name
		var outOfLine []index.Found
		for _, u := range []*index.Unit{unit, class.class.Unit} {
			for _, d := range u.Lookup(id) {
				if d.Kind == skeleton.Function && d.Class == nil && d.ClassName() == class.name && d.Role == prototypes[0].Role && (u == unit || len(outOfLine) == 0) {
					outOfLine = append(outOfLine, index.Found{Decl: d, Unit: u})
				}
			}
		}
		if len(outOfLine) < len(prototypes) {
			outOfLine = append(outOfLine, unit.Elsewhere(id, class.class.Decl)...)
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

// undeclared finds the bodies of a function whose prototype is in a missing header.
func (r *resolver) undeclared(unit *index.Unit, n *ir.Name) []definition {
	var found []definition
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

func (r *resolver) withDefaults(bodies, prototypes []index.Found, class *typ) []definition {
	var found []definition
	for _, d := range bodies {
		if slices.ContainsFunc(found, func(c definition) bool { return c.Place() == d.Place() }) {
			continue
		}
		c := definition{instance: r.instanceOf(d, class, nil)}
		if i := slices.IndexFunc(prototypes, func(p index.Found) bool { return sameArity(p, d) }); i >= 0 {
			c.defaults = &prototypes[i]
		}
		found = append(found, c)
	}
	return slices.Clip(found)
}

func sameArity(a, b index.Found) bool { return len(a.Signature().Params) == len(b.Signature().Params) }

func allDefined(prototypes, defined []index.Found) bool {
	return !slices.ContainsFunc(prototypes, func(p index.Found) bool {
		return !slices.ContainsFunc(defined, func(d index.Found) bool { return sameArity(p, d) })
	})
}

// special returns a class's constructors or its destructor.
func (r *resolver) special(unit *index.Unit, t *typ, role skeleton.Role) []definition {
	var declared []index.Found
	for _, d := range t.class.MembersNamed(t.class.Name) {
		if d.Role == role {
			declared = append(declared, index.Found{Decl: d, Unit: t.class.Unit})
		}
	}
	return r.definitionsOf(unit, declared, t)
}

// only returns the definitions that pass a test, and leaves the list as it is.
func only(candidates []definition, keep func(definition) bool) []definition {
	drop := func(c definition) bool { return !keep(c) }
	if !slices.ContainsFunc(candidates, drop) {
		return candidates
	}
	return slices.DeleteFunc(slices.Clone(candidates), drop)
}
