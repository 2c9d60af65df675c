// Package stall finds where a stream graph loses time, and why. It schedules each loop, and each stretch of code
// between two drains of the device, as written and with the remedies that apply. The gain decides the level.
package stall

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// Kind is a reason for lost time. Each has one remedy.
type Kind uint8

// The kinds, from the smallest remedy to the largest.
const (
	EarlyUse   Kind = iota // the host uses a turn's result before it queues the next turn: use it later
	Wait                   // the host waits sooner than the data needs: wait later
	Allocation             // each turn allocates and frees the same memory: do so once
	Pageable               // copies go through pageable memory: pin it
	Barrier                // default-stream work separates other streams: queue it in one of them
	Serial                 // copies block, or share the kernels' stream: give them streams and buffers of their own
)

var changeOf = [...]overlap.Change{
	EarlyUse: overlap.Remove, Wait: overlap.Remove, Allocation: overlap.Remove, Pageable: overlap.Pin, Barrier: overlap.Unblock,
	Serial: overlap.Pin | overlap.Unblock | overlap.Split,
}

// Cause is the calls that lose time for one reason.
type Cause struct {
	Kind  Kind
	Calls []*graph.Op // one operation for each call to blame, the chief one first

	changes map[*graph.Op]overlap.Change
}

// Stall is a piece of code that remedies make faster.
type Stall struct {
	Loop       *graph.Loop // nil for a stretch that is not one loop
	Causes     []Cause     // those that the gain needs, the leading one first
	Level      finding.Level
	Now, After overlap.Micros
	Guesses    overlap.Guesses
	Overlaps   bool      // the remedies let engines, streams or devices work at once, rather than only sparing calls
	Devices    bool      // its work is on several devices
	HasStreams bool      // its work is already spread over streams
	Stalled    *graph.Op // the first work that the leading cause holds up; may be nil

	frame *graph.Frame
}

// Site returns the line at which to report one of the stall's calls, and its function: the innermost that holds both the
// call and the work around it. That keeps a finding out of allocators and accessors, which other code uses too.
func (s *Stall) Site(op *graph.Op) (source.Span, *graph.Frame) {
	_, own := op.UserSite()
	frame := own
	for frame.Parent != nil && frame.Depth > s.frame.Depth {
		frame = frame.Parent
	}
	return op.SiteIn(frame), frame
}

// Has reports whether a cause of some kind is among the stall's.
func (s *Stall) Has(kind Kind) bool {
	return slices.ContainsFunc(s.Causes, func(c Cause) bool { return c.Kind == kind })
}

// Gain returns the share of the time that the remedies save.
func (s *Stall) Gain() float64 { return float64(1 - s.After/s.Now) }

// Find returns the stalls of a graph, at most one for each loop and stretch. No call is blamed in two warnings.
func Find(g *graph.Graph, model overlap.Model, heat *Heat) []*Stall {
	f := finder{Graph: g, model: model, heat: heat, blamed: map[call]finding.Level{}}
	var stalls []*Stall
	for _, r := range slices.Concat(f.loops(), f.stretches()) {
		s := f.judge(r)
		if s == nil || f.blamed[callOf(s.Causes[0].Calls[0])] >= s.Level {
			continue
		}
		for _, cause := range s.Causes {
			for op := range cause.changes {
				f.blamed[callOf(op)] = max(f.blamed[callOf(op)], s.Level)
			}
		}
		stalls = append(stalls, s)
	}
	return stalls
}

type finder struct {
	*graph.Graph
	model  overlap.Model
	heat   *Heat
	blamed map[call]finding.Level
}

// call identifies a line of code across turns.
type call struct{ own, user source.Span }

func callOf(op *graph.Op) call {
	user, _ := op.UserSite()
	return call{op.Site, user}
}

// AddChanges adds what the remedies do to the graph, in every execution of the stall's loop.
func (s *Stall) AddChanges(g *graph.Graph, changes map[*graph.Op]overlap.Change) {
	byCall := map[call]overlap.Change{}
	for _, cause := range s.Causes {
		for op, change := range cause.changes {
			changes[op] |= change
			byCall[callOf(op)] |= change
		}
	}
	if s.Loop == nil {
		return
	}
	for _, op := range g.Ops {
		for turn := op.Turn; turn != nil; turn = turn.Loop.Outer {
			if change := byCall[callOf(op)]; change != 0 && turn.Loop.Site == s.Loop.Site {
				changes[op] |= change
			}
		}
	}
}
