package sema

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// The possible targets of a virtual call, or of one through a pointer. The project is taken to hold every subclass.

// Override is an implementation of a virtual method. The classes below a base are numbered, each before its
// own subclasses, and it serves those from First up to the next override's.
type Override struct {
	First   int
	Class   *Type
	Methods []index.Found
}

// Overrides returns the implementations that an object of t or of a subclass may have, or nil if no subclass has its own.
func (r *Resolver) Overrides(unit *index.Unit, t *Type, id name.ID) []Override {
	key := memberKey{t.Class, id}
	all, ok := r.shared.overrides.Get(key)
	if !ok {
		for i, class := range r.hierarchy(t, map[index.Place]bool{}) {
			if found, owner := r.Member(class, id); owner != nil && (len(all) == 0 || all[len(all)-1].Class.Class.Place() != owner.Class.Place()) {
				all = append(all, Override{i, owner, found})
			}
		}
		all = r.shared.overrides.Put(key, all)
	}
	if len(all) < 2 {
		return nil
	}
	// The first is t's own, which is pure if it has no body. Any other without one is in a missing source.
	if len(r.DefinitionsOf(unit, all[0].Methods, all[0].Class)) > 0 {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(o Override) bool { return o.Class.Class.Place() == all[0].Class.Class.Place() })
}

// hierarchy returns a class and its subclasses, less those that derive from it with other template arguments.
func (r *Resolver) hierarchy(t *Type, seen map[index.Place]bool) []*Type {
	seen[t.Class.Place()] = true
	classes := []*Type{t}
	for _, sub := range t.Class.Unit.Subclasses(t.Class.Decl) {
		derived := r.generalClass(sub)
		if seen[sub.Place()] || derived == nil {
			continue
		}
		excluded := slices.ContainsFunc(r.BasesOf(derived), func(base *Type) bool { return base.Name == t.Name && sameness(base, t) == different })
		if !excluded {
			classes = append(classes, r.hierarchy(derived, seen)...)
		}
	}
	return classes
}

// Stored is what a project stores in a field or global that is called.
type Stored struct {
	Functions []*Function
	Open      bool // it is also given values that are not the names of functions

	variable index.Found
}

// StoredFunctions looks at the assignments to a variable's name, and at the lists that initialize it or objects of its class.
func (r *Resolver) StoredFunctions(variable index.Found) Stored {
	if stored, ok := r.shared.stored.Get(variable.Decl); ok {
		return stored
	}
	return r.shared.stored.Put(variable.Decl, r.findStored(variable))
}

func (r *Resolver) findStored(variable index.Found) Stored {
	stored := Stored{variable: variable}
	for _, user := range variable.Unit.Naming(variable.Decl, variable.Name) {
		if code := codeOf(user); code != nil {
			r.addAssigned(&stored, user, code, variable.Name)
		}
	}
	switch v := variable.Variable(); {
	case v != nil && v.Init != nil:
		r.addStored(&stored, variable, v.Init)
	case variable.Class != nil:
		for _, user := range variable.Unit.Naming(variable.Class, variable.Class.Name) {
			r.addListed(&stored, user, variable.Decl)
		}
	}
	return stored
}

func codeOf(d index.Found) *ir.Function {
	if d.Kind != skeleton.Function {
		return nil
	}
	code, _ := d.Code() // a function that cannot be parsed is reported when it is run
	return code
}

func (r *Resolver) addAssigned(stored *Stored, in index.Found, code *ir.Function, id name.ID) {
	for _, init := range code.Initializers {
		if init.Name == id && len(init.Args) == 1 {
			r.addStored(stored, in, init.Args[0])
		}
	}
	ir.Walk(code.Body, func(t ir.Tree) bool {
		if assign, ok := t.(*ir.Assign); ok && lastName(assign.X) == id {
			r.addStored(stored, in, assign.Y)
		}
		return true
	})
}

func lastName(x ir.Expr) name.ID {
	switch x := x.(type) {
	case *ir.Name:
		return x.Name
	case *ir.Member:
		return x.Name
	case *ir.Index:
		return lastName(x.X)
	}
	return 0
}

// addListed takes a field's entry from the initializer of a global object of its class, or of a table of them.
func (r *Resolver) addListed(stored *Stored, global index.Found, field *index.Decl) {
	if global.Kind != skeleton.Variable || global.Variable() == nil {
		return
	}
	fields := FieldsOf(&Type{Class: &Class{Found: index.Found{Decl: field.Class}}})
	position := slices.IndexFunc(fields, func(d index.Found) bool { return d.Decl == field })
	var visit func(x ir.Expr, t *ir.Type)
	visit = func(x ir.Expr, t *ir.Type) {
		list, ok := x.(*ir.List)
		switch at := position; {
		case !ok || t == nil:
		case t.Kind == ir.Array:
			for _, item := range list.Items {
				visit(item, t.Elem)
			}
		default:
			if len(list.Fields) > 0 {
				at = slices.Index(list.Fields, field.Name)
			}
			if at >= 0 && at < len(list.Items) {
				r.addStored(stored, global, list.Items[at])
			}
		}
	}
	visit(global.Variable().Init, global.Variable().Type)
}

func (r *Resolver) addStored(stored *Stored, in index.Found, x ir.Expr) {
	switch x := x.(type) {
	case *ir.Int:
	case *ir.Unary:
		r.addStored(stored, in, x.X)
	case *ir.Cast:
		r.addStored(stored, in, x.X)
	case *ir.Conditional:
		r.addStored(stored, in, x.Then)
		r.addStored(stored, in, x.Else)
	case *ir.List:
		for _, item := range x.Items {
			r.addStored(stored, in, item)
		}
	case *ir.Name:
		switch named := r.constantNamed(&Scope{At: in}, x).(type) {
		case *Function:
			key := string(named.appendKey(nil))
			if !slices.ContainsFunc(stored.Functions, func(f *Function) bool { return string(f.appendKey(nil)) == key }) {
				stored.Functions = append(stored.Functions, named)
			}
		default:
			stored.Open = stored.Open || named != Constant{}
		}
	default:
		stored.Open = true
	}
}
