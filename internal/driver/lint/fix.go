package lint

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/fix/patch"
)

// mostRounds ends the fixing of a project whose fixes undo each other, which their checks should rule out.
const mostRounds = 1000

var errOutside = errors.New("outside the given paths, behind a symbolic link")

// Fixed is the outcome of fixing in memory.
type Fixed struct {
	Changes   patch.Changes
	Count     int
	Remaining *Result          // the findings of the fixed text
	Refused   map[string]error // by path, why a file that might have been fixed was not
}

// Fix applies the fixes of the findings that a run would show, until none has one. It writes nothing.
// It leaves out the files that are not under the given paths, and those for which writable returns an error.
func Fix(options Options, writable func(path string) error) (*Fixed, error) {
	options.NoFixes = true
	plan, err := Resolve(options)
	if err != nil {
		return nil, err
	}
	fixed, last := &Fixed{Changes: patch.Changes{}, Refused: map[string]error{}}, map[*Project]engine.Result{}
	given := map[string]bool{options.Dir: len(options.Paths) == 0}
	for _, path := range options.Paths {
		given[discover.Resolve(discover.Absolute(options.Dir, path))] = true
	}
	editable := func(path string) bool {
		above := path
		for !given[above] && above != filepath.Dir(above) {
			above = filepath.Dir(above)
		}
		if !given[above] {
			fixed.Refused[path] = errOutside
		} else if err := writable(path); err != nil {
			fixed.Refused[path] = savedfile.Cause(err)
		}
		return fixed.Refused[path] == nil
	}
	for _, p := range plan.Projects {
		if last[p], err = fixed.mend(p, editable); err != nil {
			return nil, err
		}
	}
	fixed.Remaining = plan.Lint(func(p *Project) engine.Result { return last[p] })
	return fixed, nil
}

// mend fixes a project in rounds, and returns what is found after the last. A round's fixes are checked together, against
// the text that the earlier rounds left. Between the first round and the last, only unsettled files are analysed.
func (f *Fixed) mend(p *Project, editable func(path string) bool) (engine.Result, error) {
	opened, part := engine.Open(p.Engine), *p
	p.Engine.Overlay = maps.Clone(p.Engine.Overlay)
	part.Engine = p.Engine
	for range mostRounds {
		found := opened.Lint(part.Targets)
		shown := &Result{}
		newTally(shown).add(&part, found)
		findings := shown.from(0)
		unsettled, faults := found.Fixer.Combine(findings, editable)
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
