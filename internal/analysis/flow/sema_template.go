package flow

import (
	"slices"
	"strconv"

	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// templateArgs resolves template arguments. One that is not understood is a type of which nothing is known.
func (r *resolver) templateArgs(in *scope, written []ir.TemplateArg) []argument {
	if len(written) == 0 {
		return nil
	}
	args := make([]argument, len(written))
	for i, arg := range written {
		args[i] = r.templateArg(in, arg)
	}
	return args
}

func (r *resolver) templateArg(in *scope, written ir.TemplateArg) argument {
	t := written.Type
	if t == nil {
		if written.Expr == nil {
			return &typ{}
		}
		return r.evaluate(in, written.Expr)
	}
	if t.Kind != ir.Named || len(t.Path) == 0 || t.Const || t.Volatile {
		return withinBounds(r.resolveType(in, t))
	}
	if found := r.lookupType(in, t.Path); found != nil {
		return withinBounds(found)
	}
	last := t.Path[len(t.Path)-1]
	if named := r.constantNamed(in, &ir.Name{Scope: t.Path[:len(t.Path)-1], Segment: last}); named != nil {
		return named
	}
	return withinBounds(r.foreignType(in, last))
}

func withinBounds(t *typ) *typ {
	if t == nil || t.nestsBeyond(mostNesting) {
		return &typ{}
	}
	return t
}

func (r *resolver) declaredType(in *scope, found []index.Found, owner *typ, written []ir.TemplateArg) *typ {
	primary := slices.IndexFunc(found, func(d index.Found) bool { return d.Kind == skeleton.Class && len(d.Specialization) == 0 })
	if primary > 0 {
		found = slices.Clone(found)
		found[0], found[primary] = found[primary], found[0]
	}
	// Within a class template, its bare name means this very instance.
	if written == nil && in.class != nil && found[0].Kind == skeleton.Class && in.class.class.Place() == found[0].Place() {
		return in.class
	}
	return r.instantiate(found, owner, r.templateArgs(in, written))
}

// instantiate returns the class or alias that is declared first in found, or the specialization among the others that fits.
func (r *resolver) instantiate(found []index.Found, owner *typ, args []argument) *typ {
	if len(found) > 1 && found[0].Kind == skeleton.Class {
		// A unit may see specializations that the template's own does not.
		for _, d := range slices.Backward(found[1:]) {
			if deduced, ok := r.specialize(d, args); ok {
				return r.classInstance(d, nil, args, deduced)
			}
		}
	}
	d := found[0]
	if d.Kind == skeleton.Class {
		return r.classInstance(d, owner, args, args)
	}
	return asType(r.once(keyOf(d, owner, args), func() argument {
		if d.Variable() == nil {
			return nil
		}
		return r.resolveType(&scope{at: d, class: owner, bindings: r.bindTemplate(d, owner, args)}, d.Variable().Type)
	}))
}

// classInstance returns a class for its arguments. own are those of the declaration's parameters, which differ for a specialization.
func (r *resolver) classInstance(d index.Found, owner *typ, args, own []argument) *typ {
	return asType(r.once(keyOf(d, owner, args), func() argument {
		c := &class{Found: d, bindings: r.bindTemplate(d, owner, own), serial: r.shared.serials.Add(1)}
		c.plain = &typ{kind: classKind, name: d.Name, args: args, class: c}
		return c.plain
	}))
}

// bindTemplate names template arguments, with the enclosing class's. What is not given is its default, or unknown.
func (r *resolver) bindTemplate(d index.Found, owner *typ, args []argument) bindings {
	var bound bindings
	if owner != nil {
		bound = slices.Clip(owner.class.bindings)
	}
	for i, param := range d.OwnerTemplate {
		to := unknownArgument(param)
		if owner != nil && i < len(owner.class.Template) {
			to = owner.class.bindings.lookup(owner.class.Template[i].Name)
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
			bound[len(bound)-1].to = r.templateArg(&scope{at: d, class: owner, bindings: bound}, d.TemplateDefaults()[i])
		}
	}
	return bound
}

func unknownArgument(param skeleton.TemplateParam) argument {
	if param.IsType {
		return &typ{name: param.Name}
	}
	return constArg{symbol: param.Name}
}

func unknownArguments(params []skeleton.TemplateParam) []argument {
	var args []argument
	for _, param := range params {
		args = append(args, unknownArgument(param))
	}
	return args
}

// specialize reports whether a specialization is for these template arguments, and returns those of its own parameters.
func (r *resolver) specialize(d index.Found, args []argument) ([]argument, bool) {
	patterns := d.SpecializedFor()
	if len(patterns) == 0 || len(patterns) > len(args) {
		return nil, false
	}
	deduced := make([]argument, len(d.Template))
	for i, pattern := range patterns {
		if own := templateIndex(d, pattern.Type); own >= 0 {
			deduced[own] = args[i]
			continue
		}
		if given := asType(args[i]); pattern.Type != nil && pattern.Type.Kind == ir.Pointer && given.is(pointerKind) {
			if own := templateIndex(d, pattern.Type.Elem); own >= 0 && given.elem != nil {
				deduced[own] = given.elem
				continue
			}
		}
		if compareArguments(r.pattern(d, nil, i, pattern), args[i]) != (constArg{value: 1}) {
			return nil, false
		}
	}
	return deduced, true
}

// pattern resolves the i-th argument that a specialization, or a method of owner, is written for.
func (r *resolver) pattern(d index.Found, owner *class, i int, written ir.TemplateArg) argument {
	key := declKey{Found: d, owner: owner, arguments: "pattern " + strconv.Itoa(i)}
	return r.once(key, func() argument { return r.templateArg(&scope{at: d}, written) })
}

func templateIndex(d index.Found, t *ir.Type) int {
	if t == nil || t.Kind != ir.Named || len(t.Path) != 1 {
		return -1
	}
	return slices.IndexFunc(d.Template, func(p skeleton.TemplateParam) bool { return p.Name == t.Path[0].Name })
}

// definedFor narrows a method's definitions to those for the class's own template arguments, as in C<1, int>::f.
// One for exactly these comes before one for any. Where an argument is not known, all that may fit stay.
func (r *resolver) definedFor(candidates []definition, class *typ) []definition {
	var exact, possible []definition
	for _, c := range candidates {
		matches, undecided, differs := false, false, false
		patterns := c.DefinedFor()
		for i, pattern := range patterns[:min(len(patterns), len(class.args))] {
			if t := pattern.Type; t != nil && t.Kind == ir.Named && len(t.Path) == 1 &&
				slices.ContainsFunc(c.OwnerTemplate, func(p skeleton.TemplateParam) bool { return p.Name == t.Path[0].Name }) {
				continue
			}
			same := compareArguments(r.pattern(c.Found, class.class, i, pattern), class.args[i])
			undecided = undecided || same.symbol != 0
			matches = matches || same.symbol == 0 && same.value != 0
			differs = differs || same.symbol == 0 && same.value == 0
		}
		switch {
		case differs:
		case matches && !undecided:
			exact = append(exact, c)
		default:
			possible = append(possible, c)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return possible
}

// compareArguments returns whether two template arguments are the same, which may not be known.
func compareArguments(a, b argument) constArg {
	_, leftType := a.(*typ)
	_, rightType := b.(*typ)
	if leftType || rightType {
		return typesAreSame(asType(a), asType(b))
	}
	return combineConstants("==", asConstant(a), asConstant(b))
}

// deduce completes a function's explicit template arguments from the types of its arguments.
func deduce(c index.Found, explicit []argument, args []passed) []argument {
	if len(c.Template) == 0 {
		return nil
	}
	deduced := make([]argument, len(c.Template))
	copy(deduced, explicit)
	for i, param := range c.Signature().Params {
		if i < len(args) && !param.Pack {
			deduceFrom(c, param.Type, args[i].typ, deduced)
		}
	}
	return deduced
}

func deduceFrom(c index.Found, pattern *ir.Type, t *typ, deduced []argument) {
	switch own := templateIndex(c, pattern); {
	case pattern == nil || t == nil:
	case own >= 0:
		if t.is(arrayKind) {
			t = pointerTo(t.elem)
		}
		if deduced[own] == nil {
			deduced[own] = withinBounds(t)
		}
	case pattern.Kind == ir.Reference:
		deduceFrom(c, pattern.Elem, t, deduced)
	case pattern.Elem != nil:
		deduceFrom(c, pattern.Elem, t.elem, deduced)
	case pattern.Kind == ir.Named && len(pattern.Path) > 0:
		for i, arg := range pattern.Path[len(pattern.Path)-1].Args {
			if own := templateIndex(c, arg.Type); own >= 0 && i < len(t.args) && deduced[own] == nil {
				deduced[own] = t.args[i]
			}
		}
	}
}
