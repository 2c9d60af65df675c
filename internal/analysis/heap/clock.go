package heap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

func (h *Heap) ClockOf(v Value) *graph.Op {
	var info SymbolInfo
	switch v := v.(type) {
	case Integer:
		h.inherit(&info, v.Term)
	case Pointer:
		return v.Block.Clock
	case Place:
		return h.ClockOf(h.ClockIn(v))
	}
	return info.clock
}

// ClockIn returns a value that stands for the clock reading that an object holds, if any.
func (h *Heap) ClockIn(p Place) Value {
	node := h.Node(p)
	if i, ok := node.Val.(Integer); ok && node.Clock == nil {
		return i
	}
	return Pointer{Block: node}
}

// PairClocks notes that two readings of a clock are used together, and reports whether they are.
func (h *Heap) PairClocks(a, b Value) bool {
	start, stop := h.ClockOf(a), h.ClockOf(b)
	if start == nil && stop != nil {
		h.askClock(a)
	} else if start != nil && stop == nil {
		h.askClock(b)
	}
	if start == nil || stop == nil || start == stop {
		return false
	}
	if start.Index > stop.Index {
		start, stop = stop, start
	}
	if start.Frame != nil && !slices.Contains(stop.Starts, start) {
		stop.Starts = append(stop.Starts, start)
	}
	return true
}

func (h *Heap) askClock(v Value) {
	switch v := v.(type) {
	case Integer:
		h.AskValue(v, AskClock)
	case Pointer:
		h.AskAbout(v.Block, AskClock)
	case Place:
		h.askClock(h.ClockIn(v))
	}
}

func (h *Heap) ClockValue(reading *graph.Op) Integer {
	return Integer{Term: h.NewSymbol(SymbolInfo{clock: reading}).Term()}
}
