// Package sema resolves C++: names, types, templates and overloads. Its answers hold nothing of a run,
// so a whole project shares them.
package flow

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

// project holds what has been resolved in one project. It is safe for concurrent use, and its zero value is ready.
type project struct {
	serials     atomic.Uint64
	lookups     parallel.Table[lookupKey, []index.Found]
	members     parallel.Table[memberKey, membership]
	declared    parallel.Table[declKey, resolved]
	definitions parallel.Table[definitionsKey, []definition]
	instances   parallel.Table[declKey, *instance]
	overrides   parallel.Table[memberKey, []*typ]
}

// resolver answers questions for one goroutine.
type resolver struct {
	shared  *project
	open    []declKey // the declarations that are being resolved, the innermost last
	endless bool      // one of them led on without end, so none of them has a meaning
}

// newResolver returns a resolver that shares its answers with all others of the project.
func (p *project) newResolver() *resolver { return &resolver{shared: p} }

// scope is where a name is written.
type scope struct {
	at       index.Found
	class    *typ
	bindings bindings
	locals   locals // nil outside a function's body
}

// locals is what a function's body adds to its scope.
type locals interface {
	// localNamed returns what a local name stands for in a type, which may be nil, and whether there is such a name.
	localNamed(name.ID) (argument, bool)
	// typeOfExpr returns the type of an expression, or nil.
	typeOfExpr(ir.Expr) *typ
}

// bindings gives template parameters their arguments. A later one hides an earlier one of its name.
type bindings []templateBinding

type templateBinding struct {
	name name.ID
	to   argument
}

// lookup returns a template parameter's argument, or nil.
func (b bindings) lookup(id name.ID) argument {
	for i := len(b) - 1; i >= 0; i-- {
		if b[i].name == id {
			return b[i].to
		}
	}
	return nil
}

// scopeOf returns the scope of a declaration's own parts. owner is its class, or nil.
func scopeOf(d index.Found, owner *typ) scope {
	in := scope{at: d, class: owner}
	if owner != nil {
		in.bindings = owner.class.bindings
	}
	return in
}

func (in *scope) named(id name.ID) (argument, bool) {
	if in.locals != nil {
		if arg, ok := in.locals.localNamed(id); ok {
			return arg, true
		}
	}
	arg := in.bindings.lookup(id)
	return arg, arg != nil
}

// declKey identifies a declaration with its class and template arguments.
type declKey struct {
	index.Found
	owner     *class
	arguments string
	asValue   bool // the value of a constant is meant, not its type
}

func keyOf(d index.Found, owner *typ, args []argument) declKey {
	key := declKey{Found: d}
	if owner != nil {
		key.owner = owner.class
	}
	if len(args) > 0 {
		var buffer [64]byte
		key.arguments = string(appendKeys(buffer[:0], args))
	}
	return key
}

type resolved struct {
	meaning argument
	endless bool
}

// mostLookupDepth bounds the chain of aliases and constants behind one name.
const mostLookupDepth = 48

// once returns the meaning of a declaration, which it computes the first time. Where a chain of declarations
// does not end, every one on it has none, so that the answer is the same whichever was asked for first.
func (r *resolver) once(key declKey, compute func() argument) argument {
	known, ok := r.shared.declared.Get(key)
	switch {
	case ok:
	case r.endless, len(r.open) > 0 && r.open[len(r.open)-1] == key: // an alias that names itself
		return nil
	case len(r.open) == mostLookupDepth:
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

func asType(arg argument) *typ {
	t, _ := arg.(*typ)
	return t
}

// resolveType returns the type that is written.
func (r *resolver) resolveType(in *scope, t *ir.Type) *typ {
	if t == nil {
		return nil
	}
	resolved := r.unqualified(in, t)
	if (t.Const || t.Volatile) && resolved != nil && resolved.kind != referenceKind {
		qualified := *resolved
		qualified.constant, qualified.volatile = qualified.constant || t.Const, qualified.volatile || t.Volatile
		return &qualified
	}
	return resolved
}

func (r *resolver) unqualified(in *scope, t *ir.Type) *typ {
	switch t.Kind {
	case ir.Pointer:
		elem := r.resolveType(in, t.Elem)
		if elem != nil && handleStructs[elem.name] != nil {
			return handleStructs[elem.name]
		}
		return pointerTo(elem)
	case ir.Reference:
		return &typ{kind: referenceKind, elem: r.resolveType(in, t.Elem).referent()}
	case ir.Array:
		array := &typ{kind: arrayKind, elem: r.resolveType(in, t.Elem)}
		if t.Expr != nil {
			length := asConstant(r.evaluate(in, t.Expr))
			array.length = &length
		}
		return array
	case ir.Decltype:
		return r.typeOfOperand(in, t.Expr)
	case ir.Named:
		if len(t.Path) == 0 {
			return nil
		}
		if found := r.lookupType(in, t.Path); found != nil {
			return found
		}
		return r.foreignType(in, t.Path[len(t.Path)-1])
	}
	return nil
}

// foreignType stands for a type from a missing header.
func (r *resolver) foreignType(in *scope, written ir.Segment) *typ {
	size, _ := cudaapi.SizeOf(written.Name.String())
	return &typ{name: written.Name, size: size, args: r.templateArgs(in, written.Args)}
}

func (r *resolver) typeOfOperand(in *scope, x ir.Expr) *typ {
	if in.locals != nil {
		return in.locals.typeOfExpr(x)
	}
	if n, ok := x.(*ir.Name); ok {
		if found, owner := r.lookupDecls(in, n.Scope, n.Name); len(found) > 0 && found[0].Kind == skeleton.Variable {
			return r.variableType(found[0], owner)
		}
	}
	return nil
}

// variableType returns the declared type of a field or global.
func (r *resolver) variableType(d index.Found, owner *typ) *typ {
	return asType(r.once(keyOf(d, owner, nil), func() argument {
		if d.Variable() == nil {
			return nil
		}
		in := scopeOf(d, owner)
		return r.resolveType(&in, d.Variable().Type)
	}))
}

// lookupType returns the type that a name denotes, or nil if it denotes none that is known.
func (r *resolver) lookupType(in *scope, path []ir.Segment) *typ {
	last, qualifiers := path[len(path)-1], path[:len(path)-1]
	if t := builtinTypes[last.Name]; t != nil {
		return t
	}
	if len(qualifiers) == 0 {
		if arg, ok := in.named(last.Name); ok {
			return asType(arg)
		}
	}
	library := containers[last.Name]
	if library != nil && len(qualifiers) > 0 && libraryNamespaces[qualifiers[0].Name] {
		return containerType(last.Name, r.templateArgs(in, last.Args)...)
	}
	found, owner := r.lookupDecls(in, qualifiers, last.Name)
	if found = typesAmong(found, in.at); len(found) > 0 {
		return r.declaredType(in, found, owner, last.Args)
	}
	if library != nil && (len(last.Args) > 0 || library.plain) {
		return containerType(last.Name, r.templateArgs(in, last.Args)...)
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
