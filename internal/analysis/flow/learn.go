package flow

import (
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
)

// AssignedShape returns what a field or global is ever assigned.
func (m *run) AssignedShape(cell *heap.Block) *heap.Shape {
	declared, hidden := cell.Region(), name.ID(0)
	if declared.Decl == nil && declared.IsField {
		declared, hidden = declared.Holder.Region(), declared.Label
	}
	if declared.Decl == nil || !declared.MayHoldHandle || hidden == heap.SizeName {
		return nil
	}
	known, ok := m.analysis.shapes.Load(declared.Decl)
	merged, _ := known.(*heap.Shape)
	if !ok {
		for _, setter := range m.Frame.At.Unit.Setters(declared.Decl) {
			if merged = heap.MergeShapes(merged, m.analysis.learn(setter)[declared.Decl.Place()]); merged == heap.AnyShape {
				break
			}
		}
		m.analysis.shapes.Store(declared.Decl, merged)
	}
	if merged != nil && hidden != 0 {
		return merged.Fields[hidden]
	}
	return merged
}

// learn runs a function by itself and returns what it leaves in fields and globals.
func (a *Analysis) learn(setter index.Found) map[index.Place]*heap.Shape {
	entry, ok := a.facts.Load(setter)
	if !ok {
		entry, _ = a.facts.LoadOrStore(setter, sync.OnceValue(func() map[index.Place]*heap.Shape {
			m := a.newRun(interp.Mode{}, &chain{})
			defer m.Recycle()
			m.Learning = true
			finished := m.RunRoot(m.Resolver.General(setter))
			return m.assigned(finished)
		}))
	}
	facts, _ := entry.(func() map[index.Place]*heap.Shape)
	return facts()
}

func (m *run) assigned(finished bool) map[index.Place]*heap.Shape {
	facts, holders := map[index.Place]*heap.Shape{}, map[heap.Value]*heap.Block{}
	for _, cell := range m.Declared {
		at := cell.Decl.Place()
		s := m.ShapeOfCell(cell, 0)
		if cell.Escaped || !finished && s == nil {
			s = heap.AnyShape
		}
		if held, ok := cell.Val.(heap.Stream); ok {
			// Two names for one stream must not become two streams.
			if other := holders[held]; other != nil && other.Decl != cell.Decl {
				s, facts[other.Decl.Place()] = heap.AnyShape, heap.AnyShape
			}
			holders[held] = cell
		}
		facts[at] = heap.MergeShapes(facts[at], s)
	}
	return facts
}
