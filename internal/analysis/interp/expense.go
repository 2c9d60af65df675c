package interp

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// A function that is inlined because of what it is handed, and a lambda, can be run over and over with
// the cost growing at each level. The bound on that belongs to the one function, and to the one run.

// mostRepeatedSteps is what a run may spend on a function that it has inlined twice.
const mostRepeatedSteps = 20_000

type expense struct{ runs, steps int }

func (m *Machine) charge(code *ir.Function, from int) {
	if m.Device == nil {
		before := m.spent[code]
		m.spent[code] = expense{before.runs + 1, before.steps + m.Effort() - from}
	}
}

// IsSpent reports whether a function or lambda has been inlined as often as this run can afford.
func (m *Machine) IsSpent(code *ir.Function) bool {
	spent := m.spent[code]
	return spent.runs > 1 && spent.steps > mostRepeatedSteps && !m.Mode.Timeline
}

// GiveUp stands for a call that is not followed. One that can reach CUDA may wait for anything, and is counted.
func (m *Machine) GiveUp(title, reason string, reachesCUDA bool, args []heap.Value, s Site) heap.Value {
	if reachesCUDA {
		m.GivenUp[m.Span(s)] = title + " is not followed: " + reason
		m.MayWaitForAll(s, strings.Trim(title, "`"))
	}
	return m.library.UnknownCall(0, args, s)
}
