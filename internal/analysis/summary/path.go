package summary

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// path is how a block is reached from the parameters and globals.
type path struct {
	exists bool // the block is the caller's
	depth  int  // the pointers that lead to it
	vague  bool // it goes through an index that only the call itself knows
}

// isCallers reports whether a block is one of the entry state to which there is a path.
func (x *Maker) isCallers(b *heap.Block) bool { return x.pathTo(b.Root()).exists }

func (x *Maker) pathTo(b *heap.Block) path {
	if b.Origin != heap.EntryState {
		return path{}
	}
	if b.IsField {
		return x.pathTo(b.Holder)
	}
	p, known := x.paths[b]
	if !known {
		p = x.findPath(b)
		x.paths[b] = p
	}
	return p
}

func (x *Maker) findPath(b *heap.Block) (p path) {
	_, isInput := x.inputs[b]
	switch s := cmp.Or(b.Pointee(), x.handleOf[b]); {
	case b.Owner != nil:
		offset, _ := b.Offset()
		p = x.pathTo(b.Owner)
		p.vague = p.vague || !x.isFromEntry(offset, 0)
		return p
	case isInput, x.m.OutsideOf(b) != nil:
		return path{exists: true}
	case s != 0 && x.m.Symbols[s].AtEntry:
		p = x.pathTo(x.m.Symbols[s].Origin)
	case s != 0:
		p = path{exists: x.m.DerivationOf(s).Operator != "", vague: !x.isFromEntry(s.Term(), 0)}
	case b.Contained && b.DeclaredType != nil && b.Holder.IsField:
		p = x.pathTo(b.Holder)
	}
	p.depth++
	return p
}

// isFromEntry reports whether a term is made of constants and of what the entry state held.
func (x *Maker) isFromEntry(t linear.Term, depth int) bool {
	const deepest = 4
	return depth < deepest && !slices.ContainsFunc(t.Parts, func(part linear.Part) bool {
		info, from := x.m.Symbols[part.Symbol], x.m.DerivationOf(part.Symbol)
		switch {
		case info.AtEntry:
			p := x.pathTo(info.Origin)
			return !p.exists || p.vague || info.Stale
		case from.Factors != nil:
			return slices.ContainsFunc(from.Factors, func(s linear.Symbol) bool { return !x.isFromEntry(s.Term(), depth+1) })
		}
		return from.Operator == "" || !x.isFromEntry(from.Left, depth+1) || !x.isFromEntry(from.Right, depth+1)
	})
}
