// Package name interns identifiers, so that tokens and IR hold four bytes in place of a string.
package name

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// ID stands for a string. IDs differ between runs, so nothing may be ordered by them. The zero ID is "".
type ID uint32

const (
	shardCount = 64
	pageSize   = 1 << 14
)

var (
	seed   = maphash.MakeSeed()
	shards [shardCount]struct {
		sync.Mutex
		ids map[string]ID
	}
	pages [1 << 14]atomic.Pointer[[pageSize]string]
	last  atomic.Uint32
)

// Of returns the ID of s.
func Of(s string) ID { return OfBytes([]byte(s)) }

// OfBytes returns the ID of b.
func OfBytes(b []byte) ID {
	if len(b) == 0 {
		return 0
	}
	shard := &shards[maphash.Bytes(seed, b)%shardCount]
	shard.Lock()
	defer shard.Unlock()
	if id, ok := shard.ids[string(b)]; ok {
		return id
	}
	if shard.ids == nil {
		shard.ids = map[string]ID{}
	}
	id, s := ID(last.Add(1)), string(b)
	page := &pages[id/pageSize]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new([pageSize]string))
	}
	page.Load()[id%pageSize] = s
	shard.ids[s] = id
	return id
}

func (id ID) String() string {
	if id == 0 {
		return ""
	}
	return pages[id/pageSize].Load()[id%pageSize]
}

// Set is a set of names.
type Set map[ID]bool

// SetOf returns the set of the given words.
func SetOf(words ...string) Set {
	set := make(Set, len(words))
	for _, word := range words {
		set[Of(word)] = true
	}
	return set
}

// Keyed turns a table keyed by words into one keyed by their IDs.
func Keyed[V any](table map[string]V) map[ID]V {
	keyed := make(map[ID]V, len(table))
	for word, v := range table {
		keyed[Of(word)] = v
	}
	return keyed
}
