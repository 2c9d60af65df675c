package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// A loop that only computes is not followed turn by turn.

func (m *machine) forgetChanged(run *loopRun) {
	for i, p := range run.changed {
		switch v := m.narrow(m.node(p).val, m.guard).(type) {
		case pointer:
			if d, ok := difference(run.history[0][i], v); ok && !d.IsZero() {
				m.poke(p, moved(v, m.unknown().Term))
			}
		case integer, *choice:
			if m.isPlainNumber(v) {
				m.poke(p, m.derive(v))
			}
		}
	}
}

// mayShowMore reports whether a loop whose first turn did nothing of interest may do so under another condition.
func (m *machine) mayShowMore(run *loopRun) (more bool) {
	if m.branches == run.branches {
		return false
	}
	ir.Walk(run.node, func(t ir.Tree) bool {
		switch t := t.(type) {
		case *ir.Call:
			more = more || t.Launch != nil || m.exposedAny || m.frame.at.Kind == skeleton.Function && m.frame.at.Touches() && m.mayReachCUDA(t)
		case *ir.Assign:
			_, byName := t.X.(*ir.Name)
			more = more || !byName
		case *ir.Index, *ir.Member:
			more = more || m.exposedAny
		}
		return !more
	})
	return more
}

func (m *machine) mayReachCUDA(call *ir.Call) bool {
	n, named := call.Func.(*ir.Name)
	if !named {
		return true
	}
	if f, ok := m.lookupValue(n).(*function); ok {
		return m.anyTouches(f.candidates)
	}
	return cudaapi.Signals([]byte(n.Name.String())) || m.lookupValue(n) != nil
}

// leaveEarly skips the remaining turns of a loop that only computes.
func (m *machine) leaveEarly(run *loopRun) {
	if m.guard = m.conds.Or(m.guard, m.frame.breaks); m.frame.returnedIf == run.returned {
		m.guard = m.frame.breakable
	}
	m.forgetChanged(run)
}

// forgetWrites forgets the numbers that a summarized loop has stored outside its own variables.
func (m *machine) forgetWrites(from int) {
	for _, cell := range m.writes[from:] {
		if cell.val != nil && m.isPlainNumber(cell.val) && (!cell.variable || cell.isArray) {
			cell.val, cell.contents = nil, opaqueState
		}
		if region := cell.region(); region.isArray || !region.variable && !region.isField {
			region.zeroed = false
		}
	}
	m.writes = m.writes[:from]
}

// summarize runs all turns of a loop that only computes as one, in which its counter ranges over them.
func (m *machine) summarize(run *loopRun) {
	counter := symbolInfo{variation: ranging}
	if stride, steady := run.stride(0); run.Trips != graph.UnknownTrips {
		counter.limit = graph.SizeOf(linear.Of(run.Trips))
	} else if steady {
		counter.limit.Term, counter.limit.Known = m.divideExactly(run.distances[len(run.distances)-1].Term.Add(stride), stride)
	}
	turns := m.newSymbol(counter).Term()
	for i, p := range run.changed {
		first, second := run.history[0][i], run.history[1][i]
		if d, ok := difference(first, second); ok && !d.IsZero() && (!m.varies(d) || m.kernel != nil) {
			m.poke(p, withoutCount(moved(first, m.multiply(d, turns))))
		} else if _, isPointer := second.(pointer); second != nil && (m.isPlainNumber(second) || isPointer && m.kernel != nil) {
			if leaves(second) > 1 {
				second = m.number(second)
			}
			m.poke(p, withoutCount(moved(second, m.newSymbol(symbolInfo{variation: ranging}).Term())))
		}
	}
	entry, f := m.guard, m.frame
	returned := f.returnedIf
	m.branch(run.test().holds, func() value { m.runTurn(run, int64(len(run.Turns))); return nil }, func() value { return nil })
	// Whatever its summarized turn did, some path leaves the loop at its end.
	if m.guard = m.conds.Or(m.guard, f.breaks); m.guard == cond.False || f.returnedIf == returned {
		m.guard = entry
	}
	m.forgetChanged(run)
}

func withoutCount(v value) value {
	if i, ok := v.(integer); ok {
		i.counted = false
		return i
	}
	return v
}

// summarizeOnDevice needs no first turn: the step alone shows how the counter moves.
func (m *machine) summarizeOnDevice(run *loopRun) {
	run.step()
	m.snapshot(run)
	run.distances = append(run.distances, run.test().distance)
	if stride, steady := run.stride(0); steady {
		n, fixed := run.distances[0].Value()
		if step, fixedStep := stride.Value(); fixed && fixedStep && step > 0 {
			run.Trips = ceilDiv(n, step)
		}
	}
	m.summarize(run)
}
