// Package spell finds how a function would write a stream, an event or a handle that an operation uses.
// The graph knows only which object it is, under the name that its creator gave it, or as the value that one caller passed.
package spell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// Point is a place in the text of an activation's function.
type Point struct {
	Frame  *graph.Frame
	Offset int32
}

// Before returns the place in a frame from which an operation is reached.
func Before(op *graph.Op, frame *graph.Frame) Point { return Point{frame, op.SiteIn(frame).Start} }

// DefaultStream is how the default stream is written.
const DefaultStream = "0"

// StreamOf returns an expression for an operation's stream at a point, or "".
func StreamOf(g *graph.Graph, op *graph.Op, at Point) string {
	if op.Stream == nil {
		return ""
	}
	text, byDefault := trace(op, cudaapi.Stream, at)
	switch {
	case text != "":
		return text
	case op.Stream.IsDefault() && byDefault:
		return DefaultStream // as in the call, it means what the compiler's flags make it
	case op.Turn != nil && strings.Contains(op.Stream.Name, "["):
		return "" // one element cannot stand for the streams of a loop, of which only some turns were followed
	}
	return Stream(g, op.Stream, at)
}

func defaultName(s *graph.Stream) string {
	if s.Kind == graph.PerThread {
		return "cudaStreamPerThread"
	}
	return DefaultStream
}

// Stream returns an expression for a stream at a point, or "". A function that was handed
// the default stream calls it by the name that it was handed under, since other callers pass others.
func Stream(g *graph.Graph, s *graph.Stream, at Point) string {
	if param := parameterFor(s, at.Frame); param != nil && Local(at.Frame.Code, at.Offset, param.Name) == param {
		return param.Name.String()
	}
	for _, op := range g.Ops[at.Frame.First:at.Frame.End] {
		if op.Stream != s || op.Turn != nil && strings.Contains(s.Name, "[") {
			continue
		}
		if text := Argument(op, cudaapi.Stream, at); text != "" {
			return text
		}
	}
	if !s.IsDefault() {
		return variable(s.Variable, at)
	}
	if at.Frame.GivenZero || slices.Contains(at.Frame.Given, s) {
		return ""
	}
	return defaultName(s)
}

// EventOf returns an expression for an operation's event at a point, or "".
func EventOf(op *graph.Op, at Point) string {
	if text := Argument(op, cudaapi.Event, at); text != "" || op.Turn != nil {
		return text
	}
	return variable(op.Event.Variable, at)
}

// Steady reports whether the call that made an operation names the same stream and event in the turn of a later one,
// and in the activation of a point. If it does not, as with streams[i], then its words are another stream's there.
func Steady(g *graph.Graph, op, later *graph.Op, at Point) bool {
	var first, end int
	for turn := later.Turn; turn != nil; turn = turn.Loop.Outer {
		if earlier := op.TurnOf(turn.Loop); earlier != nil && earlier != turn {
			first, end = turn.First, turn.End
		}
	}
	anotherCall := !op.Frame.Within(at.Frame)
	if anotherCall {
		first, end = at.Frame.First, at.Frame.End
	}
	same, differs := false, false
	for _, again := range g.Ops[first:end] {
		if again.Site == op.Site && again.Kind == op.Kind && (anotherCall || samePath(again.Frame, op.Frame)) {
			alike := again.Stream == op.Stream && again.Event == op.Event
			same, differs = same || alike, differs || !alike
		}
	}
	return same || !differs
}

// samePath reports whether two activations are of the same call, made by the same calls.
func samePath(a, b *graph.Frame) bool {
	for a != b && a.Depth == b.Depth && a.CallSite == b.CallSite {
		a, b = a.Parent, b.Parent
	}
	return a == b
}

// ownName matches a variable or its element. A member in a name that the analysis made up may be private.
var ownName = regexp.MustCompile(`^(\w+)(\[\d+\])*$`)

// variable returns the name of a stream or event if a local of the point's function holds it, or "".
func variable(v graph.Variable, at Point) string {
	if match := ownName.FindStringSubmatch(v.Name); match != nil && v.Owner == at.Frame && Local(at.Frame.Code, at.Offset, name.Of(match[1])) != nil {
		return v.Name
	}
	return ""
}

var streamTypes = name.SetOf("cudaStream_t", "CUstream", "hipStream_t")

// parameterFor returns the parameter that carries a stream, where plain parameters account for all that were given.
func parameterFor(s *graph.Stream, frame *graph.Frame) *ir.Var {
	params := slices.DeleteFunc(slices.Clone(frame.Code.Params), func(param *ir.Var) bool {
		t := param.Type
		for t != nil && t.Kind == ir.Reference {
			t = t.Elem
		}
		return t == nil || len(t.Path) == 0 || !streamTypes[t.Path[len(t.Path)-1].Name]
	})
	if i := slices.Index(frame.Given, s); i >= 0 && len(params) == len(frame.Given) && params[i].Name != 0 {
		return params[i]
	}
	return nil
}
