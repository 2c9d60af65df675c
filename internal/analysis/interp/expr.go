package interp

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// eval evaluates an expression. The result may be a place, which load turns into what it holds.
func (m *Machine) eval(x ir.Expr) heap.Value {
	if m.step(); m.Guard == cond.False {
		return heap.Int(0)
	}
	outer := m.descend()
	v := m.evalKind(x)
	if m.descent = outer; v != nil {
		return v
	}
	return m.Unknown()
}

func (m *Machine) evalKind(x ir.Expr) heap.Value {
	switch x := x.(type) {
	case *ir.Int:
		return literal(x.Value)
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
		return m.Branch(m.condition(x.Cond), func() heap.Value { return m.eval(x.Then) }, func() heap.Value { return m.eval(x.Else) })
	case *ir.Call:
		return m.call(x)
	case *ir.Member:
		return m.Each(m.object(x), func(object heap.Value) heap.Value { return m.FieldNamed(object, x.Name) })
	case *ir.Index:
		return m.subscript(x)
	case *ir.Cast:
		return m.cast(m.eval(x.X), m.resolveType(x.Type), At(x))
	case *ir.Sizeof:
		return m.sizeofExpr(x)
	case *ir.List:
		items := &heap.List{Items: m.Arguments(x.Items), Fields: x.Fields}
		if x.Type == nil {
			return items
		}
		return m.Temporary(m.resolveType(x.Type), []heap.Value{items}, At(x))
	case *ir.New:
		return m.newObject(x)
	case *ir.Delete:
		return m.Each(m.Rvalue(x.X), func(v heap.Value) heap.Value { m.DeleteObject(v, At(x)); return nil })
	case *ir.Lambda:
		return m.lambda(x)
	case *ir.Spread:
		return m.eval(x.X)
	}
	return nil
}

// smallLiterals are boxed once, which saves an allocation at each use.
var smallLiterals = func() (boxed [1025]heap.Value) {
	for n := range boxed {
		boxed[n] = heap.Integer{Term: linear.Of(int64(n)), Written: graph.LiteralZero}
	}
	return boxed
}()

func literal(n int64) heap.Value {
	if n >= 0 && n < int64(len(smallLiterals)) {
		return smallLiterals[n]
	}
	return heap.Integer{Term: linear.Of(n), Written: graph.LiteralZero}
}

func (m *Machine) Rvalue(x ir.Expr) heap.Value { return m.Load(m.eval(x), At(x)) }

func (m *Machine) condition(x ir.Expr) cond.Cond { return m.truth(m.Rvalue(x)) }

// Arguments evaluates a list of expressions, and expands the parameter packs in it.
func (m *Machine) Arguments(exprs []ir.Expr) []heap.Value {
	args := make([]heap.Value, 0, len(exprs))
	for _, x := range exprs {
		spread, ok := x.(*ir.Spread)
		if !ok {
			args = append(args, m.eval(x))
			continue
		}
		var id name.ID
		var pack *heap.List
		ir.Walk(spread.X, func(t ir.Tree) bool {
			if n, ok := t.(*ir.Name); ok {
				if v, _ := m.lookup(n.Name); v != nil {
					if l, ok := v.(*heap.List); ok && l.Pack {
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
		for _, item := range pack.Items {
			m.Frame.bind(id, item)
			args = append(args, m.eval(spread.X))
		}
		m.Frame.bind(id, pack)
	}
	return args
}

// longestKey bounds the strings that are told apart by their text.
const longestKey = 32

// opaque treats code that is not modelled as an unknown call that receives all that it names.
func (m *Machine) opaque(x *ir.Opaque) heap.Value {
	if m.Device != nil {
		text := m.Span(At(x))
		m.Device.NoteUnread(text.File.Text[text.Start:text.End])
	}
	if len(x.Mentions) == 0 {
		if m.literals[x] != nil && !x.Unparsed {
			return m.literals[x]
		}
		if text := m.Span(At(x)); !m.Frame.borrowed && text.End-text.Start <= longestKey && strings.HasPrefix(text.Text(), `"`) {
			m.literals[x] = heap.Integer{Term: m.Named("literal", name.Of(text.Text()))} // equal keys find the same element of a map
			m.InfoOf(m.literals[x]).Literal = true
		} else {
			m.literals[x] = heap.Integer{Term: m.NewSymbol(heap.SymbolInfo{}).Term()}
		}
		return m.literals[x]
	}
	var args []heap.Value
	var title name.ID
	for _, id := range x.Mentions {
		if v := m.LookupValue(&ir.Name{Segment: ir.Segment{Name: id}}); v != nil {
			args = append(args, v)
			if p, ok := v.(heap.Place); ok && p.Type.IsNumber() && !p.Type.Const {
				m.Forget(m.Node(p), false)
			}
			if f, ok := v.(*sema.Function); ok && m.anyTouches(f.Candidates) {
				m.MayWaitForAll(At(x), id.String())
			}
		}
		if x.Unparsed && m.library.Describes(&ir.Name{Segment: ir.Segment{Name: id}}, true) {
			m.MayWaitForAll(At(x), id.String())
		}
		if SoundsLikeWait(id) {
			title = id
		}
	}
	return m.library.UnknownCall(title, args, At(x))
}

func (m *Machine) unary(x *ir.Unary) heap.Value {
	s := At(x)
	operand := m.eval(x.X)
	if x.Op == "&" {
		return m.Each(operand, func(v heap.Value) heap.Value {
			if p, ok := v.(heap.Place); ok {
				return heap.Pointer(p)
			}
			return v
		})
	}
	var dummy []heap.Value // tells a postfix operator from the prefix one
	if x.Postfix {
		dummy = []heap.Value{heap.Zero}
	}
	if result, ok := m.overloaded(x.Op, operand, dummy, s); ok {
		return result
	}
	v := m.Load(operand, At(x.X))
	switch x.Op {
	case "*":
		return m.Dereference(v, s)
	case "!":
		return m.Boolean(m.truth(v).Not())
	case "-":
		return m.Arithmetic("-", heap.Int(0), v)
	case "~":
		return m.Arithmetic("-", heap.Int(-1), v)
	case "++", "--":
		next := m.Arithmetic(string(x.Op[:1]), v, heap.Integer{Term: linear.Of(1), Counted: m.looping > 0})
		if m.Assign(operand, next, s); !x.Postfix {
			return next
		}
	}
	return v
}

func (m *Machine) Dereference(v heap.Value, s Site) heap.Value {
	return m.Each(v, func(v heap.Value) heap.Value {
		switch v := v.(type) {
		case *sema.Function, *Closure:
			return v
		case heap.Place:
			if v.Type.Is(sema.ContainerKind) {
				return m.library.ContainerMethod(v, heap.DerefName, nil, s)
			}
		}
		if p, ok := m.ToPointer(v, nil); ok {
			return heap.Place(p)
		}
		return heap.Place{Block: m.NewRegion(0, heap.OpaqueState)}
	})
}

func isComparison(op ir.Operator) bool {
	return op == "==" || op == "!=" || op == "<" || op == ">" || op == "<=" || op == ">="
}

func (m *Machine) binary(x *ir.Binary) heap.Value {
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
		m.Branch(left, func() heap.Value { right = m.condition(x.Y); return nil }, func() heap.Value { return nil })
		if x.Op == "||" {
			return m.Boolean(m.simple(m.Conds.Or(left.Not(), right)))
		}
		return m.Boolean(m.simple(m.Conds.And(left, right)))
	}
	left := m.eval(x.X)
	if p, ok := left.(heap.Place); ok && p.Type.Is(sema.ClassKind) {
		right := m.eval(x.Y)
		if result, ok := m.overloaded(x.Op, left, []heap.Value{right}, At(x)); ok {
			return result
		}
		if result, ok := m.freeOperator(x.Op, []heap.Value{p, right}, 0, At(x)); ok {
			return result
		}
		return m.operate(x, left, right)
	}
	unsigned := (x.Op == "<" || x.Op == ">=") && m.TypeOf(left).IsUnsigned()
	left = m.Load(left, At(x.X))
	right := m.eval(x.Y)
	if unsigned && heap.IsZero(m.Load(right, Site{})) {
		return heap.Int(int64(sema.Flag(x.Op == ">=")))
	}
	if unsigned && x.Op == "<" && m.Summarizing && m.Turn == nil && m.TypeOf(right).IsUnsigned() {
		limit := m.Load(right, At(x.Y)) // a caller may show it to be zero
		return m.Boolean(m.Conds.And(m.Compare("<", left, limit), m.Compare(">", limit, heap.Zero)))
	}
	if p, ok := right.(heap.Place); ok && p.Type.Is(sema.ClassKind) {
		if result, ok := m.freeOperator(x.Op, []heap.Value{left, p}, 1, At(x)); ok && result != nil {
			return result
		}
	}
	return m.operate(x, left, right)
}

func (m *Machine) operate(x *ir.Binary, left, right heap.Value) heap.Value {
	if p, ok := right.(heap.Place); ok && x.Op == ">>" && m.isInputStream(left) {
		m.Touch(p, graph.Write, At(x))
		m.Forget(m.Node(p), false)
		return left
	}
	if right = m.Load(right, At(x.Y)); (x.Op == "==" || x.Op == "!=") && (IsString(left) || IsString(right)) {
		return m.Boolean(m.Compare(string(x.Op), m.TextOf(left), m.TextOf(right)))
	} else if isComparison(x.Op) {
		return m.Boolean(m.Compare(string(x.Op), left, right))
	}
	if p, ok := left.(heap.Place); ok && (x.Op == "+" || x.Op == "-") {
		if converted := m.ConvertObject(p, sema.PointerTo(nil), At(x)); converted != nil && !m.IsNumeric(converted) {
			left = converted
		}
	}
	if x.Op == "<<" && m.isInputStream(left) {
		return left
	}
	return m.Arithmetic(string(x.Op), left, right)
}

// isInputStream reports whether the left side of a shift is an object of an unknown class, such as std::cin.
func (m *Machine) isInputStream(v heap.Value) bool {
	if p, ok := v.(heap.Place); ok {
		return !p.Type.IsNumber()
	}
	info := m.InfoOf(v)
	return info != nil && info.Origin != nil && m.Unnamed[info.Origin.Label] == info.Origin && ioObjects[info.Origin.Label]
}

var ioObjects = name.SetOf("cin", "cout", "cerr", "clog")

func (m *Machine) assignment(x *ir.Assign) heap.Value {
	v := m.eval(x.Y)
	if p, ok := v.(heap.Place); !ok || !m.IsObject(p) {
		v = m.Load(v, At(x.Y))
	}
	target := m.eval(x.X)
	if result, ok := m.overloaded(x.Op+"=", target, []heap.Value{v}, At(x)); ok {
		return result
	}
	if x.Op != "" {
		v = m.Arithmetic(string(x.Op), m.Load(target, At(x)), v)
		if i, ok := v.(heap.Integer); ok && m.looping > 0 {
			i.Counted = true
			v = i
		}
	}
	m.Assign(target, v, At(x))
	if p, ok := target.(heap.Place); ok && m.IsObject(p) {
		return target
	}
	return v
}

// Assign stores a loaded value, or copies an object.
func (m *Machine) Assign(target, v heap.Value, s Site) {
	m.Each(target, func(target heap.Value) heap.Value {
		if parts, ok := target.(*Tied); ok {
			for i, part := range parts.Targets {
				m.Assign(part, m.Load(m.Component(v, i), s), s)
			}
		}
		p, ok := target.(heap.Place)
		switch {
		case !ok:
		case p.Type.Is(sema.ContainerKind):
			if kind := p.Type.Container.Kind; (kind == sema.UniqueOwner || kind == sema.SharedOwner || kind == sema.Box) && !heap.Same(p, v) {
				m.library.DestroyContainer(p, s)
			}
			m.Each(v, func(v heap.Value) heap.Value { m.library.AssignContainer(p, v, s); return nil })
		case p.Type.Is(sema.ClassKind), p.Type.Is(sema.Array), m.HoldsPlace(v) && (p.Type == nil || p.Type.Kind == sema.Unknown):
			m.Touch(p, graph.Write, s)
			m.Each(v, func(v heap.Value) heap.Value { m.copyObject(p, v, s); return nil })
		default:
			if cell := m.ExistingNode(p); cell != nil && cell.HasFields() && !p.Type.Is(sema.Pointer) && m.Device == nil {
				m.Forget(cell, true)
			}
			m.Store(p, m.Convert(v, p.Type, s), s)
		}
		return nil
	})
}

// object evaluates what stands before a dot or an arrow.
func (m *Machine) object(x *ir.Member) heap.Value {
	v := m.eval(x.X)
	if !x.Arrow {
		return v
	}
	for range heap.MostNameParts {
		next, ok := m.overloaded("->", v, nil, At(x))
		if !ok {
			break
		}
		v = next
	}
	return m.Dereference(m.Load(v, At(x.X)), At(x))
}

func (m *Machine) FieldNamed(object heap.Value, id name.ID) heap.Value {
	p, ok := object.(heap.Place)
	if !ok {
		if l, ok := object.(*heap.List); ok {
			if i := slices.Index(l.Fields, id); i >= 0 {
				return l.Items[i]
			}
		}
		target, ok := m.ToPointer(object, nil)
		if !ok {
			return m.Unknown()
		}
		p = heap.Place(target)
	}
	t := p.Type
	if t == nil || t.Kind == sema.Unknown {
		t = m.Node(p).Class
	}
	if found, owner := m.Resolver.Member(t, id); len(found) > 0 {
		switch d := found[0]; {
		case d.Kind == skeleton.Variable && d.Has(skeleton.Static):
			return m.global(found, owner)
		case d.Kind == skeleton.Variable:
			return m.field(p, d, owner)
		case d.Kind == skeleton.Enumerator:
			return m.NumberOf(m.Resolver.ConstantOf(d, owner, nil))
		}
	}
	field := heap.Place{Block: m.FieldOf(m.Node(p), id)}
	if whole, ok := m.Node(p).Val.(heap.Integer); ok && field.Block.Val == nil && field.Block.Clock == nil {
		field.Block.Clock = m.ClockOf(whole) // a structure from a missing header, such as timeval, is copied as one value
	}
	if t.Is(sema.ContainerKind) && t.Container.Kind == sema.Tuple {
		field.Type = t.TypeArg(slices.Index(heap.TupleFields, id))
	}
	return field
}

func (m *Machine) subscript(x *ir.Index) heap.Value {
	base := m.eval(x.X)
	index := m.Rvalue(x.At)
	return m.Each(base, func(base heap.Value) heap.Value {
		if result, ok := m.overloaded("[]", base, []heap.Value{index}, At(x)); ok {
			return result
		}
		p, isPlace := base.(heap.Place)
		if isPlace && p.Type.Is(sema.ContainerKind) {
			return m.library.ContainerMethod(p, heap.IndexName, []heap.Value{index}, At(x))
		}
		return m.Each(m.Load(base, At(x.X)), func(base heap.Value) heap.Value {
			start, ok := m.ToPointer(base, nil)
			if !ok {
				return heap.Place{Block: m.NewRegion(0, heap.OpaqueState)}
			}
			return m.Dereference(m.Arithmetic("+", start, index), At(x))
		})
	})
}
