package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Branch runs two pieces of code, each under its side of a condition, and merges their results.
func (m *Machine) Branch(when cond.Cond, yes, no func() heap.Value) heap.Value {
	return m.fork(m.simple(when), yes, no)
}

// fork is branch on exactly the given condition.
func (m *Machine) fork(when cond.Cond, yes, no func() heap.Value) heap.Value {
	entry := m.Guard
	yesGuard, noGuard := m.Conds.And(entry, when), m.Conds.And(entry, when.Not())
	switch {
	case noGuard == cond.False:
		m.branches++
		return yes()
	case yesGuard == cond.False:
		m.branches++
		return no()
	}
	a, yesEnd := m.arm(yesGuard, yes)
	b, noEnd := m.arm(noGuard, no)
	if m.Guard = entry; yesEnd != yesGuard || noEnd != noGuard {
		m.Guard = m.Conds.Or(yesEnd, noEnd)
	}
	return m.Choose(when, a, b)
}

// arm runs one side of a branch, and returns the condition under which its end is reached. A side that does nothing
// but give up, as a check's does, is forgotten: excluding it would burden every later condition for no gain.
func (m *Machine) arm(guard cond.Cond, run func() heap.Value) (heap.Value, cond.Cond) {
	f := m.Frame
	alive, ended, effects, jumps := m.Alive, m.ended, m.Effects, f.jumps
	m.Guard = guard
	v := run()
	if m.Guard == cond.False && m.Effects == effects && f.jumps == jumps && m.Queries == 0 {
		m.Alive, m.ended = alive, ended
		return nil, guard
	}
	return v, m.Guard
}

// Each applies f to every alternative of v, under that alternative's condition.
func (m *Machine) Each(v heap.Value, f func(heap.Value) heap.Value) heap.Value {
	c, ok := v.(*heap.Choice)
	if !ok {
		return f(v)
	}
	return m.fork(c.When, func() heap.Value { return m.Each(c.Yes, f) }, func() heap.Value { return m.Each(c.No, f) })
}

// mostSplits bounds the copies of one call that its arguments' alternatives lead to.
const mostSplits = 2

// Split calls f with arguments that hold no choice between buffers or handles.
func (m *Machine) Split(args []heap.Value, depth int, f func([]heap.Value) heap.Value) heap.Value {
	args = m.withFewerChoices(args, mostSplits-depth)
	for i := range args {
		c, ok := args[i].(*heap.Choice)
		if !ok || m.IsNumeric(c) {
			continue
		}
		if depth >= mostSplits {
			args[i] = m.Blur(c)
			continue
		}
		again := func() heap.Value { return m.Split(args, depth+1, f) }
		return m.fork(c.When, again, again)
	}
	return f(args)
}

// withFewerChoices returns a copy of some arguments in which a choice that names one buffer is that buffer.
// Whether a pointer is null stays open as long as there is room to follow every choice.
func (m *Machine) withFewerChoices(given []heap.Value, room int) []heap.Value {
	args := make([]heap.Value, len(given))
	for i, arg := range given {
		args[i] = m.Narrow(arg, m.Guard)
		room -= sema.Flag(heap.Leaves(args[i]) > 1 && !m.IsNumeric(args[i]))
	}
	for i, arg := range args {
		if c, ok := arg.(*heap.Choice); ok && !m.IsNumeric(c) {
			if sole, standsIn := m.SoleBuffer(c); sole != nil && (standsIn || room < 0) {
				args[i] = sole
			} else if sole = m.SoleStream(c); sole != nil {
				args[i] = sole
			}
		}
	}
	return args
}
