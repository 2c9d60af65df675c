// Package overlap predicts when each operation of a stream graph runs on a device's engines.
package overlap

import (
	"strings"
	"time"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// Model is what the source cannot tell: the device, and how long kernels take. The zero Model is an H100.
type Model struct {
	Profile     *Profile
	KernelTimes map[string]time.Duration // by the name of a kernel or library call
}

// Device returns the profile in use.
func (m Model) Device() *Profile {
	if m.Profile == nil {
		return defaultProfile()
	}
	return m.Profile
}

// KernelNames returns the names under which a kernel's time can be given: with or without template arguments and namespaces.
func KernelNames(kernel string) []string {
	plain, _, _ := strings.Cut(kernel, "<")
	return []string{kernel, plain, plain[strings.LastIndexByte(plain, ':')+1:]}
}

// KernelTime returns the time given for a kernel.
func (m Model) KernelTime(kernel string) (Micros, bool) {
	for _, name := range KernelNames(kernel) {
		if d, ok := m.KernelTimes[name]; ok {
			return MicrosOf(d), true
		}
	}
	return 0, false
}

// Change is a set of things that a remedy does to one call.
type Change uint8

// The changes. Whatever order they take away, a schedule keeps that which the data needs.
const (
	Pin     Change = 1 << iota // the copy's host memory is pinned
	Remove                     // the wait is deleted, or the allocation or release leaves its loop
	Unblock                    // the work neither holds the host nor acts as the default stream's barrier
	Split                      // the copy leaves its stream, and has a second buffer on the device
)

// Variant is a part of a graph, as written or after a remedy.
type Variant struct {
	First, End int // the operations Graph.Ops[First:End]
	Changes    map[*graph.Op]Change
	Without    func(*graph.Op) bool // operations that are taken out with nothing in their place; may be nil

	// Judging settles what is unknown as the code's author would: host memory is pinned, a wait under a condition of its
	// own is skipped, and code that was not followed does wait. Where there is no sizeable copy to overlap, streams are
	// there to run kernels side by side, and do. A loop of unknown length has ManyTurns.
	Judging bool
}

// ManyTurns is the length of a loop whose bound is not known, in a judgement.
const ManyTurns = 50

// Schedule predicts the whole graph as it is written.
func (m Model) Schedule(g *graph.Graph) *Schedule {
	return m.Try(g, Variant{End: len(g.Ops)})
}

// Try predicts a part of a graph, started on an idle device.
func (m Model) Try(g *graph.Graph, v Variant) *Schedule {
	s := plan(m, g, v)
	simulate(s.Steps, s.Profile)
	s.extrapolate(g, v)
	s.guessCounts(g, v)
	s.summarize()
	return s
}
