package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

func (m *Machine) call(x *ir.Call) heap.Value {
	s := At(x)
	if x.Launch != nil {
		return m.library.LaunchExpr(x)
	}
	switch callee := x.Func.(type) {
	case *ir.Name:
		return m.callName(callee, s)
	case *ir.Member:
		object := m.object(callee)
		args := m.Arguments(x.Args)
		return m.Each(object, func(object heap.Value) heap.Value { return m.callMethod(object, callee, args, s) })
	}
	target := m.eval(x.Func)
	if maker, ok := x.Func.(*ir.Call); ok && m.IsNumeric(target) {
		// As in CONCATENATE(a, b)(...), where a macro from a missing header makes the name of another.
		if macro, ok := maker.Func.(*ir.Name); ok {
			return m.library.UnknownCall(macro.Name, m.Arguments(x.Args), s)
		}
	}
	return m.CallValue(target, m.Arguments(x.Args), s)
}

func (m *Machine) callName(n *ir.Name, s Site) heap.Value {
	if v, ok := m.lookup(n.Name); ok && len(n.Scope) == 0 && !n.Global {
		return m.CallValue(v, m.Arguments(s.Expr.Args), s)
	}
	members, _ := m.Resolver.Member(m.Frame.ClassType, n.Name)
	if result, ok := m.library.Intercept(n, len(members) > 0, s); ok {
		return result
	}
	target := m.LookupValue(n)
	if target == nil {
		if t := m.LookupType(append(slices.Clone(n.Scope), n.Segment)); t != nil {
			target = t
		} else if n.Name == Dim3Name {
			target = &sema.Type{Name: Dim3Name}
		}
	}
	args := m.Arguments(s.Expr.Args)
	if f, ok := target.(*sema.Function); ok {
		return m.CallFunction(f, m.Frame.this, args, s)
	} else if target != nil {
		return m.CallValue(target, args, s)
	}
	return m.library.CallUndeclared(n, args, s)
}

// CallValue calls a function, lambda or function object, or converts to a type.
func (m *Machine) CallValue(target heap.Value, args []heap.Value, s Site) heap.Value {
	return m.Each(target, func(target heap.Value) heap.Value {
		switch t := target.(type) {
		case *sema.Function:
			if m.library.Describes(t.Name, false) {
				return m.library.CallDescribed(t.Name, args, s)
			}
			return m.CallFunction(t, nil, args, s)
		case *Closure:
			return m.InvokeClosure(t, args, s)
		case *Partial:
			return m.callPartial(t, args, s)
		case *Overloads:
			return m.callAnyOf(t.Lambdas, args, s)
		case *sema.Type:
			return m.Temporary(t, args, s)
		case heap.Place:
			if result, ok := m.overloaded("()", t, args, s); ok {
				return result
			}
			if t.Type.Is(sema.ContainerKind) {
				return m.library.ContainerMethod(t, heap.CallName, args, s)
			}
			held := m.Load(t, s)
			if !m.HoldsPlace(held) && !m.IsNumeric(held) && !m.HoldsPointer(held) {
				return m.CallValue(held, args, s)
			}
			m.AskValue(held, heap.AskCallee)
			if result, ok := m.callAssigned(t, held, args, s); ok {
				return result
			}
			return m.library.UnknownCallable(t.Block.Label, args, s)
		}
		m.AskValue(target, heap.AskCallee)
		return m.library.UnknownCallable(0, args, s)
	})
}

// CallFunction calls a function by name. this is the object of an implicit member call, or nil.
func (m *Machine) CallFunction(f *sema.Function, this *heap.Place, args []heap.Value, s Site) heap.Value {
	var class *sema.Type
	if len(f.Candidates) > 0 && f.Candidates[0].Class != nil {
		_, class = m.Resolver.LookupDecls(&m.Frame.Scope, f.Name.Scope, f.Name.Name)
		if class == nil {
			class = m.Resolver.ClassOf(f.Candidates[0])
		}
	}
	if class != nil && this != nil && len(f.Name.Scope) == 0 {
		return m.CallMember(*this, f.Name.Segment, args, s)
	}
	target, resolved := m.Pick(m.DefinitionsOf(f, class), f.Args, args)
	if resolved {
		if class != nil {
			target.This = this
		}
		return m.calls.Enter(target, args, s)
	}
	if target.Instance == nil && m.library.Describes(f.Name, true) {
		return m.library.CallDescribed(f.Name, args, s)
	}
	return m.unresolved(target, f.Name.Name, args, s)
}

// unresolved handles a call that has no definition, or several that cannot be told apart.
func (m *Machine) unresolved(target Callee, id name.ID, args []heap.Value, s Site) heap.Value {
	if m.Device == nil && m.anyTouches(target.rivals) {
		m.GivenUp[m.Span(s)] = "`" + id.String() + "` has several definitions that fit"
		m.MayWaitForAll(s, id.String())
	}
	return m.library.UnknownCall(id, args, s)
}

func (m *Machine) anyTouches(candidates []index.Found) bool {
	return slices.ContainsFunc(candidates, func(f index.Found) bool {
		return f.Kind == skeleton.Function && f.Touches() || f.Kind == skeleton.Prototype && slices.ContainsFunc(f.Unit.Elsewhere(f.Name, f.Class), index.Found.Touches)
	})
}

func (m *Machine) callMethod(object heap.Value, x *ir.Member, args []heap.Value, s Site) heap.Value {
	p, isPlace := object.(heap.Place)
	if x.Name == heap.CallName && (!isPlace || !m.IsObject(p)) {
		return m.CallValue(object, args, s) // lambda.operator()<T>()
	}
	if isPlace && len(x.Scope) > 0 {
		if found, owner := m.Resolver.LookupDecls(&m.Frame.Scope, x.Scope, x.Name); owner != nil {
			return m.CallDeclared(p, found, owner, x.Segment, args, s)
		}
	}
	if isPlace {
		return m.CallMember(p, x.Segment, args, s)
	}
	if _, isPointer := object.(heap.Pointer); isPointer && x.Name.String() == "get" {
		return object // only Thrust's pointers have methods
	}
	return m.library.CallUnknownMethod(object, x.Segment, args, s)
}

// CallMember calls a method, by the object's dynamic type if that is known.
func (m *Machine) CallMember(p heap.Place, method ir.Segment, args []heap.Value, s Site) heap.Value {
	if result, ok := m.library.InterceptMethod(p, method.Name, args, s); ok {
		return result
	}
	t := p.Type
	found, owner := m.Resolver.Member(t, method.Name)
	virtual := slices.ContainsFunc(found, func(d index.Found) bool { return d.Has(skeleton.Virtual) })
	dispatched := virtual || len(found) == 0 || m.Resolver.OverridesVirtual(owner, method.Name)
	if dynamic := m.dynamicType(p, dispatched && !t.Is(sema.ContainerKind)); dynamic != nil && dispatched {
		if overriding, class := m.Resolver.Member(dynamic, method.Name); len(overriding) > 0 {
			found, owner = overriding, class
		} else if t == nil || t.Kind == sema.Unknown {
			t = dynamic
		}
	} else if len(found) > 0 && dispatched && m.Device == nil {
		if result, ok := m.callOverrides(p, method, args, s); ok {
			return result
		}
	}
	switch {
	case len(found) > 0 && found[0].Kind == skeleton.Variable:
		return m.CallValue(m.FieldNamed(p, method.Name), args, s)
	case len(found) > 0:
		return m.CallDeclared(p, found, owner, method, args, s)
	case t.Is(sema.ClassKind):
		if base := slices.IndexFunc(m.Resolver.BasesOf(t), func(b *sema.Type) bool { return b.Is(sema.ContainerKind) }); base >= 0 {
			t = m.Resolver.BasesOf(t)[base]
		}
	}
	if t.Is(sema.ContainerKind) {
		return m.library.ContainerMethod(heap.Place{Block: p.Block, Offset: p.Offset, Type: t}, method.Name, args, s)
	}
	return m.library.CallUnknownMethod(p, method, args, s)
}

func (m *Machine) CallDeclared(p heap.Place, found []index.Found, owner *sema.Type, method ir.Segment, args []heap.Value, s Site) heap.Value {
	target, ok := m.Pick(sema.ByConstness(m.methods(found, owner), p.Type), m.TemplateArgs(method.Args), args)
	if !ok && target.Instance == nil && len(target.rivals) == 0 {
		return m.library.CallUnknownMethod(p, method, args, s)
	} else if !ok {
		return m.unresolved(target, method.Name, append(args, p), s)
	}
	target.This = &p
	return m.calls.Enter(target, args, s)
}

// overloaded applies a member operator, if the left operand is an object that has one.
func (m *Machine) overloaded(op ir.Operator, left heap.Value, args []heap.Value, s Site) (heap.Value, bool) {
	p, ok := left.(heap.Place)
	if !ok || !p.Type.Is(sema.ClassKind) {
		return nil, false
	}
	var buffer [16]byte
	id := name.OfBytes(append(append(buffer[:0], "operator"...), op...))
	found, owner := m.Resolver.Member(p.Type, id)
	if len(found) == 0 {
		return nil, false
	}
	target, ok := m.Pick(m.methods(found, owner), nil, args)
	if !ok {
		return nil, false
	}
	target.This = new(p)
	if result := m.calls.Enter(target, args, s); result != nil {
		return result, true
	}
	return m.Unknown(), true
}

// freeOperator applies an operator that is declared outside the class of the operand with the index object.
func (m *Machine) freeOperator(op ir.Operator, args []heap.Value, object int, s Site) (heap.Value, bool) {
	if m.Device != nil || !m.IsTracked(args[0], 0) && !m.IsTracked(args[1], 0) {
		return nil, false
	}
	f, ok := m.LookupValue(&ir.Name{Segment: ir.Segment{Name: name.Of("operator" + string(op))}}).(*sema.Function)
	if !ok {
		return nil, false
	}
	candidates := sema.Only(m.DefinitionsOf(f, nil), func(c sema.Definition) bool {
		params := m.Resolver.SignatureOf(c.Instance).Params
		return len(params) == 2 && m.Resolver.DerivesFrom(m.TypeOf(args[object]), params[object].Referent())
	})
	target, ok := m.Pick(candidates, nil, args)
	if !ok {
		return nil, false
	}
	return m.calls.Enter(target, args, s), true
}
