package heap

import "sync"

const chunkLength = 128

var spareBlocks, spareSymbols sync.Pool

// slab hands out zeroed values, many to an allocation.
type slab[T any] struct {
	chunks []*[chunkLength]T
	used   int
	spare  *sync.Pool // of zeroed chunks, which all runs share
}

func (s *slab[T]) next() *T {
	if s.used == len(s.chunks)*chunkLength {
		chunk, ok := s.spare.Get().(*[chunkLength]T)
		if !ok {
			chunk = new([chunkLength]T)
		}
		s.chunks = append(s.chunks, chunk)
	}
	s.used++
	return &s.chunks[(s.used-1)/chunkLength][(s.used-1)%chunkLength]
}

func (s *slab[T]) reset() {
	for i, chunk := range s.chunks {
		clear(chunk[:min(s.used-i*chunkLength, chunkLength)])
		s.spare.Put(chunk)
	}
	s.chunks, s.used = emptied(s.chunks), 0
}

// emptied keeps a list's memory for another run, unless it is so large that few runs would need it.
func emptied[T any](list []T) []T {
	const mostKept = 1 << 13
	if cap(list) > mostKept {
		return nil
	}
	clear(list)
	return list[:0]
}

// cleared is emptied for a map, which is slow to clear if it has ever been large.
func cleared[K comparable, V any](table map[K]V) map[K]V {
	const mostKept = 1 << 8
	if table == nil || len(table) > mostKept {
		return map[K]V{}
	}
	clear(table)
	return table
}
