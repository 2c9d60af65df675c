package sema

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Passed is what overload resolution needs to know of an argument.
type Passed struct {
	Type      *Type
	Literal   bool // it is a constant, whose value follows
	Value     int64
	Enum      name.ID
	Callable  bool // a lambda
	Braces    bool
	Object    bool
	Temporary bool
}

// Call is a call whose target is sought.
type Call struct {
	From     *index.Unit
	Explicit []Arg
	Args     []Passed
	OnDevice bool
}

// ByConstness drops the methods that are not const from the overloads for a const object.
func ByConstness(methods []Definition, object *Type) []Definition {
	isConst := func(c Definition) bool { return c.Has(skeleton.Const) }
	if object == nil || !object.Const || !slices.ContainsFunc(methods, isConst) {
		return methods
	}
	return Only(methods, func(c Definition) bool { return isConst(c) || c.Has(skeleton.Static) })
}

func (c Definition) accepts(count int) bool {
	signature := c.Signature()
	for i, p := range signature.Params {
		if p.Pack {
			return true
		}
		if i >= count && p.Init == nil && (c.Defaults == nil || c.Defaults.Signature().Params[i].Init == nil) {
			return false
		}
	}
	return count <= len(signature.Params) || signature.Variadic
}

func isTemplate(c Definition) bool { return len(c.Template) > 0 || len(c.Specialization) > 0 }

// Best resolves overloads, and returns the definitions that fit best, each for its template arguments.
// Where only specializations are defined, all that an unknown argument may select fit. If none fits, it returns all that take as many arguments, and false.
func (r *Resolver) Best(candidates []Definition, c Call) (best []Definition, fits bool) {
	candidates = Only(candidates, func(d Definition) bool { return d.accepts(len(c.Args)) })
	if len(c.Explicit) > 0 && slices.ContainsFunc(candidates, isTemplate) {
		candidates = Only(candidates, isTemplate)
	}
	if len(candidates) > 1 && candidates[0].ClassType != nil {
		candidates = r.definedFor(candidates, candidates[0].ClassType)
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
		best = Only(candidates, func(d Definition) bool {
			return len(d.Specialization) > 0 && r.specialize(d.Found, d.ClassType, c.Explicit).verdict == undecided
		})
	}
	if len(best) == 0 {
		return candidates, false
	}
	if len(best) > 1 {
		best = nearestTo(c.From, best)
	}
	return best, true
}

func nearestTo(unit *index.Unit, tied []Definition) []Definition {
	var bodies []index.Found
	for _, d := range tied {
		bodies = append(bodies, d.Found)
	}
	nearest := unit.Nearest(bodies)
	// Of a library's function and a stand-in that intercepts it, the one beside the header is the library's.
	if header := tied[0].Defaults; header != nil {
		nearest = index.NearestTo(header.File.Path, nearest)
	}
	return Only(tied, func(d Definition) bool { return slices.Contains(nearest, d.Found) })
}

// forCall instantiates a template for a call. A specialization scores for being meant, or is a misfit.
func (r *Resolver) forCall(d Definition, overloads []Definition, c Call) (Definition, int) {
	if len(d.Specialization) == 0 {
		if len(d.Template) > 0 {
			d.Instance = r.InstanceOf(d.Found, d.ClassType, deduce(d.Found, c.Explicit, c.Args))
		}
		return d, 0
	}
	given := c.Explicit
	if primary := slices.IndexFunc(overloads, func(d Definition) bool { return len(d.Template) > 0 }); primary >= 0 {
		given = deduce(overloads[primary].Found, c.Explicit, c.Args)
	}
	if m := r.specialize(d.Found, d.ClassType, given); m.verdict == same {
		d.Instance = r.InstanceOf(d.Found, d.ClassType, m.deduced)
		return d, 2
	}
	if len(c.Explicit) == 0 {
		return d, 0
	}
	return d, misfit
}

// score says how well a call's arguments fit.
func (r *Resolver) score(d Definition, c Call) int {
	total := Flag(len(d.Template) == 0) + Flag(!d.Has(skeleton.Const))
	if d.RunsOnHost() != c.OnDevice || d.Has(skeleton.Device) && c.OnDevice {
		total += 4
	}
	for i, t := range r.SignatureOf(d.Instance).Params {
		if i >= len(c.Args) || d.Signature().Params[i].Pack {
			break
		}
		arg := c.Args[i]
		fit := r.fit(arg, t.Referent())
		if t.Is(Reference) && t.Elem.Is(Array) && !arg.Type.Is(Array) {
			if !arg.Braces && arg.Type.KindOrUnknown() != Unknown {
				return misfit // nothing converts to an array
			}
			fit, total = convertible, max(total-1, 0)
		}
		if fit == misfit {
			return misfit
		}
		if arg.Object && t.Is(Reference) && t.Elem != nil && arg.Temporary != t.Elem.Const {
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
	LegacyHandle    = 1
	PerThreadHandle = 2
)

func (r *Resolver) fit(arg Passed, wanted *Type) int {
	given := arg.Type
	if given.Is(Array) {
		given = PointerTo(given.Elem)
	}
	if wanted.Is(Array) {
		wanted = PointerTo(wanted.Elem)
	}
	switch {
	case arg.Enum != 0 && wanted != nil && wanted.Name == arg.Enum:
		return exact + 1
	case SameType(given, wanted) && given.Kind == ClassKind && sameness(given, wanted) == different:
		return convertible
	case SameType(given, wanted):
		return exact
	case wanted == nil || wanted.Kind == Unknown:
		return plausible
	case arg.Literal && wanted.IsNumber():
		return alike + Flag(wanted.Name == IntType.Name)
	case arg.Literal && wanted.Kind == Stream && (arg.Value == LegacyHandle || arg.Value == PerThreadHandle):
		return plausible
	case arg.Literal && arg.Value != 0 && (wanted.Kind == Pointer || wanted.Kind == Stream || wanted.Kind == Event),
		arg.Callable && (wanted.IsNumber() || wanted.Kind == Stream):
		return misfit
	case given == nil || given.Kind == Unknown:
		return Flag(wanted.Kind != ClassKind && wanted.Kind != ContainerKind || arg.Callable)
	case given.Kind == Pointer && wanted.Kind == Pointer:
		if a, b := given.Elem, wanted.Elem; a.IsNumber() && b.IsNumber() && (a.Size != b.Size || a.Kind != b.Kind) {
			return convertible
		}
		return alike
	case r.Fits(given, wanted):
		return alike
	case wanted.Kind == ClassKind || wanted.Kind == ContainerKind || given.Kind == ClassKind || wanted.Kind == Bool,
		given.Kind == Stream && wanted.Kind == Pointer:
		return convertible
	}
	return misfit
}

// Fits reports whether a reference to wanted can be bound to an object of type t without a conversion.
func (r *Resolver) Fits(t, wanted *Type) bool {
	switch {
	case t == nil || wanted == nil || t.Kind == Unknown || wanted.Kind == Unknown:
		return true
	case t.Kind == ClassKind && wanted.Kind == ClassKind:
		return t.Name == wanted.Name && len(t.Args) > 0 || r.DerivesFrom(t, wanted) // a template's unknown arguments may pick another specialization
	case t.Kind == ContainerKind && wanted.Kind == ContainerKind:
		return t.Container == wanted.Container
	}
	return t.Kind == wanted.Kind || t.IsNumber() && wanted.IsNumber()
}

var conversionName = name.Of(skeleton.ConversionName)

// Conversion returns the conversion function of a class that best gives a type, if it has one.
func (r *Resolver) Conversion(unit *index.Unit, from, to *Type) (best Definition, ok bool) {
	found, owner := r.Member(from, conversionName)
	bestFit := misfit
	for _, d := range r.DefinitionsOf(unit, found, owner) {
		result := r.SignatureOf(d.Instance).Result
		if result.Referent().Is(ClassKind) && (to.IsNumber() || to.Is(Pointer)) {
			continue // C++ never applies a second conversion function
		}
		if fit := r.fit(Passed{Type: result.Referent()}, to); fit > bestFit && result != nil {
			best, bestFit = d, fit
		}
	}
	return best, bestFit > misfit
}
