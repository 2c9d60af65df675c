package model

import (
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Objects of the classes that models define.

var (
	carrierName, tensorName = name.Of("stream_carrier"), name.Of("tensor")
	streamMethodsPath       = []ir.Segment{{Name: intrinsicSpace}, {Name: name.Of("stream_methods")}}
	eventMethodsPath        = []ir.Segment{{Name: intrinsicSpace}, {Name: name.Of("event_methods")}}
)

// isMarked reports whether a class derives from one of the empty classes of cudalint.h.
func (m *Runtime) isMarked(t *sema.Type, mark name.ID) bool {
	marker := []ir.Segment{{Name: intrinsicSpace}, {Name: mark}}
	return t.Is(sema.ClassKind) && len(t.Class.Bases) > 0 && m.Frame.At.Unit.HasModels() && m.Resolver.DerivesFrom(t, m.LookupType(marker))
}

// callModelledMethod calls a method that a model has for an object whose own class lacks it, or lacks its body.
func (m *Runtime) callModelledMethod(object, held heap.Value, method ir.Segment, args []heap.Value, s interp.Site) (heap.Value, bool) {
	unit, t := m.Frame.At.Unit, m.TypeOf(object)
	if !unit.HasModels() {
		return nil, false
	}
	m.AskValue(held, heap.AskHandle)
	_, isStream := m.AsHandle(held).(heap.Stream)
	_, isEvent := m.AsHandle(held).(heap.Event)
	switch p, isPlace := object.(heap.Place); {
	case isStream || t.Is(sema.Stream):
		return m.callOnHandle(held, m.LookupType(streamMethodsPath), method, args, s)
	case isEvent || t.Is(sema.Event):
		return m.callOnHandle(held, m.LookupType(eventMethodsPath), method, args, s)
	case isPlace && t.Is(sema.ClassKind):
		return m.callAccessor(p, method.Name, args, s)
	case t.KindOrUnknown() != sema.Unknown:
		return nil, false
	}
	for _, d := range unit.Lookup(method.Name) {
		if model := d.Piece.Model; model == nil || !model.Methods[method.Name] || d.Class == nil {
			continue
		}
		if target, ok := m.ToPointer(held, nil); ok {
			target.Type = m.Resolver.ClassOf(index.Found{Decl: d, Unit: unit})
			return m.CallMember(heap.Place(target), method, args, s), true
		}
	}
	return nil, false
}

// callOnHandle calls a method on a stream or event, which it wraps in the class that has them all.
func (m *Runtime) callOnHandle(handle heap.Value, class *sema.Type, method ir.Segment, args []heap.Value, s interp.Site) (heap.Value, bool) {
	if found, _ := m.Resolver.Member(class, method.Name); len(found) == 0 {
		return nil, false
	}
	wrapper := heap.Place{Block: m.NewVariable(0), Type: class}
	m.FieldOf(wrapper.Block, rawName).Val = handle
	return m.CallMember(wrapper, method, args, s), true
}

var rawName = name.Of("raw")

// callAccessor calls a const method that a model declares without a body. It has no effect, and gives
// the same result for the same arguments, on the object and on its copies.
func (m *Runtime) callAccessor(object heap.Place, id name.ID, args []heap.Value, s interp.Site) (heap.Value, bool) {
	found, _ := m.Resolver.Member(object.Type, id)
	if len(found) == 0 || found[0].Piece.Model == nil || found[0].Kind != skeleton.Prototype || !found[0].Has(skeleton.Const) {
		return nil, false
	}
	original := m.Node(object)
	for original.CopyOf != nil {
		original = original.CopyOf
	}
	result := m.Apply(id.String(), m.AddressOf(original), linear.Term{})
	for _, arg := range args {
		result = m.Apply(id.String(), result, m.Number(m.Load(arg, s)).Term)
	}
	return heap.Integer{Term: result}, true
}

func (m *Runtime) carriesStream(t *sema.Type) bool { return m.isMarked(t, carrierName) }

// AsStream leaves a zero as it is, since that remembers how it was written.
func (m *Runtime) AsStream(v heap.Value) heap.Value {
	if heap.IsZero(v) {
		return v
	}
	stream := heap.Stream{Stream: m.ToStream(v)}
	if m.InfoOf(v) != nil {
		return v
	}
	return stream
}
