package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

func (m *machine) overridesVirtual(t *typ, id name.ID) bool {
	return t != nil && slices.ContainsFunc(m.basesOf(t), func(base *typ) bool {
		found, _ := m.member(base, id, 0)
		return len(found) > 0 && found[0].Has(skeleton.Virtual)
	})
}

// mostOverriders is the number from which a virtual call is not followed.
const mostOverriders = 4

func (m *machine) overriders(t *typ, id name.ID, depth int) []*typ {
	var found []*typ
	for _, sub := range t.class.Unit.Subclasses(t.class.Decl) {
		if len(found) >= mostOverriders || depth > mostShapeDepth {
			break
		}
		derived := m.declaredType([]index.Found{sub}, nil, nil, false)
		if len(sub.MembersNamed(id)) > 0 {
			found = append(found, derived)
		}
		found = append(found, m.overriders(derived, id, depth+1)...)
	}
	return found
}

// classGuess is the claim that an object is of some class.
type classGuess struct {
	object *block
	class  index.Place
}

// callEachOverride follows a virtual call into each class that implements it, under the condition that the object is one.
func (m *machine) callEachOverride(p place, classes []*typ, method ir.Segment, args []value, s site) value {
	first := func() value {
		found, owner := m.member(classes[0], method.Name, 0)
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
