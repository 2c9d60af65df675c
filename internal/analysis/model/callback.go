package model

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

func (m *Runtime) callback(c *apiCall) {
	op := m.inStream(m.newOp(graph.Callback, c), c)
	k := &heap.DeviceRun{OnHost: true}
	function, data := c.arg(cudaapi.Functor), c.arg(cudaapi.Data)
	if params := c.arg(cudaapi.Params); params != nil {
		function, data = m.member(params, "fn"), m.member(params, "userData")
	}
	if data != nil && function != nil {
		if p, ok := data.(heap.Pointer); ok && p.Block.Root().Memory == graph.Pageable && !slices.Contains(m.Signals, p.Block.Root()) {
			m.Signals = append(m.Signals, p.Block.Root())
		}
		args := []heap.Value{data}
		if c.Has(cudaapi.WithStatus) {
			args = []heap.Value{m.Unknown(), heap.Int(0), data}
		}
		m.RunApart(k, func() { m.CallValue(function, args, c.Site) })
	}
	m.Callbacks++
	for _, a := range m.Finish(k) {
		// What it does to ordinary host memory is a matter between threads.
		if a.Memory == graph.Pageable || a.Memory == graph.UnknownMemory {
			a.Mode = graph.Maybe
		}
		op.Accesses = append(op.Accesses, a)
	}
	op.Partial = true
	m.Emit(c.Site, op)
}
