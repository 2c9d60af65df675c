package propose

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
)

// point is a place between statements.
type point struct {
	frame *graph.Frame
	next  *rewrite.Statement // the statement that it is beside
	after bool
}

func (at point) offset() int32 {
	if at.after {
		return at.next.Span().End
	}
	return at.next.Span().Start
}

func (at point) insert(lines ...string) []finding.Edit {
	if at.after {
		return at.next.After(lines...)
	}
	return at.next.Before(lines...)
}

func (at point) place() spell.Point { return spell.Point{Frame: at.frame, Offset: at.offset()} }

// streamOf returns an expression for an operation's stream at a point, or "".
func (p *proposer) streamOf(op *graph.Op, at point) string {
	text := spell.StreamOf(p.Graph, op, at.place())
	if text == spell.DefaultStream && op.Stream.Kind == graph.Legacy && p.unit.PerThreadStream {
		return "cudaStreamLegacy"
	}
	return text
}

// statementOf returns the statement of a frame from which an operation is reached, or nil.
func (p *proposer) statementOf(op *graph.Op, frame *graph.Frame) *rewrite.Statement {
	if body, site := p.body(frame), op.SiteIn(frame); body != nil && site.File == frame.Code.File && body.Holds(site.Start) {
		return body.At(site.Start)
	}
	return nil
}

// pointsBefore returns the places for a wait between two operations, the latest first. They are in the function that
// leads to both, or else in one on the way to the later that deals with CUDA itself: a general helper has other callers.
// Unless inLoops is set, they are outside the loops that only the later one is in.
func (p *proposer) pointsBefore(earlier, later *graph.Op, inLoops bool) []point {
	common := graph.CommonFrame(earlier.Frame, later.Frame)
	var inner []point
	for f := later.Frame; f != common; f = f.Parent {
		if spell.SameClass(f, earlier.Frame) || !f.Thin && p.callsCUDA(f) {
			inner = append(p.pointsIn(f, later, -1, inLoops), inner...)
		}
	}
	return append(p.pointsIn(common, later, earlier.SiteIn(common).Start, inLoops), inner...)
}

func (p *proposer) callsCUDA(frame *graph.Frame) bool {
	return slices.ContainsFunc(p.Ops[frame.First:frame.End], func(op *graph.Op) bool { return op.Frame == frame && op.Queued() })
}

// pointsIn returns the innermost and the outermost place before an operation and after an offset.
func (p *proposer) pointsIn(frame *graph.Frame, later *graph.Op, earlier int32, inLoops bool) []point {
	statement := p.statementOf(later, frame)
	if statement == nil {
		return nil
	}
	if statement.Kind == rewrite.Block {
		return endOf(frame, statement) // a destructor runs at the closing brace
	}
	var points []point
	for s := statement; s.Parent != nil && (s == statement || !s.Holds(earlier)); s = s.Parent {
		// The other arms of an if constexpr were not analysed, and most likely need the wait too.
		perType := s.StartsWith("if", "constexpr")
		// Under a pragma, other threads or another device may run it, with variables of their own.
		if (s.Kind == rewrite.Loop && !inLoops || perType || s.Annotated()) && !s.Holds(earlier) {
			points = nil
		}
		if (s.Kind != rewrite.Block || s.InBlock()) && s.Before("") != nil {
			points = append(points, point{frame: frame, next: s})
		}
	}
	if len(points) > 2 {
		points = slices.Delete(points, 1, len(points)-1)
	}
	return points
}

// endOf returns the place at the end of a block, before its return if it has one.
func endOf(frame *graph.Frame, block *rewrite.Statement) []point {
	if block == nil || len(block.Children) == 0 {
		return nil
	}
	last := block.Children[len(block.Children)-1]
	return []point{{frame, last, !last.StartsWith("return")}}
}

// pointAfter returns the place in a frame right after the statement that leads to an operation.
func (p *proposer) pointAfter(op *graph.Op, frame *graph.Frame) (point, bool) {
	s := p.statementOf(op, frame)
	if s == nil || s.Kind != rewrite.Simple || s.StartsWith("return") {
		return point{}, false
	}
	return point{frame, s.WithItsCheck(), true}, true
}

// call inserts checked calls.
func (p *proposer) call(at point, calls ...string) []finding.Edit {
	return at.insert(p.checked(at, calls...)...)
}

// deleteCall removes the statement of an operation, if that does nothing else.
func (p *proposer) deleteCall(op *graph.Op) []finding.Edit {
	if s := p.statementOf(op, op.Frame); s != nil && s.OnlyCalls(op.Site.Start) {
		return s.Delete()
	}
	return nil
}
