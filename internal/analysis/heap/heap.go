// Package heap holds the values and the memory of one symbolic run.
//
// Integers are sums of products of symbols, and a pointer is a region and an offset. A store under a condition
// leaves a choice between the new value and the old, which a later use resolves if it can.
package heap

import (
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Heap is the memory of one run, with the condition under which the current code runs.
type Heap struct {
	*scratch
	symbolTable
	logic
	inputs

	Guard cond.Cond // the condition under which the current code runs
	Alive cond.Cond // the paths that have not ended in an exit or a throw

	Device          *DeviceRun // set while device code or a callback runs
	Learning        bool       // the run only learns what fields and globals are assigned
	Summarizing     bool       // the run's entry state stands for that of every caller
	PrefersInlining bool       // the run used state that a summary cannot carry, such as an earlier reading of a clock
	HasWaited       bool
	HasWaitedForAll bool // code that was not followed may have, so nothing that a caller has queued can race any more
	Questions       []Question
	Blocks          int             // counts the blocks, streams and events that have been made
	Steps           int             // counts the work done
	Inherited       []*graph.Stream // those of a known kind that were made before the run
	existence       map[Value]cond.Cond
	observer        StoreObserver
	blockOf         map[*graph.Buffer]*Block
}

// StoreObserver is what a heap needs from the code that runs on it.
type StoreObserver interface {
	// Stored is told of each store of a scalar.
	Stored(cell *Block, v Value)
	// AssignedShape returns what a field or global is ever assigned, or nil.
	AssignedShape(cell *Block) *Shape
	// MaySetStreams reports whether any code may give a stream to the library handle that a field or global holds.
	MaySetStreams(cell *Block) bool
}

// New returns an empty heap, which goes back through recycle.
func New(observer StoreObserver) *Heap {
	s, _ := scratches.Get().(*scratch)
	return &Heap{
		scratch: s, observer: observer, existence: map[Value]cond.Cond{},
		symbolTable: symbolTable{infos: &s.symbolSlab, Symbols: []*SymbolInfo{{}}, derived: map[derivation]linear.Symbol{}, lengths: map[*sema.Constant]linear.Term{}},
		logic:       logic{thresholds: map[linear.Key][]threshold{}, bounds: map[linear.Key][]bound{}},
	}
}

// scratch is the memory that one run leaves to the next. Collecting it would cost a quarter of all time.
type scratch struct {
	Conds      *cond.Space
	blockSlab  slab[Block]
	symbolSlab slab[SymbolInfo]
}

var scratches = sync.Pool{New: func() any { return &scratch{Conds: cond.NewSpace()} }}

// Recycle lets a later run use this one's memory. Its blocks and conditions must not be used afterwards.
func (h *Heap) Recycle() {
	h.Conds.Reset()
	h.blockSlab.reset()
	h.symbolSlab.reset()
	scratches.Put(h.scratch)
	h.scratch = nil
}

const (
	chunkLength = 128
	keptChunks  = 16 // so that one huge root does not hold its memory for good
)

// slab hands out zeroed values, many to an allocation.
type slab[T any] struct {
	chunks []*[chunkLength]T
	used   int
}

func (s *slab[T]) next() *T {
	if s.used == len(s.chunks)*chunkLength {
		s.chunks = append(s.chunks, new([chunkLength]T))
	}
	s.used++
	return &s.chunks[(s.used-1)/chunkLength][(s.used-1)%chunkLength]
}

func (s *slab[T]) reset() {
	kept := min(len(s.chunks), keptChunks)
	clear(s.chunks[kept:])
	s.chunks = s.chunks[:kept]
	for i, chunk := range s.chunks {
		clear(chunk[:min(max(s.used-i*chunkLength, 0), chunkLength)])
	}
	s.used = 0
}
