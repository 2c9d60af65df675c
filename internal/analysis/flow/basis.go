package flow

import (
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cxx/index"
)

// Basis is what a result was computed from, so that it can outlive the edits of anything else.
// It is nil unless the analysis is revisable.
type Basis struct {
	decls  []*index.Decl // those whose text was read
	below  []*Basis      // of the results that were used
	shapes []usedShape
}

// usedShape is what a run was told of a field or global. Any function may become one of its setters, so it is asked for again.
type usedShape struct {
	told *heap.Shape
	ask  func() *heap.Shape
}

// Add notes that the text of a declaration was read.
func (b *Basis) Add(d *index.Decl) {
	if b != nil {
		b.decls = append(b.decls, d)
	}
}

// Include notes that another result was used.
func (b *Basis) Include(other *Basis) {
	if b != nil && other != nil {
		b.below, b.shapes = append(b.below, other), append(b.shapes, other.shapes...)
	}
}

// ShapesHold reports whether the fields and globals are still assigned what the runs were told. It may run their setters.
func (b *Basis) ShapesHold() bool {
	return !slices.ContainsFunc(b.shapes, func(used usedShape) bool { return !used.told.Equal(used.ask()) })
}

// used is what a run has been given by the analysis.
type used struct {
	summaries map[*Basis]bool
	shapes    map[shapeKey]usedShape
}

func (m *run) startBasis() {
	if m.analysis.revisable {
		m.Read, m.used = map[*index.Decl]bool{}, &used{map[*Basis]bool{}, map[shapeKey]usedShape{}}
	}
}

func (m *run) usedSummary(basis *Basis) {
	if m.used != nil {
		m.used.summaries[basis] = true
	}
}

// shapeOf is the analysis's, and notes the answer.
func (m *run) shapeOf(variable, part *index.Decl, setters func() []index.Found) *heap.Shape {
	a := m.analysis
	shape := a.shapeOf(variable, part, setters)
	if m.used != nil {
		m.used.shapes[shapeKey{variable, part}] = usedShape{shape, func() *heap.Shape { return a.shapeOf(variable, part, setters) }}
	}
	return shape
}

func (m *run) basis() *Basis {
	if m.used == nil {
		return nil
	}
	for d := range m.Code {
		m.NoteRead(d)
	}
	for _, visit := range m.Visits {
		m.NoteRead(visit.Decl)
	}
	for _, cell := range m.Declared {
		m.NoteRead(cell.Decl)
	}
	return &Basis{slices.Collect(maps.Keys(m.Read)), slices.Collect(maps.Keys(m.used.summaries)), slices.Collect(maps.Values(m.used.shapes))}
}

// Standing is how an edit bears on a result.
type Standing uint8

// The standings.
const (
	Intact  Standing = iota
	Moved            // it is right but for its places in the edited file
	Changed          // it must be computed again
)

// Survey judges results after one edit. It is not safe for concurrent use.
type Survey struct {
	*index.Revision
	changed map[*index.Decl]bool
	known   map[*Basis]Standing
}

// Of returns the standing of a result.
func (s *Survey) Of(b *Basis) Standing {
	standing, ok := s.known[b]
	if ok {
		return standing
	}
	for _, d := range b.decls {
		if s.changed[d] {
			standing = Changed
		} else if s.Holds(d) {
			standing = max(standing, Moved)
		}
	}
	for _, below := range b.below {
		standing = max(standing, s.Of(below))
	}
	s.known[b] = standing
	return standing
}

// Revise forgets what rests on an edited file: a summary holds trees, and those hold places. No run may be under way.
// It returns nil if the edit changes what names mean, and then the analysis is of no further use.
func (a *Analysis) Revise(r *index.Revision) *Survey {
	if !a.resolved.Survives(r) {
		return nil
	}
	s := &Survey{Revision: r, changed: maps.Clone(r.Changed), known: map[*Basis]Standing{}}
	for f, was := range a.globals.DeleteFunc(func(f index.Found) bool { return callsOrIs(f, r.Changed) }) {
		if !slices.Equal(was, a.globalsOf(f)) {
			s.changed[f.Decl] = true
		}
	}
	maps.DeleteFunc(a.summaries.entries, func(key summaryKey, entry *stored) bool {
		return s.Of(entry.basis) != Intact || key.context.PointsInto(r.Path())
	})
	a.facts.DeleteFunc(func(setter index.Found) bool { return s.Of(a.learn(setter).basis) != Intact })
	a.shapes.Clear()
	return s
}

func callsOrIs(f index.Found, functions map[*index.Decl]bool) bool {
	for d := range functions {
		if d == f.Decl || slices.Contains(f.Mentions(), d.Name) {
			return true
		}
	}
	return false
}
