package rules

import (
	"cmp"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// A message says what happens for the callers in sight. A remedy is written into one function
// for all its callers, so it uses that function's names, and describes what has no name there.

// remedyPoints returns where a remedy for two operations may go: the function that leads to both, then those on the way to the later.
func remedyPoints(earlier, later *graph.Op) []spell.Point {
	common := graph.CommonFrame(earlier.Frame, later.Frame)
	points := []spell.Point{spell.Before(later, common)}
	_, user := later.UserSite()
	for f := user; f.Depth > common.Depth; f = f.Parent {
		points = append(points, spell.Before(later, f))
	}
	return points
}

// hostWait advises the narrowest wait that covers queued work, and names its function if that is not the finding's.
func (p *Pass) hostWait(work, before *graph.Op) string {
	points := remedyPoints(work, before)
	_, user := before.UserSite()
	call := func(function string, op *graph.Op, name func(spell.Point) string) string {
		for _, at := range points {
			if text := name(at); text != "" && spell.Steady(p.Graph, op, before, at) {
				if text = "call `" + function + "(" + text + ")`"; at.Frame.Code != user.Code {
					text += " in `" + at.Frame.Function + "`"
				}
				return text
			}
		}
		return ""
	}
	for _, op := range p.Ops[min(work.Index+1, before.Index):before.Index] {
		if op.Kind != graph.Record || op.Stream != work.Stream || !p.Conds.Implies(before.When, op.When) {
			continue
		}
		if advice := call("cudaEventSynchronize", op, func(at spell.Point) string { return spell.EventOf(op, at) }); advice != "" {
			return advice
		}
	}
	advice := call("cudaStreamSynchronize", work, func(at spell.Point) string { return spell.StreamOf(p.Graph, work, at) })
	return cmp.Or(advice, "wait for the stream of "+earlierWork(work, before))
}

func earlierWork(work, later *graph.Op) string {
	if work != later && (work.Site == later.Site || work.Turn != later.Turn && work.Turn != nil && later.Turn != nil) {
		return "the earlier " + describe(work)
	}
	return describe(work)
}

// streamWords names an operation's stream for a remedy that goes just before another operation, which may be the same one.
func (p *Pass) streamWords(op, before *graph.Op) string {
	points := remedyPoints(op, before)
	if _, user := op.UserSite(); op == before {
		points = []spell.Point{spell.Before(op, user)}
	}
	return p.streamWordsAt(op, before, points[0])
}

func (p *Pass) streamWordsAt(op, before *graph.Op, at spell.Point) string {
	switch text := spell.StreamOf(p.Graph, op, at); {
	case text == "" || !spell.Steady(p.Graph, op, before, at):
		return "the stream of " + earlierWork(op, before)
	case text == spell.DefaultStream:
		return "the default stream"
	default:
		return "stream `" + text + "`"
	}
}

// eventRemedy advises how to order later behind earlier without holding the host.
func (p *Pass) eventRemedy(earlier, later *graph.Op) string {
	if later.Stream.NodeOf != nil {
		return "name the earlier node among this one's dependencies"
	}
	// The record goes right after the work, where the work's own words for its stream hold.
	at := remedyPoints(earlier, later)[0]
	recording, waiting := p.streamWordsAt(earlier, earlier, spell.Before(earlier, at.Frame)), p.streamWordsAt(later, later, at)
	if waiting == recording {
		waiting += " of the later turn or call"
	}
	return "record an event in " + recording + " after " + describe(earlier) + ", and make " + waiting + " wait for it with `cudaStreamWaitEvent`"
}

// bufferWords names the buffer that a copy has in a role, as the function of a point does if it can.
func bufferWords(op *graph.Op, role cudaapi.Role, buffer *graph.Buffer, at spell.Point) string {
	if text := spell.Argument(op, role, at); text != "" {
		return "`" + text + "`"
	}
	return buffer.String()
}
