package heap_test

import (
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
)

type noObserver struct{}

func (noObserver) Stored(*heap.Block, heap.Value)        {}
func (noObserver) AssignedShape(*heap.Block) *heap.Shape { return nil }
func (noObserver) MaySetStreams(*heap.Block) bool        { return false }

func newHeap(t *testing.T) *heap.Heap {
	h := heap.New(noObserver{})
	t.Cleanup(h.Recycle)
	return h
}

func TestAStoreUnderAConditionLeavesAChoice(t *testing.T) {
	h := newHeap(t)
	cell, when := heap.Place{Block: h.NewRegion(0, heap.FreshState)}, h.Conds.Atom()
	h.Poke(cell, heap.Int(1))
	h.Guard = when
	h.Poke(cell, heap.Int(2))
	for guard, want := range map[cond.Cond]int64{when: 2, when.Not(): 1} {
		h.Guard = guard
		if got, known := heap.ConstantOf(h.Peek(cell)); !known || got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
	if h.Guard = cond.True; heap.Leaves(h.Peek(cell)) != 2 {
		t.Error("where both can hold, it is no choice")
	}
}

func TestComparisonsOfOneNumberImplyEachOther(t *testing.T) {
	h := newHeap(t)
	n := h.Unknown().Term
	upTo3, upTo7 := h.NotPositive(n.Plus(-3)), h.NotPositive(n.Plus(-7))
	if !h.Conds.Implies(upTo3, upTo7) || h.Conds.Implies(upTo7, upTo3) {
		t.Error("n <= 3 must imply n <= 7, and not the reverse")
	}
	if h.NotPositive(n.Scale(-1).Plus(4)) != upTo3.Not() {
		t.Error("n >= 4 is not the negation of n <= 3")
	}
}

func TestForgettingNumbersKeepsPointers(t *testing.T) {
	h := newHeap(t)
	object, buffer := h.NewRegion(0, heap.FreshState), heap.Pointer{Block: h.NewRegion(0, heap.FreshState)}
	count, data := heap.Place{Block: h.FieldOf(object, name.Of("count"))}, heap.Place{Block: h.FieldOf(object, name.Of("data"))}
	h.Poke(count, heap.Int(3))
	h.Poke(data, buffer)
	h.Forget(object, false)
	if _, known := heap.ConstantOf(h.Peek(count)); known || !heap.Same(h.Peek(data), buffer) {
		t.Error("the number must go and the pointer stay")
	}
	if h.Forget(object, true); heap.Same(h.Peek(data), buffer) {
		t.Error("the pointer outlived forgetting all")
	}
}

func TestOnlyTheEntryStateIsAskedAboutAndOnce(t *testing.T) {
	h := newHeap(t)
	h.Summarizing = true
	given := h.Peek(heap.Place{Block: h.NewRegion(0, heap.EntryState)})
	for _, v := range []heap.Value{given, given, h.Unknown(), heap.Int(4)} {
		h.AskValue(v, heap.AskNumber)
	}
	h.AskAbout(h.NewRegion(0, heap.FreshState), heap.AskMemory)
	if len(h.Questions) != 1 || h.Symbols[h.Questions[0].Symbol] != h.InfoOf(given) {
		t.Errorf("asked %v", h.Questions)
	}
}
