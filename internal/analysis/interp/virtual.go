package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// mostOverriders is the number from which a virtual call is not followed.
const mostOverriders = 4

// classGuess is the claim that an object is of some class.
type classGuess struct {
	object *heap.Block
	class  index.Place
}

// callEachOverride follows a virtual call into each class that implements it, under the condition that the object is one.
func (m *Machine) callEachOverride(p heap.Place, classes []*sema.Type, method ir.Segment, args []heap.Value, s Site) heap.Value {
	first := func() heap.Value {
		found, owner := m.Resolver.Member(classes[0], method.Name)
		return m.CallDeclared(p, found, owner, method, args, s)
	}
	if len(classes) == 1 {
		return first()
	}
	guess := classGuess{m.Node(p), classes[0].Class.Place()}
	if _, made := m.guesses[guess]; !made {
		m.guesses[guess] = m.Conds.Atom()
	}
	return m.Branch(m.guesses[guess], first, func() heap.Value { return m.callEachOverride(p, classes[1:], method, args, s) })
}

// dynamicType returns the class that an object was made as, or nil. If that matters, a summary asks its callers.
func (m *Machine) dynamicType(object heap.Place, matters bool) *sema.Type {
	cell := m.Node(object)
	if cell.Class == nil && matters {
		m.AskAbout(cell, heap.AskClass)
	}
	return cell.Class
}
