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

// Order says which of the program's orders a schedule keeps.
type Order uint8

// The orders.
const (
	AsWritten      Order = iota
	StreamsAndData       // the default stream is no barrier, and copies do not hold the host
	DataOnly             // there are streams enough, and host memory is pinned
)

// Variant is a part of a graph, as written or after a remedy.
type Variant struct {
	First, End int // the operations Graph.Ops[First:End]
	Order      Order
	Without    func(*graph.Op) bool // operations that are taken out; may be nil
}

// Schedule predicts the whole graph as it is written.
func (m Model) Schedule(g *graph.Graph) *Schedule {
	return m.Try(g, Variant{End: len(g.Ops)})
}

// Try predicts a part of a graph, started on an idle device.
func (m Model) Try(g *graph.Graph, v Variant) *Schedule {
	s := plan(m, g, v)
	simulate(s.Steps, s.Profile)
	s.extrapolate(g, v)
	s.summarize()
	return s
}
