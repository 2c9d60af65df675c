package cond

import (
	"slices"
	"testing"
)

func TestAtomsAndExists(t *testing.T) {
	s := NewSpace()
	a, b, c := s.Atom(), s.Atom(), s.Atom()
	either := s.Or(s.And(a, b), s.And(a.Not(), c.Not()))
	if got := s.Atoms(either); len(got) != 3 || !slices.Equal(s.Atoms(b.Not()), []Cond{b}) {
		t.Errorf("got the atoms %v", got)
	}
	for free, want := range map[Cond]Cond{a: s.Or(b, c.Not()), b: s.Or(a, c.Not()), True: either} {
		if got := s.Exists(either, func(atom Cond) bool { return atom == free }); got != want {
			t.Errorf("with %v free: got %v, want %v", free, got, want)
		}
	}
}
