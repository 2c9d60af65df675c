package model

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// What calls are told through arrays and structures.

// member returns what was stored in a field of the structure that v is or points to, or nil.
func (m *Runtime) member(v heap.Value, path ...string) heap.Value {
	var cell *heap.Block
	switch v := v.(type) {
	case heap.Pointer:
		cell = m.ExistingNode(heap.Place(v))
	case heap.Place:
		cell = m.ExistingNode(v)
	}
	for _, field := range path {
		if cell != nil {
			cell = cell.Field(name.Of(field))
		}
	}
	if cell == nil || cell.Val == nil {
		return nil
	}
	return m.Narrow(cell.Val, m.Guard)
}

// elements returns the first count values of an array. It is nil if their number is not known, or large.
func (m *Runtime) elements(array, count heap.Value) []heap.Value {
	n, known := heap.ConstantOf(count)
	start, ok := array.(heap.Pointer)
	if !known || n < 0 || n > heap.MostAccesses || !ok && n > 0 {
		return nil
	}
	values := make([]heap.Value, n)
	for i := range values {
		values[i] = m.Peek(heap.Place(m.Advance(start, linear.Of(int64(i)))))
	}
	return values
}

// batchCall queues each copy of a batch, or work of which nothing is known if its arrays cannot be read.
func (m *Runtime) batchCall(c *apiCall) {
	defer m.forgetOuts(c, 0)
	count := c.arg(cudaapi.Count)
	targets, sources, sizes := m.elements(c.arg(cudaapi.Dst), count), m.elements(c.arg(cudaapi.Src), count), m.elements(c.arg(cudaapi.Bytes), count)
	if targets == nil || sources == nil || sizes == nil {
		op := m.inStream(m.newOp(graph.Kernel, c), c)
		op.Partial, op.Library = true, true
		m.Emit(c.Site, op)
		return
	}
	attributes := c.arg(cudaapi.Order)
	if n := c.arg(cudaapi.Amount); n != nil && !heap.Same(n, heap.Int(1)) {
		attributes = m.Unknown()
	}
	for i := range targets {
		op, size := m.inStream(m.newOp(graph.Copy, c), c), graph.SizeOf(m.Number(sizes[i]).Term)
		op.Implied = true // one call queues them all
		m.emitCopy(op, m.sideOf(targets[i], graph.UnknownMemory), m.sideOf(sources[i], graph.UnknownMemory), size, size, graph.AnyDirection, c.Site)
		m.orderSource(op, attributes)
	}
}

// The values of cudaMemcpySrcAccessOrder under which a copy can read its source after the call has returned.
const (
	streamOrder = 1
	anyOrder    = 3
)

// orderSource lets a copy be done with its source on return, unless its attributes are known to say otherwise.
func (m *Runtime) orderSource(op *graph.Op, attributes heap.Value) {
	if order, _ := heap.ConstantOf(m.member(attributes, "srcAccessOrder")); attributes != nil && order != streamOrder && order != anyOrder {
		op.Accesses[1].Mode = graph.Maybe
	}
}
