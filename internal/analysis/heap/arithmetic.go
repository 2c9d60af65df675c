package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

const SixtyFourKB = 64 << 10

func (h *Heap) Advance(p Pointer, elements linear.Term) Pointer {
	p.Offset = p.Offset.Add(h.Multiply(elements, h.SizeOf(p.Type)))
	return p
}

func (h *Heap) Combine(operator string, a, b linear.Term) linear.Term {
	x, leftConstant := a.Value()
	y, rightConstant := b.Value()
	if leftConstant && rightConstant {
		if n, ok := sema.Fold(operator, x, y); ok {
			return linear.Of(n)
		}
	}
	if len(a.Parts)+len(b.Parts) > 2*mostParts {
		return h.Derive(Integer{Term: a}, Integer{Term: b}).Term
	}
	switch operator {
	case "+":
		return a.Add(b)
	case "-":
		return a.Sub(b)
	case "*":
		return h.Multiply(a, b)
	case "<<":
		if rightConstant && y >= 0 && y < 62 {
			return a.Scale(1 << y)
		}
	case "/":
		if quotient, ok := h.DivideExactly(a, b); ok {
			return quotient
		}
	case "%":
		if _, ok := h.DivideExactly(a, b); ok {
			return linear.Term{}
		}
	case "&":
		// Rounding an address leaves it in its buffer.
		if base, rest, ok := h.splitAddress(a); ok {
			return h.AddressOf(base).Add(h.Apply("align", rest, b))
		}
		if rightConstant && y == 1 {
			return h.Combine("%", a, linear.Of(2))
		}
	case "min", "max":
		if d, ok := a.Sub(b).Value(); ok && d < 0 == (operator == "min") {
			return a
		} else if ok {
			return b
		}
		result := h.Apply(operator, a, b)
		h.InfoOf(Integer{Term: result}).Sliced = operator == "min" && (leftConstant && x == SixtyFourKB || rightConstant && y == SixtyFourKB)
		return result
	}
	return h.Apply(operator, a, b)
}
