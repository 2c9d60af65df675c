package lint

import (
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/fix/patch"
)

// mostRounds ends the fixing of a project whose fixes undo each other, which their checks should rule out.
const mostRounds = 1000

// Fixed is the outcome of fixing in memory.
type Fixed struct {
	Changes   patch.Changes
	Count     int
	Remaining *Result // the findings of the fixed text
}

// Fix applies the fixes of the findings that a run would show, until none has one. It writes nothing.
func Fix(options Options) (*Fixed, error) {
	options.NoFixes = true
	plan, err := Resolve(options)
	if err != nil {
		return nil, err
	}
	fixed, last := &Fixed{Changes: patch.Changes{}}, map[*Project]engine.Result{}
	for _, p := range plan.Projects {
		if last[p], err = fixed.mend(p); err != nil {
			return nil, err
		}
	}
	fixed.Remaining = plan.Lint(func(p *Project) engine.Result { return last[p] })
	return fixed, nil
}

// mend fixes a project in rounds, and returns what is found after the last. Each fix is checked against
// the text that the earlier ones left. Between the first round and the last, only unsettled files are analysed.
func (f *Fixed) mend(p *Project) (engine.Result, error) {
	opened, part := engine.Open(p.Engine), *p
	p.Engine.Overlay = maps.Clone(p.Engine.Overlay)
	part.Engine = p.Engine
	for range mostRounds {
		found := opened.Lint(part.Targets)
		shown := &Result{Accepted: baseline.Baseline{}}
		newTally(shown).add(&part, found)
		findings := shown.from(0)
		unsettled, faults := found.Fixer.Fix(findings, engine.Combinable)
		edits := patch.Edits{}
		found.Skips = append(found.Skips, faults...)
		for _, finding := range findings {
			if finding.Fix != nil {
				edits.Add(finding.Fix.Edits)
				unsettled = append(unsettled, finding)
				f.Count++
			}
		}
		if len(edits) == 0 && len(part.Targets) == len(p.Targets) {
			return found, nil
		}
		if len(edits) == 0 {
			part.Targets = p.Targets
			continue
		}
		contents, err := f.Changes.Apply(edits)
		if err != nil {
			return found, err
		}
		maps.Copy(p.Engine.Overlay, contents)
		opened, part.Targets = opened.Edited(contents), p.targetsOf(unsettled, edits)
	}
	found := opened.Lint(p.Targets)
	found.Skips = append(found.Skips, finding.Skip{Path: p.Engine.Root, Reason: "further fixes are skipped: " + limit.Exceeded("rounds of fixes", mostRounds)})
	return found, nil
}

// targetsOf returns the targets that are edited, or that the findings point into.
func (p *Project) targetsOf(findings []*finding.Finding, edits patch.Edits) []string {
	named := map[string]bool{}
	for _, f := range findings {
		for _, place := range slices.Concat([]finding.Place{f.At}, f.Related, f.Path) {
			if place.Span.Valid() {
				named[place.Span.File.Path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Targets), func(path string) bool { return !named[path] && edits[path] == nil })
}

// from returns the findings from an index on, for a fixer to fill in.
func (r *Result) from(first int) []*finding.Finding {
	var findings []*finding.Finding
	for i := first; i < len(r.Findings); i++ {
		findings = append(findings, &r.Findings[i].Finding)
	}
	return findings
}
