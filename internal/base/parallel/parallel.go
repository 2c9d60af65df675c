// Package parallel spreads work over the cores, and shares what it computes.
package parallel

import (
	"runtime"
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

// Each calls do for every item, on all cores. A panic in one call is raised again in the caller.
func Each[T any](items []T, do func(int, T)) {
	var next atomic.Int64
	var group sync.WaitGroup
	var once sync.Once
	var fault any
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					once.Do(func() { fault = r })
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
