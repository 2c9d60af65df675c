package engine

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/flow"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/reach"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/verify"
	"github.com/cudalint/cudalint/rules"
)

// verdict is what a root's run comes to, for comparing it before and after an edit.
type verdict struct {
	levels map[rules.Key]finding.Level
	vetoes map[rules.Key]bool
	unseen int // skips, and statements that did not parse: either could hide a finding
}

func (p *Project) runRules(root index.Found, run *flow.Result) *rules.Outcome {
	run.Graph.Around = &reach.Reader{Project: p.index, Unit: root.Unit, Reads: run.Basis.Add}
	return rules.Check(run.Graph, p.options.Model, p.options.Root)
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
	outcome := p.judge(root, mode, run)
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

func spotOf(key rules.Key, layout patch.Layout) spot {
	if !key.Site.Valid() {
		return spot{rule: key.Rule}
	}
	offset, _ := layout.Moved(key.Site)
	return spot{key.Rule, key.Site.File.Path, offset}
}

// standing returns the findings of some roots that none of them withdraws, where the edits move them to.
func standing(verdicts []*verdict, layout patch.Layout) (levels map[spot]finding.Level, unseen int) {
	levels = map[spot]finding.Level{}
	for _, v := range verdicts {
		unseen += v.unseen
		for key, level := range v.levels {
			if !slices.ContainsFunc(verdicts, func(v *verdict) bool { return v.vetoes[key] }) {
				at := spotOf(key, layout)
				levels[at] = max(levels[at], level)
			}
		}
	}
	return levels, unseen
}

// result is what a check says of a candidate.
type result uint8

const (
	failed result = iota
	passed
	inBadCompany // its batch does harm, and which of them does cannot be told
	needless     // the fixes before it in its batch mend its finding
)

type outcome struct {
	result
	merit  verify.Merit
	judged bool // merit is known
}

// trial is a project with a round's candidates applied. The layout knows a candidate by its place in the round.
type trial struct {
	*Project
	*round
	layout   patch.Layout
	outcomes []outcome
	removed  *parallel.Memo[string, []finding.Finding] // by path
}

// check analyses the edited text, and says how each of the round's candidates fared.
func (s *search) check(r *round) []outcome {
	outcomes := make([]outcome, len(r.entries))
	contents, err := r.edits.Apply()
	if err != nil || len(r.entries) == 0 {
		return outcomes // text that its file's encoding cannot hold is no fix
	}
	var batches []*batch
	var fixes []*finding.Fix
	members := map[*batch][]int{}
	for i, e := range r.entries {
		if members[e.batch] == nil {
			batches = append(batches, e.batch)
		}
		fixes, members[e.batch] = append(fixes, e.fix), append(members[e.batch], i)
	}
	t := trial{s.Edited(contents), r, patch.NewLayout(fixes), outcomes, &parallel.Memo[string, []finding.Finding]{}}
	before := make([][]*verdict, len(batches))
	parallel.Each(batches, func(i int, b *batch) {
		for _, root := range b.roots {
			v := s.before[root]
			if v == nil {
				v, _, _ = s.examine(root.root, root.mode)
			}
			before[i] = append(before[i], v)
		}
		t.judge(b, members[b], before[i])
	})
	for i, b := range batches {
		for n, root := range b.roots {
			s.before[root] = before[i][n]
		}
	}
	return outcomes
}

// judge passes the candidates of a batch that remove their findings, if together they do no harm.
func (t trial) judge(b *batch, members []int, before []*verdict) {
	if len(b.roots) == 0 {
		if !t.namesRemoved(spotOf(t.entries[members[0]].key, t.layout)) {
			t.outcomes[members[0]].result = passed
		}
		return
	}
	graphs, now, harmless := t.rerun(b, members, before)
	wrong := map[int]bool{}
	for root, g := range graphs {
		for _, i := range g.Unsound() {
			wrong[i] = true
		}
		for _, i := range g.Unaimed() {
			wrong[i] = wrong[i] || t.entries[i].source == root && !t.entries[i].ofCallers
		}
	}
	// A call on the wrong stream can hide the others' races, so their outcomes count only without it.
	spoilt := slices.ContainsFunc(members, func(i int) bool { return wrong[i] })
	for _, i := range members {
		switch e := t.entries[i]; {
		case wrong[i], !harmless && len(members) == 1:
		case !harmless:
			t.outcomes[i].result = inBadCompany
		case now[spotOf(e.key, t.layout)] >= min(e.level, finding.Warning):
		case spoilt && e.race == nil:
			t.outcomes[i].result = inBadCompany
		case e.race == nil:
			t.outcomes[i].result = passed
		default:
			t.outcomes[i] = t.judgeRace(i, graphs[e.source], i == members[0], i == members[len(members)-1])
		}
	}
}

// judgeRace asks whether a race is gone by a candidate's own doing, as if those of its batch had come one by one.
func (t trial) judgeRace(i int, g *verify.Edited, first, last bool) (o outcome) {
	race := t.entries[i].race
	without, _ := g.OrderedBy(race, i)
	with, found := g.OrderedBy(race, i+1)
	switch {
	case without && !first:
		o.result = needless
	case found && !with && !last:
		o.result = failed
	default:
		o.result = passed
		o.merit, o.judged = g.Merit(race, i, t.options.Model)
	}
	return o
}

// rerun analyses a batch's roots in the edited text. It is harmless if it keeps
// the structure of the code, and if no error or warning is new, and nothing more is unseen.
func (t trial) rerun(b *batch, members []int, before []*verdict) (graphs map[*rootResult]*verify.Edited, now map[spot]finding.Level, harmless bool) {
	compared := map[*index.Decl]bool{}
	for _, i := range members {
		for _, r := range t.entries[i].functions {
			if !compared[r.function] && !t.keepsStructure(r) {
				return nil, nil, false
			}
			compared[r.function] = true
		}
	}
	var after []*verdict
	graphs = map[*rootResult]*verify.Edited{}
	for _, old := range b.roots {
		root, found := t.find(old.root.Decl, t.index.Home(old.root.File.Path))
		if !found {
			return nil, nil, false
		}
		v, g, _ := t.examine(root, old.mode)
		if g == nil {
			return nil, nil, false
		}
		after, graphs[old] = append(after, v), verify.NewEdited(g, t.layout)
	}
	was, unseenBefore := standing(before, t.layout)
	now, unseenAfter := standing(after, nil)
	for at, level := range now {
		if level >= finding.Warning && level > was[at] {
			return graphs, now, false
		}
	}
	return graphs, now, unseenAfter <= unseenBefore
}

// keepsStructure compares a function as its root's unit expands it, or else as its own does.
func (t trial) keepsStructure(r runner) bool {
	home := t.index.Home(r.function.File.Path)
	if unit := t.index.Home(r.root.root.File.Path).Unit; unit != nil && slices.Contains(r.root.root.Unit.Pieces(), r.function.Piece) {
		home = index.Home{Unit: unit, Pieces: unit.Pieces()}
	}
	edited, found := t.find(r.function, home)
	if !found {
		return false
	}
	was, _ := r.function.Code()
	now, _ := edited.Code()
	return was != nil && now != nil && verify.KeepsStructure(was, now, t.layout)
}

// namesRemoved is all the check that a rename needs: both names have the same effect, so no graph changes.
func (t trial) namesRemoved(at spot) bool {
	removed := t.removed.Get(at.path, func() []finding.Finding { return rules.RemovedNames(t.index.Home(at.path), t.options.CUDAVersion) })
	return slices.ContainsFunc(removed, func(f finding.Finding) bool { return f.At.Span.Start == at.offset })
}

// find returns a function of the original project as it is in the edited one.
func (t trial) find(old *index.Decl, home index.Home) (index.Found, bool) {
	start, _ := t.layout.Moved(source.Span{File: old.File, Start: old.Start})
	for _, piece := range home.Pieces {
		if piece.File.Path != old.File.Path {
			continue
		}
		for _, d := range piece.Decls {
			if d.Kind == skeleton.Function && d.Start == start && d.Name == old.Name {
				return index.Found{Decl: d, Unit: home.Unit}, true
			}
		}
	}
	return index.Found{}, false
}
