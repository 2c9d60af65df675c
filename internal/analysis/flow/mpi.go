package flow

import (
	"math"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// request is a non-blocking transfer that has not been seen to complete.
type request struct {
	handle value
	op     *graph.Op
}

// messageSize returns the bytes of the buffer in argument i, from the next count and the datatype after it.
func (m *machine) messageSize(c *apiCall, i int) graph.Size {
	for ; i+1 < len(c.args); i++ {
		if c.roleAt(i) != cudaapi.Items {
			continue
		}
		if datatype, ok := c.written[i+1].(place); ok && m.unnamed[datatype.block.label] == datatype.block {
			if size, known := cudaapi.SizeOf(datatype.block.label.String()); known {
				return graph.SizeOf(m.number(c.args[i]).Scale(size))
			}
		}
		break
	}
	return graph.Size{}
}

// startRequest emits a host call whose buffers stay in use until its request completes.
func (m *machine) startRequest(c *apiCall) {
	op := &graph.Op{Kind: graph.HostAccess, Name: c.title, InUseUntil: math.MaxInt}
	for _, o := range m.operands(c) {
		if op.Accesses = append(op.Accesses, m.accessTo(o.pointer, o.size, o.mode)); o.mode.Changes() && len(o.block.children) < mostCellsCopied {
			m.forget(o.block, false)
		}
	}
	handle := m.unknown()
	if out, ok := c.args[len(c.args)-1].(pointer); ok {
		m.poke(place(out), handle)
	}
	if slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Memory != graph.Pageable }) {
		m.requests = append(m.requests, request{handle, m.emit(c.site, op)})
	}
}

// completeRequest ends the one request that a call names, or all of them if that cannot be told.
func (m *machine) completeRequest(c *apiCall) {
	// A loop that only waits goes over all of an array, however its requests were counted.
	if p, ok := c.arg(cudaapi.Handle).(pointer); ok && (!p.block.isArray || m.turn == nil || m.turn.Loop.Turns[0].First < len(m.ops)) {
		handle := m.peek(place(p))
		if i := slices.IndexFunc(m.requests, func(r request) bool { return same(r.handle, handle) }); i >= 0 {
			m.requests[i].op.InUseUntil = len(m.ops)
			m.requests = slices.Delete(m.requests, i, i+1)
			return
		}
	}
	m.completeRequests()
}

func (m *machine) completeRequests() {
	m.requests = slices.DeleteFunc(m.requests, func(r request) bool {
		reached := m.conds.Compatible(r.op.When, m.guard)
		if reached {
			r.op.InUseUntil = len(m.ops)
		}
		return reached
	})
}

// rank is this process's number in a communicator.
type rank struct{ communicator, number value }

func (m *machine) noteRank(c *apiCall) {
	if out, ok := c.arg(cudaapi.Out).(pointer); ok {
		m.ranks = append(m.ranks, rank{c.args[0], m.peek(place(out))})
	}
}

// collective runs a call that has a root once for the root and once for the other ranks, if this one's is known.
func (m *machine) collective(c *apiCall) bool {
	root := c.Index(cudaapi.Root)
	if root < 0 || root+1 >= len(c.args) {
		return false
	}
	own := slices.IndexFunc(m.ranks, func(r rank) bool { return same(r.communicator, c.args[root+1]) })
	if own < 0 {
		return false
	}
	as := func(isRoot bool) func() value {
		return func() value {
			for _, o := range m.operands(c) {
				if mode := modeAtRank(o.mode, isRoot, c.Has(cudaapi.FromRoot)); mode != 0 {
					if m.use(o.pointer, o.size, mode, c.site, c.title); mode.Changes() && len(o.block.children) < mostCellsCopied {
						m.forgetElements(o.pointer)
					}
				}
			}
			return nil
		}
	}
	m.branch(m.compare("==", m.ranks[own].number, c.args[root]), as(true), as(false))
	return true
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
