package rules

import (
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/contract"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/analysis/waits"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// Pass is one rule's look at one root's graph.
type Pass struct {
	*graph.Graph
	rule    *Rule
	model   overlap.Model
	outcome *Outcome
	*facts

	supposed []graph.Conflict // if set, they take the place of the graph's
}

// facts is what is worked out once for all rules, when the first asks.
type facts struct {
	waits  func() []*waits.Wait
	stalls func() []*stall.Stall
	heat   func() *stall.Heat
	uses   func() bufferUses
}

// Key identifies a finding across loop turns, calls and roots: of those with one key, one is kept.
type Key struct {
	Rule string
	Site source.Span
}

// Report is a finding with the operations that it is about.
type Report struct {
	finding.Finding
	Key   Key
	Meant *graph.Stream // for ignored-stream: where the work belongs
	Ops   []*graph.Op   // the operation at At, then the other end if there is one

	Assumes string           // what a caller out of sight must do for it to hold
	Breach  *contract.Breach // set if it is about one

	stall *stall.Stall // for the rules about lost time
	alike []*graph.Op  // for a note on pageable memory: all the copies that it stands for
}

// Outcome is what all the rules make of one graph.
type Outcome struct {
	Reports []Report
	Vetoes  map[Key]bool // findings that this graph shows to be wrong, whichever graph reports them
}

// Check runs every rule on a graph of the project in the folder root.
func Check(g *graph.Graph, model overlap.Model, root string) *Outcome {
	outcome := &Outcome{Vetoes: map[Key]bool{}}
	known := &facts{
		waits: sync.OnceValue(func() []*waits.Wait { return waits.Analyze(g) }),
		heat:  sync.OnceValue(func() *stall.Heat { return stall.NewHeat(g, root) }),
		uses:  sync.OnceValue(func() bufferUses { return usesIn(g) }),
	}
	known.stalls = sync.OnceValue(func() []*stall.Stall { return stall.Find(g, model, known.heat()) })
	for _, r := range registry {
		if r.check != nil && (!g.HIP || !r.restsOnNVIDIA()) {
			r.check(&Pass{Graph: g, rule: r, model: model, outcome: outcome, facts: known})
		}
	}
	outcome.Reports = slices.DeleteFunc(outcome.Reports, needsWholeTrace)
	for _, r := range outcome.Reports {
		if general, ok := supersedes[r.Rule]; ok {
			outcome.Vetoes[Key{general, userSite(r.Ops[0])}] = true
		}
		if r.Rule == "host-read-before-sync" {
			// Where the memory may be of either kind, the error says all.
			outcome.Vetoes[Key{"relies-on-pageable", r.At.Span}] = true
			outcome.Vetoes[Key{"relies-on-pageable", r.Ops[0].SiteIn(graph.CommonFrame(r.Ops[0].Frame, r.Ops[1].Frame))}] = true
		}
		for _, op := range r.Ops {
			if r.Rule == "stream-race" || r.Rule == "staged-copy-race" {
				outcome.Vetoes[Key{"ignored-stream", userSite(op)}] = true // the race that it causes is shown
				if op.Handle != nil {
					outcome.Vetoes[Key{"ignored-stream", op.Handle.Made}] = true
				}
			}
		}
	}
	return outcome
}

// restsOnNVIDIA reports whether a rule tells of how NVIDIA's driver stages small and pageable copies.
func (r *Rule) restsOnNVIDIA() bool { return r.Group == SixtyKB }

// supersedes gives, for a rule, the more general one that would report the same cause at the same call.
var supersedes = map[string]string{
	"ignored-stream":     "default-stream-barrier",
	"assumed-async-copy": "small-copies-in-loop",
}

// report files a finding about op, and about other unless that is nil. It fills in what f leaves out:
// the rule, its usual level, the user's line, the function and the call path between the two.
func (p *Pass) report(op, other *graph.Op, f finding.Finding) *Report {
	site, frame := op.UserSite()
	if !f.At.Span.Valid() {
		f.At.Span = site
	}
	if f.Level == 0 {
		f.Level = p.rule.Level
	}
	f.Rule, f.Function = p.rule.ID, frame.Function
	ops := []*graph.Op{op}
	if other != nil {
		ops = append(ops, other)
	}
	if f.Path = callPath(op, other); p.HIP {
		f.Reword(cudaapi.InHIP)
	}
	p.outcome.Reports = append(p.outcome.Reports, Report{Finding: f, Key: Key{p.rule.ID, f.At.Span}, Ops: ops})
	return &p.outcome.Reports[len(p.outcome.Reports)-1]
}

// veto withdraws this rule's findings at op's line, for advice that must hold in every use of a function.
func (p *Pass) veto(op *graph.Op) {
	site, _ := op.UserSite()
	p.outcome.Vetoes[Key{p.rule.ID, site}] = true
}

// needsWholeTrace reports whether a finding is advice on a function of which the graph has only a part. That function's own run judges it.
func needsWholeTrace(r Report) bool {
	advice := r.Level == finding.Note || ByID(r.Rule).Group == Overlap
	return slices.ContainsFunc(r.Ops, func(op *graph.Op) bool { return (advice || op.Assumed) && op.IsAbridged() })
}
