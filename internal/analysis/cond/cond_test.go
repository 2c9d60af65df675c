package cond

import (
	"math/rand/v2"
	"testing"
)

// table is a truth table of six atoms: bit i is the value when the atoms are the bits of i.
type table uint64

func TestAgainstTruthTables(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 2)), NewSpace()
	conds, tables := []Cond{True, False}, map[Cond]table{True: ^table(0), False: 0}
	for _, column := range []table{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000} {
		atom := s.Atom()
		conds, tables[atom] = append(conds, atom), column
	}
	byTable := map[table]Cond{}
	note := func(c Cond, want table) {
		known, seen := tables[c]
		if other, ok := byTable[want]; seen && known != want || ok && other != c {
			t.Fatalf("condition %d should be %x, but is %x, and %d is that", c, want, known, other)
		}
		if tables[c], byTable[want] = want, c; !seen {
			conds = append(conds, c)
		}
	}
	for range 20_000 {
		a, b := conds[random.IntN(len(conds))], conds[random.IntN(len(conds))]
		x, y := tables[a], tables[b]
		if s.Compatible(a, b) != (x&y != 0) || s.Implies(a, b) != (x&^y == 0) {
			t.Fatalf("%x and %x: compatible %v, implies %v", x, y, s.Compatible(a, b), s.Implies(a, b))
		}
		note(s.And(a, b), x&y)
		note(s.Or(a, b), x|y)
		note(a.Not(), ^x)
	}
	if len(conds) < 1000 {
		t.Errorf("only %d conditions were tried, too few to grow the tables", len(conds))
	}
}

func TestExtendingAPathTakesOneStep(t *testing.T) {
	s, path := NewSpace(), True
	for i := range 2 * MaxWeight {
		if path = s.And(path, s.Atom()); s.Weight(path) != min(i+1, MaxWeight) || s.Work() > i {
			t.Fatalf("%d atoms weigh %d after %d steps", i+1, s.Weight(path), s.Work())
		}
	}
}
