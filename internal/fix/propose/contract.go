package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/contract"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/rules"
)

// mendBreach edits the function that is judged, since it is the one that owes the order to its callers.
func (p *proposer) mendBreach(r *rules.Report) {
	b, op := r.Breach, r.Ops[0]
	switch b.Kind {
	case contract.Unforked:
		for _, at := range slices.Backward(p.pointsIn(p.Root, op, -1, false)) {
			p.orderWithEvent(at, spell.Stream(p.Graph, b.Stream, at.place()), p.streamOf(op, at))
		}
	case contract.Unjoined:
		points := endOf(p.Root, p.body(p.Root))
		if at, ok := p.pointAfter(op, p.Root); ok && len(points) > 0 && p.returnsBetween(at.offset(), points[0].offset()) {
			points = []point{at}
		}
		for _, at := range points {
			p.orderWithEvent(at, p.streamOf(op, at), spell.Stream(p.Graph, b.Stream, at.place()))
		}
	case contract.LeftPending:
		for _, at := range slices.Backward(p.pointsIn(p.Root, op, -1, false)) {
			stream := p.memberStream(b.Other.Op, at)
			if op.Queued() {
				p.orderWithEvent(at, stream, p.streamOf(op, at))
			} else if stream != "" {
				p.offer("wait for "+describeStreams(stream)+" first", p.call(at, "cudaStreamSynchronize("+stream+")"))
			}
		}
	case contract.Unselected:
		p.selectDevice(b)
	case contract.Beside:
		p.passStream(r)
	}
}

// orderWithEvent makes one stream wait for all that another holds.
func (p *proposer) orderWithEvent(at point, first, then string) {
	if first == "" || then == "" || first == then {
		return
	}
	event := p.newEventName(at, first)
	calls := p.checked(at, createEvent(event), record(event, first), streamWait(then, event), "cudaEventDestroy("+event+")")
	p.offer("make "+describeStreams(then)+" wait for "+describeStreams(first)+" with an event", at.insert(append([]string{"cudaEvent_t " + event + ";"}, calls...)...))
}

func (p *proposer) returnsBetween(from, to int32) (found bool) {
	ir.Walk(p.Root.Code.Body, func(t ir.Tree) bool {
		r, returns := t.(*ir.Return)
		found = found || returns && from <= r.Start && r.Start < to
		return !found
	})
	return found
}

// directMember matches a member or its element. A longer path may pass through another class's private members.
var directMember = regexp.MustCompile(`^(\w+)(\[\d+\])*$`)

// member returns a path of another method's if it means the same at a point, or "".
func member(path string, at point) string {
	if match := directMember.FindStringSubmatch(path); match != nil && spell.Local(at.frame.Code, at.offset(), name.Of(match[1])) == nil {
		return path
	}
	return ""
}

// memberStream returns an expression for the stream of another call's work, or "".
func (p *proposer) memberStream(work *graph.Op, at point) string {
	switch s := work.Stream; {
	case s.Kind == graph.Legacy && !p.unit.PerThreadStream:
		return spell.DefaultStream
	case work.Turn != nil && strings.Contains(s.Name, "["):
		return "" // one element cannot stand for the streams of a loop
	}
	return member(work.Stream.Name, at)
}

// selectDevice does as the siblings do, if they call the runtime themselves. Where they use a guard, callers expect their device back.
func (p *proposer) selectDevice(b *contract.Breach) {
	body := p.body(p.Root)
	if body == nil || len(body.Children) == 0 || !b.Plainly {
		return
	}
	at := point{frame: p.Root, next: body.Children[0]}
	if device := member(b.Selection.Path, at); device != "" {
		p.offer("select device `"+device+"` first", p.call(at, "cudaSetDevice("+device+")"))
	}
}
