package model

import (
	"math"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// request is a non-blocking transfer that has not been seen to complete.
type request struct {
	handle heap.Value
	op     *graph.Op
}

// messageSize returns the bytes of the buffer in argument i, from the next count and the datatype after it.
func (m *Runtime) messageSize(c *apiCall, i int) graph.Size {
	for ; i+1 < len(c.args); i++ {
		if c.roleAt(i) != cudaapi.Items {
			continue
		}
		if datatype, ok := c.written[i+1].(heap.Place); ok && m.Unnamed[datatype.Block.Label] == datatype.Block {
			if size, known := cudaapi.SizeOf(datatype.Block.Label.String()); known {
				return graph.SizeOf(m.Number(c.args[i]).Scale(size))
			}
		}
		break
	}
	return graph.Size{}
}

// startRequest emits a host call whose buffers stay in use until its request completes.
func (m *Runtime) startRequest(c *apiCall) {
	op := &graph.Op{Kind: graph.HostAccess, Name: c.title, Row: c.Call, InUseUntil: math.MaxInt}
	for _, o := range m.operands(c) {
		if op.Accesses = append(op.Accesses, m.AccessTo(o.Pointer, o.size, o.mode)); o.mode.Changes() && len(o.Block.Children) < heap.MostCellsCopied {
			m.Forget(o.Block, false)
		}
	}
	handle := m.Unknown()
	m.PrefersInlining = true
	if out, ok := c.args[len(c.args)-1].(heap.Pointer); ok {
		m.Poke(heap.Place(out), handle)
	}
	if slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Memory != graph.Pageable }) {
		m.requests = append(m.requests, request{handle, m.Emit(c.Site, op)})
	}
}

// completeRequest ends the one request that a call names, or all of them if that cannot be told.
func (m *Runtime) completeRequest(c *apiCall) {
	if flag, ok := c.arg(cudaapi.Out).(heap.Pointer); ok && c.Has(cudaapi.Query) && m.Turn == nil && flag.Block.Scope == m.Frame.Graph {
		// One test proves nothing, unless its answer is looked at.
		if !namedAfter(m.Frame.Graph.Code, flag.Block.Label, c.End) {
			return
		}
	}
	// A loop that only waits goes over all of an array, however its requests were counted.
	if p, ok := c.arg(cudaapi.Handle).(heap.Pointer); ok && (!p.Block.IsArray || m.Turn == nil || m.Turn.Loop.Turns[0].First < len(m.Ops)) {
		handle := m.Peek(heap.Place(p))
		if i := slices.IndexFunc(m.requests, func(r request) bool { return heap.Same(r.handle, handle) }); i >= 0 {
			m.requests[i].op.InUseUntil = len(m.Ops)
			m.requests = slices.Delete(m.requests, i, i+1)
			return
		}
	}
	m.CompleteRequests()
}

func namedAfter(code *ir.Function, id name.ID, offset int32) (named bool) {
	ir.Walk(code.Body, func(t ir.Tree) bool {
		n, isName := t.(*ir.Name)
		named = named || isName && n.Name == id && n.Start >= offset
		return !named
	})
	return named
}

// CompleteRequests ends every non-blocking transfer, as code that is not followed may.
func (m *Runtime) CompleteRequests() {
	m.MayComplete = true
	m.requests = slices.DeleteFunc(m.requests, func(r request) bool {
		reached := m.Conds.Compatible(r.op.When, m.Guard)
		if reached {
			r.op.InUseUntil = len(m.Ops)
		}
		return reached
	})
}

// rankIn returns this process's number in a communicator.
func (m *Runtime) rankIn(communicator heap.Value) heap.Value {
	return heap.Integer{Term: m.Apply("rank", m.Number(communicator).Term, linear.Term{})}
}

func (m *Runtime) noteRank(c *apiCall) {
	if out, ok := c.arg(cudaapi.Out).(heap.Pointer); ok {
		m.KnowsRank = true
		m.Poke(heap.Place(out), m.rankIn(c.args[0]))
	}
}

// atEachRank runs a call that has a root once for the root and once for the other ranks, if the code may tell them apart.
// Any other call runs once.
func (m *Runtime) atEachRank(c *apiCall, run func()) {
	root := c.Index(cudaapi.Root)
	if root < 0 || root+1 >= len(c.args) || c.atRank != nil || !m.KnowsRank && !m.Summarizing {
		run()
		return
	}
	as := func(isRoot bool) func() heap.Value {
		return func() heap.Value {
			c.atRank = func(mode graph.Mode) graph.Mode { return modeAtRank(mode, isRoot, c.Has(cudaapi.FromRoot)) }
			run()
			c.atRank = nil
			return nil
		}
	}
	m.Branch(m.Compare("==", m.rankIn(c.args[root+1]), c.args[root]), as(true), as(false))
}

func modeAtRank(mode graph.Mode, isRoot, fromRoot bool) graph.Mode {
	switch {
	case isRoot && mode == graph.Read|graph.Write:
		return graph.Read
	case isRoot:
		return mode
	case fromRoot:
		return mode &^ graph.Read
	}
	return mode &^ graph.Write
}
