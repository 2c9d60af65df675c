package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (h *Heap) AddressOf(b *Block) linear.Term {
	if b.address == 0 {
		b.address = h.NewSymbol(SymbolInfo{Object: b})
	}
	return b.address.Term()
}

// splitAddress finds the buffer in a pointer that was used as a number.
func (h *Heap) splitAddress(t linear.Term) (*Block, linear.Term, bool) {
	for _, p := range t.Parts {
		if b := h.Symbols[p.Symbol].Object; b != nil && p.Times == 1 {
			return b, t.Sub(p.Symbol.Term()), true
		}
	}
	return nil, t, false
}

// AsAddress returns a loaded value that is no choice as a pointer to elem, or to what it pointed to if elem is nil.
// It fails for a null pointer.
func (h *Heap) AsAddress(v Value, elem *sema.Type) (Pointer, bool) {
	switch v := v.(type) {
	case Pointer:
		if elem != nil && (elem.Kind != sema.Unknown || elem.Name != 0) {
			v.Type = elem
		}
		return v, true
	case Place:
		return Pointer{Block: h.Node(v), Type: elem}, true
	case *Choice:
		if narrowed := h.Narrow(v, h.Guard); Leaves(narrowed) == 1 {
			return h.AsAddress(narrowed, elem)
		}
		return h.AsAddress(h.Blur(v), elem)
	case Integer:
		if _, isConstant := v.Value(); isConstant {
			break
		}
		if b, offset, ok := h.splitAddress(v.Term); ok {
			return Pointer{b, offset, elem}, true
		}
		s, lone := v.Symbol()
		if !lone {
			s, _ = h.Apply("address", v.Term, linear.Term{}).Symbol()
		}
		if h.Symbols[s].Object == nil {
			b := h.NewRegion(0, EntryState)
			info := h.Symbols[s]
			b.onDevice, b.pointee = info.Variation != Uniform, true
			if b.Holder, b.address, info.Object = info.Origin, s, b; info.Opaque || !lone {
				b.Contents = OpaqueState
			}
		}
		return Pointer{Block: h.Symbols[s].Object, Type: elem}, true
	}
	return Pointer{}, false
}

// Adapt lets a pointer point to the type that it is used as.
func (h *Heap) Adapt(v Value, t *sema.Type) Value {
	if !t.Is(sema.Pointer) {
		return v
	}
	if p, ok := v.(Pointer); ok && (p.Type == t.Elem || t.Elem == nil) {
		return v // boxing it again would allocate
	}
	switch c := v.(type) {
	case *Choice:
		if yes, no := h.Adapt(c.Yes, t), h.Adapt(c.No, t); !isIdentical(yes, c.Yes) || !isIdentical(no, c.No) {
			return h.Choose(c.When, yes, no)
		}
	case Integer, Pointer:
		if info := h.InfoOf(v); info != nil && (info.Stream != nil || info.Event != nil || info.Handle != nil) {
			return v
		}
		if p, ok := h.AsAddress(v, t.Elem); ok {
			return p
		}
	}
	return v
}

// isIdentical is Same, and holds pointers to one type.
func isIdentical(a, b Value) bool {
	p, _ := a.(Pointer)
	q, _ := b.(Pointer)
	return p.Type == q.Type && Same(a, b)
}
