package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// What a call handler needs in order to put a summary in place of a function's body.

// This is the position of a method's object among its inputs.
const This = -1

// Input returns what the current function's i-th parameter is bound to.
func (m *Machine) Input(i int) heap.Value {
	if i != This {
		return m.Frame.vars.bound[i].value
	}
	if m.Frame.this == nil {
		return nil
	}
	return *m.Frame.this
}

// Outcome is how a function's body leaves the machine, apart from its heap and its operations.
type Outcome struct {
	Result  heap.Value
	Reached cond.Cond // the paths that come back
	Effects bool      // it did something that makes a loop's turns worth following
	Threads int       // how many it ran
}

// Outcome returns how the root ended.
func (m *Machine) Outcome() Outcome { return m.outcome }

// Conclude ends the current function as its summary says.
func (m *Machine) Conclude(o Outcome) {
	f := m.Frame
	m.Effects += sema.Flag(o.Effects)
	if reached := m.Conds.And(m.Guard, m.simple(o.Reached)); reached == cond.False {
		m.EndPath()
	} else if reached != m.Guard {
		m.Guard, m.ended = reached, m.ended+1
	}
	f.returned = o.Result
}

// ReserveThreads returns the number after which a summary's own threads are counted.
func (m *Machine) ReserveThreads(count int) int {
	m.threads += count
	return m.threads - count
}

// Setting is where an operation of a summary takes place.
type Setting struct {
	Frame  *graph.Frame
	Turn   *graph.Turn
	Guard  cond.Cond
	Thread Thread
}

// Elsewhere runs emit as if the machine stood in one of the current function's callees.
func (m *Machine) Elsewhere(in Setting, emit func()) {
	f := m.Frame
	own, given := Setting{f.Graph, m.Turn, m.Guard, m.Thread}, f.Given
	if in.Frame != f.Graph {
		f.Given = nil
	}
	f.Graph, m.Turn, m.Guard, m.Thread = in.Frame, in.Turn, in.Guard, in.Thread
	emit()
	f.Graph, m.Turn, m.Guard, m.Thread, f.Given = own.Frame, own.Turn, own.Guard, own.Thread, given
}

// AtMost returns the condition that a loaded value is no more than n. An address or a handle counts as positive unless it is null.
func (m *Machine) AtMost(v heap.Value, n int64) cond.Cond {
	return m.overAlternatives(v, func(v heap.Value) cond.Cond {
		if _, isNumber := v.(heap.Integer); isNumber {
			return m.Compare("<=", v, heap.Int(n))
		}
		if n < 0 {
			return cond.False
		}
		return m.truth(v).Not()
	})
}

// Carried returns a lambda that does not depend on the activation in which it was written, with carry applied to all that it holds.
// into is the run that it is for, or nil if it is only to be kept.
func (c *Closure) Carried(into *Machine, carry func(heap.Value) heap.Value) *Closure {
	outer := &Frame{Scope: c.outer.Scope, machine: into, captured: true, Graph: &graph.Frame{Function: c.outer.Graph.Function}}
	outer.Locals = outer
	carried := &Closure{Code: c.Code, captured: map[name.ID]heap.Value{}, names: c.names, outer: outer, Waits: c.Waits}
	for _, id := range c.names {
		carried.captured[id] = carry(c.captured[id])
	}
	if c.this != nil {
		carried.this = carry(c.this)
	}
	return carried
}

// Caller returns the activation that called this one.
func (f *Frame) Caller() *Frame { return f.caller }

// Derived applies an operator that a summary's symbol was made by. at is the thread as it was at the call.
func (m *Machine) Derived(operator string, left, right heap.Value, at Thread) heap.Value {
	switch operator {
	case "address":
		return left
	case "text":
		return m.TextOf(left)
	case DeviceOperator:
		if heap.IsZero(left) && heap.IsZero(right) {
			return m.DeviceValue(at)
		}
		return m.Unknown()
	}
	if !m.IsNumeric(left) || !m.IsNumeric(right) {
		left, right = m.Number(left), m.Number(right)
	}
	return m.Arithmetic(operator, left, right)
}

// IsTrackedGlobal reports whether a global has been given a buffer or a handle. A summary asks its callers.
func (m *Machine) IsTrackedGlobal(id name.ID) bool {
	if m.Summarizing && !m.Tracked[id] && !slices.Contains(m.AskedGlobals, id) {
		m.AskedGlobals = append(m.AskedGlobals, id)
	}
	return m.Tracked[id]
}
