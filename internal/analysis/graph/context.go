package graph

import (
	"strings"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// Frame is one activation of a function.
type Frame struct {
	Parent    *Frame
	Depth     int
	Function  string // with its class, if it has one
	Code      *ir.Function
	CallSite  source.Span // in the parent; a destructor's is the end of the scope
	Call      *ir.Call    // nil for the root and for implicit calls
	Thin      bool        // the function only forwards to one call
	Lambda    bool
	Abridged  bool      // of its operations, only those that its caller can meet are here
	Given     []*Stream // the streams that its parameters carry
	GivenZero bool      // it has a stream parameter, and was passed the default stream
	Torch     bool      // it takes PyTorch tensors, so the current stream is the one to use
	HIP       bool      // it calls HIP, or takes one of its streams
	First     int       // its operations are Graph.Ops[First:End]
	End       int
}

// Within reports whether f is outer, or was called from it.
func (f *Frame) Within(outer *Frame) bool {
	for f != nil && f.Depth > outer.Depth {
		f = f.Parent
	}
	return f == outer
}

// CallsItselfAsync reports whether the function's name says that it leaves the wait to its callers.
func (f *Frame) CallsItselfAsync() bool {
	return strings.Contains(strings.ToLower(f.Function), "async")
}

// CommonFrame returns the innermost activation that holds both a and b.
func CommonFrame(a, b *Frame) *Frame {
	for a != b {
		if a.Depth > b.Depth {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	return a
}

// SiteIn returns the place in frame, which must hold the operation, from which the operation is reached.
func (op *Op) SiteIn(frame *Frame) source.Span {
	site := op.Site
	for f := op.Frame; f != frame; f = f.Parent {
		site = f.CallSite
	}
	return site
}

// UnknownTrips is the trip count of a loop whose bound is not known.
const UnknownTrips = -1

// Loop is one execution of a loop, of which only some turns may have been followed.
type Loop struct {
	Site    source.Span
	Frame   *Frame
	Outer   *Turn
	Trips   int64    // the real count, or UnknownTrips
	Counted bool     // a comparison with a bound ends it, rather than a flag or a break
	Turns   []*Turn  // those that were followed; a gap in their numbers stands for turns like the ones before it
	Inputs  []string // the variables that an unknown count is computed from
}

// Turn is one pass through a loop's body.
type Turn struct {
	Loop       *Loop
	Number     int64 // from 0, in real turns
	First, End int   // its operations are Graph.Ops[First:End]
}

// TurnOf returns the turn of loop in which the operation runs, or nil.
func (op *Op) TurnOf(loop *Loop) *Turn {
	turn := op.Turn
	for turn != nil && turn.Loop != loop {
		turn = turn.Loop.Outer
	}
	return turn
}

// IsAbridged reports whether the operation is one of those that stand for a longer trace.
func (op *Op) IsAbridged() bool {
	f := op.Frame
	for f != nil && !f.Abridged {
		f = f.Parent
	}
	return f != nil
}
