package overlap

import (
	"cmp"
	"math"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// Engine is what a step keeps busy.
type Engine uint8

// The engines.
const (
	NoEngine Engine = iota // a place in a stream that takes no time, such as an event
	Host
	Upload
	Compute
	Download
	Transfer // the one copy engine of a device that has no other
)

func (e Engine) String() string {
	return [...]string{"none", "host", "upload", "compute", "download", "copy"}[e]
}

// EngineOf returns the engine that a piece of work needs on a device with one for each direction.
func EngineOf(op *graph.Op) Engine {
	switch {
	case !op.IsWork(), op.Kind == graph.Copy && op.Direction == graph.HostToHost:
		return NoEngine
	case op.Kind == graph.Copy && op.Direction == graph.HostToDevice:
		return Upload
	case op.Kind == graph.Copy && op.Direction == graph.DeviceToHost:
		return Download
	}
	return Compute
}

// Unit is one engine of one device.
type Unit struct {
	Device int // as in graph.Op
	Engine Engine
	lane   int // tells apart the streams whose kernels are taken to run side by side
}

// Hold is the way in which one step holds up another.
type Hold uint8

// The ways.
const (
	ByEdge    Hold = iota // an edge of the graph
	ByIssue               // the host makes its calls in order, and work starts after its call
	ByEngine              // the engine was busy with the other step
	ByData                // they share memory
	ByStaging             // the host copies pageable memory through the driver's buffer
)

// Link names a step that must end before another starts.
type Link struct {
	From *Step
	Hold Hold
	Why  graph.Reason // for ByEdge
}

func (l Link) String() string {
	if l.Hold == ByEdge {
		return l.Why.String()
	}
	return [...]string{ByIssue: "order of calls", ByEngine: "engine busy", ByData: "shared data", ByStaging: "pageable memory"}[l.Hold]
}

// Step is a stretch of time: a call on the host, the wait in that call, or the work that it queues.
type Step struct {
	Op *graph.Op
	Unit
	Start, End Micros
	Waiting    bool // the host is held until the steps in After have ended
	Guessed    bool // its size or its kernel's time is not known
	Critical   bool // it lies on the chain of causes that ends with the last work
	Split      bool // a remedy has taken the copy out of its stream
	After      []Link
	Cause      Link // what it waited for last; From is nil for the first step

	issuer *graph.Op // Op, or the launch of the graph that holds it
	length Micros    // on an engine of its own
	demand float64   // the share of the link that it would use alone
	progress
}

// IsWork reports whether the step keeps one of a device's engines busy.
func (s *Step) IsWork() bool { return s.Engine > Host }

// Idle is a time in which an engine has nothing to do, between two pieces of work.
type Idle struct {
	Start, End Micros
	Next       *Step
	Cause      Link // the work that Next waited for, or the wait that kept the host from issuing it
}

// Repeat stands for the turns of a loop that were not followed, and are taken to go like those before them.
type Repeat struct {
	Loop       *graph.Loop
	Turns      int64
	Start, End Micros
}

// Schedule is a prediction. Time 0 is the start of the first copy or kernel.
type Schedule struct {
	Profile *Profile
	Steps   []*Step // in the order of issue
	Repeats []Repeat
	Total   Micros // until the end of the last copy or kernel
	Guesses Guesses
}

// summarize sets the origin, the total and the critical path.
func (s *Schedule) summarize() {
	origin := Micros(math.Inf(1))
	var last *Step
	for _, step := range s.Steps {
		if step.IsWork() {
			origin = min(origin, step.Start)
			if last == nil || step.End >= last.End {
				last = step
			}
		}
	}
	if last == nil {
		return
	}
	for _, step := range s.Steps {
		step.Start, step.End = step.Start-origin, step.End-origin
	}
	s.Total = last.End
	for i := range s.Repeats {
		r := &s.Repeats[i]
		r.Start, r.End = r.Start-origin, r.End-origin
		s.Total = max(s.Total, r.End)
	}
	for step := last; step != nil; step = step.Cause.From {
		step.Critical = true
	}
}

// Idles returns the gaps on each engine that are longer than a hand-over between engines.
func (s *Schedule) Idles() []Idle {
	work := slices.DeleteFunc(slices.Clone(s.Steps), func(step *Step) bool { return !step.IsWork() })
	slices.SortStableFunc(work, func(a, b *Step) int { return cmp.Compare(a.Start, b.Start) })
	var idles []Idle
	freeAt, repeats := map[Unit]Micros{}, s.Repeats
	repeatedUntil := Micros(0)
	for _, step := range work {
		for len(repeats) > 0 && repeats[0].Start < step.Start {
			repeatedUntil, repeats = repeats[0].End, repeats[1:]
		}
		since, used := freeAt[step.Unit]
		if since = max(since, repeatedUntil); used && step.Start-since > 2*s.Profile.Latency() {
			idles = append(idles, Idle{since, step.Start, step, rootCause(step, since)})
		}
		freeAt[step.Unit] = step.End
	}
	return idles
}

// rootCause follows a step's causes past events and quick calls, to the work or the wait that ended after since.
func rootCause(step *Step, since Micros) Link {
	cause := step.Cause
	for at := cause.From; at != nil && at.End > since; at = at.Cause.From {
		switch {
		case at.IsWork(), at.Waiting:
			return Link{at, cause.Hold, cause.Why}
		case at.Engine == NoEngine && (at.Cause.Hold != ByEdge || at.Cause.Why != graph.StreamOrder):
			cause = at.Cause
		}
	}
	return step.Cause
}

// Chunked returns the least time that the work approaches when it is cut into many chunks: that of the busiest
// engine, with the two directions slowing each other.
func (s *Schedule) Chunked() Micros {
	return s.leastTime(s.Steps)
}

// leastTime returns the time under which no order of some steps can get.
func (s *Schedule) leastTime(steps []*Step) (least Micros) {
	busy, onLink := map[Unit]Micros{}, map[Unit]Micros{}
	for _, step := range steps {
		if step.IsWork() {
			busy[step.Unit] += step.length
			onLink[step.Unit] += step.length * Micros(step.demand)
		}
	}
	for unit, time := range busy {
		up, down := onLink[Unit{Device: unit.Device, Engine: Upload}], onLink[Unit{Device: unit.Device, Engine: Download}]
		least = max(least, time, max(up, down)+min(up, down)*Micros(s.Profile.linkSlowdown()-1))
	}
	return least
}
