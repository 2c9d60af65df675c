// Package propose proposes edits that may remove a finding. None is offered before the engine has analysed the edited text.
package propose

import (
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/reach"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/rules"
)

// Family is the fixes that can be checked together in one root. A fix of one family may make one of another needless.
type Family uint8

// The families.
const (
	None     Family = iota // the rule has no fix
	Orders                 // they add a wait
	Records                // they add the record that a wait lacks; one may serve many waits
	Streams                // they move work to another stream
	Kinds                  // they correct a copy's kind
	Removals               // they take out a wait
	Narrowed               // they narrow one
	Devices                // they select a device
	Pinning                // they change an allocation
)

// proposals says how each rule's findings are mended. Each function offers first the edit that reads best.
var proposals = map[string]struct {
	family  Family
	propose func(*proposer, *rules.Report)
}{
	"host-read-before-sync": {Orders, (*proposer).waitOnHost},
	"host-write-in-flight":  {Orders, (*proposer).waitOnHost},
	"relies-on-pageable":    {Orders, (*proposer).waitOnHost},
	"staged-copy-race":      {Orders, (*proposer).waitOnHost},
	"stream-race":           {Orders, (*proposer).orderStreams},
	"free-in-flight":        {Orders, (*proposer).orderStreams},
	"unawaited-copy":        {Orders, (*proposer).waitBeforeExit},
	"event-not-ready":       {Orders, (*proposer).waitForTiming},
	"unrecorded-event":      {Records, (*proposer).recordEvent},
	"ignored-stream":        {Streams, (*proposer).passStream},
	"memcpy-direction":      {Kinds, (*proposer).correctKind},
	"needless-copy-sync":    {Removals, (*proposer).removeWait},
	"redundant-sync":        {Removals, (*proposer).removeWait},
	"broad-sync":            {Narrowed, (*proposer).narrowWait},
	"wrong-device":          {family: Devices},
	"pageable-async-copy":   {Pinning, (*proposer).pinBuffers},
}

// FamilyOf returns the family of a rule's fixes.
func FamilyOf(rule string) Family { return proposals[rule].family }

// Propose returns the edits to try for each of some findings in a root's graph.
func Propose(texts *Texts, unit *index.Unit, model overlap.Model, g *graph.Graph, reports []*rules.Report) [][]finding.Fix {
	p := &proposer{
		Graph: g, unit: unit, texts: texts, device: model.Device(),
		functions: map[*ir.Function]*function{}, declared: map[declaration]*rules.Report{},
		reach: &reach.Reader{Project: texts.Project, Unit: unit, Varies: func(text source.Span) bool {
			return texts.open(text.File).Varies(text.Start, text.End)
		}},
		dialects: map[*source.File]dialect{},
	}
	p.conflictsAt = sync.OnceValue(func() map[source.Span][]graph.Conflict {
		bySite := map[source.Span][]graph.Conflict{}
		for _, c := range g.Conflicts() {
			site, _ := c.Later.Op.UserSite()
			bySite[site] = append(bySite[site], c)
		}
		return bySite
	})
	p.usesManaged = sync.OnceValue(func() bool {
		return slices.ContainsFunc(g.Ops, func(op *graph.Op) bool {
			return slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Memory == graph.Managed })
		})
	})
	fixes := make([][]finding.Fix, len(reports))
	for i, report := range reports {
		p.report, p.offered = report, nil
		if report.Breach != nil {
			p.mendBreach(report)
		} else if propose := proposals[report.Rule].propose; propose != nil {
			propose(p, report)
		}
		fixes[i] = p.offered
	}
	return fixes
}

type proposer struct {
	*graph.Graph
	unit        *index.Unit
	texts       *Texts
	device      *overlap.Profile
	functions   map[*ir.Function]*function
	declared    map[declaration]*rules.Report
	reach       *reach.Reader
	dialects    map[*source.File]dialect
	usesManaged func() bool
	conflictsAt func() map[source.Span][]graph.Conflict // by the user's line of the later operation

	report  *rules.Report
	offered []finding.Fix
}

// declaration is a variable that a fix adds to a function.
type declaration struct {
	code *ir.Function
	name string
}

// offer adds a candidate, unless one of its parts could not be made.
func (p *proposer) offer(title string, parts ...[]finding.Edit) {
	if slices.ContainsFunc(parts, func(part []finding.Edit) bool { return part == nil }) {
		return
	}
	fix, writable := p.inDialect(finding.Fix{Title: title, Edits: slices.Concat(parts...)})
	if writable && !slices.ContainsFunc(p.offered, func(f finding.Fix) bool { return slices.Equal(f.Edits, fix.Edits) }) {
		p.offered = append(p.offered, fix)
	}
}

func replace(span source.Span, text string) []finding.Edit {
	return []finding.Edit{{Span: span, Text: text}}
}

func appendTo(span source.Span, text string) []finding.Edit {
	span.Start = span.End
	return replace(span, text)
}
