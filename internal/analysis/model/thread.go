package model

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// startThread constructs a std::thread: from a task and its arguments, or from another that is moved.
func (m *Runtime) startThread(thread heap.Place, args []heap.Value, s interp.Site) {
	number := m.Hidden(thread, heap.DataName, nil)
	if other, ok := args[0].(heap.Place); ok && other.Type != nil && other.Type.Container == thread.Type.Container {
		m.Poke(number, m.Peek(m.Hidden(other, heap.DataName, nil)))
		return
	}
	m.Poke(number, m.StartThread(s, func() { m.CallWithObject(args[0], args[1:], s) }))
}

func createThread(m *Runtime, _ *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	if len(args) != 4 {
		return nil
	}
	number := m.StartThread(s, func() { m.CallValue(args[2], args[3:], s) })
	if out, ok := m.ToPointer(m.Load(args[0], s), nil); ok {
		m.Poke(heap.Place(out), number)
	}
	return heap.Int(0)
}

func joinThread(m *Runtime, _ *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	if len(args) != 2 || !m.Join(m.Load(args[0], s), s) {
		return nil
	}
	m.ForgetTarget(m.Load(args[1], s))
	return heap.Int(0)
}
