package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

func (m *machine) templateArgs(args []ir.TemplateArg) []value {
	var values []value
	for _, arg := range args {
		values = append(values, m.templateArg(arg))
	}
	return values
}

func (m *machine) templateArg(arg ir.TemplateArg) value {
	if t := arg.Type; t != nil {
		if t.Kind == ir.Named && len(t.Path) > 0 {
			// Resolving it a second time would double the work at each level of nesting.
			if found := m.lookupType(t.Path); found != nil && !t.Const && !t.Volatile {
				return found
			} else if found == nil {
				if v := m.lookupValue(&ir.Name{Scope: t.Path[:len(t.Path)-1], Segment: t.Path[len(t.Path)-1]}); v != nil {
					return m.load(v, site{})
				} else if n := (&ir.Name{Segment: t.Path[0]}); len(t.Path) == 1 && m.namesAPI(n) {
					return &function{name: n}
				}
			}
		}
		if resolved := m.resolveType(t); resolved != nil {
			return resolved
		}
	} else if arg.Expr != nil {
		return m.load(m.eval(arg.Expr), site{})
	}
	return &typ{}
}

func (m *machine) declaredType(found []index.Found, owner *typ, args []value, explicit bool) *typ {
	if class := slices.IndexFunc(found, func(d index.Found) bool { return d.Kind == skeleton.Class && len(d.Specialization) == 0 }); class >= 0 {
		found[0], found[class] = found[class], found[0]
	}
	chosen := found[0]
	if chosen.Kind == skeleton.Class && !explicit {
		// Within a class template, its bare name means this very instance.
		for f := m.frame; f != nil; f = f.outer {
			if f.class != nil && f.class.class.Place() == chosen.Place() {
				return f.class
			}
		}
	}
	key := instance{decl: chosen.Decl, arguments: string(m.appendIdentities(nil, args, 0))}
	if owner != nil {
		key.owner = owner.class
	}
	t, known := m.types[key]
	if !known {
		m.types[key] = nil // an alias that names itself
		t = m.instantiate(found, owner, args)
		m.types[key] = t
	}
	return t
}

// instance identifies a class, alias or constant with its template arguments.
type instance struct {
	decl      *index.Decl
	owner     *class
	arguments string
}

func (m *machine) instantiate(found []index.Found, owner *typ, args []value) *typ {
	chosen := found[0]
	bindings := m.bindTemplate(chosen, owner, args)
	if chosen.Kind == skeleton.Alias {
		if chosen.Variable() == nil {
			return nil
		}
		return within(m, chosen, owner, bindings, func() *typ { return m.resolveType(chosen.Variable().Type) })
	}
	for _, d := range found[1:] {
		if special, ok := m.specialize(d, args); ok {
			chosen, bindings = d, special
		}
	}
	return &typ{kind: classKind, name: chosen.Name, args: args, class: &class{Found: chosen, bindings: bindings}}
}

// bindTemplate names template arguments, with the enclosing class's. What is not given is its default, or unknown.
func (m *machine) bindTemplate(d index.Found, owner *typ, args []value) map[name.ID]value {
	if len(d.Template)+len(d.OwnerTemplate) == 0 && owner == nil {
		return nil
	}
	bindings := map[name.ID]value{}
	if owner != nil {
		for id, v := range owner.class.bindings {
			bindings[id] = v
		}
	}
	for i, param := range d.OwnerTemplate {
		if bindings[param.Name] = m.unknownArgument(param); owner != nil && i < len(owner.class.Template) {
			bindings[param.Name] = owner.class.bindings[owner.class.Template[i].Name]
		}
	}
	for i, param := range d.Template {
		if i < len(args) && args[i] != nil {
			bindings[param.Name] = args[i]
		} else if bindings[param.Name] = m.unknownArgument(param); len(param.Default) > 0 && m.root != nil {
			bindings[param.Name] = within(m, d, owner, bindings, func() value { return m.templateArg(d.TemplateDefaults()[i]) })
		}
	}
	return bindings
}

func (m *machine) unknownArgument(param skeleton.TemplateParam) value {
	if param.IsType {
		return &typ{name: param.Name}
	}
	return integer{Term: m.named("template", param.Name)}
}

// specialize reports whether a specialization is for these template arguments, and binds its own parameters.
func (m *machine) specialize(d index.Found, args []value) (map[name.ID]value, bool) {
	patterns := d.SpecializedFor()
	if len(patterns) == 0 || len(patterns) > len(args) {
		return nil, false
	}
	deduced := make([]value, len(d.Template))
	for i, pattern := range patterns {
		if own := templateIndex(d, pattern.Type); own >= 0 {
			deduced[own] = args[i]
			continue
		}
		if given, _ := args[i].(*typ); pattern.Type != nil && pattern.Type.Kind == ir.Pointer && given.is(pointerKind) {
			if own := templateIndex(d, pattern.Type.Elem); own >= 0 && given.elem != nil {
				deduced[own] = given.elem
				continue
			}
		}
		wanted := within(m, d, nil, nil, func() value { return m.templateArg(pattern) })
		a, isType := wanted.(*typ)
		b, _ := args[i].(*typ)
		if isType && !sameType(a, b) || !isType && !same(wanted, args[i]) {
			return nil, false
		}
	}
	return m.bindTemplate(d, nil, deduced), true
}

func templateIndex(d index.Found, t *ir.Type) int {
	if t == nil || t.Kind != ir.Named || len(t.Path) != 1 {
		return -1
	}
	return slices.IndexFunc(d.Template, func(p skeleton.TemplateParam) bool { return p.Name == t.Path[0].Name })
}

// definedFor narrows a method's definitions to those for the class's own template arguments, as in C<1, int>::f.
// One for exactly these comes before one for any. Where an argument is not known, all that may fit stay.
func (m *machine) definedFor(candidates []callee, class *typ) []callee {
	var exact, possible []callee
	for _, c := range candidates {
		matches, undecided, differs := false, false, false
		patterns := c.DefinedFor()
		for i, pattern := range patterns[:min(len(patterns), len(class.args))] {
			if t := pattern.Type; t != nil && t.Kind == ir.Named && len(t.Path) == 1 &&
				slices.ContainsFunc(c.OwnerTemplate, func(p skeleton.TemplateParam) bool { return p.Name == t.Path[0].Name }) {
				continue
			}
			switch m.compareArguments(within(m, c.Found, nil, nil, func() value { return m.templateArg(pattern) }), class.args[i]) {
			case cond.True:
				matches = true
			case cond.False:
				differs = true
			default:
				undecided = true
			}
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

// compareArguments returns the condition under which two template arguments are the same.
func (m *machine) compareArguments(a, b value) cond.Cond {
	x, isType := a.(*typ)
	y, _ := b.(*typ)
	if isType || y != nil {
		a, b = m.typesAreSame(x, y), one
	}
	return m.compare("==", a, b)
}
