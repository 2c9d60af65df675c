package lint

import (
	"maps"

	"github.com/cudalint/cudalint/internal/driver/engine"
)

// tally gathers the projects' findings in a result, less those in a baseline or below the level shown.
type tally struct {
	*Result
	seen map[site]*Project
}

// site identifies a finding in a file that two projects share.
type site struct {
	rule, path string
	offset     int32
}

func newTally(r *Result) *tally { return &tally{Result: r, seen: map[site]*Project{}} }

func (t *tally) add(p *Project, found engine.Result) {
	review := p.review(found)
	t.Summary.Suppressed += review.suppressed
	remaining := maps.Clone(p.baseline)
	for _, f := range review.kept {
		at := site{f.Rule, f.At.Span.File.Path, f.At.Span.Start}
		if first := t.seen[at]; first != nil && first != p {
			continue
		}
		t.seen[at] = p
		t.Accepted[f.identity]++
		f.Fingerprint = f.identity.Fingerprint(t.Accepted[f.identity])
		switch {
		case remaining.Take(f.identity):
			t.Summary.Baselined++
		case f.Level < p.Settings.Level:
			t.Summary.Hidden++
		default:
			t.Findings = append(t.Findings, f)
			t.Failed = t.Failed || f.Level >= p.Settings.FailOn
		}
	}
}
