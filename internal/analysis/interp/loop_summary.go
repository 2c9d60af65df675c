package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// A loop that only computes is not followed turn by turn.

func (m *Machine) forgetChanged(run *LoopRun) {
	for i, p := range run.changed {
		switch v := m.Narrow(m.Node(p).Val, m.Guard).(type) {
		case heap.Pointer:
			if d, ok := difference(run.history[0][i], v); ok && !d.IsZero() {
				m.Poke(p, moved(v, m.Unknown().Term))
			}
		case heap.Integer, *heap.Choice:
			if m.IsPlainNumber(v) {
				m.Poke(p, m.Derive(v))
			}
		}
	}
}

// mayShowMore reports whether a loop whose first turn did nothing of interest may do so under another condition.
func (m *Machine) mayShowMore(run *LoopRun) (more bool) {
	if m.branches == run.branches {
		return false
	}
	ir.Walk(run.Node, func(t ir.Tree) bool {
		switch t := t.(type) {
		case *ir.Call:
			more = more || t.Launch != nil || m.ExposedAny || m.Frame.At.Kind == skeleton.Function && m.Frame.At.Touches() && m.mayReachCUDA(t)
		case *ir.Assign:
			_, byName := t.X.(*ir.Name)
			more = more || !byName
		case *ir.Index, *ir.Member:
			more = more || m.ExposedAny
		}
		return !more
	})
	return more
}

func (m *Machine) mayReachCUDA(call *ir.Call) bool {
	n, named := call.Func.(*ir.Name)
	if !named {
		return true
	}
	if f, ok := m.LookupValue(n).(*sema.Function); ok {
		return m.anyTouches(f.Candidates)
	}
	return cudaapi.Signals([]byte(n.Name.String())) || m.LookupValue(n) != nil
}

// leaveEarly skips the remaining turns of a loop that only computes.
func (m *Machine) leaveEarly(run *LoopRun) {
	if m.Guard = m.Conds.Or(m.Guard, m.Frame.breaks); m.Frame.returnedIf == run.returned {
		m.Guard = m.Frame.breakable
	}
	m.forgetChanged(run)
}

// forgetWrites forgets the numbers that a summarized loop has stored outside its own variables.
func (m *Machine) forgetWrites(from int) {
	for _, cell := range m.writes[from:] {
		if cell.Val != nil && m.IsPlainNumber(cell.Val) && (!cell.Variable || cell.IsArray) {
			cell.Val, cell.Contents = nil, heap.OpaqueState
		}
		if region := cell.Region(); region.IsArray || !region.Variable && !region.IsField {
			region.Zeroed = false
		}
	}
	m.writes = m.writes[:from]
}

// summarize runs all turns of a loop that only computes as one, in which its counter ranges over them.
func (m *Machine) summarize(run *LoopRun) {
	var trips graph.Size
	if stride, steady := run.stride(0); run.Trips != graph.UnknownTrips {
		trips = graph.SizeOf(linear.Of(run.Trips))
	} else if steady {
		trips.Term, trips.Known = m.DivideExactly(run.distances[len(run.distances)-1].Term.Add(stride), stride)
	}
	turns := m.NewRanging(trips)
	for i, p := range run.changed {
		first, second := run.history[0][i], run.history[1][i]
		if d, ok := difference(first, second); ok && !d.IsZero() && (!m.Varies(d) || m.Device != nil) {
			m.Poke(p, withoutCount(moved(first, m.Multiply(d, turns))))
		} else if _, isPointer := second.(heap.Pointer); second != nil && (m.IsPlainNumber(second) || isPointer && m.Device != nil) {
			if heap.Leaves(second) > 1 {
				second = m.Number(second)
			}
			m.Poke(p, withoutCount(moved(second, m.NewRanging(graph.Size{}))))
		}
	}
	entry, f := m.Guard, m.Frame
	returned := f.returnedIf
	m.Branch(run.test().holds, func() heap.Value { m.runTurn(run, int64(len(run.Turns))); return nil }, func() heap.Value { return nil })
	// Whatever its summarized turn did, some path leaves the loop at its end.
	if m.Guard = m.Conds.Or(m.Guard, f.breaks); m.Guard == cond.False || f.returnedIf == returned {
		m.Guard = entry
	}
	m.forgetChanged(run)
}

func withoutCount(v heap.Value) heap.Value {
	if i, ok := v.(heap.Integer); ok {
		i.Counted = false
		return i
	}
	return v
}

// summarizeOnDevice needs no first turn: the step alone shows how the counter moves.
func (m *Machine) summarizeOnDevice(run *LoopRun) {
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
