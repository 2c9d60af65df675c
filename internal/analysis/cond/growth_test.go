package cond_test

import (
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/cond"
)

// Pairing the first atoms with the last makes a diagram of 2^n nodes.
func TestWorkStaysBoundedWhereDiagramsExplode(t *testing.T) {
	const pairs = 64
	s := cond.NewSpace()
	var atoms [2 * pairs]cond.Cond
	for i := range atoms {
		atoms[i] = s.Atom()
	}
	all := cond.True
	for i := range pairs {
		all = s.And(all, s.Or(atoms[i], atoms[pairs+i]))
	}
	if all == cond.False || s.Work() > pairs*25_000 {
		t.Errorf("got condition %d after %d steps, want a satisfiable one after bounded work", all, s.Work())
	}
}
