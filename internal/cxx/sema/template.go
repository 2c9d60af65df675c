package sema

import (
	"slices"

	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// TemplateArgs resolves template arguments. One that is not understood is a type of which nothing is known.
func (r *Resolver) TemplateArgs(in *Scope, written []ir.TemplateArg) []Arg {
	if len(written) == 0 {
		return nil
	}
	args := make([]Arg, len(written))
	for i, arg := range written {
		args[i] = r.templateArg(in, arg)
	}
	return args
}

func (r *Resolver) templateArg(in *Scope, written ir.TemplateArg) Arg {
	t := written.Type
	if t == nil {
		if written.Expr == nil {
			return &Type{}
		}
		return r.evaluate(in, written.Expr)
	}
	if t.Kind != ir.Named || len(t.Path) == 0 || t.Const || t.Volatile {
		return withinBounds(r.ResolveType(in, t))
	}
	if found := r.LookupType(in, t.Path); found != nil {
		return withinBounds(found)
	}
	last := t.Path[len(t.Path)-1]
	if named := r.constantNamed(in, &ir.Name{Scope: t.Path[:len(t.Path)-1], Segment: last}); named != nil {
		return named
	}
	return withinBounds(r.foreignType(in, last))
}

func withinBounds(t *Type) *Type {
	if t == nil || t.nestsBeyond(mostNesting) {
		return &Type{}
	}
	return t
}

func (r *Resolver) declaredType(in *Scope, found []index.Found, owner *Type, written []ir.TemplateArg) *Type {
	primary := slices.IndexFunc(found, func(d index.Found) bool { return d.Kind == skeleton.Class && len(d.Specialization) == 0 })
	if primary > 0 {
		found = slices.Clone(found)
		found[0], found[primary] = found[primary], found[0]
	}
	// Within a class template, its bare name means this very instance.
	isOwn := func(d index.Found) bool { return d.Kind == skeleton.Class && d.Place() == in.ClassType.Class.Place() }
	if written == nil && in.ClassType != nil && slices.ContainsFunc(found, isOwn) {
		return in.ClassType
	}
	return r.instantiate(found, owner, r.TemplateArgs(in, written))
}

// instantiate returns the class or alias that is declared first in found, or the specialization among the others that fits.
func (r *Resolver) instantiate(found []index.Found, owner *Type, args []Arg) *Type {
	d := found[0]
	if d.Kind == skeleton.Class && len(found) == 1 && len(d.Specialization) == 0 {
		return r.classInstance(d, owner, args, args)
	} else if d.Kind == skeleton.Class {
		// A unit may see specializations that the template's own does not.
		return r.selectClass(found, owner, args)
	}
	return asType(r.once(keyOf(d, owner, args), func() Arg {
		if d.Variable() == nil {
			return nil
		}
		return r.ResolveType(&Scope{At: d, ClassType: owner, Bindings: r.BindTemplate(d, owner, args)}, d.Variable().Type)
	}))
}

// classInstance returns a class for its arguments. own are those of the declaration's parameters, which differ for a specialization.
func (r *Resolver) classInstance(d index.Found, owner *Type, args, own []Arg) *Type {
	d = atHome(d, owner, args)
	return asType(r.once(keyOf(d, owner, args), func() Arg {
		c := &Class{Found: d, bindings: r.BindTemplate(d, owner, own), serial: r.shared.serials.Add(1)}
		c.plain = &Type{Kind: ClassKind, Name: d.Name, Args: args, Class: c}
		return c.plain
	}))
}

// BindTemplate names template arguments, with the enclosing class's. What is not given is its default, or unknown.
func (r *Resolver) BindTemplate(d index.Found, owner *Type, args []Arg) Bindings {
	var bound Bindings
	if owner != nil {
		bound = slices.Clip(owner.Class.bindings)
	}
	for i, param := range d.OwnerTemplate {
		to := unknownArgument(param)
		if owner != nil && i < len(owner.Class.Template) {
			to = owner.Class.bindings.Lookup(owner.Class.Template[i].Name)
		}
		bound = append(bound, templateBinding{param.Name, to})
	}
	for i, param := range d.Template {
		if i < len(args) && args[i] != nil {
			bound = append(bound, templateBinding{param.Name, args[i]})
			continue
		}
		bound = append(bound, templateBinding{param.Name, unknownArgument(param)})
		if len(param.Default) > 0 {
			bound[len(bound)-1].to = r.templateArg(&Scope{At: d, ClassType: owner, Bindings: bound}, d.TemplateDefaults()[i])
		}
	}
	return bound
}

func unknownArgument(param skeleton.TemplateParam) Arg {
	if param.IsType {
		return &Type{Name: param.Name}
	}
	return Constant{Symbol: param.Name}
}

func unknownArguments(params []skeleton.TemplateParam) []Arg {
	var args []Arg
	for _, param := range params {
		args = append(args, unknownArgument(param))
	}
	return args
}

func templateIndex(d index.Found, t *ir.Type) int {
	if t == nil || t.Kind != ir.Named || len(t.Path) != 1 {
		return -1
	}
	return slices.IndexFunc(d.Template, func(p skeleton.TemplateParam) bool { return p.Name == t.Path[0].Name })
}

// deduce completes a function's explicit template arguments from the types of its arguments.
func deduce(c index.Found, explicit []Arg, args []Passed) []Arg {
	if len(c.Template) == 0 {
		return nil
	}
	deduced := make([]Arg, len(c.Template))
	copy(deduced, explicit)
	for i, param := range c.Signature().Params {
		if i < len(args) && !param.Pack {
			deduceFrom(c, param.Type, args[i].Type, deduced)
		}
	}
	return deduced
}

func deduceFrom(c index.Found, pattern *ir.Type, t *Type, deduced []Arg) {
	switch own := templateIndex(c, pattern); {
	case pattern == nil || t == nil:
	case own >= 0:
		if t.Is(Array) {
			t = PointerTo(t.Elem)
		}
		if deduced[own] == nil {
			deduced[own] = withinBounds(t)
		}
	case pattern.Kind == ir.Reference:
		deduceFrom(c, pattern.Elem, t, deduced)
	case pattern.Elem != nil:
		deduceFrom(c, pattern.Elem, t.Elem, deduced)
	case pattern.Kind == ir.Named && len(pattern.Path) > 0:
		for i, arg := range pattern.Path[len(pattern.Path)-1].Args {
			if own := templateIndex(c, arg.Type); own >= 0 && i < len(t.Args) && deduced[own] == nil {
				deduced[own] = t.Args[i]
			} else if own < 0 {
				deduceFrom(c, arg.Type, t.TypeArg(i), deduced)
			}
		}
	}
}

// atHome gives a declaration the one unit in which it is resolved for these template arguments, whichever unit uses it.
func atHome(d index.Found, owner *Type, args []Arg) index.Found {
	if owner != nil && d.Class == owner.Class.Decl {
		d.Unit = owner.Class.Unit
	}
	var few [8]index.Found
	used := declarationsIn(few[:0], args)
	if owner != nil {
		used = declarationsIn(used, owner.Args)
	}
	home := d.AtHome(used)
	if home.Unit != d.Unit || len(used) == 0 {
		return home
	}
	// A template goes with a class that it is used for, if that class's unit sees it.
	for _, class := range used {
		if !slices.ContainsFunc(append(used, d), func(other index.Found) bool { return !class.Unit.Sees(other.Decl) }) {
			return index.Found{Decl: d.Decl, Unit: class.Unit}
		}
	}
	return d
}

func declarationsIn(found []index.Found, args []Arg) []index.Found {
	for _, arg := range args {
		switch arg := arg.(type) {
		case *Function:
			found = append(found, arg.Candidates...)
		case *Type:
			for t := arg; t != nil; t = t.Elem {
				if found = declarationsIn(found, t.Args); t.Class != nil {
					found = append(found, t.Class.Found)
				}
				if t.Container != nil {
					break
				}
			}
		}
	}
	return found
}
