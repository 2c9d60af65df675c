package heap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

func (h *Heap) AccessTo(p Pointer, size graph.Size, mode graph.Mode) graph.Access {
	r := h.RangeOf(p.Offset, size)
	return graph.Access{Buffer: h.bufferOf(p.Block), Range: r, Mode: mode, Memory: h.MemoryOf(p.Block, r)}
}

func (h *Heap) bufferOf(b *Block) *graph.Buffer {
	if b.Buffer != nil {
		return b.Buffer
	}
	root := b.Root()
	b.Buffer = &graph.Buffer{Size: b.Size, Fresh: root.Origin == FreshState}
	b.Buffer.Variable = graph.Variable{Name: b.RegionName(), Owner: b.FrameOf(), Made: root.Made, Serial: root.ID}
	b.Buffer.Local = root.Variable && root.Scope != nil || root.Contained && root.Holder != nil && root.Holder.Root().Scope != nil
	b.Buffer.Foreign = root.Origin != FreshState && !root.Contained && root.Holder != nil && root.Holder.IsField && root.Holder.Decl == nil
	b.Buffer.AddressOfPointer = b == root && root.Variable && b.holdsPointer()
	b.Buffer.PerDevice = root.Variable && root.Memory == graph.DeviceMemory
	if b.Owner != nil {
		if b.Buffer.Parent = h.bufferOf(b.Owner); b.IsField {
			b.Buffer.Field = b.Label
		}
		b.Buffer.Element = h.RangeOf(b.at, graph.SizeOf(linear.Of(1)))
	}
	return b.Buffer
}

func (b *Block) holdsPointer() bool {
	_, held := b.Val.(Pointer)
	return held && !b.IsArray
}

func (h *Heap) MemoryOf(b *Block, r graph.Range) graph.Memory {
	for part := b; part != nil; part = part.Owner {
		for _, pinned := range slices.Backward(part.Registered) {
			a, registered := graph.Access{Range: r}, graph.Access{Range: pinned.Range}
			a.Buffer = h.bufferOf(part)
			if registered.Buffer = a.Buffer; part == b && a.Overlap(&registered) == graph.Disjoint || !h.Conds.Compatible(h.Guard, pinned.When) {
				continue
			}
			if h.Conds.Implies(h.Guard, pinned.When) {
				return graph.Pinned
			}
			return graph.UnknownMemory
		}
	}
	return b.Root().Memory
}

// RangeOf gives the bytes that an access covers over all threads, or all turns of a summarized loop.
func (h *Heap) RangeOf(offset linear.Term, size graph.Size) graph.Range {
	start, varying := h.Separate(offset)
	if h.Varies(size.Term) {
		size = graph.Size{}
	}
	if varying.IsZero() {
		return graph.Range{Start: start, Size: size}
	}
	r := h.hull(start, varying, size)
	if r.Shape == graph.Scattered || !size.Known {
		return h.underIndexTests(r, varying)
	}
	if width, fixed := size.Value(); fixed && r.Shape == graph.Sparse {
		if stride := strideOf(varying); stride > width {
			r.Stride, r.Width = stride, width
		}
	}
	index, exact := h.DivideExactly(varying, size.Term)
	if !exact {
		return h.underIndexTests(r, varying)
	}
	if count, ok := h.guardedVolume(index); ok {
		r.Size, r.Shape, r.Stride = graph.SizeOf(h.Multiply(count, size.Term)), graph.Dense, 0
		return h.underIndexTests(r, varying)
	}
	var from, to graph.Size
	for _, b := range h.bounds[index.Key()] {
		switch {
		case h.Conds.Implies(h.Guard, b.holds) && (!to.Known || to.Term.AtLeast(b.limit)):
			to = graph.SizeOf(b.limit)
		case h.Conds.And(h.Guard, b.holds) == cond.False && b.limit.Positive() && (!from.Known || b.limit.AtLeast(from.Term)):
			from = graph.SizeOf(b.limit)
		}
	}
	if !to.Known && h.Device != nil && h.isCutByGuard(varying) {
		r.Shape = graph.Sparse // as when only the row of a 2D index is tested: the grid is no more than a bound
	}
	if to.Known {
		guarded := h.Multiply(to.Term, size.Term)
		// The grid may be the tighter bound, as for one chunk of a pipeline. Only where it cannot be is all of the guarded range used.
		reaches := !r.Size.Known || h.atLeast(r.Size.Term).AtLeast(guarded)
		if reaches || !guarded.AtLeast(r.Size.Term) {
			r.Size, r.Shape = graph.SizeOf(guarded), graph.Sparse
			if reaches && slices.ContainsFunc(index.Parts, func(p linear.Part) bool { return p.Times == 1 && h.Symbols[p.Symbol].factors == nil }) {
				r.Shape = graph.Dense
			}
		}
	}
	if from.Known {
		skipped := h.Multiply(from.Term, size.Term)
		r.Start, r.Size.Term = r.Start.Add(skipped), r.Size.Term.Sub(skipped)
		return r
	}
	return h.underIndexTests(r, varying)
}

// guardedVolume returns how many elements an index such as y*w + x covers without gaps,
// if guards bound each of its axes and the grid reaches those bounds.
func (h *Heap) guardedVolume(index linear.Term) (count linear.Term, ok bool) {
	if h.Device == nil {
		return count, false
	}
	count, axes := linear.Of(1), 0
	for progress := true; progress && !index.IsZero(); {
		progress = false
		for _, axis := range h.Device.axes {
			part := h.Multiply(axis, count)
			rest := index.Sub(part)
			if len(rest.Parts) != len(index.Parts)-len(part.Parts) {
				continue
			}
			if limit, bounded := h.filledBound(axis, axes > 0 && rest.IsZero()); bounded {
				index, count, axes, progress = rest, h.Multiply(count, limit), axes+1, true
			}
		}
	}
	return count, axes > 1 && index.IsZero()
}

// filledBound returns how many values from zero on the threads that pass the guard take on an axis.
// The outermost axis need not reach its bound, as in one chunk of a volume.
func (h *Heap) filledBound(axis linear.Term, outermost bool) (limit linear.Term, ok bool) {
	for _, b := range h.bounds[axis.Key()] {
		if !h.Conds.Compatible(h.Guard, b.holds) {
			return limit, false
		}
		if h.Conds.Implies(h.Guard, b.holds) && (!ok || limit.AtLeast(b.limit)) {
			limit, ok = b.limit, true
		}
	}
	reach := h.hull(linear.Term{}, axis, graph.SizeOf(linear.Of(1)))
	switch {
	case !ok || reach.Shape != graph.Dense:
		return limit, false
	case h.atLeast(reach.Size.Term).AtLeast(limit):
		return limit, true
	case limit.AtLeast(reach.Size.Term), len(reach.Size.Term.Parts) == 0:
		return reach.Size.Term, outermost
	}
	// Of the lesser of two unknown counts, only what holds of any count is known.
	return h.Apply("min", limit, reach.Size.Term).Plus(linear.LeastCount), outermost
}

// strideOf returns the greatest number that divides every value of a term without a constant.
func strideOf(t linear.Term) (stride int64) {
	for _, p := range t.Parts {
		for n := max(p.Times, -p.Times); n != 0; {
			stride, n = n, stride%n
		}
	}
	return stride
}

func (h *Heap) isCutByGuard(varying linear.Term) bool {
	cuts := func(test cond.Cond) bool { return h.Conds.Implies(h.Guard, test) }
	return slices.ContainsFunc(varying.Parts, func(p linear.Part) bool {
		return slices.ContainsFunc(h.factorsOf(p.Symbol), func(f linear.Symbol) bool { return slices.ContainsFunc(h.Symbols[f].tests, cuts) })
	})
}

// hull bounds an index by the limits of its symbols. It is dense if they have as many combinations as it has elements.
func (h *Heap) hull(start, varying linear.Term, size graph.Size) graph.Range {
	r := graph.Range{Start: start, Size: size, Shape: graph.Sparse}
	combinations := size.Term
	var seen []linear.Symbol
	for _, p := range varying.Parts {
		reach, limited := linear.Of(p.Times), true
		for _, f := range h.factorsOf(p.Symbol) {
			switch info := h.Symbols[f]; {
			case info.Variation == Wild:
				return graph.Range{Start: start, Shape: graph.Scattered}
			case info.Variation == Uniform:
				reach = h.Multiply(reach, f.Term())
			case !info.Limit.Known || h.Varies(info.Limit.Term):
				limited = false
			default:
				if reach = h.Multiply(reach, info.Limit.Term.Plus(-1)); !slices.Contains(seen, f) {
					seen, combinations = append(seen, f), h.Multiply(combinations, info.Limit.Term)
				}
			}
		}
		if p.Times < 0 && !limited {
			return graph.Range{Shape: graph.Scattered}
		} else if p.Times < 0 {
			r.Start, reach = r.Start.Add(reach), reach.Scale(-1)
		}
		r.Size = graph.Size{Term: r.Size.Term.Add(reach), Known: r.Size.Known && limited}
	}
	if r.Size.Known && r.Size.Term.Equal(combinations) {
		r.Shape = graph.Dense
	}
	return r
}
