package heap

import (
	"iter"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// What it takes to carry a symbol, a condition or a block from one run to another.

// Derivation is how a symbol comes about. If nothing is set, it stands for itself.
type Derivation struct {
	Factors     []linear.Symbol
	Operator    string
	Left, Right linear.Term
	Name        name.ID // with Operator, in place of Left and Right: a constant that is the same in every run
	AddressOf   *Block
	Clock       *graph.Op
}

// DerivationOf returns how a symbol comes about.
func (h *Heap) DerivationOf(s linear.Symbol) Derivation {
	info := h.Symbols[s]
	d := Derivation{Factors: info.factors, Operator: info.operator, Left: info.left, Right: info.right, Clock: info.clock}
	if info.namedAs.operator != "" {
		d.Operator, d.Name = info.namedAs.operator, info.namedAs.name
	}
	if info.Object != nil && !info.Object.pointee {
		d.AddressOf = info.Object
	}
	return d
}

// NewSymbolLike returns a new symbol that varies as another run's does, and derives from a clock reading, which may be nil.
func (h *Heap) NewSymbolLike(variation Variation, limit graph.Size, opaque, sliced bool, clock *graph.Op) Integer {
	return Integer{Term: h.NewSymbol(SymbolInfo{formula: limitedTo(limit), Variation: variation, Opaque: opaque, Sliced: sliced, clock: clock}).Term()}
}

// Meaning returns the term that an atom says is not positive, if it says that of any.
func (h *Heap) Meaning(atom cond.Cond) (linear.Term, bool) {
	i, ok := slices.BinarySearchFunc(h.meanings, atom, func(m meaning, atom cond.Cond) int { return int(m.atom - atom) })
	if !ok {
		return linear.Term{}, false
	}
	return h.meanings[i].term, true
}

// Pointee returns the symbol that became the address of a region when it was first used as one, or 0.
func (b *Block) Pointee() linear.Symbol {
	if b.pointee {
		return b.address
	}
	return 0
}

// Offset returns where an element stands in its region, and the type by which it was reached.
func (b *Block) Offset() (linear.Term, *sema.Type) { return b.at, b.elementType }

// Adopt gives a block of this run the traits of another run's.
func (b *Block) Adopt(traits Traits) {
	b.Traits, b.Val, b.CopyOf = traits, nil, nil
	if b.Origin == EntryState {
		b.Origin = OpaqueState // it is not this run's entry state
	}
	if b.Contents == EntryState {
		b.Contents = OpaqueState
	}
}

// AllBlocks yields the blocks that have been made so far, the oldest first.
func (h *Heap) AllBlocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for i := range h.blockSlab.used {
			if !yield(&h.blockSlab.chunks[i/chunkLength][i%chunkLength]) {
				return
			}
		}
	}
}

// BlockOf returns the block that a buffer stands for.
func (h *Heap) BlockOf(buffer *graph.Buffer) *Block {
	if h.blockOf[buffer] == nil {
		if h.blockOf == nil {
			h.blockOf = map[*graph.Buffer]*Block{}
		}
		for b := range h.AllBlocks() {
			if b.Buffer != nil {
				h.blockOf[b.Buffer] = b
			}
		}
	}
	return h.blockOf[buffer]
}

// IsCopyOf reports whether a block is another, or takes its fields from it.
func (b *Block) IsCopyOf(other *Block) bool {
	for b != nil && b != other {
		b = b.CopyOf
	}
	return b != nil
}

// Staled returns what a cell of the entry state held, unless that was a number: then it is a new, unknown one.
func (h *Heap) Staled(entry *SymbolInfo) Integer {
	return Integer{Term: h.NewSymbol(SymbolInfo{Origin: entry.Origin, AtEntry: true, Stale: true}).Term()}
}

// HoldsPointer reports whether a value that is no choice is an address.
func (h *Heap) HoldsPointer(v Value) bool {
	_, isPointer := v.(Pointer)
	return isPointer
}
