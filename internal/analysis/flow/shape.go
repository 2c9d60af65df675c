package flow

import (
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
)

type shapeKind uint8

const (
	unknownShape shapeKind = iota
	bufferShape
	streamShape
	eventShape
	handleShape // a library's, which has not been given a stream
	recordShape
)

// shape is what a value is like, apart from its identity. A nil shape says nothing, as a null pointer does.
// Shapes stand for the elements that a loop did not reach, and for fields in a library that has no main.
type shape struct {
	kind     shapeKind
	memory   graph.Memory
	stream   graph.StreamKind
	noTiming bool
	made     source.Span
	elem     *shape
	fields   map[name.ID]*shape
}

var anyShape = &shape{}

func mergeShapes(a, b *shape) *shape {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.kind != b.kind || a.memory != b.memory || a.stream != b.stream:
		return anyShape
	}
	merged := *a
	merged.noTiming, merged.elem = a.noTiming && b.noTiming, mergeShapes(a.elem, b.elem)
	if a.kind == recordShape {
		merged.fields = map[name.ID]*shape{}
		for _, side := range []*shape{a, b} {
			for id, field := range side.fields {
				merged.fields[id] = mergeShapes(merged.fields[id], field)
			}
		}
	}
	return &merged
}

const mostShapeDepth = 3

func (m *machine) shapeOf(v value, depth int) *shape {
	var merged *shape
	alternatives(v, func(v value) {
		s := anyShape
		switch v := v.(type) {
		case integer:
			if v.IsZero() {
				s = nil
			}
		case pointer:
			if memory := m.memoryOf(v.block, graph.Range{Start: v.offset}); memory != graph.UnknownMemory {
				s = &shape{kind: bufferShape, memory: memory, elem: m.shapeOfCell(v.block, depth+1)}
			}
		case stream:
			if v.Kind == graph.Blocking || v.Kind == graph.NonBlocking {
				s = &shape{kind: streamShape, stream: v.Kind}
			}
		case event:
			s = &shape{kind: eventShape, noTiming: v.NoTiming}
		case *handle:
			if v.described && !v.policy && !v.onHost && v.stream.val == nil && m.learning {
				s = &shape{kind: handleShape, made: v.Made}
			}
		}
		merged = mergeShapes(merged, s)
	})
	if merged != nil && merged.kind == streamShape && m.mayBeZero(v) {
		return anyShape // stream 0 is a stream of another kind
	}
	return merged
}

func (m *machine) mayBeZero(v value) (zero bool) {
	alternatives(v, func(v value) { zero = zero || isZero(v) })
	return zero
}

// shapeOfCell describes the first element of a region.
func (m *machine) shapeOfCell(cell *block, depth int) *shape {
	storage, _ := cell.val.(pointer) // a container is given its storage without a write
	if depth > mostShapeDepth || !cell.written && (cell.label != dataName || storage.block == nil || !storage.block.contained) {
		return nil
	}
	if len(cell.fields) == 0 {
		return m.shapeOf(cell.val, depth)
	}
	s := &shape{kind: recordShape, fields: map[name.ID]*shape{}}
	for id, field := range cell.fields {
		s.fields[id] = m.shapeOfCell(field, depth+1)
	}
	return s
}

// resembling returns a new value of a shape. An opaque one may be the same as any other.
func (m *machine) resembling(s *shape, cell *block, opaque bool) value {
	var named graph.Variable
	if cell != nil {
		named = graph.Variable{Name: cell.path(), Owner: cell.frameOf()}
	}
	switch s.kind {
	case bufferShape:
		b := m.newRegion(0, entryState)
		b.memory, b.shape, b.holder = s.memory, s.elem, cell
		return pointer{block: b}
	case streamShape:
		found := &graph.Stream{Variable: named, Kind: s.stream, Device: graph.AnyDevice, Opaque: opaque}
		m.inherited = append(m.inherited, found)
		return stream{found}
	case eventShape:
		return event{&graph.Event{Variable: named, Device: graph.AnyDevice, NoTiming: s.noTiming, Opaque: opaque}}
	case handleShape:
		if cell != nil && cell.decl != nil && !opaque && !(index.Found{Decl: cell.decl, Unit: m.frame.at.Unit}).MaySetStreams() {
			return &handle{Variable: graph.Variable{Made: s.made}, stream: m.newVariable(0), described: true, deviceScalars: true}
		}
	}
	return m.unknown()
}

// knownShape returns the shape of an unwritten cell. For a field or global, that is what it is ever assigned.
func (m *machine) knownShape(cell *block) *shape {
	if cell.shape != nil || m.learning || m.kernel != nil || cell.contents == freshState {
		return cell.shape
	}
	declared, hidden := cell.region(), name.ID(0)
	if declared.decl == nil && declared.isField {
		declared, hidden = declared.holder.region(), declared.label
	}
	if declared.decl == nil || !declared.mayHoldHandle || hidden == sizeName {
		return nil
	}
	known, ok := m.shapes.Load(declared.decl)
	merged, _ := known.(*shape)
	if !ok {
		for _, setter := range m.frame.at.Unit.Setters(declared.decl) {
			if merged = mergeShapes(merged, m.learn(setter)[declared.decl.Place()]); merged == anyShape {
				break
			}
		}
		m.shapes.Store(declared.decl, merged)
	}
	if merged != nil && hidden != 0 {
		return merged.fields[hidden]
	}
	return merged
}

// learn runs a function by itself and returns what it leaves in fields and globals.
func (a *Analysis) learn(setter index.Found) map[index.Place]*shape {
	entry, ok := a.facts.Load(setter)
	if !ok {
		entry, _ = a.facts.LoadOrStore(setter, sync.OnceValue(func() map[index.Place]*shape {
			m := a.newMachine(Mode{})
			defer m.Recycle()
			m.learning = true
			_, finished := m.runRoot(setter)
			return m.assigned(finished)
		}))
	}
	facts, _ := entry.(func() map[index.Place]*shape)
	return facts()
}

func (m *machine) assigned(finished bool) map[index.Place]*shape {
	facts, holders := map[index.Place]*shape{}, map[value]*block{}
	for _, cell := range m.declared {
		at := cell.decl.Place()
		s := m.shapeOfCell(cell, 0)
		if cell.escaped || !finished && s == nil {
			s = anyShape
		}
		if held, ok := cell.val.(stream); ok {
			// Two names for one stream must not become two streams.
			if other := holders[held]; other != nil && other.decl != cell.decl {
				s, facts[other.decl.Place()] = anyShape, anyShape
			}
			holders[held] = cell
		}
		facts[at] = mergeShapes(facts[at], s)
	}
	return facts
}
