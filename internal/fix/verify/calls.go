// Package verify asks of edited code what the rules cannot tell: whether the new calls
// mean what they should, whether the old statements stand where they stood, and what a wait costs.
package verify

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/fix/patch"
)

// Edited is the graph of a root in a text that some fixes have edited. A fix is known by its place in the layout.
type Edited struct {
	*graph.Graph
	layout  patch.Layout
	authors map[*graph.Op]int
	ops     map[site][]*graph.Op
}

// NewEdited finds the calls that the fixes wrote.
func NewEdited(g *graph.Graph, layout patch.Layout) *Edited {
	e := &Edited{Graph: g, layout: layout, authors: map[*graph.Op]int{}, ops: bySite(g)}
	for _, op := range g.Ops {
		if fix, written := layout.Author(op.Site); written && op.Call != nil {
			e.authors[op] = fix
		}
	}
	return e
}

// Unsound returns the fixes that wrote a wait during a capture, a call that is not known, or one on a stream or event
// that nothing else names. To the rules such a call or stream may do anything, and so hides every race.
func (e *Edited) Unsound() (fixes []int) {
	streams, events := map[*graph.Stream]bool{}, map[*graph.Event]bool{}
	for _, op := range e.Ops {
		for _, given := range op.Frame.Given {
			streams[given] = true
		}
		if _, written := e.authors[op]; !written {
			streams[op.Stream], events[op.Event], events[op.Since] = true, true, true
		}
	}
	for op, fix := range e.authors {
		strangeStream := op.Stream != nil && (op.Stream.Kind == graph.UnknownStream || op.Stream.Opaque) && !op.Stream.Ambient && !streams[op.Stream]
		strangeEvent := op.Event != nil && !op.Event.Made.Valid() && !events[op.Event]
		undeclared := op.Assumed || op.Kind == graph.Unknown
		if strangeStream || strangeEvent || undeclared || op.During != nil && (op.IsSync() || op.Kind == graph.StreamWait) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// Unaimed returns the fixes that wrote a wait or record which never follows work in its very stream.
// To the rules, a wait for one stream parameter may be a wait for any other.
func (e *Edited) Unaimed() (fixes []int) {
	busy, aimed := map[*graph.Stream]bool{}, map[source.Span]bool{}
	var waits []*graph.Op
	for _, op := range e.Ops {
		if _, written := e.authors[op]; written && (op.Kind == graph.StreamSync || op.Kind == graph.Record) {
			waits, aimed[op.Site] = append(waits, op), aimed[op.Site] || busy[op.Stream]
		} else if op.Queued() {
			busy[op.Stream] = true
		}
	}
	for _, op := range waits {
		if !aimed[op.Site] {
			fixes = append(fixes, e.authors[op])
		}
	}
	return fixes
}
