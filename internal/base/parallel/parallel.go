// Package parallel spreads work over the cores, and shares what it computes.
package parallel

import (
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// Memo computes each key's value once, and is safe for concurrent use.
type Memo[K comparable, V any] struct{ entries sync.Map }

// Get returns the value of key. A second caller waits while the first computes it.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	value, _ := entry.(func() V)
	return value()
}

// All returns what is known. Nothing may be being computed.
func (m *Memo[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		m.entries.Range(func(stored, _ any) bool {
			key, _ := stored.(K)
			return yield(key, m.Get(key, nil))
		})
	}
}

// DeleteFunc forgets the chosen keys, and returns them with their values. Nothing may be being computed.
func (m *Memo[K, V]) DeleteFunc(chosen func(K) bool) map[K]V {
	deleted := map[K]V{}
	for stored := range m.entries.Range {
		if key, _ := stored.(K); chosen(key) {
			deleted[key] = m.Get(key, nil)
			m.entries.Delete(key)
		}
	}
	return deleted
}

// Fault is a panic of another goroutine, whose stack would otherwise be lost.
type Fault struct {
	Text  string
	Stack []byte
}

func (f *Fault) String() string { return f.Text }

// Each calls do for every item, on all cores. A panic in one call is raised again in the caller, as a *Fault.
func Each[T any](items []T, do func(int, T)) {
	var next atomic.Int64
	var group sync.WaitGroup
	var once sync.Once
	var fault *Fault
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					once.Do(func() { fault = &Fault{fmt.Sprint(r), debug.Stack()} })
				}
			}()
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				do(i, items[i])
			}
		})
	}
	if group.Wait(); fault != nil {
		panic(fault)
	}
}

const shardCount = 32

var seed = maphash.MakeSeed()

// Table is a map that is safe for concurrent use. Unlike a Memo it never waits, so a value may be made from other
// values of the same table; two callers may then both make one, and the first to be put in stands.
type Table[K comparable, V any] struct {
	shards [shardCount]struct {
		sync.Mutex
		entries map[K]V
	}
}

// Get returns the value of key, if it has one.
func (t *Table[K, V]) Get(key K) (V, bool) {
	shard := &t.shards[maphash.Comparable(seed, key)%shardCount]
	shard.Lock()
	value, ok := shard.entries[key]
	shard.Unlock()
	return value, ok
}

// Values returns what the table holds. Nothing may be put in meanwhile.
func (t *Table[K, V]) Values() (values []V) {
	for i := range t.shards {
		values = slices.AppendSeq(values, maps.Values(t.shards[i].entries))
	}
	return values
}

// Put gives key a value unless it has one, and returns the value that stands.
func (t *Table[K, V]) Put(key K, value V) V {
	shard := &t.shards[maphash.Comparable(seed, key)%shardCount]
	shard.Lock()
	defer shard.Unlock()
	if first, ok := shard.entries[key]; ok {
		return first
	}
	if shard.entries == nil {
		shard.entries = map[K]V{}
	}
	shard.entries[key] = value
	return value
}
