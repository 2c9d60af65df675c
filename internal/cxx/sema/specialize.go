package sema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Which specialization some template arguments select. A pattern is resolved with a blank for each of its own
// parameters, so that aliases and nesting need no rules of their own, and is then laid over the arguments.

// verdict is whether two things are the same.
type verdict uint8

const (
	different verdict = iota
	undecided
	same
)

// blankMark starts the name of a blank, which is followed by its parameter's index.
const blankMark = "$"

func blanksFor(params []skeleton.TemplateParam) Bindings {
	blanks := make(Bindings, len(params))
	for i, param := range params {
		blanks[i].name, param.Name = param.Name, name.Of(blankMark+strconv.Itoa(i))
		blanks[i].to = unknownArgument(param)
	}
	return blanks
}

// blankIndex returns the parameter that a pattern is a blank for, or -1.
func blankIndex(pattern Arg) int {
	digits, isBlank := strings.CutPrefix(asConstant(pattern).Symbol.String(), blankMark)
	if i, err := strconv.Atoi(digits); isBlank && err == nil {
		return i
	}
	return -1
}

// match is patterns laid over arguments.
type match struct {
	verdict verdict
	deduced []Arg // for each blank, or nil
	fixed   int   // the parts that are no blanks: of two matches, the one with more is the more special
}

func matchAll(patterns, args []Arg, blanks int) match {
	m := match{verdict: same, deduced: make([]Arg, blanks)}
	m.list(patterns, args)
	return m
}

// list takes the arguments that one side leaves out for defaults.
func (m *match) list(patterns, args []Arg) {
	for i := range min(len(patterns), len(args)) {
		m.one(patterns[i], args[i])
	}
}

func (m *match) one(pattern, arg Arg) {
	p, t := asType(pattern), asType(arg)
	if i := blankIndex(pattern); i >= 0 && i < len(m.deduced) {
		if p != nil && p.Const && (t == nil || !t.Const) {
			m.verdict = min(m.verdict, verdict(Flag(t.KindOrUnknown() == Unknown)))
		}
		if m.fixed += Flag(p != nil && p.Const); m.deduced[i] == nil {
			m.deduced[i] = arg
			return
		}
		m.verdict, m.fixed = min(m.verdict, sameness(m.deduced[i], arg)), m.fixed+1
		return
	}
	m.fixed++
	switch {
	case p == nil || t == nil || p.Kind != t.Kind:
		m.verdict = min(m.verdict, sameLeaves(pattern, arg))
	case p.Kind == Pointer || p.Kind == Reference || p.Kind == Array:
		m.one(p.Elem, t.Elem)
	case p.Name == t.Name && p.Name != 0:
		m.list(p.Args, t.Args)
	case p.Kind == ClassKind || p.Kind == ContainerKind:
		m.verdict = different
	default:
		m.verdict = min(m.verdict, sameLeaves(pattern, arg))
	}
}

// sameness compares two template arguments, with theirs.
func sameness(a, b Arg) verdict { return matchAll([]Arg{a}, []Arg{b}, 0).verdict }

func sameLeaves(a, b Arg) verdict {
	result := combineConstants("==", asConstant(a), asConstant(b))
	if asType(a) != nil && asType(b) != nil {
		result = typesAreSame(asType(a), asType(b))
	}
	if result.Symbol != 0 {
		return undecided
	}
	return same * verdict(Flag(result.Value != 0))
}

// patterns resolves the arguments that a specialization, or a method's class, is written for.
func (r *Resolver) patterns(d index.Found, owner *Type, params []skeleton.TemplateParam, written []ir.TemplateArg) []Arg {
	key := keyOf(d, owner, nil)
	key.arguments = "patterns " + strconv.Itoa(len(params)) + " " + strconv.Itoa(len(written))
	all := asType(r.once(key, func() Arg {
		in := ScopeOf(d, owner)
		in.Bindings = slices.Concat(in.Bindings, blanksFor(params))
		return &Type{Args: r.TemplateArgs(&in, written)}
	}))
	if all == nil {
		return nil
	}
	return all.Args
}

// specialize lays a specialization over template arguments.
func (r *Resolver) specialize(d index.Found, owner *Type, args []Arg) match {
	patterns := r.patterns(d, owner, d.Template, d.SpecializedFor())
	if len(patterns) == 0 || len(args) == 0 {
		return match{}
	}
	m := matchAll(patterns, args, len(d.Template))
	if len(patterns) > len(args) {
		m.verdict = min(m.verdict, undecided)
	}
	return m
}

// selectClass returns the class among a template's declarations that the arguments select. The primary one, if it has a body, is first.
func (r *Resolver) selectClass(found []index.Found, owner *Type, args []Arg) *Type {
	hasPrimary := len(found[0].Specialization) == 0
	given := args
	if hasPrimary && len(args) < len(found[0].Template) {
		given = lastArguments(r.BindTemplate(found[0], owner, args), len(found[0].Template))
	}
	var best index.Found
	var bestMatch match
	var open []index.Found
	for _, d := range found[Flag(hasPrimary):] {
		switch m := r.specialize(d, owner, given); {
		case m.verdict == undecided:
			open = append(open, d)
		case m.verdict == same && m.fixed >= bestMatch.fixed:
			best, bestMatch = d, m
		}
	}
	switch {
	case best.Decl != nil:
		return r.classInstance(best, owner, args, bestMatch.deduced)
	case hasPrimary || len(args) == 0:
		return r.classInstance(found[0], owner, args, args)
	case len(open) == 0:
		return &Type{Name: found[0].Name, Args: args}
	}
	return r.variant(open, owner, args)
}

func lastArguments(bound Bindings, count int) (args []Arg) {
	for _, binding := range bound[len(bound)-count:] {
		args = append(args, binding.to)
	}
	return args
}

// variant stands for a class that may be any of several, as where a library has one for the host and one for the device.
// It is the one with most methods that use the GPU, since only that one can race.
func (r *Resolver) variant(open []index.Found, owner *Type, args []Arg) *Type {
	key := keyOf(open[0], owner, args)
	key.arguments += " variant"
	return asType(r.once(key, func() Arg {
		d, most := open[0], -1
		for _, candidate := range open {
			if n := methodsUsingGPU(candidate); n >= most {
				d, most = candidate, n
			}
		}
		own := r.specialize(d, owner, args).deduced
		c := &Class{Found: d, bindings: r.BindTemplate(d, owner, own), serial: r.shared.serials.Add(1), guessed: len(open) > 1}
		c.plain = &Type{Kind: ClassKind, Name: d.Name, Args: args, Class: c}
		return c.plain
	}))
}

func methodsUsingGPU(class index.Found) (count int) {
	sameText := func(a, b token.Token) bool { return a.Text == b.Text }
	for _, member := range class.Members {
		if member.Kind != skeleton.Function && member.Kind != skeleton.Prototype {
			continue
		}
		count += Flag(slices.ContainsFunc(class.Unit.Lookup(member.Name), func(d *index.Decl) bool {
			own := d == member || d.ClassName() == class.Name && slices.EqualFunc(d.OwnerArguments, class.Specialization, sameText)
			return own && d.Kind == skeleton.Function && index.Found{Decl: d, Unit: class.Unit}.Touches()
		}))
	}
	return count
}

// partOf returns the type of a class's base or field. In a class that was guessed, a container's kind of memory is not known.
func partOf(c *Class, t *Type) *Type {
	if c == nil || !c.guessed || !t.Is(ContainerKind) || t.Container.Kind != Sequence {
		return t
	}
	vague := *t
	vague.Container, vague.Args = anySequence, t.Args[:min(len(t.Args), 1)]
	return &vague
}

var anySequence = &Container{Kind: Sequence}

// definedFor narrows a method's definitions to those for the class's own template arguments, as in C<1, int>::f.
// The most special come first. Where an argument is not known, all that may fit stay.
func (r *Resolver) definedFor(candidates []Definition, class *Type) []Definition {
	args := class.Args
	if class.Class.guessed {
		args = r.TemplateArgs(&Scope{At: class.Class.Found, Bindings: class.Class.bindings}, class.Class.SpecializedFor())
	}
	var exact, possible []Definition
	most := 1
	for _, c := range candidates {
		switch m := matchAll(r.patterns(c.Found, nil, c.OwnerTemplate, c.DefinedFor()), args, len(c.OwnerTemplate)); {
		case m.verdict == different:
		case m.verdict == same && m.fixed > most:
			exact, most = []Definition{c}, m.fixed
		case m.verdict == same && (m.fixed == most || c.Class != nil):
			exact = append(exact, c)
		default:
			possible = append(possible, c)
		}
	}
	if slices.ContainsFunc(exact, func(c Definition) bool { return c.Class == nil }) {
		// Overloads that only the primary template defines are still there.
		return append(exact, Only(possible, func(c Definition) bool {
			return !slices.ContainsFunc(exact, func(e Definition) bool { return sameArity(e.Found, c.Found) })
		})...)
	}
	return append(exact, possible...)
}
