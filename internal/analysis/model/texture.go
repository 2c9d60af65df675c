package model

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// A CUDA array is a buffer on the device, and a texture or surface object is a pointer to what it views.
// An array's layout is opaque, so a copy is only known to touch its start, if it is written to begin there.

// resourceFields are the paths to a resource in cudaResourceDesc and CUDA_RESOURCE_DESC.
var resourceFields = [][]string{
	{"res", "array", "array"}, {"res", "array", "hArray"}, {"res", "mipmap", "mipmap"}, {"res", "mipmap", "hMipmappedArray"},
	{"res", "linear", "devPtr"}, {"res", "pitch2D", "devPtr"},
}

// viewed returns what a resource's description names.
func (m *Runtime) viewed(description heap.Value) heap.Value {
	p, ok := m.ToPointer(description, nil)
	if !ok {
		return m.Unknown()
	}
	m.AskAbout(p.Block, heap.AskContents)
	for _, path := range resourceFields {
		if v := m.storedAt(m.Node(heap.Place(p)), path...); v != nil && !heap.IsZero(v) {
			return v
		}
	}
	return m.Unknown()
}

// storedAt returns what has been stored in a field of a field, or nil.
func (m *Runtime) storedAt(cell *heap.Block, path ...string) heap.Value {
	for _, field := range path {
		if cell = cell.Field(name.Of(field)); cell == nil {
			return nil
		}
	}
	return m.Narrow(cell.Val, m.Guard)
}

// placeArrays gives the sides of a copy that are arrays their ranges.
func (m *Runtime) placeArrays(op *graph.Op, c *apiCall) {
	for side, role := range []cudaapi.Role{cudaapi.Dst, cudaapi.Src} {
		if i := c.Index(role); c.roleAt(i+1) == cudaapi.Position {
			end := i + 1
			for end < len(c.args) && c.roleAt(end) == cudaapi.Position {
				end++
			}
			placeInArray(&op.Accesses[side], c.args[min(i+1, len(c.args)):min(end, len(c.args))])
		}
	}
}

func placeInArray(a *graph.Access, position []heap.Value) {
	a.Range, a.Memory = graph.Range{Shape: graph.Sparse}, graph.DeviceMemory
	if slices.ContainsFunc(position, func(v heap.Value) bool {
		i, ok := v.(heap.Integer)
		return v != nil && (!ok || !i.IsZero() || i.Counted)
	}) {
		a.Shape = graph.Scattered
	}
}

// describedPosition returns where a copy that a structure describes starts in the array on one side, "dst" or "src".
func (m *Runtime) describedPosition(params *heap.Block, side string) (position []heap.Value) {
	for _, path := range [][]string{{side + "Pos"}, {side + "Pos", "x"}, {side + "Pos", "y"}, {side + "Pos", "z"}, {side + "XInBytes"}, {side + "Y"}, {side + "Z"}} {
		position = append(position, m.storedAt(params, path...))
	}
	return position
}
