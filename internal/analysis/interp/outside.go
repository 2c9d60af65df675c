package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Outside is a variable that outlives calls: a global, a static member or local, or one from a missing header.
// It holds nothing of a run, so any run can open it.
type Outside struct {
	found  []index.Found
	owner  *sema.Type
	static *ir.Var
	scope  sema.Scope // of a static local
	name   name.ID
}

// Name returns the variable's name.
func (o *Outside) Name() name.ID { return o.name }

// OutsideOf returns the variable that a block is, or nil if it is none that outlives calls.
func (m *Machine) OutsideOf(b *heap.Block) *Outside { return m.outside[b] }

func (m *Machine) noteOutside(b *heap.Block, variable Outside) {
	if m.Summarizing {
		variable.name, variable.scope.Locals = b.Label, nil
		m.outside[b] = &variable
	}
}

// Open returns this run's place for a variable.
func (m *Machine) Open(o *Outside) (v heap.Value) {
	switch {
	case o.found != nil:
		return m.global(o.found, o.owner)
	case o.static != nil:
		m.within(o.scope, func() {
			m.declare(o.static, nil)
			v = m.Frame.local(o.name)
		})
		return v
	}
	return m.undeclared(o.name)
}

// undeclared returns a variable from a missing header or an elided declaration. It may be a constant, which no call changes.
func (m *Machine) undeclared(id name.ID) heap.Place {
	if m.Unnamed[id] == nil {
		b := m.NewRegion(id, heap.EntryState)
		b.Variable, m.Unnamed[id] = true, b
		m.noteOutside(b, Outside{})
	}
	return heap.Place{Block: m.Unnamed[id]}
}
