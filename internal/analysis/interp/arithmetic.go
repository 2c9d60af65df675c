package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Number returns any value as a number: a pointer as its address, and a choice as one unknown.
func (m *Machine) Number(v heap.Value) heap.Integer {
	switch v := m.Narrow(m.Load(v, Site{}), m.Guard).(type) {
	case heap.Integer:
		return v
	case heap.Pointer:
		return heap.Integer{Term: m.AddressOf(v.Block).Add(v.Offset)}
	case *heap.Choice:
		if m.numbered[v] == nil {
			m.numbered[v] = m.OneOf(v)
		}
		n, _ := m.numbered[v].(heap.Integer)
		return n
	case heap.Place:
		if converted := m.ConvertObject(v, sema.IntType, Site{}); converted != nil && m.IsNumeric(converted) {
			return m.Number(converted)
		}
		return m.Derive(m.ClockIn(v))
	}
	return m.Unknown()
}

// Arithmetic applies a binary operator to loaded values.
func (m *Machine) Arithmetic(operator string, a, b heap.Value) heap.Value {
	if operator == "+" && !heap.IsZero(b) {
		a = m.WithoutNull(a)
	}
	if heap.Leaves(a)*heap.Leaves(b) > 1 && (heap.Leaves(a)*heap.Leaves(b) <= 4 || !m.IsNumeric(a)) {
		return m.Each(a, func(a heap.Value) heap.Value {
			if heap.Leaves(b) > 4 {
				return m.Arithmetic(operator, a, m.Number(b))
			}
			return m.Each(b, func(b heap.Value) heap.Value { return m.Arithmetic(operator, a, b) })
		})
	}
	p, leftPointer := a.(heap.Pointer)
	q, rightPointer := b.(heap.Pointer)
	switch {
	case leftPointer && rightPointer && operator == "-":
		if bytes := m.Number(p).Sub(m.Number(q).Term); p.Block == q.Block {
			return heap.Integer{Term: m.Combine("/", bytes, m.SizeOf(p.Type))}
		}
		return m.Unknown()
	case leftPointer && operator == "+":
		return m.Advance(p, m.Number(b).Term)
	case leftPointer && operator == "-":
		return m.Advance(p, m.Number(b).Scale(-1))
	case rightPointer && operator == "+":
		return m.Advance(q, m.Number(a).Term)
	}
	x, y := m.Number(a), m.Number(b)
	if (operator == "-" || operator == "+") && m.PairClocks(x, y) {
		return m.Unknown()
	}
	if x.Counted && (operator == "%" || operator == "&") {
		if slot, ok := m.slot(operator, x.Term, y.Term); ok {
			return heap.Integer{Term: linear.Of(slot), Counted: true}
		}
	}
	return heap.Integer{Term: m.Combine(operator, x.Term, y.Term), Counted: x.Counted || y.Counted}
}
