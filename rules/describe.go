package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
)

// place points at the user's line of an operation.
func place(op *graph.Op, label string) finding.Place {
	site, _ := op.UserSite()
	return finding.Place{Span: site, Label: label}
}

// describe names an operation for a message.
func describe(op *graph.Op) string {
	switch {
	case op.Kind == graph.Kernel && !op.Library && op.Name == "":
		return "a kernel"
	case op.Kind == graph.Kernel && !op.Library:
		return "kernel `" + op.Name + "`"
	case op.Kind == graph.Callback:
		return "a host callback"
	case op.Kind == graph.GraphLaunch:
		return "a launched graph"
	case op.Name == "":
		return "host code"
	}
	return "`" + op.Name + "`"
}

// maxCallsShown bounds each side of a call path. The outermost call and the innermost ones are kept.
const maxCallsShown = 5

// callPath lists the calls between two operations. With one, it lists the thin wrappers around it.
func callPath(op, other *graph.Op) []finding.Place {
	if other == nil {
		if _, frame := op.UserSite(); frame != op.Frame {
			return callsTo(op, frame)
		}
		return nil
	}
	if other.Index > op.Index {
		op, other = other, op
	}
	common := graph.CommonFrame(op.Frame, other.Frame)
	for common.Thin && common.Parent != nil {
		common = common.Parent
	}
	return append(callsTo(other, common), callsTo(op, common)...)
}

func callsTo(op *graph.Op, from *graph.Frame) []finding.Place {
	label := describe(op)
	if op.Queued() {
		label += " is queued in " + op.Stream.String()
	} else {
		label += " runs"
	}
	steps := []finding.Place{{Span: op.Site, Label: label}}
	for f := op.Frame; f != from; f = f.Parent {
		steps = append(steps, finding.Place{Span: f.CallSite, Label: "`" + f.Function + "` is called"})
	}
	slices.Reverse(steps)
	if len(steps) > maxCallsShown {
		steps = slices.Delete(steps, 1, len(steps)-maxCallsShown+1)
	}
	return steps
}
