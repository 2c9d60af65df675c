package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// value is the result of an expression.
type value interface{ isValue() }

type (
	// integer is a number. It is also anything of which nothing is known: a lone symbol
	// becomes a buffer, stream, event or handle when it is first used as one.
	integer struct {
		linear.Term
		counted bool               // it depends on the counter of a loop whose turns are followed
		written graph.StreamChoice // for a zero: whether it is a literal or a default argument
		enum    name.ID            // the enumeration that it is a named value of
	}
	// pointer is an address, with the type of what it points to.
	pointer place
	// place is an object in memory. A class object is always handled as its place.
	place struct {
		block  *block
		offset linear.Term // in bytes
		typ    *typ
	}
	stream  struct{ *graph.Stream }
	event   struct{ *graph.Event }
	capture struct{ *graph.Capture }
	// handle is a library handle or an execution policy.
	handle struct {
		graph.Variable
		stream        *block
		deviceScalars bool // scalars are passed in device memory
		onHost        bool
		policy        bool
		returnsEarly  bool
		described     bool // it was created under this root, so an unset stream is the default one
	}
	// closure is a lambda with its captures.
	closure struct {
		code     *ir.Function
		captured map[name.ID]value
		names    []name.ID // the keys of captured, in a fixed order
		outer    *frame
		this     *place
		active   int
		waits    bool // it names a wait or a record
	}
	// list is a braced list, or the arguments in a parameter pack.
	list struct {
		items  []value
		fields []name.ID
		pack   bool
	}
	// choice is yes where its condition holds, and no elsewhere.
	choice struct {
		when    cond.Cond
		yes, no value
		leaves  int
	}
)

func (integer) isValue()  {}
func (pointer) isValue()  {}
func (place) isValue()    {}
func (stream) isValue()   {}
func (event) isValue()    {}
func (capture) isValue()  {}
func (*handle) isValue()  {}
func (*closure) isValue() {}
func (*list) isValue()    {}
func (*choice) isValue()  {}

func constant(n int64) integer { return integer{Term: linear.Of(n)} }

func constantOf(v value) (int64, bool) {
	if i, ok := v.(integer); ok {
		return i.Value()
	}
	return 0, false
}

func isZero(v value) bool {
	n, ok := constantOf(v)
	return ok && n == 0
}

func same(a, b value) bool {
	switch a := a.(type) {
	case integer:
		b, ok := b.(integer)
		return ok && a.Equal(b.Term)
	case pointer:
		b, ok := b.(pointer)
		return ok && a.block == b.block && a.offset.Equal(b.offset)
	case place:
		b, ok := b.(place)
		return ok && a.block == b.block && a.offset.Equal(b.offset)
	}
	return a == b
}

func leaves(v value) int {
	if c, ok := v.(*choice); ok {
		return c.leaves
	}
	return 1
}

// mostLeaves bounds a choice. Past it, only what its alternatives have in common is kept.
const mostLeaves = 6

// choose returns yes where when holds and no elsewhere. A nil stands for an alternative that cannot occur.
func (m *machine) choose(when cond.Cond, yes, no value) value {
	switch {
	case no == nil || when == cond.True:
		return yes
	case yes == nil || when == cond.False:
		return no
	case same(yes, no):
		return yes
	}
	if c, ok := no.(*choice); ok && m.conds.Weight(c.when) > heaviest {
		no = m.blur(c)
	} else if ok && same(yes, c.yes) {
		return m.choose(m.conds.Or(when, c.when), yes, c.no)
	} else if ok && same(yes, c.no) {
		return m.choose(m.conds.And(when.Not(), c.when), c.yes, yes)
	}
	c := &choice{when, yes, no, leaves(yes) + leaves(no)}
	if c.leaves > mostLeaves {
		return m.blur(c)
	}
	return c
}

// blur replaces a choice by one unknown value.
func (m *machine) blur(c *choice) value {
	s := m.shapeOf(c, 0)
	if s != nil && s.kind != unknownShape {
		return m.resembling(s, nil, true)
	}
	return m.derive(c)
}

// narrow drops the alternatives that cannot occur under a condition.
func (m *machine) narrow(v value, under cond.Cond) value {
	c, ok := v.(*choice)
	if !ok {
		return v
	}
	switch {
	case m.conds.Implies(under, c.when):
		return m.narrow(c.yes, under)
	case !m.conds.Compatible(under, c.when):
		return m.narrow(c.no, under)
	case c.leaves == 2:
		return c
	}
	yes, no := m.narrow(c.yes, m.conds.And(under, c.when)), m.narrow(c.no, m.conds.And(under, c.when.Not()))
	if same(yes, c.yes) && same(no, c.no) {
		return c
	}
	return m.choose(c.when, yes, no)
}

// branch runs two pieces of code, each under its side of a condition, and merges their results.
func (m *machine) branch(when cond.Cond, yes, no func() value) value {
	return m.fork(m.simple(when), yes, no)
}

// fork is branch on exactly the given condition.
func (m *machine) fork(when cond.Cond, yes, no func() value) value {
	entry := m.guard
	yesGuard, noGuard := m.conds.And(entry, when), m.conds.And(entry, when.Not())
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
	if m.guard = entry; yesEnd != yesGuard || noEnd != noGuard {
		m.guard = m.conds.Or(yesEnd, noEnd)
	}
	return m.choose(when, a, b)
}

// arm runs one side of a branch, and returns the condition under which its end is reached. A side that does nothing
// but give up, as a check's does, is forgotten: excluding it would burden every later condition for no gain.
func (m *machine) arm(guard cond.Cond, run func() value) (value, cond.Cond) {
	f := m.frame
	alive, ended, effects, jumps := m.alive, m.ended, m.effects, f.jumps
	m.guard = guard
	v := run()
	if m.guard == cond.False && m.effects == effects && f.jumps == jumps && m.queries == 0 {
		m.alive, m.ended = alive, ended
		return nil, guard
	}
	return v, m.guard
}

// each applies f to every alternative of v, under that alternative's condition.
func (m *machine) each(v value, f func(value) value) value {
	c, ok := v.(*choice)
	if !ok {
		return f(v)
	}
	return m.fork(c.when, func() value { return m.each(c.yes, f) }, func() value { return m.each(c.no, f) })
}

// alternatives visits the leaves of v, whatever their conditions.
func alternatives(v value, visit func(value)) {
	if c, ok := v.(*choice); ok {
		alternatives(c.yes, visit)
		alternatives(c.no, visit)
	} else if v != nil {
		visit(v)
	}
}

// mostSplits bounds the copies of one call that its arguments' alternatives lead to.
const mostSplits = 2

// split calls f with arguments that hold no choice between buffers or handles.
func (m *machine) split(args []value, depth int, f func([]value) value) value {
	args = append([]value(nil), args...)
	for i, arg := range args {
		args[i] = m.narrow(arg, m.guard)
		c, ok := args[i].(*choice)
		if !ok || m.isNumeric(c) {
			continue
		}
		if depth >= mostSplits {
			args[i] = m.blur(c)
			continue
		}
		again := func() value { return m.split(args, depth+1, f) }
		return m.fork(c.when, again, again)
	}
	return f(args)
}

func (m *machine) isNumeric(v value) bool {
	numeric := true
	alternatives(v, func(v value) {
		_, ok := v.(integer)
		numeric = numeric && ok
	})
	return numeric
}
