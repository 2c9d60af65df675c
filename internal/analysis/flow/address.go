package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

func (m *machine) addressOf(b *block) linear.Term {
	if b.address == 0 {
		b.address = m.newSymbol(symbolInfo{object: b})
	}
	return b.address.Term()
}

// splitAddress finds the buffer in a pointer that was used as a number.
func (m *machine) splitAddress(t linear.Term) (*block, linear.Term, bool) {
	for _, p := range t.Parts {
		if b := m.symbols[p.Symbol].object; b != nil && p.Times == 1 {
			return b, t.Sub(p.Symbol.Term()), true
		}
	}
	return nil, t, false
}

// toPointer returns a loaded value that is no choice as a pointer to elem, or to what it pointed to if elem is nil.
// It fails for a null pointer.
func (m *machine) toPointer(v value, elem *typ) (pointer, bool) {
	switch v := v.(type) {
	case pointer:
		if elem != nil && (elem.kind != unknownKind || elem.name != 0) {
			v.typ = elem
		}
		return v, true
	case place:
		if converted := m.convertObject(v, pointerTo(elem), site{}); converted != nil {
			return m.toPointer(converted, elem)
		}
		return pointer{block: m.node(v), typ: elem}, true
	case *choice:
		if narrowed := m.narrow(v, m.guard); leaves(narrowed) == 1 {
			return m.toPointer(narrowed, elem)
		}
		return m.toPointer(m.blur(v), elem)
	case integer:
		if _, isConstant := v.Value(); isConstant {
			break
		}
		if b, offset, ok := m.splitAddress(v.Term); ok {
			return pointer{b, offset, elem}, true
		}
		s, lone := v.Symbol()
		if !lone {
			s, _ = m.apply("address", v.Term, linear.Term{}).Symbol()
		}
		if m.symbols[s].object == nil {
			b := m.newRegion(0, entryState)
			info := m.symbols[s]
			b.onDevice = info.variation != uniform
			if b.holder, b.address, info.object = info.origin, s, b; info.opaque || !lone {
				b.contents = opaqueState
			}
		}
		return pointer{block: m.symbols[s].object, typ: elem}, true
	}
	return pointer{}, false
}
