package heap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// A summary is made from a run that knows nothing of its entry state. Most of what a caller knows can be
// substituted afterwards. Where the run itself would have gone differently, it notes a question, and a
// caller that knows the answer gets a summary made for that answer.

// Topic is a set of things that a run wanted to know about its entry state.
type Topic uint16

// The topics.
const (
	AskNumber   Topic = 1 << iota // of a symbol: the constant that it is, as for the bound of a loop
	AskCallee                     // of a symbol: the function that it is
	AskHandle                     // of a symbol: whether it is a stream, event or library handle, and of which sort
	AskIdentity                   // of a symbol: the very stream or graph that it is
	AskExposed                    // of a region: whether queued work has used it
	AskMemory                     // of a region: its kind of memory
	AskContents                   // of a region: the pointers that it holds
	AskReach                      // of a region: whether it leads to memory that host and queued work share
	AskHandles                    // of a region or symbol: whether it is, or leads to, a stream or event
	AskClass                      // of a cell: the dynamic type of its object
	AskClock                      // of a symbol or cell: whether it is a reading of a clock
)

// Question is about a symbol or a block.
type Question struct {
	Topic     Topic
	Symbol    linear.Symbol
	Block     *Block
	AfterWait bool // the host had waited for something by then
}

// AskAbout notes a question about a block of the entry state.
func (h *Heap) AskAbout(b *Block, topic Topic) {
	if !h.Summarizing || h.HasWaitedForAll && topic&(AskExposed|AskReach|AskHandles) != 0 {
		return
	}
	if topic&(AskExposed|AskMemory) != 0 {
		b = b.Root()
	}
	if b.Asked&topic == 0 && b.Origin == EntryState {
		b.Asked |= topic
		h.Questions = append(h.Questions, Question{Topic: topic, Block: b, AfterWait: h.HasWaited})
	}
}

// AsksOnly reports whether all the run's questions are on some topics.
func (h *Heap) AsksOnly(topics Topic) bool {
	return !slices.ContainsFunc(h.Questions, func(q Question) bool { return q.Topic&topics == 0 })
}

// AskValue notes a question about each symbol of the entry state that a value is made from.
func (h *Heap) AskValue(v Value, topic Topic) {
	if !h.Summarizing || h.HasWaitedForAll && topic == AskHandles {
		return
	}
	Alternatives(v, func(v Value) {
		switch v := v.(type) {
		case Integer:
			h.askTerm(v.Term, topic, 0)
		case Pointer:
			if v.Block.address != 0 && topic != AskNumber {
				h.askTerm(v.Block.address.Term(), topic, 0)
			}
		}
	})
}

func (h *Heap) askTerm(t linear.Term, topic Topic, depth int) {
	for _, part := range t.Parts {
		for _, s := range h.factorsOf(part.Symbol) {
			switch info := h.Symbols[s]; {
			case info.Asked&topic != 0:
			case info.AtEntry:
				info.Asked |= topic
				h.Questions = append(h.Questions, Question{Topic: topic, Symbol: s})
			case topic&(AskNumber|AskClock) != 0 && depth < mostSampleDepth:
				h.askTerm(info.left, topic, depth+1)
				h.askTerm(info.right, topic, depth+1)
			}
		}
	}
}

// AskReachable notes a question about each object or buffer of the entry state that a value leads to.
func (h *Heap) AskReachable(v Value, topic Topic) {
	if !h.Summarizing {
		return
	}
	h.Reachable(v, MostReach-1, func(v Value) {
		switch v := v.(type) {
		case Pointer:
			h.AskAbout(v.Block, topic)
		case Place:
			if v.Type.Is(sema.Pointer) {
				h.AskReachable(h.Peek(v), topic)
			} else if !v.Type.IsNumber() {
				h.AskAbout(v.Block, topic)
			}
		}
	})
}

// ReachesShared reports whether a place leads to host memory that queued work is using.
func (h *Heap) ReachesShared(p Place, inUse func(*Block) bool) (reaches bool) {
	shared := func(b *Block) bool { return b.LeadsToShared || b.IsExposed() && inUse(b) }
	h.Reachable(p, 0, func(v Value) {
		switch v := h.AsHandle(v).(type) {
		case Pointer:
			reaches = reaches || shared(v.Block)
		case Place:
			reaches = reaches || shared(v.Block)
		}
	})
	return reaches
}

// ReachesHandles reports whether a place leads to a stream, an event or a library handle.
func (h *Heap) ReachesHandles(p Place) (reaches bool) {
	h.Reachable(p, 0, func(v Value) {
		switch v := h.AsHandle(v).(type) {
		case Stream, Event, *Handle:
			reaches = true
		case Pointer:
			reaches = reaches || v.Block.LeadsToHandles
		case Place:
			reaches = reaches || v.Block.LeadsToHandles
		}
	})
	return reaches
}
