package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// passed is what overload resolution needs to know of an argument.
type passed struct {
	typ       *typ
	literal   bool // it is a constant, whose value follows
	value     int64
	enum      name.ID
	callable  bool // a lambda
	braces    bool
	object    bool
	temporary bool
}

// call is a call whose target is sought.
type call struct {
	from     *index.Unit
	explicit []argument
	args     []passed
	onDevice bool
}

// byConstness drops the methods that are not const from the overloads for a const object.
func byConstness(methods []definition, object *typ) []definition {
	isConst := func(c definition) bool { return c.Has(skeleton.Const) }
	if object == nil || !object.constant || !slices.ContainsFunc(methods, isConst) {
		return methods
	}
	return only(methods, func(c definition) bool { return isConst(c) || c.Has(skeleton.Static) })
}

func (c definition) accepts(count int) bool {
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

func isTemplate(c definition) bool { return len(c.Template) > 0 || len(c.Specialization) > 0 }

// best resolves overloads, and returns the definitions that fit best, each for its template arguments.
// If none fits, it returns all that take as many arguments, and false.
func (r *resolver) best(candidates []definition, c call) (best []definition, fits bool) {
	candidates = only(candidates, func(d definition) bool { return d.accepts(len(c.args)) })
	if len(c.explicit) > 0 && slices.ContainsFunc(candidates, isTemplate) {
		candidates = only(candidates, isTemplate)
	}
	if len(candidates) > 1 && candidates[0].class != nil {
		candidates = r.definedFor(candidates, candidates[0].class)
	}
	if len(candidates) == 1 && !isTemplate(candidates[0]) {
		return candidates, true
	}
	bestScore := misfit
	for _, d := range candidates {
		d, score := r.forCall(d, candidates, c)
		if len(candidates) > 1 && score != misfit {
			if fit := r.score(d, c); fit == misfit {
				score = misfit
			} else {
				score += fit
			}
		}
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore && score != misfit {
			best = append(best, d)
		}
	}
	if len(best) == 0 {
		return candidates, false
	}
	if len(best) > 1 {
		best = nearestTo(c.from, best)
	}
	return best, true
}

func nearestTo(unit *index.Unit, tied []definition) []definition {
	var bodies []index.Found
	for _, d := range tied {
		bodies = append(bodies, d.Found)
	}
	nearest := unit.Nearest(bodies)
	return only(tied, func(d definition) bool { return slices.Contains(nearest, d.Found) })
}

// forCall instantiates a template for a call. A specialization scores for being meant, or is a misfit.
func (r *resolver) forCall(d definition, overloads []definition, c call) (definition, int) {
	if len(d.Specialization) == 0 {
		if len(d.Template) > 0 {
			d.instance = r.instanceOf(d.Found, d.class, deduce(d.Found, c.explicit, c.args))
		}
		return d, 0
	}
	given := c.explicit
	if primary := slices.IndexFunc(overloads, func(d definition) bool { return len(d.Template) > 0 }); primary >= 0 {
		given = deduce(overloads[primary].Found, c.explicit, c.args)
	}
	if own, ok := r.specialize(d.Found, given); ok {
		d.instance = r.instanceOf(d.Found, d.class, own)
		return d, 2
	}
	if len(c.explicit) == 0 {
		return d, 0
	}
	return d, misfit
}

// score says how well a call's arguments fit.
func (r *resolver) score(d definition, c call) int {
	total := flag(len(d.Template) == 0) + flag(!d.Has(skeleton.Const))
	if d.RunsOnHost() != c.onDevice || d.Has(skeleton.Device) && c.onDevice {
		total += 4
	}
	for i, t := range r.signatureOf(d.instance).params {
		if i >= len(c.args) || d.Signature().Params[i].Pack {
			break
		}
		arg := c.args[i]
		fit := r.fit(arg, t.referent())
		if t.is(referenceKind) && t.elem.is(arrayKind) && !arg.typ.is(arrayKind) {
			if !arg.braces && arg.typ.kindOrUnknown() != unknownKind {
				return misfit // nothing converts to an array
			}
			fit, total = convertible, max(total-1, 0)
		}
		if fit == misfit {
			return misfit
		}
		if arg.object && t.is(referenceKind) && t.elem != nil && arg.temporary != t.elem.constant {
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

// The values of cudaStreamLegacy and cudaStreamPerThread.
const (
	legacyHandle    = 1
	perThreadHandle = 2
)

func (r *resolver) fit(arg passed, wanted *typ) int {
	given := arg.typ
	if given.is(arrayKind) {
		given = pointerTo(given.elem)
	}
	if wanted.is(arrayKind) {
		wanted = pointerTo(wanted.elem)
	}
	switch {
	case arg.enum != 0 && wanted != nil && wanted.name == arg.enum:
		return exact + 1
	case sameType(given, wanted):
		return exact
	case wanted == nil || wanted.kind == unknownKind:
		return plausible
	case arg.literal && wanted.isNumber():
		return alike + flag(wanted.name == intType.name)
	case arg.literal && wanted.kind == streamKind && (arg.value == legacyHandle || arg.value == perThreadHandle):
		return plausible
	case arg.literal && arg.value != 0 && (wanted.kind == pointerKind || wanted.kind == streamKind || wanted.kind == eventKind),
		arg.callable && (wanted.isNumber() || wanted.kind == streamKind):
		return misfit
	case given == nil || given.kind == unknownKind:
		return flag(wanted.kind != classKind && wanted.kind != containerKind || arg.callable)
	case given.kind == pointerKind && wanted.kind == pointerKind:
		if a, b := given.elem, wanted.elem; a.isNumber() && b.isNumber() && (a.size != b.size || a.kind != b.kind) {
			return convertible
		}
		return alike
	case r.fits(given, wanted):
		return alike
	case wanted.kind == classKind || wanted.kind == containerKind || given.kind == classKind || wanted.kind == boolKind,
		given.kind == containerKind && given.container.kind == streamOwnerKind, given.kind == streamKind && wanted.kind == pointerKind:
		return convertible
	}
	return misfit
}

// fits reports whether a reference to wanted can be bound to an object of type t without a conversion.
func (r *resolver) fits(t, wanted *typ) bool {
	switch {
	case t == nil || wanted == nil || t.kind == unknownKind || wanted.kind == unknownKind:
		return true
	case t.kind == classKind && wanted.kind == classKind:
		return r.derivesFrom(t, wanted)
	case t.kind == containerKind && wanted.kind == containerKind:
		return t.container == wanted.container
	}
	return t.kind == wanted.kind || t.isNumber() && wanted.isNumber()
}

var conversionName = name.Of(skeleton.ConversionName)

// conversion returns the conversion function of a class that best gives a type, if it has one.
func (r *resolver) conversion(unit *index.Unit, from, to *typ) (best definition, ok bool) {
	found, owner := r.member(from, conversionName)
	bestFit := misfit
	for _, d := range r.definitionsOf(unit, found, owner) {
		result := r.signatureOf(d.instance).result
		if fit := r.fit(passed{typ: result.referent()}, to); fit > bestFit && result != nil {
			best, bestFit = d, fit
		}
	}
	return best, bestFit > misfit
}
