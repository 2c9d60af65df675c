package model

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// setText notes that a std::string was made from args, or changed in an unknown way if there is not exactly one.
func (m *Runtime) setText(p heap.Place, args ...heap.Value) {
	if cell := m.Node(p); len(args) == 1 {
		m.Poke(heap.Place{Block: cell}, m.TextOf(args[0]))
	} else if cell.Val != nil || cell.CopyOf != nil {
		m.Poke(heap.Place{Block: cell}, m.Unknown())
	}
}

// textOrder returns what strcmp would.
func (m *Runtime) textOrder(a, b heap.Value) heap.Value {
	return m.Choose(m.Compare("==", m.TextOf(a), m.TextOf(b)), heap.Zero, m.Choose(m.Conds.Atom(), heap.One, heap.Int(-1)))
}

func compareStrings(m *Runtime, n *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	rows := m.rowsFor(n, true)
	if len(args) != 2 || len(rows) == 0 {
		return nil
	}
	m.callRows(rows, n.Name, args, s)
	return m.textOrder(args[0], args[1])
}

// textReaders are the methods of std::string that cannot change it.
var textReaders = map[string]bool{"c_str": true, "size": true, "length": true, "empty": true, "compare": true}
