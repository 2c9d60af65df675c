package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

func (m *machine) call(x *ir.Call) value {
	s := at(x)
	if x.Launch != nil {
		return m.launchExpr(x)
	}
	switch callee := x.Func.(type) {
	case *ir.Name:
		return m.callName(callee, s)
	case *ir.Member:
		object := m.object(callee)
		args := m.arguments(x.Args)
		return m.each(object, func(object value) value { return m.callMethod(object, callee, args, s) })
	}
	target := m.eval(x.Func)
	if maker, ok := x.Func.(*ir.Call); ok && m.isNumeric(target) {
		// As in CONCATENATE(a, b)(...), where a macro from a missing header makes the name of another.
		if macro, ok := maker.Func.(*ir.Name); ok {
			return m.unknownCall(macro.Name, m.arguments(x.Args), s)
		}
	}
	return m.callValue(target, m.arguments(x.Args), s)
}

func spelling(n *ir.Name) string {
	if len(n.Scope) == 0 {
		return n.Name.String()
	}
	var text strings.Builder
	for _, s := range n.Scope {
		text.WriteString(s.Name.String() + "::")
	}
	return text.String() + n.Name.String()
}

// rowsFor returns the rows for a call. Unless loosely is set, only those that outrank the project's own definitions.
func (m *machine) rowsFor(n *ir.Name, loosely bool) []*cudaapi.Call {
	written := spelling(n)
	if rows := m.modelsFor(written, n.Name); rows != nil {
		return rows
	}
	rows := cudaapi.Lookup(written)
	if loosely {
		if len(rows) == 0 {
			rows = cudaapi.LookupSuffix(written)
		}
		return rows
	}
	if len(rows) > 0 && (!rows[0].Has(cudaapi.Library) && !strings.Contains(rows[0].Name, "*") || rows[0].Effect == cudaapi.Clock ||
		len(n.Scope) > 0 && libraryNamespaces[n.Scope[0].Name]) {
		return rows
	}
	return nil
}

func (m *machine) modelsFor(written string, last name.ID) []*cudaapi.Call {
	if len(m.models) == 0 {
		return nil
	}
	if rows := m.models[written]; rows != nil {
		return rows
	}
	if rows := m.models[last.String()]; rows != nil {
		return rows
	}
	return m.modelsByLastName[last]
}

func (m *machine) callName(n *ir.Name, s site) value {
	if v, ok := m.lookup(n.Name); ok && len(n.Scope) == 0 && !n.Global {
		return m.callValue(v, m.arguments(s.call.Args), s)
	}
	members, _ := m.sema.member(m.frame.class, n.Name)
	if rows := m.rowsFor(n, false); rows != nil && (len(members) == 0 || len(n.Scope) > 0 || n.Global || m.modelsFor(spelling(n), n.Name) != nil) {
		return m.callRows(rows, n.Name, m.arguments(s.call.Args), s)
	}
	builtin := builtins[n.Name]
	if builtin != nil && (len(n.Scope) > 0 && libraryNamespaces[n.Scope[0].Name] || n.Name == minName || n.Name == maxName) {
		if v := builtin(m, n, m.arguments(s.call.Args), s); v != nil {
			return v
		}
		return m.unknown()
	}
	target := m.lookupValue(n)
	if target == nil {
		if t := m.lookupType(append(slices.Clone(n.Scope), n.Segment)); t != nil {
			target = t
		} else if n.Name == dim3Name {
			target = &typ{name: dim3Name}
		}
	}
	args := m.arguments(s.call.Args)
	if f, ok := target.(*function); ok {
		return m.callFunction(f, m.frame.this, args, s)
	} else if target != nil {
		return m.callValue(target, args, s)
	}
	if builtin != nil {
		if v := builtin(m, n, args, s); v != nil {
			return v
		}
	}
	if len(n.Scope) > 0 && n.Scope[0].Name == stdScope[0].Name && m.kernel == nil && len(m.rowsFor(n, true)) == 0 {
		defer m.forgetRanges(args)
	}
	return m.callFunction(&function{name: m.withoutAlias(n), args: m.templateArgs(n.Args)}, nil, args, s)
}

// withoutAlias spells a static call through an alias of a library's class, such as Clock::now, as the tables do.
func (m *machine) withoutAlias(n *ir.Name) *ir.Name {
	if len(n.Scope) == 0 || libraryNamespaces[n.Scope[0].Name] {
		return n
	}
	class := m.lookupType(n.Scope)
	if class == nil || class.kind != unknownKind || class.name == 0 {
		return n
	}
	return &ir.Name{Node: n.Node, Scope: []ir.Segment{{Name: class.name}}, Segment: n.Segment}
}

// callValue calls a function, lambda or function object, or converts to a type.
func (m *machine) callValue(target value, args []value, s site) value {
	return m.each(target, func(target value) value {
		switch t := target.(type) {
		case *function:
			if rows := m.rowsFor(t.name, false); rows != nil {
				return m.callRows(rows, t.name.Name, args, s)
			}
			return m.callFunction(t, nil, args, s)
		case *closure:
			return m.invokeClosure(t, args, s)
		case *partial:
			return m.callPartial(t, args, s)
		case *typ:
			return m.temporary(t, args, s)
		case place:
			if result, ok := m.overloaded("()", t, args, s); ok {
				return result
			}
			if t.typ.is(containerKind) {
				return m.containerMethod(t, callName, args, s)
			}
			if held := m.load(t, s); !m.holdsPlace(held) && !m.isNumeric(held) {
				return m.callValue(held, args, s)
			}
			return m.unknownCallable(t.block.label, args, s)
		}
		return m.unknownCallable(0, args, s)
	})
}

// callFunction calls a function by name. this is the object of an implicit member call, or nil.
func (m *machine) callFunction(f *function, this *place, args []value, s site) value {
	var class *typ
	if len(f.candidates) > 0 && f.candidates[0].Class != nil {
		_, class = m.sema.lookupDecls(&m.frame.scope, f.name.Scope, f.name.Name)
		if class == nil {
			class = m.sema.classOf(f.candidates[0])
		}
	}
	if class != nil && this != nil && len(f.name.Scope) == 0 {
		return m.callMember(*this, f.name.Segment, args, s)
	}
	target, resolved := m.pick(m.definitionsOf(f, class), f.args, args)
	if resolved {
		if class != nil {
			target.this = this
		}
		return m.enter(target, args, s)
	}
	if rows := m.rowsFor(f.name, true); len(rows) > 0 && target.instance == nil {
		return m.callRows(rows, f.name.Name, args, s)
	}
	return m.unresolved(target, f.name.Name, args, s)
}

// unresolved handles a call that has no definition, or several that cannot be told apart.
func (m *machine) unresolved(target callee, id name.ID, args []value, s site) value {
	if m.kernel == nil && m.anyTouches(target.rivals) {
		m.GivenUp[m.span(s)] = "`" + id.String() + "` has several definitions that fit"
		m.mayWaitForAll(s, id.String())
	}
	return m.unknownCall(id, args, s)
}

func (m *machine) anyTouches(candidates []index.Found) bool {
	return slices.ContainsFunc(candidates, func(f index.Found) bool {
		return f.Kind == skeleton.Function && f.Touches() || f.Kind == skeleton.Prototype && slices.ContainsFunc(f.Unit.Elsewhere(f.Name, f.Class), index.Found.Touches)
	})
}

func (m *machine) callMethod(object value, x *ir.Member, args []value, s site) value {
	p, isPlace := object.(place)
	if x.Name == callName && (!isPlace || !m.isObject(p)) {
		return m.callValue(object, args, s) // lambda.operator()<T>()
	}
	if isPlace && len(x.Scope) > 0 {
		if found, owner := m.sema.lookupDecls(&m.frame.scope, x.Scope, x.Name); owner != nil {
			return m.callDeclared(p, found, owner, x.Segment, args, s)
		}
	}
	if isPlace {
		return m.callMember(p, x.Segment, args, s)
	}
	if _, isPointer := object.(pointer); isPointer && x.Name.String() == "get" {
		return object // only Thrust's pointers have methods
	}
	return m.callUnknownMethod(object, x.Name, args, s)
}

// callMember calls a method, by the object's dynamic type if that is known.
func (m *machine) callMember(p place, method ir.Segment, args []value, s site) value {
	if rows := m.modelsForMethod(p.typ, method.Name); rows != nil {
		return m.callRows(rows, method.Name, args, s)
	}
	t := p.typ
	found, owner := m.sema.member(t, method.Name)
	virtual := slices.ContainsFunc(found, func(d index.Found) bool { return d.Has(skeleton.Virtual) })
	if dynamic := m.node(p).class; dynamic != nil && (virtual || len(found) == 0 || m.sema.overridesVirtual(owner, method.Name)) {
		if overriding, class := m.sema.member(dynamic, method.Name); len(overriding) > 0 {
			found, owner = overriding, class
		} else if t == nil || t.kind == unknownKind {
			t = dynamic
		}
	} else if virtual && m.kernel == nil {
		overriders := m.sema.overriders(t, method.Name)
		switch pure := len(m.methods(found, owner)) == 0; {
		case len(overriders) == 1 && pure:
			found, owner = m.sema.member(overriders[0], method.Name)
		case len(overriders) > 0 && len(overriders) < mostOverriders && pure && !m.thrifty():
			return m.callEachOverride(p, overriders, method, args, s)
		case len(overriders) > 0:
			for _, class := range overriders[:min(len(overriders), mostOverriders)] {
				rivals, _ := m.sema.member(class, method.Name)
				found = append(found, rivals...)
			}
			return m.unresolved(callee{rivals: found}, method.Name, append(args, p), s)
		}
	}
	switch {
	case len(found) > 0 && found[0].Kind == skeleton.Variable:
		return m.callValue(m.fieldNamed(p, method.Name), args, s)
	case len(found) > 0:
		return m.callDeclared(p, found, owner, method, args, s)
	case t.is(classKind):
		if base := slices.IndexFunc(m.sema.basesOf(t), func(b *typ) bool { return b.is(containerKind) }); base >= 0 {
			t = m.sema.basesOf(t)[base]
		}
	}
	if t.is(containerKind) {
		return m.containerMethod(place{p.block, p.offset, t}, method.Name, append(args, m.typedResult(method)...), s)
	}
	return m.callUnknownMethod(p, method.Name, args, s)
}

// typedResult passes the T of data_ptr<T>() on as a last argument.
func (m *machine) typedResult(method ir.Segment) []value {
	if args := m.templateArgs(method.Args); len(args) > 0 {
		if t, ok := args[0].(*typ); ok {
			return []value{t}
		}
	}
	return nil
}

func (m *machine) modelsForMethod(t *typ, id name.ID) []*cudaapi.Call {
	if len(m.models) == 0 || t == nil {
		return nil
	}
	return m.models[t.name.String()+"::"+id.String()]
}

func (m *machine) callDeclared(p place, found []index.Found, owner *typ, method ir.Segment, args []value, s site) value {
	target, ok := m.pick(byConstness(m.methods(found, owner), p.typ), m.templateArgs(method.Args), args)
	if !ok && target.instance == nil && len(target.rivals) == 0 {
		return m.callUnknownMethod(p, method.Name, args, s)
	} else if !ok {
		return m.unresolved(target, method.Name, append(args, p), s)
	}
	target.this = &p
	return m.enter(target, args, s)
}

// overloaded applies a member operator, if the left operand is an object that has one.
func (m *machine) overloaded(op ir.Operator, left value, args []value, s site) (value, bool) {
	p, ok := left.(place)
	if !ok || !p.typ.is(classKind) {
		return nil, false
	}
	id := name.Of("operator" + string(op))
	found, owner := m.sema.member(p.typ, id)
	if len(found) == 0 {
		return nil, false
	}
	target, ok := m.pick(m.methods(found, owner), nil, args)
	if !ok {
		return nil, false
	}
	target.this = &p
	if result := m.enter(target, args, s); result != nil {
		return result, true
	}
	return m.unknown(), true
}

// freeOperator applies an operator that is declared outside the class of the operand with the index object.
func (m *machine) freeOperator(op ir.Operator, args []value, object int, s site) (value, bool) {
	if m.kernel != nil || !m.isTracked(args[0], 0) && !m.isTracked(args[1], 0) {
		return nil, false
	}
	f, ok := m.lookupValue(&ir.Name{Segment: ir.Segment{Name: name.Of("operator" + string(op))}}).(*function)
	if !ok {
		return nil, false
	}
	candidates := only(m.definitionsOf(f, nil), func(c definition) bool {
		params := m.sema.signatureOf(c.instance).params
		return len(params) == 2 && m.sema.derivesFrom(m.typeOf(args[object]), params[object].referent())
	})
	target, ok := m.pick(candidates, nil, args)
	if !ok {
		return nil, false
	}
	return m.enter(target, args, s), true
}
