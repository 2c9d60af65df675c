package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Partial is a callable with some of its arguments, as std::bind makes.
type Partial struct {
	Target heap.Value
	Args   []heap.Value
	Open   bool // a later call adds its arguments to these
}

// Overloads is an object that inherits its call operators from lambdas, as visitors of a variant do.
type Overloads struct{ Lambdas []heap.Value }

// Placeholder stands for the argument with this index in a later call of a partial.
type Placeholder int

// Tied is the variables that std::tie hands to an assignment.
type Tied struct{ Targets []heap.Value }

func (*Partial) IsValue() {}

func (*Overloads) IsValue() {}

func (Placeholder) IsValue() {}

func (*Tied) IsValue() {}

func (m *Machine) callPartial(p *Partial, given []heap.Value, s Site) heap.Value {
	args := slices.Clone(p.Args)
	for i, arg := range args {
		if n, ok := arg.(Placeholder); ok && int(n) < len(given) {
			args[i] = given[n]
		}
	}
	if p.Open {
		args = append(args, given...)
	}
	return m.CallWithObject(p.Target, args, s)
}

func (p *Partial) Held() []heap.Value { return p.Args }

func (o *Overloads) Held() []heap.Value { return o.Lambdas }

// asOverloads recognizes T{lambda, lambda, ...} for a class that is nothing but a pack of bases.
func (m *Machine) asOverloads(t *sema.Type, args []heap.Value) (*Overloads, bool) {
	if !t.Is(sema.ClassKind) || len(args) != 1 || !slices.ContainsFunc(t.Class.Bases, isPack) {
		return nil, false
	}
	braces, _ := args[0].(*heap.List)
	if braces == nil || len(braces.Items) == 0 || len(sema.FieldsOf(t)) > 0 {
		return nil, false
	}
	set := &Overloads{}
	for _, item := range braces.Items {
		lambda, ok := item.(*Closure)
		if !ok {
			return nil, false
		}
		set.Lambdas = append(set.Lambdas, lambda)
	}
	return set, len(t.Class.MembersNamed(t.Class.Name)) == 0
}

func isPack(base []token.Token) bool { return token.At(base, len(base)-1).Kind == token.Ellipsis }

// callAnyOf runs each callable on a path of its own.
func (m *Machine) callAnyOf(callables, args []heap.Value, s Site) heap.Value {
	first := func() heap.Value { return m.CallValue(callables[0], args, s) }
	if len(callables) == 1 {
		return first()
	}
	return m.Branch(m.Conds.Atom(), first, func() heap.Value { return m.callAnyOf(callables[1:], args, s) })
}

// CallWithObject calls as std::invoke does: a method takes its object as the first argument.
func (m *Machine) CallWithObject(target heap.Value, args []heap.Value, s Site) heap.Value {
	if f, ok := target.(*sema.Function); ok && len(args) > 0 && len(f.Candidates) > 0 && f.Candidates[0].Class != nil && !f.Candidates[0].Has(skeleton.Static) {
		object, ok := args[0].(heap.Place)
		if !ok || !m.IsObject(object) {
			object, ok = m.Dereference(m.Load(args[0], s), s).(heap.Place)
		}
		if ok {
			return m.CallMember(object, f.Name.Segment, args[1:], s)
		}
	}
	return m.CallValue(target, args, s)
}

func (m *Machine) IsCallableThatWaits(v heap.Value) bool {
	var candidates []index.Found
	switch v := v.(type) {
	case *sema.Function:
		candidates = v.Candidates
	case heap.Place:
		candidates, _ = m.Resolver.Member(v.Type, heap.CallName)
	}
	return slices.ContainsFunc(candidates, func(f index.Found) bool { return f.Kind == skeleton.Function && MentionsWait(f.Decl) })
}
