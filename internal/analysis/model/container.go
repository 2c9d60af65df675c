package model

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// storageKind returns the memory that a sequence's allocator gives.
func (m *Runtime) storageKind(t *sema.Type) graph.Memory {
	allocator := t.TypeArg(1)
	if allocator == nil || allocator.Name.String() == "allocator" && !allocator.Is(sema.ClassKind) {
		return memoryByStorage[t.Container.Storage]
	}
	if allocate, ok := m.allocatorOf(t); ok {
		return m.MemoryFrom(allocate)
	}
	if !allocator.Is(sema.ClassKind) && slices.Contains(strings.Split(allocator.Name.String(), "_"), "pinned") {
		return graph.Pinned // Thrust's own allocators
	}
	return graph.UnknownMemory
}

// allocatorOf returns the method by which a sequence gets its storage, if the project defines it.
func (m *Runtime) allocatorOf(t *sema.Type) (interp.Callee, bool) {
	found, owner := m.Resolver.Member(t.TypeArg(1), heap.AllocateName)
	return m.Pick(m.Resolver.DefinitionsOf(m.Frame.At.Unit, found, owner), nil, []heap.Value{heap.One})
}

// Data returns the address of a container's first element.
func (m *Runtime) Data(p heap.Place, s interp.Site) heap.Value {
	t := p.Type
	if t.Container.Kind == sema.FixedArray {
		m.Node(p).IsArray = true
		return heap.Pointer{Block: m.Node(p), Type: t.Elem}
	}
	field := m.Hidden(p, heap.DataName, sema.PointerTo(t.Elem))
	if kind := t.Container.Kind; field.Block.Val == nil && field.Block.CopyOf == nil && (kind == sema.Sequence || kind == sema.Map) {
		b := m.NewRegion(0, field.Block.Contents)
		if known := m.KnownShape(field.Block); known != nil {
			b.Shape = known.Elem
		}
		b.Born, b.Memory, b.Contained, b.Holder = field.Block.Born, m.storageKind(t), true, field.Block
		b.DeclaredType = t
		b.Exposed = b.Memory == graph.DeviceMemory // the host reaches its elements only by copies
		field.Block.Val = heap.Pointer{Block: b, Type: t.Elem}
	}
	return m.Peek(field)
}

func (m *Runtime) Count(p heap.Place) linear.Term {
	if p.Type.Container.Kind == sema.FixedArray && p.Type.Length != nil {
		return m.LengthOf(p.Type).Term
	}
	return m.Number(m.Peek(m.Hidden(p, heap.SizeName, sema.IntType))).Term
}

func (m *Runtime) Element(p heap.Place, i linear.Term, s interp.Site) heap.Value {
	return m.Dereference(m.Each(m.Data(p, s), func(data heap.Value) heap.Value {
		if start, ok := m.ToPointer(data, nil); ok {
			return m.Advance(start, i)
		}
		return data
	}), s)
}

func (m *Runtime) resize(p heap.Place, n linear.Term, s interp.Site) {
	m.Poke(m.Hidden(p, heap.SizeName, sema.IntType), heap.Integer{Term: n})
	heap.Alternatives(m.Data(p, s), func(v heap.Value) {
		if data, ok := v.(heap.Pointer); ok {
			data.Block.Size, data.Block.Made = graph.SizeOf(m.Multiply(n, m.SizeOf(p.Type.Elem))), m.Span(s)
			if data.Block.Buffer != nil {
				data.Block.Buffer.Size = graph.Size{}
			}
		}
	})
}

func (m *Runtime) streamAmong(args []heap.Value) heap.Value {
	for _, arg := range args {
		if t := m.TypeOf(arg); t.Is(sema.Stream) || m.carriesStream(t) {
			return m.streamIn(arg)
		}
		if info := m.InfoOf(arg); info != nil && info.Stream != nil {
			return arg
		}
	}
	return nil
}

// copyElement emits the copy behind one use of a device vector's element on the host.
func (m *Runtime) copyElement(element heap.Pointer, mode graph.Mode, s interp.Site) {
	op := &graph.Op{Kind: graph.Copy, Name: "device_reference", Library: true, Blocking: true, Implied: true, Stream: m.defaultStream()}
	to, from, size := heap.Pointer{Block: m.NewVariable(0), Type: element.Type}, element, graph.SizeOf(m.SizeOf(element.Type))
	if mode.Changes() {
		to, from = from, to
	}
	m.emitCopy(op, to, from, size, size, graph.AnyDirection, s)
}

func (m *Runtime) ConvertContainer(p heap.Place, to *sema.Type) heap.Value {
	switch kind := p.Type.Container.Kind; {
	case kind == sema.UniqueOwner, kind == sema.SharedOwner, kind == sema.View && to.Is(sema.Pointer):
		return m.Data(p, interp.Site{})
	case kind == sema.Atomic:
		return m.ContainerMethod(p, name.Of("load"), nil, interp.Site{})
	case kind == sema.Box && to.Is(sema.Bool):
		return m.Peek(m.Hidden(p, heap.SizeName, sema.IntType))
	case kind == sema.Box && !p.Type.Elem.Is(sema.ClassKind):
		return m.Peek(m.Hidden(p, heap.DataName, p.Type.Elem))
	}
	return nil
}

// UseDeviceMemory stands for host code that reads or writes device memory. It can only do so through a wrapper that copies, as Thrust's references do.
func (m *Runtime) UseDeviceMemory(p heap.Pointer, size graph.Size, mode graph.Mode, s interp.Site) {
	if p.Block.Contained && m.RangeOf(p.Offset, size).Shape == graph.Dense && size.Term.Equal(m.SizeOf(p.Type)) {
		m.copyElement(p, mode, s)
	}
	m.Emit(s, &graph.Op{Kind: graph.StreamSync, Name: "a device reference", Stream: m.defaultStream(), Assumed: true})
}

var memoryByStorage = map[sema.Storage]graph.Memory{
	sema.OnHeap: graph.Pageable, sema.PageLocked: graph.Pinned, sema.Unified: graph.Managed, sema.OnDevice: graph.DeviceMemory,
}
