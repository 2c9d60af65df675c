package lint

import (
	"path/filepath"

	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/engine"
)

// tally gathers the projects' findings in a result, less those in a baseline or below the level shown.
type tally struct {
	*Result
	seen   map[site]*Project
	counts map[baseline.Identity]int

	recording   bool
	occurrences []*baseline.Occurrence // of every finding, if recording
}

// site identifies a finding in a file that two projects share.
type site struct {
	rule, path string
	offset     int32
}

func newTally(r *Result) *tally {
	return &tally{Result: r, seen: map[site]*Project{}, counts: map[baseline.Identity]int{}}
}

func (t *tally) add(p *Project, found engine.Result) {
	review := p.review(found)
	t.Summary.Suppressed += review.suppressed
	remaining := p.baseline.Clone()
	for _, f := range review.kept {
		at := site{f.Rule, f.At.Span.File.Path, f.At.Span.Start}
		if first := t.seen[at]; first != nil && first != p {
			continue
		}
		t.seen[at] = p
		t.counts[f.identity]++
		f.Fingerprint = f.identity.Fingerprint(t.counts[f.identity])
		if t.recording {
			t.occurrences = append(t.occurrences, review.occurrence(&f))
		}
		switch {
		case len(remaining) > 0 && remaining.Take(review.occurrence(&f)):
			t.Summary.Baselined++
		case f.Level < p.Settings.Level:
			t.Summary.Hidden++
		default:
			t.Findings = append(t.Findings, f)
			t.Failed = t.Failed || f.Level >= p.Settings.FailOn
		}
	}
	t.Summary.Stale += remaining.Without(func(id baseline.Identity) bool {
		return !p.looksFor(id.Rule, filepath.Join(p.anchor, filepath.FromSlash(id.Path)), found.Skips)
	}).Len()
}
