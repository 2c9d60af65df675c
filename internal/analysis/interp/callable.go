package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Partial is a callable with some of its arguments, as std::bind makes.
type Partial struct {
	Target heap.Value
	Args   []heap.Value
	Open   bool // a later call adds its arguments to these
}

// Placeholder stands for the argument with this index in a later call of a partial.
type Placeholder int

// Tied is the variables that std::tie hands to an assignment.
type Tied struct{ Targets []heap.Value }

func (*Partial) IsValue() {}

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
