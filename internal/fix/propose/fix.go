// Package propose proposes edits that may remove a finding. None is offered before the engine has analysed the edited text.
package propose

import (
	"maps"
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/rules"
)

// proposals says how each rule's findings are mended. Each function offers its narrowest edit first.
var proposals = map[string]func(*proposer, *rules.Report){
	"host-read-before-sync": (*proposer).waitOnHost,
	"host-write-in-flight":  (*proposer).waitOnHost,
	"relies-on-pageable":    (*proposer).waitOnHost,
	"staged-copy-race":      (*proposer).waitOnHost,
	"stream-race":           (*proposer).orderStreams,
	"free-in-flight":        (*proposer).orderStreams,
	"unawaited-copy":        (*proposer).waitBeforeExit,
	"unrecorded-event":      (*proposer).recordEvent,
	"event-not-ready":       (*proposer).waitForTiming,
	"ignored-stream":        (*proposer).passStream,
	"memcpy-direction":      (*proposer).correctKind,
	"needless-copy-sync":    (*proposer).removeWait,
	"redundant-sync":        (*proposer).removeWait,
	"broad-sync":            (*proposer).narrowWait,
	"pageable-async-copy":   (*proposer).pinBuffers,
}

// Handles reports whether Propose may have edits for a rule.
func Handles(rule string) bool { return proposals[rule] != nil }

// Files lexes each file once. Its zero value is ready, and it is safe for concurrent use.
type Files struct{ opened sync.Map }

func (f *Files) open(file *source.File) *rewrite.File {
	open, _ := f.opened.LoadOrStore(file, sync.OnceValue(func() *rewrite.File { return rewrite.Open(file) }))
	return open.(func() *rewrite.File)()
}

// Propose returns the edits to try for a finding in a root's graph, the narrowest first.
func Propose(files *Files, unit *index.Unit, g *graph.Graph, report *rules.Report) []finding.Fix {
	p := &proposer{Graph: g, unit: unit, files: files, bodies: map[*ir.Function]*rewrite.Statement{}}
	if propose := proposals[report.Rule]; propose != nil {
		propose(p, report)
	}
	return p.offered
}

type proposer struct {
	*graph.Graph
	unit    *index.Unit
	files   *Files
	bodies  map[*ir.Function]*rewrite.Statement
	offered []finding.Fix
}

// offer adds a candidate, unless one of its parts could not be made.
func (p *proposer) offer(title string, parts ...[]finding.Edit) {
	edits := slices.Concat(parts...)
	missing := slices.ContainsFunc(parts, func(part []finding.Edit) bool { return part == nil })
	if !missing && edits != nil && !slices.ContainsFunc(p.offered, func(f finding.Fix) bool { return slices.Equal(f.Edits, edits) }) {
		p.offered = append(p.offered, finding.Fix{Title: title, Edits: edits})
	}
}

func replace(span source.Span, text string) []finding.Edit {
	return []finding.Edit{{Span: span, Text: text}}
}

func appendTo(span source.Span, text string) []finding.Edit {
	span.Start = span.End
	return replace(span, text)
}

// Sound reports whether the calls that a fix wrote mean what they should, in the graph of the edited text.
// The rules cannot tell: to them a stream that nothing else names may be any stream, and so hides every race.
func Sound(g *graph.Graph, wrote func(source.Span) bool) bool {
	streams, events := map[*graph.Stream]bool{}, map[*graph.Event]bool{}
	var written []*graph.Op
	for _, op := range g.Ops {
		for _, given := range op.Frame.Given {
			streams[given] = true
		}
		if op.Call != nil && wrote(op.Site) {
			written = append(written, op)
		} else {
			streams[op.Stream], events[op.Event], events[op.Since] = true, true, true
		}
	}
	return !slices.ContainsFunc(written, func(op *graph.Op) bool {
		s, e := op.Stream, op.Event
		return op.During != nil && (op.IsSync() || op.Kind == graph.StreamWait) ||
			s != nil && !s.IsDefault() && !s.Ambient && !streams[s] ||
			e != nil && !e.Made.Valid() && !events[e]
	})
}

// Aimed reports whether each wait or record that a fix wrote follows work in its very stream, in the graph that showed
// the finding. To the rules, a wait for one stream parameter may be a wait for any other.
func Aimed(g *graph.Graph, wrote func(source.Span) bool) bool {
	busy, aimed := map[*graph.Stream]bool{}, map[source.Span]bool{}
	for _, op := range g.Ops {
		if (op.Kind == graph.StreamSync || op.Kind == graph.Record) && op.Call != nil && wrote(op.Site) {
			aimed[op.Site] = aimed[op.Site] || busy[op.Stream]
		} else if op.Queued() {
			busy[op.Stream] = true
		}
	}
	return !slices.Contains(slices.Collect(maps.Values(aimed)), false)
}
