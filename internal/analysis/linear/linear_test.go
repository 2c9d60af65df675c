package linear

import (
	"math/rand/v2"
	"testing"
)

// valueOf gives each symbol a value so far from the others that different small terms differ.
func valueOf(t Term) int64 {
	sum := t.Const
	for _, p := range t.Parts {
		sum += p.Times << (12 * p.Symbol)
	}
	return sum
}

func TestArithmeticAgreesWithValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	small := func() int64 { return random.Int64N(3) - 1 }
	draw := func() Term {
		sum := Of(small())
		for range random.IntN(4) {
			sum = sum.Add(Symbol(1 + random.IntN(3)).Term().Scale(small()))
		}
		return sum
	}
	for range 5000 {
		a, b, n := draw(), draw(), 3*small()
		x, y := valueOf(a), valueOf(b)
		if valueOf(a.Add(b)) != x+y || valueOf(a.Sub(b)) != x-y || valueOf(a.Scale(n)) != x*n || valueOf(a.Plus(n)) != x+n || valueOf(a) != x {
			t.Fatalf("wrong arithmetic on %v, %v and %d", a, b, n)
		}
		if same := x == y; a.Equal(b) != same || (a.Key() == b.Key()) != same || a.Sub(b).IsZero() != same {
			t.Fatalf("%v and %v: equal should be %v", a, b, same)
		}
		if a.AtLeast(b) && x < y {
			t.Fatalf("%v is not at least %v", a, b)
		}
	}
}

func TestUnknownCountsExceedSmallIndexes(t *testing.T) {
	n, m := Symbol(1).Term(), Symbol(2).Term()
	if !n.AtLeast(Of(3)) || n.AtLeast(Of(1000)) || n.AtLeast(m) || !n.Add(m).AtLeast(m) {
		t.Error("n should reach 3, and neither 1000 nor m")
	}
}
