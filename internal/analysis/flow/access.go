package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// load turns a place into what it holds, which is a read. An object stays a place, and an array becomes a pointer.
func (m *machine) load(v value, s site) value {
	switch v := v.(type) {
	case *choice:
		if m.holdsPlace(v) {
			return m.each(v, func(v value) value { return m.load(v, s) })
		}
	case place:
		switch {
		case v.typ.is(arrayKind):
			return pointer{v.block, v.offset, v.typ.elem}
		case m.isObject(v):
			return v
		}
		m.touch(v, graph.Read, s)
		if m.kernel != nil && m.isShared(v.block) {
			if first, varying := m.separate(v.offset); v.typ.is(pointerKind) && !varying.IsZero() && m.rangeOf(v.offset, graph.Size{}).Shape != graph.Scattered {
				v.offset = first // of a table of pointers, the first thread's entry is followed
			}
			// The device reads data that is not known, unless the host stored a pointer there.
			if cell := m.existingNode(v); cell == nil || cell.val == nil || m.isNumeric(cell.val) && !v.typ.is(pointerKind) {
				return m.unknown()
			}
		}
		return m.peek(v)
	case *list:
		if v.pack && len(v.items) == 1 {
			return m.load(v.items[0], s)
		}
	case nil:
		return m.unknown()
	}
	return v
}

func (m *machine) holdsPlace(v value) (holds bool) {
	alternatives(v, func(v value) {
		_, ok := v.(place)
		holds = holds || ok
	})
	return holds
}

func (m *machine) existingNode(p place) *block {
	if !p.offset.IsZero() && (m.varies(p.offset) || p.block.elements == nil) {
		return nil
	}
	return m.node(p)
}

// isObject reports whether a place holds fields rather than one value.
func (m *machine) isObject(p place) bool {
	if p.typ != nil && p.typ.kind != unknownKind {
		return p.typ.kind == classKind || p.typ.kind == containerKind
	}
	cell := m.existingNode(p)
	return cell != nil && cell.val == nil && (len(cell.fields) > 0 || cell.class != nil)
}

// isShared reports whether device code sees a region as memory outside its own variables and arguments.
func (m *machine) isShared(b *block) bool {
	root := b.root()
	return !root.variable && !root.temporary && !root.onDevice || root.memory > graph.Pageable || m.kernel.onHost && (root.id <= m.kernel.lastHostBlock || root.decl != nil)
}

// store writes a scalar to a place.
func (m *machine) store(p place, v value, s site) {
	m.touch(p, graph.Write, s)
	if m.kernel == nil || !m.isShared(p.block) && p.block.root().id > m.kernel.lastHostBlock {
		m.poke(p, v)
	}
}

// touch notes an access to one element.
func (m *machine) touch(p place, mode graph.Mode, s site) {
	if len(m.signals) > 0 && mode == graph.Read && slices.Contains(m.signals, p.block.root()) {
		m.mayWaitForAll(s, "a callback's signal")
	}
	if m.kernel == nil && !p.block.isNearExposed() || m.kernel != nil && !m.isShared(p.block) {
		if p.typ != nil && p.typ.volatile && m.kernel == nil && (m.callbacks > 0 || mode == graph.Read && p.block.root().memory > graph.Pageable) {
			m.mayWaitForAll(s, "a volatile access")
		}
		return
	}
	if p.typ != nil && p.typ.volatile {
		// Such an access is deliberate, and reading one is how hand-made waits are written.
		if mode == graph.Read {
			m.mayWaitForAll(s, "a volatile access")
		}
		return
	}
	m.use(pointer(p), graph.SizeOf(m.sizeOf(p.typ)), mode, s, "")
}

func (b *block) isExposed() bool {
	for ; b != nil; b = b.owner {
		if b.exposed {
			return true
		}
	}
	return false
}

// isNearExposed also holds where queued work has used a field of any element of the same memory.
func (b *block) isNearExposed() bool { return b.isExposed() || b.root().partExposed }

// use notes an access by the running code, which is the host's unless a kernel is being run.
func (m *machine) use(p pointer, size graph.Size, mode graph.Mode, s site, by string) {
	if m.kernel != nil {
		if m.isShared(p.block) {
			m.kernel.add(m.accessTo(p, size, mode), p.block)
		}
		return
	}
	if !p.block.isNearExposed() || s.End == 0 {
		return
	}
	a := m.accessTo(p, size, mode)
	if a.Memory == graph.DeviceMemory && by == "" {
		// Host code can only do this through a wrapper that copies, as Thrust's references do.
		if p.block.contained && a.Shape == graph.Dense && size.Term.Equal(m.sizeOf(p.typ)) {
			m.copyElement(p, mode, s)
		}
		m.emit(s, &graph.Op{Kind: graph.StreamSync, Name: "a device reference", Stream: m.defaultStream(), Assumed: true})
		return
	}
	if last := len(m.ops) - 1; last >= 0 && m.ops[last].Kind == graph.HostAccess && m.ops[last].InUseUntil == 0 && m.ops[last].When == m.guard &&
		m.ops[last].Site == m.span(s) && m.ops[last].Turn == m.turn && len(m.ops[last].Accesses) < mostAccesses {
		m.ops[last].Accesses = append(m.ops[last].Accesses, a)
		return
	}
	m.emit(s, &graph.Op{Kind: graph.HostAccess, Name: by, Accesses: []graph.Access{a}})
}

// expose returns an access by queued work, after which the host's accesses to the buffer are of interest.
func (m *machine) expose(p pointer, size graph.Size, mode graph.Mode) graph.Access {
	m.markExposed(p.block, mode)
	return m.accessTo(p, size, mode)
}

func (m *machine) markExposed(b *block, mode graph.Mode) {
	m.exposedAny = m.exposedAny || b.root().memory != graph.DeviceMemory && mode != graph.Maybe && (b.root().memory != graph.Pageable || mode.Changes() || len(b.registered) > 0)
	for whole := b.owner; whole != nil && whole.root().memory != graph.Pageable; whole = whole.owner {
		whole.partExposed = true
	}
	if b.exposed = true; mode&^graph.Read != 0 && len(b.children) < mostCellsCopied {
		m.forget(b, false)
	}
}

func (m *machine) accessTo(p pointer, size graph.Size, mode graph.Mode) graph.Access {
	r := m.rangeOf(p.offset, size)
	return graph.Access{Buffer: m.bufferOf(p.block), Range: r, Mode: mode, Memory: m.memoryOf(p.block, r)}
}

func (m *machine) bufferOf(b *block) *graph.Buffer {
	if b.buffer != nil {
		return b.buffer
	}
	root := b.root()
	b.buffer = &graph.Buffer{Size: b.size, Fresh: root.origin == freshState}
	b.buffer.Variable = graph.Variable{Name: b.regionName(), Owner: b.frameOf(), Made: root.made, Serial: root.id}
	b.buffer.Local = root.variable && root.scope != nil || root.contained && root.holder != nil && root.holder.root().scope != nil
	b.buffer.Foreign = root.origin != freshState && !root.contained && root.holder != nil && root.holder.isField && root.holder.decl == nil
	b.buffer.AddressOfPointer = b == root && root.variable && b.holdsPointer()
	b.buffer.PerDevice = root.variable && root.memory == graph.DeviceMemory
	if b.owner != nil {
		if b.buffer.Parent = m.bufferOf(b.owner); b.isField {
			b.buffer.Field = b.label
		}
		b.buffer.Element = m.rangeOf(b.at, graph.SizeOf(linear.Of(1)))
	}
	return b.buffer
}

func (b *block) holdsPointer() bool {
	_, held := b.val.(pointer)
	return held && !b.isArray
}

func (m *machine) memoryOf(b *block, r graph.Range) graph.Memory {
	for part := b; part != nil; part = part.owner {
		for _, pinned := range slices.Backward(part.registered) {
			a, registered := graph.Access{Range: r}, graph.Access{Range: pinned.Range}
			a.Buffer = m.bufferOf(part)
			if registered.Buffer = a.Buffer; part == b && a.Overlap(&registered) == graph.Disjoint || !m.conds.Compatible(m.guard, pinned.when) {
				continue
			}
			if m.conds.Implies(m.guard, pinned.when) {
				return graph.Pinned
			}
			return graph.UnknownMemory
		}
	}
	return b.root().memory
}

// rangeOf gives the bytes that an access covers over all threads, or all turns of a summarized loop.
func (m *machine) rangeOf(offset linear.Term, size graph.Size) graph.Range {
	start, varying := m.separate(offset)
	if m.varies(size.Term) {
		size = graph.Size{}
	}
	if varying.IsZero() {
		return graph.Range{Start: start, Size: size}
	}
	r := m.hull(start, varying, size)
	if r.Shape == graph.Scattered || !size.Known {
		return m.underIndexTests(r, varying)
	}
	if width, fixed := size.Value(); fixed && r.Shape == graph.Sparse {
		if stride := strideOf(varying); stride > width {
			r.Stride, r.Width = stride, width
		}
	}
	index, exact := m.divideExactly(varying, size.Term)
	if !exact {
		return m.underIndexTests(r, varying)
	}
	var from, to graph.Size
	for _, b := range m.bounds[index.Key()] {
		switch {
		case m.conds.Implies(m.guard, b.holds) && (!to.Known || to.Term.AtLeast(b.limit)):
			to = graph.SizeOf(b.limit)
		case m.conds.And(m.guard, b.holds) == cond.False && b.limit.Positive() && (!from.Known || b.limit.AtLeast(from.Term)):
			from = graph.SizeOf(b.limit)
		}
	}
	if !to.Known && m.kernel != nil && m.isCutByGuard(varying) {
		r.Shape = graph.Sparse // as when only the row of a 2D index is tested: the grid is no more than a bound
	}
	if to.Known {
		guarded := m.multiply(to.Term, size.Term)
		// The grid may be the tighter bound, as for one chunk of a pipeline. Only where it cannot be is all of the guarded range used.
		reaches := !r.Size.Known || m.atLeast(r.Size.Term).AtLeast(guarded)
		if reaches || !guarded.AtLeast(r.Size.Term) {
			r.Size, r.Shape = graph.SizeOf(guarded), graph.Sparse
			if reaches && slices.ContainsFunc(index.Parts, func(p linear.Part) bool { return p.Times == 1 && m.symbols[p.Symbol].factors == nil }) {
				r.Shape = graph.Dense
			}
		}
	}
	if from.Known {
		skipped := m.multiply(from.Term, size.Term)
		r.Start, r.Size.Term = r.Start.Add(skipped), r.Size.Term.Sub(skipped)
		return r
	}
	return m.underIndexTests(r, varying)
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

func (m *machine) isCutByGuard(varying linear.Term) bool {
	cuts := func(test cond.Cond) bool { return m.conds.Implies(m.guard, test) }
	return slices.ContainsFunc(varying.Parts, func(p linear.Part) bool {
		return slices.ContainsFunc(m.factorsOf(p.Symbol), func(f linear.Symbol) bool { return slices.ContainsFunc(m.symbols[f].tests, cuts) })
	})
}

// hull bounds an index by the limits of its symbols. It is dense if they have as many combinations as it has elements.
func (m *machine) hull(start, varying linear.Term, size graph.Size) graph.Range {
	r := graph.Range{Start: start, Size: size, Shape: graph.Sparse}
	combinations := size.Term
	var seen []linear.Symbol
	for _, p := range varying.Parts {
		reach, limited := linear.Of(p.Times), true
		for _, f := range m.factorsOf(p.Symbol) {
			switch info := m.symbols[f]; {
			case info.variation == wild:
				return graph.Range{Start: start, Shape: graph.Scattered}
			case info.variation == uniform:
				reach = m.multiply(reach, f.Term())
			case !info.limit.Known || m.varies(info.limit.Term):
				limited = false
			default:
				if reach = m.multiply(reach, info.limit.Term.Plus(-1)); !slices.Contains(seen, f) {
					seen, combinations = append(seen, f), m.multiply(combinations, info.limit.Term)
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
