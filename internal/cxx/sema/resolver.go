// Package sema resolves C++: names, types, templates and overloads. Its answers hold nothing of a run,
// so a whole project shares them.
package sema

import (
	"slices"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Project holds what has been resolved in one project. It is safe for concurrent use, and its zero value is ready.
type Project struct {
	serials     atomic.Uint64
	lookups     parallel.Table[lookupKey, []index.Found]
	members     parallel.Table[memberKey, membership]
	declared    parallel.Table[declKey, resolved]
	definitions parallel.Table[definitionsKey, []Definition]
	instances   parallel.Table[declKey, *Instance]
	asked       parallel.Table[declKey, *Instance] // the same, by the unit that uses them
	evaluated   parallel.Table[*index.Decl, bool]  // the functions whose bodies were read for a constant
	overrides   parallel.Table[memberKey, []Override]
	stored      parallel.Table[*index.Decl, Stored]
}

// Resolver answers questions for one goroutine.
type Resolver struct {
	shared  *Project
	open    []declKey // the declarations that are being resolved, the innermost last
	endless bool      // one of them led on without end, so none of them has a meaning
}

// NewResolver returns a resolver that shares its answers with all others of the project.
func (p *Project) NewResolver() *Resolver { return &Resolver{shared: p} }

// Scope is where a name is written.
type Scope struct {
	At        index.Found
	ClassType *Type
	Bindings  Bindings
	Locals    Locals // nil outside a function's body
}

// Locals is what a function's body adds to its scope.
type Locals interface {
	// LocalNamed returns what a local name stands for in a type, which may be nil, and whether there is such a name.
	LocalNamed(name.ID) (Arg, bool)
	// TypeOfExpr returns the type of an expression, or nil.
	TypeOfExpr(ir.Expr) *Type
}

// Bindings gives template parameters their arguments. A later one hides an earlier one of its name.
type Bindings []templateBinding

type templateBinding struct {
	name name.ID
	to   Arg
}

// Lookup returns a template parameter's argument, or nil.
func (b Bindings) Lookup(id name.ID) Arg {
	for i := len(b) - 1; i >= 0; i-- {
		if b[i].name == id {
			return b[i].to
		}
	}
	return nil
}

// ScopeOf returns the scope of a declaration's own parts. owner is its class, or nil.
func ScopeOf(d index.Found, owner *Type) Scope {
	in := Scope{At: d, ClassType: owner}
	if owner != nil {
		in.Bindings = owner.Class.bindings
	}
	return in
}

func (in *Scope) named(id name.ID) (Arg, bool) {
	if in.Locals != nil {
		if arg, ok := in.Locals.LocalNamed(id); ok {
			return arg, true
		}
	}
	arg := in.Bindings.Lookup(id)
	return arg, arg != nil
}

// declKey identifies a declaration with its class and template arguments.
type declKey struct {
	index.Found
	owner     *Class
	arguments string
	asValue   bool // the value of a constant is meant, not its type
}

func keyOf(d index.Found, owner *Type, args []Arg) declKey {
	key := declKey{Found: d}
	if owner != nil {
		key.owner = owner.Class
	}
	if len(args) > 0 {
		var buffer [64]byte
		key.arguments = string(AppendKeys(buffer[:0], args))
	}
	return key
}

type resolved struct {
	meaning Arg
	endless bool
}

// MostLookupDepth bounds the chain of aliases and constants behind one name.
const MostLookupDepth = 48

// once returns the meaning of a declaration, which it computes the first time. Where a chain of declarations
// does not end, every one on it has none, so that the answer is the same whichever was asked for first.
func (r *Resolver) once(key declKey, compute func() Arg) Arg {
	known, ok := r.shared.declared.Get(key)
	switch {
	case ok:
	case r.endless, len(r.open) > 0 && r.open[len(r.open)-1] == key: // an alias that names itself
		return nil
	case len(r.open) == MostLookupDepth:
		known.endless = true
	default:
		r.open = append(r.open, key)
		known.meaning = compute()
		r.open = r.open[:len(r.open)-1]
		if r.endless {
			known = resolved{endless: true}
		}
		known = r.shared.declared.Put(key, known)
	}
	r.endless = (r.endless || known.endless) && len(r.open) > 0
	return known.meaning
}

func asType(arg Arg) *Type {
	t, _ := arg.(*Type)
	return t
}

// ResolveType returns the type that is written.
func (r *Resolver) ResolveType(in *Scope, t *ir.Type) *Type {
	if t == nil {
		return nil
	}
	resolved := r.unqualified(in, t)
	if (t.Const || t.Volatile) && resolved != nil && resolved.Kind != Reference {
		qualified := *resolved
		qualified.Const, qualified.Volatile = qualified.Const || t.Const, qualified.Volatile || t.Volatile
		return &qualified
	}
	return resolved
}

func (r *Resolver) unqualified(in *Scope, t *ir.Type) *Type {
	switch t.Kind {
	case ir.Pointer:
		elem := r.ResolveType(in, t.Elem)
		if elem != nil && handleStructs[elem.Name] != nil {
			return handleStructs[elem.Name]
		}
		return PointerTo(elem)
	case ir.Reference:
		return &Type{Kind: Reference, Elem: r.ResolveType(in, t.Elem).Referent()}
	case ir.Array:
		array := &Type{Kind: Array, Elem: r.ResolveType(in, t.Elem)}
		if t.Expr != nil {
			length := asConstant(r.evaluate(in, t.Expr))
			array.Length = &length
		}
		return array
	case ir.Decltype:
		return r.typeOfOperand(in, t.Expr)
	case ir.Named:
		if len(t.Path) == 0 {
			return nil
		}
		if found := r.LookupType(in, t.Path); found != nil {
			return found
		}
		return r.foreignType(in, t.Path[len(t.Path)-1])
	}
	return nil
}

// foreignType stands for a type from a missing header.
func (r *Resolver) foreignType(in *Scope, written ir.Segment) *Type {
	size, _ := cudaapi.SizeOf(written.Name.String())
	return &Type{Name: written.Name, Size: size, Args: r.TemplateArgs(in, written.Args)}
}

func (r *Resolver) typeOfOperand(in *Scope, x ir.Expr) *Type {
	if in.Locals != nil {
		return in.Locals.TypeOfExpr(x)
	}
	if n, ok := x.(*ir.Name); ok {
		if found, owner := r.LookupDecls(in, n.Scope, n.Name); len(found) > 0 && found[0].Kind == skeleton.Variable {
			return r.VariableType(found[0], owner)
		}
	}
	return nil
}

// VariableType returns the declared type of a field or global.
func (r *Resolver) VariableType(d index.Found, owner *Type) *Type {
	return asType(r.once(keyOf(d, owner, nil), func() Arg {
		if d.Variable() == nil {
			return nil
		}
		in := ScopeOf(d, owner)
		t := r.ResolveType(&in, d.Variable().Type)
		if owner != nil {
			return partOf(owner.Class, t)
		}
		return t
	}))
}

// LookupType returns the type that a name denotes, or nil if it denotes none that is known.
func (r *Resolver) LookupType(in *Scope, path []ir.Segment) *Type {
	last, qualifiers := path[len(path)-1], path[:len(path)-1]
	if t := BuiltinTypes[last.Name]; t != nil {
		return t
	}
	if len(qualifiers) == 0 {
		if arg, ok := in.named(last.Name); ok {
			return asType(arg)
		}
	}
	library := Containers[last.Name]
	if library != nil && len(qualifiers) > 0 && LibraryNamespaces[qualifiers[0].Name] {
		return ContainerType(last.Name, r.TemplateArgs(in, last.Args)...)
	}
	found, owner := r.LookupDecls(in, qualifiers, last.Name)
	if found = typesAmong(found, in.At); len(found) > 0 {
		return r.declaredType(in, found, owner, last.Args)
	}
	if library != nil && (len(last.Args) > 0 || library.plain) {
		return ContainerType(last.Name, r.TemplateArgs(in, last.Args)...)
	}
	return nil
}

func typesAmong(found []index.Found, user index.Found) []index.Found {
	other := func(d index.Found) bool { return d.Kind != skeleton.Class && d.Kind != skeleton.Alias }
	if len(found) == 1 && other(found[0]) {
		return nil
	}
	if slices.ContainsFunc(found, other) {
		found = slices.DeleteFunc(slices.Clone(found), other)
	}
	if len(found) > 1 && user.Kind == skeleton.Function {
		// Other functions may have local classes of that name.
		if own := slices.IndexFunc(found, func(d index.Found) bool { return user.Span().Contains(d.Span()) }); own > 0 {
			return found[own : own+1]
		}
	}
	return found
}
