package flow

import (
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/cond"
)

// scratch is the memory that one run leaves to the next. Collecting it would cost a quarter of all time.
type scratch struct {
	conds       *cond.Space
	blockSlab   slab[block]
	symbolSlab  slab[symbolInfo]
	spareFrames []*frame
}

var scratches = sync.Pool{New: func() any { return &scratch{conds: cond.NewSpace()} }}

func takeScratch() *scratch {
	s, _ := scratches.Get().(*scratch)
	return s
}

func (s *scratch) recycle() {
	s.conds.Reset()
	s.blockSlab.reset()
	s.symbolSlab.reset()
	scratches.Put(s)
}

// Recycle lets a later run use this one's memory. The graph must not be used afterwards.
func (r *Result) Recycle() {
	r.recycle()
	r.Graph, r.scratch = nil, nil
}

const (
	chunkLength = 128
	keptChunks  = 256 // so that one huge root does not hold its memory for good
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

// newFrame returns an empty frame, which goes back through dropFrame.
func (s *scratch) newFrame() *frame {
	last := len(s.spareFrames) - 1
	if last < 0 {
		return &frame{}
	}
	f := s.spareFrames[last]
	s.spareFrames[last], s.spareFrames = nil, s.spareFrames[:last]
	return f
}

func (s *scratch) dropFrame(f *frame) {
	if f.captured {
		return
	}
	*f = frame{vars: variables{names: f.vars.names[:0], bound: emptied(f.vars.bound)}, objects: emptied(f.objects), temps: emptied(f.temps)}
	s.spareFrames = append(s.spareFrames, f)
}

// emptied clears all of a list's memory, so that it keeps nothing of an earlier run alive.
func emptied[T any](list []T) []T {
	const mostKept = 64
	if cap(list) > mostKept {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}
