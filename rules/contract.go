package rules

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
)

// The findings that rest on what a caller out of sight may do. Each is a warning under its rule's usual ID, and names what it assumes.

// raceRules are the rules that report conflicts.
var raceRules = []string{"free-in-flight", "host-read-before-sync", "host-write-in-flight", "staged-copy-race", "stream-race"}

// Conflicts returns the conflicts that the pass is about.
func (p *Pass) Conflicts() []graph.Conflict {
	if p.supposed != nil {
		return p.supposed
	}
	return p.Graph.Conflicts()
}

// Suppose adds the findings for conflicts that a root has only with some callers.
func (o *Outcome) Suppose(g *graph.Graph, supposed []graph.Supposed) {
	premises := map[[2]*graph.Op][]graph.Premise{}
	var races []graph.Conflict
	strays := &Pass{Graph: g, rule: ByID("ignored-stream"), outcome: o}
	for _, c := range supposed {
		if c.Premises[0].Kind == graph.Unblocked && c.Later.Op.Queued() && (c.Earlier.Op.Stream.Kind == graph.Legacy || c.Later.Op.Stream.Kind == graph.Legacy) {
			strays.reportStray(c)
		} else {
			premises[[2]*graph.Op{c.Later.Op, c.Earlier.Op}], races = c.Premises, append(races, c.Conflict)
		}
	}
	if races == nil {
		return
	}
	all := &Outcome{Vetoes: map[Key]bool{}}
	for _, id := range raceRules {
		if r := ByID(id); !g.HIP || !r.restsOnNVIDIA() {
			r.check(&Pass{Graph: g, rule: r, outcome: all, supposed: races})
		}
	}
	for _, r := range all.Reports {
		if len(r.Ops) == 2 && premises[[2]*graph.Op(r.Ops)] != nil && !o.covers(r.Ops[0]) {
			r.assume(wordPremises(g, premises[[2]*graph.Op(r.Ops)], r.Ops[0], r.Ops[1]))
			o.Reports = append(o.Reports, r)
		}
	}
}

// covers reports whether a finding about order already points at an operation.
func (o *Outcome) covers(op *graph.Op) bool {
	site, _ := op.UserSite()
	return slices.ContainsFunc(o.Reports, func(r Report) bool {
		if r.Rule == "ignored-stream" {
			return r.Ops[0].Site == op.Site && r.Ops[0].SiteIn(rootOf(op)) == op.SiteIn(rootOf(op))
		}
		return slices.Contains(raceRules, r.Rule) && r.At.Span == site
	})
}

func rootOf(op *graph.Op) *graph.Frame {
	f := op.Frame
	for f.Parent != nil {
		f = f.Parent
	}
	return f
}

// assume makes a finding depend on what a caller does.
func (r *Report) assume(premise string) {
	r.Assumes, r.Level = premise, min(r.Level, finding.Warning)
	r.Message += ", if " + premise
	r.Notes = append(r.Notes, "code out of sight may bring that about; if none can, say so here with `// cudalint: ignore["+r.Rule+"]` and the reason")
}

func wordPremises(g *graph.Graph, premises []graph.Premise, a, b *graph.Op) string {
	at := spell.Before(a, graph.CommonFrame(a.Frame, b.Frame))
	named := func(s *graph.Stream) string {
		if text := spell.Stream(g, s, at); text != "" && !s.IsDefault() {
			return "`" + text + "`"
		}
		return strings.TrimPrefix(s.String(), "stream ")
	}
	words := make([]string, len(premises))
	for i, p := range premises {
		switch p.Kind {
		case graph.Unblocked:
			words[i] = named(p.Stream) + " is non-blocking"
		case graph.Different:
			switch words[i] = named(p.Stream) + " and " + named(p.Other) + " differ"; {
			case p.Stream.Fresh:
				words[i] = named(p.Other) + " is not the default stream"
			case p.Other.Fresh:
				words[i] = named(p.Stream) + " is not the default stream"
			}
		case graph.Paged:
			words[i] = p.Buffer.String() + " is pageable"
		case graph.Unpaged:
			words[i] = p.Buffer.String() + " is not pageable"
		case graph.OtherEvent:
			words[i] = p.Event.String() + " is not the one that follows that work"
		}
	}
	return strings.Join(words, " and ")
}

// reportStray blames a conflict with a stream that came in on the operation in the default stream.
func (p *Pass) reportStray(c graph.Supposed) {
	stray, other := c.Earlier, c.Later
	if other.Op.Stream.Kind == graph.Legacy {
		stray, other = other, stray
	}
	op, meant := stray.Op, other.Op.Stream
	if hazard := p.hazardOf(c.Conflict); hazard == notShown || hazard == accidentalOrder || p.outcome.covers(op) {
		return
	}
	if op.Choice == graph.Chosen && !p.Conds.Implies(other.Op.When, op.When) {
		return // it may be the arm for a null stream
	}
	f := finding.Finding{
		Message: describe(op) + " " + verb(stray.Mode) + " " + stray.Buffer.String() + " in the default stream, unordered with " + describe(other.Op) + " in " + meant.String(),
		At:      place(op, choiceWords[op.Choice]),
		Related: []finding.Place{place(other.Op, describe(other.Op)+" "+verb(other.Mode)+" it in "+meant.String())},
		Notes:   []string{"a non-blocking stream takes no part in the default stream's ordering"},
	}
	if dropped := outermostGivenZero(op, graph.CommonFrame(op.Frame, other.Op.Frame)); dropped != nil && op.Choice != graph.NoStreamForm {
		f.At.Span = dropped.CallSite
	}
	if f.Remedy = p.streamRemedy(op, meant, f.At.Span); op.Blocking && op.Kind == graph.Copy && op.Direction == graph.DeviceToHost {
		f.Remedy += ", then wait for that stream"
	}
	r := p.report(op, other.Op, f)
	r.Meant = meant
	r.assume(wordPremises(p.Graph, c.Premises, op, other.Op))
}

// ConcernsContract reports whether a finding is about what a function owes to any caller, rather than about what one caller does.
func (r *Report) ConcernsContract() bool {
	return r.Assumes != "" || r.Rule == "ignored-stream" || r.Rule == "broad-sync"
}
