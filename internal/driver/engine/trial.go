package engine

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/propose"
	"github.com/cudalint/cudalint/rules"
)

// verdict is what a root's run comes to, for comparing it before and after an edit.
type verdict struct {
	levels map[rules.Key]finding.Level
	vetoes map[rules.Key]bool
	unseen int // skips, and statements that did not parse: either could hide a finding
}

// examine runs a root again. The graph is nil if the root has no body.
func (p *Project) examine(root index.Found, mode flow.Mode) (*verdict, *graph.Graph, []rules.Report) {
	run := p.analysis.Run(root, mode)
	v := &verdict{levels: map[rules.Key]finding.Level{}, unseen: len(run.Skips)}
	if run.Graph == nil {
		return v, nil, nil
	}
	seen := map[*index.Decl]bool{}
	for _, visit := range run.Visits {
		if visit.Followed && !seen[visit.Decl] {
			seen[visit.Decl] = true
			if code, _ := visit.Decl.Code(); code != nil {
				v.unseen += len(code.Unparsed)
			}
		}
	}
	outcome := rules.Check(run.Graph, p.options.Model)
	v.vetoes = outcome.Vetoes
	for _, r := range outcome.Reports {
		v.levels[r.Key] = max(v.levels[r.Key], r.Level)
	}
	return v, run.Graph, outcome.Reports
}

// spot is a finding's identity in the edited text.
type spot struct {
	rule, path string
	offset     int32
}

func spotOf(key rules.Key, edits patch.Edits) spot {
	if !key.Site.Valid() {
		return spot{rule: key.Rule}
	}
	return spot{key.Rule, key.Site.File.Path, edits.Moved(key.Site)}
}

// standing returns the findings of some roots that none of them withdraws, where the edits move them to.
func standing(verdicts []*verdict, edits patch.Edits) (levels map[spot]finding.Level, unseen int) {
	levels = map[spot]finding.Level{}
	for _, v := range verdicts {
		unseen += v.unseen
		for key, level := range v.levels {
			if !slices.ContainsFunc(verdicts, func(v *verdict) bool { return v.vetoes[key] }) {
				at := spotOf(key, edits)
				levels[at] = max(levels[at], level)
			}
		}
	}
	return levels, unseen
}

// trial is a project with some fixes applied, no two of which concern the same root.
type trial struct {
	*Project
	edits patch.Edits
}

// passes reports whether a fix removes its finding, and leaves no new error or warning in the roots that run the edited code.
// The first root is the one that reported the finding.
func (t trial) passes(key rules.Key, level finding.Level, roots []*rootResult, before []*verdict) bool {
	target := spotOf(key, t.edits)
	if len(roots) == 0 {
		return !t.namesRemoved(target)
	}
	var after []*verdict
	for i, old := range roots {
		root, found := t.find(old.root)
		if !found {
			return false
		}
		v, g, _ := t.examine(root, old.mode)
		if g == nil || !propose.Sound(g, t.edits.Wrote) || i == 0 && !propose.Aimed(g, t.edits.Wrote) {
			return false
		}
		after = append(after, v)
	}
	was, unseenBefore := standing(before, t.edits)
	now, unseenAfter := standing(after, nil)
	for at, level := range now {
		if level >= finding.Warning && level > was[at] {
			return false
		}
	}
	return now[target] < min(level, finding.Warning) && unseenAfter <= unseenBefore
}

// namesRemoved is all the check that a rename needs: both names have the same effect, so no graph changes.
func (t trial) namesRemoved(at spot) bool {
	return slices.ContainsFunc(rules.RemovedNames(t.index.Home(at.path), t.options.CUDAVersion), func(f finding.Finding) bool {
		return f.At.Span.Start == at.offset
	})
}

// find returns a function of the original project as it is in the edited one.
func (t trial) find(old index.Found) (index.Found, bool) {
	start, home := t.edits.Moved(source.Span{File: old.File, Start: old.Start}), t.index.Home(old.File.Path)
	for _, piece := range home.Pieces {
		for _, d := range piece.Decls {
			if d.Kind == skeleton.Function && d.Start == start && d.Name == old.Name {
				return index.Found{Decl: d, Unit: home.Unit}, true
			}
		}
	}
	return index.Found{}, false
}
