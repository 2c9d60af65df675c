package rules

import (
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

// leastGain is the share of the time that a remedy must save for a finding to stay a warning.
const leastGain = 0.03

// maxOpsEstimated bounds the code that one finding has scheduled.
const maxOpsEstimated = 4096

// estimate adds to a finding the model's time for the remedy's operations, as written and after it.
// It adds nothing if a size is unknown, and makes the finding a note if the remedy gains next to nothing.
func (p *Pass) estimate(f *finding.Finding, remedy overlap.Variant) {
	if remedy.End-remedy.First > maxOpsEstimated {
		return
	}
	now := p.model.Try(p.Graph, overlap.Variant{First: remedy.First, End: remedy.End})
	if now.Guesses.Size || now.Total == 0 {
		return
	}
	after := p.model.Try(p.Graph, remedy)
	if after.Total > now.Total*(1-leastGain) {
		f.Level = finding.Note
		return
	}
	f.Notes = append(f.Notes, p.expectation(now.Total, after.Total, "", now.Guesses.List()...))
}

// expectation puts two times in a sentence. per is what they are for, such as " a turn".
func (p *Pass) expectation(now, after overlap.Micros, per string, assumptions ...string) string {
	note := fmt.Sprintf("on %s the model expects %v%s now, and %v after the remedy", p.model.Device().Title(), now, per, after)
	if len(assumptions) > 0 {
		note += ", assuming " + strings.Join(assumptions, "; ")
	}
	return note
}

// memoryAssumed lists the assumption that a copy's time rests on, if there is one.
func memoryAssumed(op *graph.Op) []string {
	return overlap.Guesses{Memory: op.HostSide() != nil && overlap.HostMemory(op) == graph.UnknownMemory}.List()
}

// around returns the code to estimate for two operations: the innermost loop that holds both, or what lies between.
func around(a, b *graph.Op, order overlap.Order) overlap.Variant {
	v := overlap.Variant{First: min(a.Index, b.Index), End: max(a.Index, b.Index) + 1, Order: order}
	if loop := commonLoop(a, b); loop != nil {
		v.First, v.End = loop.Span()
	}
	return v
}
