package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// Getters often return null for an empty buffer, or make the buffer when they find it null. Both give a choice that
// names one buffer. Taking it for that keeps the buffer's identity where there are too many choices to follow.

// SoleBuffer returns the one pointer that a choice comes down to: each other alternative is null, or is unknown memory that
// stands in where that pointer is null. standsIn tells that there is one of the latter.
func (h *Heap) SoleBuffer(c *Choice) (sole Value, standsIn bool) {
	var first Pointer
	Alternatives(c, func(v Value) {
		if p, ok := h.pointerIn(v); ok && (sole == nil || h.isOlder(p.Block, first.Block)) {
			sole, first = v, p
		}
	})
	var fits func(v Value, when cond.Cond) bool
	fits = func(v Value, when cond.Cond) bool {
		if c, ok := v.(*Choice); ok {
			return fits(c.Yes, h.Conds.And(when, c.When)) && fits(c.No, h.Conds.And(when, c.When.Not()))
		}
		p, isPointer := h.pointerIn(v)
		if IsZero(v) || when == cond.False || isPointer && Same(p, first) {
			return true
		}
		standsIn = true
		return isPointer && p.Block.Root().Memory == graph.UnknownMemory && p.Block.Contents != EntryState &&
			first.Block.pointee && h.Conds.Implies(when, h.IsZeroTerm(first.Block.address.Term()))
	}
	if sole == nil || !fits(c, cond.True) {
		return nil, false
	}
	return sole, standsIn
}

// SoleStream returns the stream that a table held, of a choice between that and one that is made if it held none.
// Each may be any other, so telling them apart would show nothing.
func (h *Heap) SoleStream(c *Choice) (held Value) {
	made, alike := false, true
	Alternatives(c, func(v Value) {
		s, isStream := h.AsHandle(v).(Stream)
		if info := h.InfoOf(v); isStream && s.Opaque && !s.Fresh || !isStream && info != nil && info.Origin != nil && info.Origin.Index == UnknownIndex {
			held = v
		} else {
			made, alike = true, alike && isStream && s.Opaque
		}
	})
	if !made || !alike {
		return nil
	}
	return held
}

// reduced returns a value in which each choice that names one buffer is that buffer.
func (h *Heap) reduced(v Value) Value {
	c, ok := v.(*Choice)
	if !ok {
		return v
	}
	if sole, _ := h.SoleBuffer(c); sole != nil {
		return sole
	}
	if yes, no := h.reduced(c.Yes), h.reduced(c.No); Leaves(yes)+Leaves(no) < c.leaves {
		return h.Choose(c.When, yes, no)
	}
	return c
}

func (h *Heap) pointerIn(v Value) (Pointer, bool) {
	p, ok := h.AsHandle(v).(Pointer)
	return p, ok
}

// isOlder goes by when an address was first held, which for an unknown one is before it became a region.
func (h *Heap) isOlder(a, b *Block) bool {
	return a.pointee && (!b.pointee || a.address < b.address)
}

// WithoutNull drops the null alternatives of a pointer that is being offset, since nothing can be reached through those.
func (h *Heap) WithoutNull(v Value) Value {
	c, ok := v.(*Choice)
	if !ok || h.IsNumeric(c) {
		return v
	}
	var drop func(Value) Value
	drop = func(v Value) Value {
		if c, ok := v.(*Choice); ok {
			return h.Choose(c.When, drop(c.Yes), drop(c.No))
		} else if IsZero(v) {
			return nil
		}
		return v
	}
	return drop(c)
}
