package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

const sixtyFourKB = 64 << 10

// number returns any value as a number: a pointer as its address, and a choice as one unknown.
func (m *machine) number(v value) integer {
	switch v := m.narrow(m.load(v, site{}), m.guard).(type) {
	case integer:
		return v
	case pointer:
		return integer{Term: m.addressOf(v.block).Add(v.offset)}
	case *choice:
		if m.numbered[v] == nil {
			m.numbered[v] = m.derive(v)
		}
		n, _ := m.numbered[v].(integer)
		return n
	case place:
		if converted := m.convertObject(v, intType, site{}); converted != nil && m.isNumeric(converted) {
			return m.number(converted)
		}
		return m.derive(m.clockIn(v))
	}
	return m.unknown()
}

// arithmetic applies a binary operator to loaded values.
func (m *machine) arithmetic(operator string, a, b value) value {
	if leaves(a)*leaves(b) > 1 && (leaves(a)*leaves(b) <= 4 || !m.isNumeric(a)) {
		return m.each(a, func(a value) value {
			if leaves(b) > 4 {
				return m.arithmetic(operator, a, m.number(b))
			}
			return m.each(b, func(b value) value { return m.arithmetic(operator, a, b) })
		})
	}
	p, leftPointer := a.(pointer)
	q, rightPointer := b.(pointer)
	switch {
	case leftPointer && rightPointer && operator == "-":
		if bytes := m.number(p).Sub(m.number(q).Term); p.block == q.block {
			return integer{Term: m.combine("/", bytes, m.sizeOf(p.typ))}
		}
		return m.unknown()
	case leftPointer && operator == "+":
		return m.advance(p, m.number(b).Term)
	case leftPointer && operator == "-":
		return m.advance(p, m.number(b).Scale(-1))
	case rightPointer && operator == "+":
		return m.advance(q, m.number(a).Term)
	}
	x, y := m.number(a), m.number(b)
	if (operator == "-" || operator == "+") && m.pairClocks(x, y) {
		return m.unknown()
	}
	if x.counted && (operator == "%" || operator == "&") {
		if slot, ok := m.slot(operator, x.Term, y.Term); ok {
			return integer{Term: linear.Of(slot), counted: true}
		}
	}
	return integer{Term: m.combine(operator, x.Term, y.Term), counted: x.counted || y.counted}
}

func (m *machine) advance(p pointer, elements linear.Term) pointer {
	p.offset = p.offset.Add(m.multiply(elements, m.sizeOf(p.typ)))
	return p
}

func (m *machine) combine(operator string, a, b linear.Term) linear.Term {
	x, leftConstant := a.Value()
	y, rightConstant := b.Value()
	if leftConstant && rightConstant {
		if n, ok := fold(operator, x, y); ok {
			return linear.Of(n)
		}
	}
	if len(a.Parts)+len(b.Parts) > 2*mostParts {
		return m.derive(integer{Term: a}, integer{Term: b}).Term
	}
	switch operator {
	case "+":
		return a.Add(b)
	case "-":
		return a.Sub(b)
	case "*":
		return m.multiply(a, b)
	case "<<":
		if rightConstant && y >= 0 && y < 62 {
			return a.Scale(1 << y)
		}
	case "/":
		if quotient, ok := m.divideExactly(a, b); ok {
			return quotient
		}
	case "%":
		if _, ok := m.divideExactly(a, b); ok {
			return linear.Term{}
		}
	case "&":
		// Rounding an address leaves it in its buffer.
		if base, rest, ok := m.splitAddress(a); ok {
			return m.addressOf(base).Add(m.apply("align", rest, b))
		}
		if rightConstant && y == 1 {
			return m.combine("%", a, linear.Of(2))
		}
	case "min", "max":
		if d, ok := a.Sub(b).Value(); ok && d < 0 == (operator == "min") {
			return a
		} else if ok {
			return b
		}
		result := m.apply(operator, a, b)
		m.infoOf(integer{Term: result}).sliced = operator == "min" && (leftConstant && x == sixtyFourKB || rightConstant && y == sixtyFourKB)
		return result
	}
	return m.apply(operator, a, b)
}

func (m *machine) clockOf(v value) *graph.Op {
	var info symbolInfo
	switch v := v.(type) {
	case integer:
		m.inherit(&info, v.Term)
	case pointer:
		return v.block.clock
	case place:
		return m.clockOf(m.clockIn(v))
	}
	return info.clock
}

// clockIn returns a value that stands for the clock reading that an object holds, if any.
func (m *machine) clockIn(p place) value {
	node := m.node(p)
	if i, ok := node.val.(integer); ok && node.clock == nil {
		return i
	}
	return pointer{block: node}
}

// pairClocks notes that two readings of a clock are used together, and reports whether they are.
func (m *machine) pairClocks(a, b value) bool {
	start, stop := m.clockOf(a), m.clockOf(b)
	if start == nil || stop == nil || start == stop {
		return false
	}
	if start.Index > stop.Index {
		start, stop = stop, start
	}
	if start.Frame != nil && !slices.Contains(stop.Starts, start) {
		stop.Starts = append(stop.Starts, start)
	}
	return true
}
