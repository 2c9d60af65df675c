package flow

import (
	"fmt"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
)

// origin is what a cell holds before anything is stored in it.
type origin uint8

const (
	freshState  origin = iota // nothing: it was made under this root
	entryState                // whatever it held when the root was called
	opaqueState               // whatever code that was not followed left there
)

// block is a region of memory: a variable, an allocation, or a field of an element of another region.
// It is also the cell of its own first element; the other elements are cells that it holds.
type block struct {
	id    int
	label name.ID
	val   value
	born  cond.Cond

	origin       origin
	contents     origin
	zeroed       bool
	written      bool
	shape        *shape // what its cells resemble until they are written
	copyOf       *block // the object from which a copy takes the fields that neither has used yet
	clock        *graph.Op
	decl         *index.Decl // the field or global that it is
	declaredType *typ

	mayHoldHandle bool // its type is no plain number, so what it is ever assigned is worth learning
	visiting      bool
	escaped       bool // code that was not followed may have stored in it

	children []*block // its elements and fields, in the order of first use
	elements map[linear.Key]*block
	fields   map[name.ID]*block
	owner    *block      // the region that holds this element or field
	at       linear.Term // the offset of the element in owner
	index    string      // how that offset is written
	isField  bool
	isArray  bool
	called   bool   // it is the flag of a call_once that has run
	carried  bool   // it is the stream of a RAFT handle
	holder   *block // the first cell that held a pointer to the region, which names it
	class    *typ   // the object's dynamic type

	scope       *graph.Frame // the activation whose variable it is
	variable    bool
	static      bool // a static local, which lambdas use without capturing it
	byReference bool // it is the root's reference parameter, which lives wherever the caller's object does
	temporary   bool
	onDevice    bool // device code made it for itself
	contained   bool // it is the storage of a container
	moved       bool // std::move was applied to it
	copied      bool // another object was made from it, which may share what it owns
	released    bool // its destructor does not run, since it was moved or returned

	memory      graph.Memory
	ordered     bool // it was allocated in stream order
	size        graph.Size
	made        source.Span
	registered  []registration
	address     linear.Symbol
	buffer      *graph.Buffer
	exposed     bool // queued work has used it, so that host accesses matter
	partExposed bool // the same for one of its fields
}

type registration struct {
	graph.Range
	when cond.Cond
}

func (m *machine) newRegion(label name.ID, from origin) *block {
	m.blocks++
	b := m.blockSlab.next()
	b.id, b.label, b.origin, b.contents, b.onDevice = m.blocks, label, from, from, m.kernel != nil && from != entryState
	if from == freshState {
		b.born = m.guard
	}
	return b
}

func (m *machine) newVariable(label name.ID) *block {
	b := m.newRegion(label, freshState)
	b.variable, b.scope, b.memory = true, m.frame.graph, graph.Pageable
	return b
}

func (m *machine) newChild(of *block) *block {
	child := m.newRegion(0, of.origin)
	child.born, child.contents, child.zeroed, child.clock = of.born, of.contents, of.zeroed, of.clock
	of.children = append(of.children, child)
	return child
}

// region returns the region whose element b is.
func (b *block) region() *block {
	if b.owner != nil && !b.isField {
		return b.owner
	}
	return b
}

func (b *block) root() *block {
	for b.owner != nil {
		b = b.owner
	}
	return b
}

const unknownIndex = "[...]"

// node returns the cell of a place.
func (m *machine) node(p place) *block {
	offset, region := p.offset, p.block
	if offset.IsZero() {
		return region
	}
	index, exact := m.divideExactly(offset, m.sizeOf(p.typ))
	if !exact {
		index = offset
	}
	n, known := m.sampleOf(index)
	if known {
		if index = linear.Of(n); n == 0 {
			return region
		}
	}
	cell := region.elements[index.Key()]
	if cell == nil {
		sibling := m.shapeOfCell(region, 0)
		cell = m.newChild(region)
		cell.owner, cell.at, cell.index, cell.shape = region, offset, unknownIndex, region.shape
		if known {
			cell.index = fmt.Sprintf("[%d]", n)
		} else {
			cell.zeroed = false
		}
		if region.written && sibling != nil || !known && region.contents == freshState {
			// It may be one of the elements that were stored under another index, or by a turn that was not followed.
			cell.shape, cell.contents, cell.zeroed = sibling, opaqueState, false
		} else if !known && region.shape != nil {
			cell.contents = opaqueState
		}
		if region.elements == nil {
			region.elements = map[linear.Key]*block{}
		}
		region.elements[index.Key()] = cell
	}
	return cell
}

// fieldOf returns a field of the object in a cell.
func (m *machine) fieldOf(cell *block, id name.ID) *block {
	field := cell.fields[id]
	if field != nil {
		return field
	}
	field = m.newChild(cell)
	field.label, field.owner, field.at, field.isField = id, cell.region(), linear.Term{}, true
	field.holder = cell
	if cell.region() != cell {
		field.at = cell.at
	}
	if cell.shape != nil {
		field.shape = cell.shape.fields[id]
	}
	if cell.copyOf != nil {
		field.copyOf = m.fieldOf(cell.copyOf, id)
	}
	if cell.fields == nil {
		cell.fields = map[name.ID]*block{}
	}
	cell.fields[id] = field
	return field
}

// peek returns what a place holds, without counting as a read.
func (m *machine) peek(p place) value {
	cell := m.node(p)
	if cell.val == nil {
		cell.val = m.initial(cell, p)
	}
	if m.kernel != nil && cell.id <= m.kernel.lastHostBlock {
		return m.adapt(m.narrow(cell.val, m.kernel.hostGuard), p.typ)
	}
	return m.adapt(m.narrow(cell.val, m.guard), p.typ)
}

func (m *machine) initial(cell *block, p place) value {
	if cell.copyOf != nil {
		return m.peek(place{block: cell.copyOf, typ: p.typ})
	}
	if cell.zeroed {
		return constant(0)
	}
	if s := m.knownShape(cell); s != nil && s.kind != unknownShape && s.kind != recordShape {
		return m.resembling(s, cell, cell.contents == opaqueState)
	}
	info := symbolInfo{origin: cell, opaque: cell.contents != entryState, clock: cell.clock}
	if m.varies(p.offset) || m.varies(cell.at) {
		info.variation = wild
	}
	return integer{Term: m.newSymbol(info).Term()}
}

// poke stores a scalar, without counting as a write.
func (m *machine) poke(p place, v value) {
	if _, fixed := m.sampleOf(p.offset); !fixed && p.block.elements != nil {
		if _, isNumber := v.(integer); isNumber && len(p.block.children) < mostCellsCopied {
			m.forget(p.block, false)
		}
	}
	cell := m.node(p)
	if i, ok := v.(integer); ok {
		i.written = graph.Chosen
		if v = i; m.looping > 0 && m.kernel == nil && cell.root().id <= m.blocksBeforeLoop {
			m.writes = append(m.writes, cell)
		}
	} else if !m.isNumeric(v) {
		m.noteStored(cell, v)
	}
	for c := cell; c != nil && !c.written; c = c.holderOrOwner() {
		c.written = true
	}
	if m.guard == cell.born || cell.val == nil && cell.contents == freshState && !cell.zeroed {
		cell.val = v
		return
	}
	if _, plain := v.(integer); plain && leaves(cell.val) > 1 && m.isNumeric(cell.val) && !m.isFlag(cell.val) {
		// A number that keeps changing under conditions is soon unknown anyway.
		cell.val = m.derive(cell.val)
	}
	others := m.conds.And(m.conds.And(cell.born, m.guard.Not()), m.alive)
	if cell.val == nil && others != cond.False && (cell.contents != freshState || cell.zeroed) {
		cell.val = m.initial(cell, p)
	}
	if others == cond.False {
		cell.val = v
	} else {
		cell.val = m.choose(m.guard, v, m.narrow(cell.val, others))
	}
}

// isFlag reports whether all of a choice's alternatives are constants that no loop counts, or handles.
func (m *machine) isFlag(v value) bool {
	flag := true
	alternatives(v, func(v value) {
		i, _ := v.(integer)
		flag = flag && (len(i.Parts) == 0 && !i.counted || !m.isPlainNumber(v))
	})
	return flag
}

func (b *block) holderOrOwner() *block {
	if b.isField {
		return b.holder
	}
	return b.owner
}

// forget makes a region's contents unknown. Unless all is set, its pointers and handles stay.
func (m *machine) forget(b *block, all bool) {
	if b.val != nil && (all || m.isPlainNumber(b.val)) {
		b.val = nil
	}
	b.copied = b.copied || b.copyOf != nil // it still shares what it was copied with
	if b.zeroed, b.clock, b.copyOf = false, nil, nil; all || b.contents == freshState {
		b.contents = opaqueState
	}
	if all {
		b.shape, b.escaped = nil, true
	}
	for _, child := range b.children {
		m.forget(child, all)
	}
}

func (m *machine) isPlainNumber(v value) bool {
	info := m.infoOf(v)
	return m.isNumeric(v) && (info == nil || info.object == nil && info.stream == nil && info.event == nil && info.handle == nil)
}

// mostCellsCopied bounds the work of copying or clearing one object.
const mostCellsCopied = 256

// copyCells makes the object in one cell a copy of that in another.
func (m *machine) copyCells(to, from *block, depth int) {
	if to == from || depth > mostNameParts {
		return
	}
	if m.steps++; from.val != nil {
		m.poke(place{block: to}, m.peek(place{block: from}))
	} else {
		to.val = nil
	}
	from.copied = true
	to.copyOf, to.zeroed, to.clock, to.contents = from, from.zeroed, from.clock, from.contents
	for source := from; source != nil; source = source.copyOf {
		if source.copyOf == to {
			source.copyOf = nil
		}
	}
	for _, field := range to.children {
		if field.isField && from.fields[field.label] == nil && len(from.children) < mostCellsCopied {
			m.fieldOf(from, field.label)
		}
	}
	for _, child := range from.children[:min(len(from.children), mostCellsCopied)] {
		if child.isField {
			field := m.fieldOf(to, child.label)
			if child.decl != nil {
				field.isArray, field.decl = child.isArray, child.decl
			}
			m.copyCells(field, child, depth+1)
		}
	}
	if depth > 0 {
		m.copyElements(to, from, depth)
	}
}

func (m *machine) copyElements(to, from *block, depth int) {
	keys := make(map[*block]linear.Key, len(from.elements))
	for key, cell := range from.elements {
		keys[cell] = key
	}
	for _, cell := range from.children[:min(len(from.children), mostCellsCopied)] {
		if key, isElement := keys[cell]; isElement {
			if to.elements[key] == nil {
				if to.elements == nil {
					to.elements = map[linear.Key]*block{}
				}
				copied := m.newChild(to)
				copied.owner, copied.at, copied.index, to.elements[key] = to, cell.at, cell.index, copied
			}
			m.copyCells(to.elements[key], cell, depth+1)
		}
	}
}
