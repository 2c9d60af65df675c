package flow

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// eval evaluates an expression. The result may be a place, which load turns into what it holds.
func (m *machine) eval(x ir.Expr) value {
	if m.step(); m.guard == cond.False {
		return constant(0)
	}
	outer := m.descend()
	v := m.evalKind(x)
	if m.descent = outer; v != nil {
		return v
	}
	return m.unknown()
}

func (m *machine) evalKind(x ir.Expr) value {
	switch x := x.(type) {
	case *ir.Int:
		return integer{Term: linear.Of(x.Value), written: graph.LiteralZero}
	case *ir.Name:
		return m.name(x)
	case *ir.Opaque:
		return m.opaque(x)
	case *ir.Unary:
		return m.unary(x)
	case *ir.Binary:
		return m.binary(x)
	case *ir.Assign:
		return m.assignment(x)
	case *ir.Conditional:
		return m.branch(m.condition(x.Cond), func() value { return m.eval(x.Then) }, func() value { return m.eval(x.Else) })
	case *ir.Call:
		return m.call(x)
	case *ir.Member:
		return m.each(m.object(x), func(object value) value { return m.fieldNamed(object, x.Name) })
	case *ir.Index:
		return m.subscript(x)
	case *ir.Cast:
		return m.cast(m.eval(x.X), m.resolveType(x.Type), at(x))
	case *ir.Sizeof:
		return m.sizeofExpr(x)
	case *ir.List:
		items := &list{items: m.arguments(x.Items), fields: x.Fields}
		if x.Type == nil {
			return items
		}
		return m.temporary(m.resolveType(x.Type), []value{items}, at(x))
	case *ir.New:
		return m.newObject(x)
	case *ir.Delete:
		return m.each(m.rvalue(x.X), func(v value) value { m.deleteObject(v, at(x)); return nil })
	case *ir.Lambda:
		return m.lambda(x)
	case *ir.Spread:
		return m.eval(x.X)
	}
	return nil
}

func (m *machine) rvalue(x ir.Expr) value { return m.load(m.eval(x), at(x)) }

func (m *machine) condition(x ir.Expr) cond.Cond { return m.truth(m.rvalue(x)) }

// arguments evaluates a list of expressions, and expands the parameter packs in it.
func (m *machine) arguments(exprs []ir.Expr) []value {
	args := make([]value, 0, len(exprs))
	for _, x := range exprs {
		spread, ok := x.(*ir.Spread)
		if !ok {
			args = append(args, m.eval(x))
			continue
		}
		var id name.ID
		var pack *list
		ir.Walk(spread.X, func(t ir.Tree) bool {
			if n, ok := t.(*ir.Name); ok {
				if v, _ := m.lookup(n.Name); v != nil {
					if l, ok := v.(*list); ok && l.pack {
						id, pack = n.Name, l
					}
				}
			}
			return true
		})
		if pack == nil {
			args = append(args, m.eval(spread.X))
			continue
		}
		for _, item := range pack.items {
			m.frame.bind(id, item)
			args = append(args, m.eval(spread.X))
		}
		m.frame.bind(id, pack)
	}
	return args
}

// longestKey bounds the strings that are told apart by their text.
const longestKey = 32

// opaque treats code that is not modelled as an unknown call that receives all that it names.
func (m *machine) opaque(x *ir.Opaque) value {
	if len(x.Mentions) == 0 {
		if m.literals[x] != nil && !x.Unparsed {
			return m.literals[x]
		}
		if text := m.span(at(x)); !m.frame.borrowed && text.End-text.Start <= longestKey && strings.HasPrefix(text.Text(), `"`) {
			m.literals[x] = integer{Term: m.named("literal", name.Of(text.Text()))} // equal keys find the same element of a map
			m.infoOf(m.literals[x]).literal = true
		} else {
			m.literals[x] = integer{Term: m.newSymbol(symbolInfo{}).Term()}
		}
		return m.literals[x]
	}
	var args []value
	var title name.ID
	for _, id := range x.Mentions {
		if v := m.lookupValue(&ir.Name{Segment: ir.Segment{Name: id}}); v != nil {
			args = append(args, v)
			if p, ok := v.(place); ok && p.typ.isNumber() && !p.typ.constant {
				m.forget(m.node(p), false)
			}
			if f, ok := v.(*function); ok && m.anyTouches(f.candidates) {
				m.mayWaitForAll(at(x), id.String())
			}
		}
		if x.Unparsed && len(m.rowsFor(&ir.Name{Segment: ir.Segment{Name: id}}, true)) > 0 {
			m.mayWaitForAll(at(x), id.String())
		}
		if soundsLikeWait(id) {
			title = id
		}
	}
	return m.unknownCall(title, args, at(x))
}

func (m *machine) unary(x *ir.Unary) value {
	s := at(x)
	operand := m.eval(x.X)
	if x.Op == "&" {
		return m.each(operand, func(v value) value {
			if p, ok := v.(place); ok {
				return pointer(p)
			}
			return v
		})
	}
	var dummy []value // tells a postfix operator from the prefix one
	if x.Postfix {
		dummy = []value{zero}
	}
	if result, ok := m.overloaded(x.Op, operand, dummy, s); ok {
		return result
	}
	v := m.load(operand, at(x.X))
	switch x.Op {
	case "*":
		return m.dereference(v, s)
	case "!":
		return m.boolean(m.truth(v).Not())
	case "-":
		return m.arithmetic("-", constant(0), v)
	case "~":
		return m.arithmetic("-", constant(-1), v)
	case "++", "--":
		next := m.arithmetic(string(x.Op[:1]), v, integer{Term: linear.Of(1), counted: m.looping > 0})
		if m.assign(operand, next, s); !x.Postfix {
			return next
		}
	}
	return v
}

func (m *machine) dereference(v value, s site) value {
	return m.each(v, func(v value) value {
		switch v := v.(type) {
		case *function, *closure:
			return v
		case place:
			if v.typ.is(containerKind) {
				return m.containerMethod(v, derefName, nil, s)
			}
		}
		if p, ok := m.toPointer(v, nil); ok {
			return place(p)
		}
		return place{block: m.newRegion(0, opaqueState)}
	})
}

func isComparison(op ir.Operator) bool {
	return op == "==" || op == "!=" || op == "<" || op == ">" || op == "<=" || op == ">="
}

func (m *machine) binary(x *ir.Binary) value {
	switch x.Op {
	case ",":
		m.eval(x.X)
		return m.eval(x.Y)
	case "&&", "||":
		left := m.condition(x.X)
		if x.Op == "||" {
			left = left.Not()
		}
		right := cond.False
		m.branch(left, func() value { right = m.condition(x.Y); return nil }, func() value { return nil })
		if x.Op == "||" {
			return m.boolean(m.simple(m.conds.Or(left.Not(), right)))
		}
		return m.boolean(m.simple(m.conds.And(left, right)))
	}
	left := m.eval(x.X)
	if p, ok := left.(place); ok && p.typ.is(classKind) {
		right := m.eval(x.Y)
		if result, ok := m.overloaded(x.Op, left, []value{right}, at(x)); ok {
			return result
		}
		if result, ok := m.freeOperator(x.Op, []value{p, right}, 0, at(x)); ok {
			return result
		}
		return m.operate(x, left, right)
	}
	unsigned := m.typeOf(left).isUnsigned()
	left = m.load(left, at(x.X))
	right := m.eval(x.Y)
	if unsigned && (x.Op == "<" || x.Op == ">=") && isZero(m.load(right, site{})) {
		return constant(int64(flag(x.Op == ">=")))
	}
	if p, ok := right.(place); ok && p.typ.is(classKind) {
		if result, ok := m.freeOperator(x.Op, []value{left, p}, 1, at(x)); ok && result != nil {
			return result
		}
	}
	return m.operate(x, left, right)
}

func (m *machine) operate(x *ir.Binary, left, right value) value {
	if p, ok := right.(place); ok && x.Op == ">>" && m.isInputStream(left) {
		m.touch(p, graph.Write, at(x))
		m.forget(m.node(p), false)
		return left
	}
	if right = m.load(right, at(x.Y)); (x.Op == "==" || x.Op == "!=") && (isString(left) || isString(right)) {
		return m.boolean(m.compare(string(x.Op), m.textOf(left), m.textOf(right)))
	} else if isComparison(x.Op) {
		return m.boolean(m.compare(string(x.Op), left, right))
	}
	if p, ok := left.(place); ok && (x.Op == "+" || x.Op == "-") {
		if converted := m.convertObject(p, pointerTo(nil), at(x)); converted != nil && !m.isNumeric(converted) {
			left = converted
		}
	}
	if x.Op == "<<" && m.isInputStream(left) {
		return left
	}
	return m.arithmetic(string(x.Op), left, right)
}

// isInputStream reports whether the left side of a shift is an object of an unknown class, such as std::cin.
func (m *machine) isInputStream(v value) bool {
	if p, ok := v.(place); ok {
		return !p.typ.isNumber()
	}
	info := m.infoOf(v)
	return info != nil && info.origin != nil && m.unnamed[info.origin.label] == info.origin && ioObjects[info.origin.label]
}

var ioObjects = name.SetOf("cin", "cout", "cerr", "clog")

func (m *machine) assignment(x *ir.Assign) value {
	v := m.eval(x.Y)
	if p, ok := v.(place); !ok || !m.isObject(p) {
		v = m.load(v, at(x.Y))
	}
	target := m.eval(x.X)
	if result, ok := m.overloaded(x.Op+"=", target, []value{v}, at(x)); ok {
		return result
	}
	if x.Op != "" {
		v = m.arithmetic(string(x.Op), m.load(target, at(x)), v)
		if i, ok := v.(integer); ok && m.looping > 0 {
			i.counted = true
			v = i
		}
	}
	m.assign(target, v, at(x))
	if p, ok := target.(place); ok && m.isObject(p) {
		return target
	}
	return v
}

// assign stores a loaded value, or copies an object.
func (m *machine) assign(target, v value, s site) {
	m.each(target, func(target value) value {
		if parts, ok := target.(*tied); ok {
			for i, part := range parts.targets {
				m.assign(part, m.load(m.component(v, i), s), s)
			}
		}
		p, ok := target.(place)
		switch {
		case !ok:
		case p.typ.is(containerKind):
			if kind := p.typ.container.kind; (kind == ownerKind || kind == sharedKind || kind == boxKind) && !same(p, v) {
				m.destroyContainer(p, s)
			}
			m.each(v, func(v value) value { m.assignContainer(p, v, s); return nil })
		case p.typ.is(classKind), p.typ.is(arrayKind), m.holdsPlace(v) && (p.typ == nil || p.typ.kind == unknownKind):
			m.touch(p, graph.Write, s)
			m.each(v, func(v value) value { m.copyObject(p, v, s); return nil })
		default:
			if cell := m.existingNode(p); cell != nil && len(cell.fields) > 0 && !p.typ.is(pointerKind) && m.kernel == nil {
				m.forget(cell, true)
			}
			m.store(p, m.convert(v, p.typ, s), s)
		}
		return nil
	})
}

// object evaluates what stands before a dot or an arrow.
func (m *machine) object(x *ir.Member) value {
	v := m.eval(x.X)
	if !x.Arrow {
		return v
	}
	for range mostNameParts {
		next, ok := m.overloaded("->", v, nil, at(x))
		if !ok {
			break
		}
		v = next
	}
	return m.dereference(m.load(v, at(x.X)), at(x))
}

func (m *machine) fieldNamed(object value, id name.ID) value {
	p, ok := object.(place)
	if !ok {
		if l, ok := object.(*list); ok {
			if i := slices.Index(l.fields, id); i >= 0 {
				return l.items[i]
			}
		}
		target, ok := m.toPointer(object, nil)
		if !ok {
			return m.unknown()
		}
		p = place(target)
	}
	t := p.typ
	if t == nil || t.kind == unknownKind {
		t = m.node(p).class
	}
	if found, owner := m.sema.member(t, id); len(found) > 0 {
		switch d := found[0]; {
		case d.Kind == skeleton.Variable && d.Has(skeleton.Static):
			return m.global(found, owner)
		case d.Kind == skeleton.Variable:
			return m.field(p, d, owner)
		case d.Kind == skeleton.Enumerator:
			return m.numberOf(m.sema.constantOf(d, owner, nil))
		}
	}
	field := place{block: m.fieldOf(m.node(p), id)}
	if whole, ok := m.node(p).val.(integer); ok && field.block.val == nil && field.block.clock == nil {
		field.block.clock = m.clockOf(whole) // a structure from a missing header, such as timeval, is copied as one value
	}
	if t.is(containerKind) && t.container.kind == tupleKind {
		field.typ = t.typeArg(slices.Index(tupleFields, id))
	}
	return field
}

func (m *machine) subscript(x *ir.Index) value {
	base := m.eval(x.X)
	index := m.rvalue(x.At)
	return m.each(base, func(base value) value {
		if result, ok := m.overloaded("[]", base, []value{index}, at(x)); ok {
			return result
		}
		p, isPlace := base.(place)
		if isPlace && p.typ.is(containerKind) {
			return m.containerMethod(p, indexName, []value{index}, at(x))
		}
		return m.each(m.load(base, at(x.X)), func(base value) value {
			start, ok := m.toPointer(base, nil)
			if !ok {
				return place{block: m.newRegion(0, opaqueState)}
			}
			return m.dereference(m.arithmetic("+", start, index), at(x))
		})
	})
}
