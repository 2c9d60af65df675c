package flow

import (
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// mostOverriders is the number from which a virtual call is not followed.
const mostOverriders = 4

// classGuess is the claim that an object is of some class.
type classGuess struct {
	object *block
	class  index.Place
}

// callEachOverride follows a virtual call into each class that implements it, under the condition that the object is one.
func (m *machine) callEachOverride(p place, classes []*typ, method ir.Segment, args []value, s site) value {
	first := func() value {
		found, owner := m.sema.member(classes[0], method.Name)
		return m.callDeclared(p, found, owner, method, args, s)
	}
	if len(classes) == 1 {
		return first()
	}
	guess := classGuess{m.node(p), classes[0].class.Place()}
	if _, made := m.guesses[guess]; !made {
		m.guesses[guess] = m.conds.Atom()
	}
	return m.branch(m.guesses[guess], first, func() value { return m.callEachOverride(p, classes[1:], method, args, s) })
}
