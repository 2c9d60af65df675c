package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	memoryCeiling = 450 << 20
	firstPercent  = 1600 // no collection under 64 MB, which is all that a small project takes
	laterPercent  = 400
)

func startCollector() {
	debug.SetGCPercent(firstPercent)
	paceAfterNextCollection()
}

func paceAfterNextCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}

// paceCollector lets a small heap grow freely, since a run is short, and a large one only as far as the ceiling.
// That rises for a project that needs more, where the collector would otherwise thrash.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(laterPercent)
	debug.SetMemoryLimit(max(memoryCeiling, int64(live[0].Value.Uint64())*7/4)) // also returns free pages to the system
	paceAfterNextCollection()
}
