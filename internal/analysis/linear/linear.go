// Package linear is integer arithmetic over symbols that stand for values known only at run time.
package linear

import (
	"encoding/binary"
	"slices"
)

// Symbol is an unknown integer, or a product of several. A Table hands them out.
type Symbol int32

// Part is a multiple of a symbol.
type Part struct {
	Symbol Symbol
	Times  int64
}

// Term is a constant plus parts, sorted by symbol. Terms are immutable, and the zero Term is 0.
type Term struct {
	Const int64
	Parts []Part
}

// Of returns a constant.
func Of(n int64) Term { return Term{Const: n} }

// Term returns the symbol as a term.
func (s Symbol) Term() Term {
	if int(s) < len(loneParts) {
		return Term{Parts: loneParts[s : s+1 : s+1]}
	}
	return Term{Parts: []Part{{s, 1}}}
}

// loneParts spares the first symbols' terms an allocation.
var loneParts = func() (parts [1 << 13]Part) {
	for s := range parts {
		parts[s] = Part{Symbol(s), 1}
	}
	return parts
}()

// Value returns the term's value if it is a constant.
func (t Term) Value() (int64, bool) { return t.Const, len(t.Parts) == 0 }

// Symbol returns the term's symbol if the term is exactly that.
func (t Term) Symbol() (Symbol, bool) {
	if t.Const != 0 || len(t.Parts) != 1 || t.Parts[0].Times != 1 {
		return 0, false
	}
	return t.Parts[0].Symbol, true
}

// IsZero reports whether the term is the constant 0.
func (t Term) IsZero() bool { return t.Const == 0 && len(t.Parts) == 0 }

// Equal reports whether two terms are equal whatever their symbols stand for.
func (t Term) Equal(u Term) bool { return t.Const == u.Const && slices.Equal(t.Parts, u.Parts) }

// Add returns t + u.
func (t Term) Add(u Term) Term { return t.addScaled(u, 1) }

// Sub returns t - u.
func (t Term) Sub(u Term) Term { return t.addScaled(u, -1) }

// Plus returns t + n.
func (t Term) Plus(n int64) Term { return Term{t.Const + n, t.Parts} }

// Scale returns t * n.
func (t Term) Scale(n int64) Term {
	if n == 1 {
		return t
	}
	return Term{}.addScaled(t, n)
}

func (t Term) addScaled(u Term, n int64) Term {
	sum := Term{Const: t.Const + u.Const*n, Parts: t.Parts}
	if len(u.Parts) == 0 || n == 0 {
		return sum
	}
	sum.Parts = make([]Part, 0, len(t.Parts)+len(u.Parts))
	left := t.Parts
	for _, p := range u.Parts {
		for len(left) > 0 && left[0].Symbol < p.Symbol {
			sum.Parts, left = append(sum.Parts, left[0]), left[1:]
		}
		p.Times *= n
		if len(left) > 0 && left[0].Symbol == p.Symbol {
			p.Times, left = p.Times+left[0].Times, left[1:]
		}
		if p.Times != 0 {
			sum.Parts = append(sum.Parts, p)
		}
	}
	sum.Parts = append(sum.Parts, left...)
	return sum
}

// LeastCount is what an unknown count or size is taken to reach at least, so that element 3 lies within n elements.
const LeastCount = 8

// Positive reports whether the term exceeds zero, given that its symbols are counts and sizes.
func (t Term) Positive() bool {
	least := t.Const
	for _, p := range t.Parts {
		if p.Times < 0 {
			return false
		}
		least += p.Times * LeastCount
	}
	return least > 0
}

// AtLeast reports whether t >= u, under the assumption of Positive.
func (t Term) AtLeast(u Term) bool {
	d := t.Sub(u)
	return d.IsZero() || d.Positive()
}

// Append adds bytes to b that are equal for equal terms.
func (t Term) Append(b []byte) []byte {
	b = binary.AppendVarint(binary.AppendVarint(b, t.Const), int64(len(t.Parts)))
	for _, p := range t.Parts {
		b = binary.AppendVarint(binary.AppendVarint(b, int64(p.Symbol)), p.Times)
	}
	return b
}

// Key is a term in a form that can key a map.
type Key struct {
	constant int64
	parts    string
}

// Key returns a key that is equal for equal terms.
func (t Term) Key() Key {
	if len(t.Parts) == 0 {
		return Key{constant: t.Const}
	}
	var buffer [48]byte
	return Key{t.Const, string(t.Append(buffer[:0]))}
}
