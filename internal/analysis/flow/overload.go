package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// callee is a definition that a call may reach.
type callee struct {
	index.Found
	defaults *index.Found // the prototype, which holds the default arguments
	class    *typ
	this     *place
	bindings map[name.ID]value
	rivals   []index.Found // where no single definition could be picked: all that fit
}

// definitionsOf finds the bodies behind a function's declarations: in this unit first, then in the nearest others.
func (m *machine) definitionsOf(f *function, class *typ) []callee {
	var defined, prototypes []index.Found
	for _, d := range f.candidates {
		switch d.Kind {
		case skeleton.Function:
			defined = append(defined, d)
		case skeleton.Prototype:
			prototypes = append(prototypes, d)
		}
	}
	unit := m.frame.at.Unit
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
	case len(f.candidates) == 0 && len(m.rowsFor(f.name, true)) == 0 && (len(f.name.Scope) == 0 || !libraryNamespaces[f.name.Scope[0].Name]):
		// Its prototype is in a missing header.
		for _, d := range unit.Undeclared(f.name.Name) {
			if len(f.name.Scope) == 0 || d.ClassName() == f.name.Scope[len(f.name.Scope)-1].Name {
				defined = append(defined, d)
			}
		}
	}
	var callees []callee
	for _, d := range defined {
		if slices.ContainsFunc(callees, func(c callee) bool { return c.Place() == d.Place() }) {
			continue
		}
		c := callee{Found: d, class: class}
		if i := slices.IndexFunc(prototypes, func(p index.Found) bool { return sameArity(p, d) }); i >= 0 {
			c.defaults = &prototypes[i]
		} else if len(f.candidates) == 0 {
			// The header that the caller lacks may be in sight of the definition.
			for _, p := range d.Unit.Lookup(d.Name) {
				if prototype := (index.Found{Decl: p, Unit: d.Unit}); p.Kind == skeleton.Prototype && sameArity(prototype, d) {
					c.defaults = &prototype
				}
			}
		}
		callees = append(callees, c)
	}
	return callees
}

func sameArity(a, b index.Found) bool { return len(a.Signature().Params) == len(b.Signature().Params) }

func allDefined(prototypes, defined []index.Found) bool {
	return !slices.ContainsFunc(prototypes, func(p index.Found) bool {
		return !slices.ContainsFunc(defined, func(d index.Found) bool { return sameArity(p, d) })
	})
}

func (c callee) accepts(count int) bool {
	signature := c.Signature()
	for i, p := range signature.Params {
		if p.Pack {
			return true
		}
		if i >= count && p.Init == nil && (c.defaults == nil || c.defaults.Signature().Params[i].Init == nil) {
			return false
		}
	}
	return count <= len(signature.Params) || signature.Variadic
}

// byConstness drops the methods that are not const from the overloads for a const object.
func byConstness(methods []callee, object *typ) []callee {
	isConst := func(c callee) bool { return c.Has(skeleton.Const) }
	if object == nil || !object.constant || !slices.ContainsFunc(methods, isConst) {
		return methods
	}
	return slices.DeleteFunc(methods, func(c callee) bool { return !isConst(c) && !c.Has(skeleton.Static) })
}

// pick resolves overloads. If it fails because several fit, the result holds them as rivals.
func (m *machine) pick(candidates []callee, class *typ, explicit, args []value) (callee, bool) {
	var best []callee
	bestScore := -1
	candidates = slices.DeleteFunc(candidates, func(c callee) bool { return !c.accepts(len(args)) })
	isTemplate := func(c callee) bool { return len(c.Template) > 0 || len(c.Specialization) > 0 }
	if len(explicit) > 0 && slices.ContainsFunc(candidates, isTemplate) {
		candidates = slices.DeleteFunc(candidates, func(c callee) bool { return !isTemplate(c) })
	}
	if len(candidates) > 1 && class != nil {
		candidates = m.definedFor(candidates, class)
	}
	for _, c := range candidates {
		score, ok := 0, true
		if len(c.Specialization) > 0 {
			given := explicit
			if primary := slices.IndexFunc(candidates, func(c callee) bool { return len(c.Template) > 0 }); primary >= 0 {
				given = m.deduce(candidates[primary], explicit, args)
			}
			c.bindings, ok = m.specialize(c.Found, given)
			if score = 2; !ok && len(explicit) == 0 {
				score, ok = 0, true
			}
		} else {
			c.bindings = m.bindTemplate(c.Found, class, m.deduce(c, explicit, args))
		}
		if len(candidates) > 1 && ok {
			fit := within(m, c.Found, class, c.bindings, func() int { return m.score(c, args) })
			score, ok = score+fit, fit >= 0
		}
		if ok && score > bestScore {
			best, bestScore = nil, score
		}
		if ok && score == bestScore {
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		best = candidates
	}
	return m.breakTie(best, bestScore >= 0)
}

// breakTie accepts the first of several definitions in one file that differ only in their types.
func (m *machine) breakTie(best []callee, fits bool) (callee, bool) {
	if len(best) == 0 {
		return callee{}, false
	}
	if len(best) == 1 && fits {
		return best[0], true
	}
	var rivals []index.Found
	for _, c := range best {
		rivals = append(rivals, c.Found)
	}
	if len(best) > 1 {
		nearest := m.frame.at.Unit.Nearest(rivals)
		best = slices.DeleteFunc(best, func(c callee) bool { return !slices.Contains(nearest, c.Found) })
	}
	differs := func(c callee) bool {
		return c.File != best[0].File || m.mentionsWait(c.Decl) != m.mentionsWait(best[0].Decl) ||
			!slices.EqualFunc(c.OwnerArguments, best[0].OwnerArguments, func(a, b token.Token) bool { return a.Text == b.Text })
	}
	if !fits || slices.ContainsFunc(best, differs) {
		return callee{Found: best[0].Found, rivals: rivals}, false
	}
	return best[0], true
}

func (a *Analysis) mentionsWait(d *index.Decl) bool {
	known, ok := a.waitMentions.Load(d)
	if !ok {
		known = slices.ContainsFunc(d.Mentions(), soundsLikeWait)
		a.waitMentions.Store(d, known)
	}
	return known == true
}

// score says how well arguments fit, and is negative if one cannot.
func (m *machine) score(c callee, args []value) int {
	total := 0
	if len(c.Template) == 0 {
		total++
	}
	if !c.Has(skeleton.Const) {
		total++
	}
	if c.RunsOnHost() == (m.kernel == nil || m.kernel.onHost) || c.Has(skeleton.Device) && m.kernel != nil {
		total += 4
	}
	for i, param := range c.Signature().Params {
		if i >= len(args) || param.Pack {
			break
		}
		t := m.resolveType(param.Type)
		fit := m.fit(args[i], t.referent())
		if given := m.typeOf(args[i]); t.is(referenceKind) && t.elem.is(arrayKind) && !given.is(arrayKind) {
			if _, braces := args[i].(*list); !braces && given.kindOrUnknown() != unknownKind {
				return -1 // nothing converts to an array
			}
			fit, total = convertible, max(total-1, 0)
		}
		if fit < 0 {
			return -1
		}
		if p, ok := args[i].(place); ok && t.is(referenceKind) && t.elem != nil && m.isObject(p) && m.node(p).temporary != t.elem.constant {
			total += 2 // a temporary goes to T&&, anything else to const T&
		}
		total += 8 * fit
	}
	return total
}

// How well an argument fits a parameter.
const (
	misfit      = -1
	convertible = 0
	plausible   = 1
	alike       = 2
	exact       = 3
)

func (m *machine) fit(arg value, wanted *typ) int {
	given := m.typeOf(arg)
	if given.is(arrayKind) {
		given = pointerTo(given.elem)
	}
	if wanted.is(arrayKind) {
		wanted = pointerTo(wanted.elem)
	}
	_, callable := arg.(*closure)
	n, literal := constantOf(arg)
	named, _ := arg.(integer)
	switch {
	case named.enum != 0 && wanted != nil && wanted.name == named.enum:
		return exact + 1
	case sameType(given, wanted):
		return exact
	case wanted == nil || wanted.kind == unknownKind:
		return plausible
	case literal && wanted.isNumber():
		return alike + flag(wanted.name == intType.name)
	case literal && wanted.kind == streamKind && (n == legacyHandle || n == perThreadHandle):
		return plausible
	case literal && n != 0 && (wanted.kind == pointerKind || wanted.kind == streamKind || wanted.kind == eventKind), callable && (wanted.isNumber() || wanted.kind == streamKind):
		return misfit
	case given == nil || given.kind == unknownKind:
		return flag(wanted.kind != classKind && wanted.kind != containerKind || callable)
	case given.kind == pointerKind && wanted.kind == pointerKind:
		if a, b := given.elem, wanted.elem; a.isNumber() && b.isNumber() && (a.size != b.size || a.kind != b.kind) {
			return convertible
		}
		return alike
	case m.fits(given, wanted):
		return alike
	case wanted.kind == classKind || wanted.kind == containerKind || given.kind == classKind || wanted.kind == boolKind,
		given.kind == containerKind && given.container.kind == streamOwnerKind, given.kind == streamKind && wanted.kind == pointerKind:
		return convertible
	}
	return misfit
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// deduce completes a function's explicit template arguments from the types of its arguments.
func (m *machine) deduce(c callee, explicit, args []value) []value {
	if len(c.Template) == 0 {
		return nil
	}
	deduced := make([]value, len(c.Template))
	copy(deduced, explicit)
	var match func(pattern *ir.Type, t *typ)
	match = func(pattern *ir.Type, t *typ) {
		switch own := templateIndex(c.Found, pattern); {
		case pattern == nil || t == nil:
		case own >= 0:
			if t.is(arrayKind) {
				t = pointerTo(t.elem)
			}
			if deduced[own] == nil {
				deduced[own] = t
			}
		case pattern.Kind == ir.Reference:
			match(pattern.Elem, t)
		case pattern.Elem != nil:
			match(pattern.Elem, t.elem)
		case pattern.Kind == ir.Named && len(pattern.Path) > 0:
			for i, arg := range pattern.Path[len(pattern.Path)-1].Args {
				if own := templateIndex(c.Found, arg.Type); own >= 0 && i < len(t.args) && deduced[own] == nil {
					deduced[own] = t.args[i]
				}
			}
		}
	}
	for i, param := range c.Signature().Params {
		if i < len(args) && !param.Pack {
			match(param.Type, m.typeOf(args[i]))
		}
	}
	return deduced
}
