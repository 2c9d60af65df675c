package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// Strings often select a mode, so tests of one string must agree with each other. A number stands for the whole
// text: a constant for a literal, and a symbol for any other. A std::string keeps it in its own cell.

func isString(v value) bool {
	p, ok := v.(place)
	return ok && p.typ.is(containerKind) && p.typ.name == stringName
}

// textOf returns the number for the text of a std::string or a C string.
func (m *machine) textOf(v value) value {
	return m.each(m.load(v, site{}), func(v value) value {
		switch v := v.(type) {
		case place:
			if isString(v) {
				return m.peek(place{block: m.node(v)})
			}
			return m.unknown()
		case pointer:
			if b := v.block; b.contained && b.holder != nil && b.holder.owner != nil && v.offset.IsZero() {
				return m.peek(place{block: b.holder.owner})
			} else if b.contained || b.isArray || b.written || b.origin == freshState {
				return m.unknown() // a buffer, whose text may have changed since the last test
			}
		}
		address := m.number(v)
		if s, lone := address.Symbol(); lone && m.symbols[s].literal {
			return constant(int64(s))
		}
		return integer{Term: m.apply("text", address.Term, linear.Term{})}
	})
}

// setText notes that a std::string was made from args, or changed in an unknown way if there is not exactly one.
func (m *machine) setText(p place, args ...value) {
	if cell := m.node(p); len(args) == 1 {
		m.poke(place{block: cell}, m.textOf(args[0]))
	} else if cell.val != nil || cell.copyOf != nil {
		m.poke(place{block: cell}, m.unknown())
	}
}

// textOrder returns what strcmp would.
func (m *machine) textOrder(a, b value) value {
	return m.choose(m.compare("==", m.textOf(a), m.textOf(b)), zero, m.choose(m.conds.Atom(), one, constant(-1)))
}

func compareStrings(m *machine, n *ir.Name, args []value, s site) value {
	rows := m.rowsFor(n, true)
	if len(args) != 2 || len(rows) == 0 {
		return nil
	}
	m.callRows(rows, n.Name, args, s)
	return m.textOrder(args[0], args[1])
}

// textReaders are the methods of std::string that cannot change it.
var textReaders = map[string]bool{"c_str": true, "size": true, "length": true, "empty": true, "compare": true}
