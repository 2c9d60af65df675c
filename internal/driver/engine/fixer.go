package engine

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/propose"
	"github.com/cudalint/cudalint/rules"
)

// Effort says which findings a Fixer looks for fixes for.
type Effort uint8

// The efforts.
const (
	Affordable Effort = iota // as many as cost little next to the run, the most serious first
	Exhaustive               // every one; each fix is checked by itself
	Combinable               // as many as can be applied together; the rest wait for the next run
)

// An Affordable search may take a share of the run's steps, and enough besides for a small project.
const (
	affordableShare = 8
	affordableSteps = 60_000
	rootSteps       = 300 // what it costs to start a root, and to parse its edited text
	relinkSteps     = 10  // what an edited project costs for each of its files
)

// Fixer finds checked fixes for the findings of one run. A fix edits only the run's targets.
type Fixer struct{ run *lintRun }

// attempt is the search for one finding's fix.
type attempt struct {
	*finding.Finding
	key        rules.Key
	level      finding.Level // as the rule gave it, whatever the configuration made of it
	source     *rootResult   // nil for a finding that needs no graph
	candidates []finding.Fix // those still to try
	roots      []*rootResult // those that run the code which the first candidate edits
}

// search is one call of Fix.
type search struct {
	*lintRun
	effort    Effort
	allowance int
	files     propose.Files
	before    map[*rootResult]*verdict
	runners   map[string][]runner // by path
	left      []*finding.Finding
}

// runner is a root and a function that it runs.
type runner struct {
	root     *rootResult
	function *index.Decl
}

// Fix gives each finding the narrowest fix that passes its check, if one does.
// It returns the findings for which the effort did not reach, and any internal fault, which costs only fixes.
func (f *Fixer) Fix(findings []*finding.Finding, effort Effort) (left []*finding.Finding, faults []finding.Skip) {
	if f == nil {
		return nil, nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			faults = []finding.Skip{{Path: f.run.options.Root, Reason: "internal fault while checking fixes: " + describeFault(fault), Fault: true}}
		}
	}()
	s := &search{lintRun: f.run, effort: effort, allowance: affordableSteps, before: map[*rootResult]*verdict{}}
	for _, root := range s.roots {
		s.allowance += cost(root) / affordableShare
	}
	attempts := s.attempts(findings)
	s.propose(attempts)
	accepted := newRound()
	for len(attempts) > 0 {
		var r *round
		r, attempts = s.nextRound(attempts, accepted)
		for i, passed := range s.check(r) {
			if a := r.attempts[i]; !passed {
				a.candidates = a.candidates[1:]
			} else if a.Fix = &a.candidates[0]; effort == Combinable {
				accepted.add(a)
			}
		}
		attempts = slices.DeleteFunc(attempts, func(a *attempt) bool { return a.Fix != nil })
	}
	return s.left, nil
}

func cost(roots ...*rootResult) (steps int) {
	for _, root := range roots {
		steps += rootSteps + root.steps
	}
	return steps
}

func (s *search) afford(steps int) bool {
	if s.effort == Affordable && steps > s.allowance {
		return false
	}
	s.allowance -= steps
	return true
}

// attempts pairs each finding that may have a fix with the root that reported it.
func (s *search) attempts(findings []*finding.Finding) []*attempt {
	sources := map[rules.Key]attempt{}
	for _, root := range s.roots {
		for _, r := range root.reports {
			if at := (rules.Key{Rule: r.Rule, Site: r.At.Span}); r.Level > sources[at].level {
				sources[at] = attempt{key: r.key, level: r.Level, source: root}
			}
		}
	}
	var attempts []*attempt
	charged := map[*rootResult]bool{}
	for _, f := range slices.SortedStableFunc(slices.Values(findings), func(a, b *finding.Finding) int { return cmp.Compare(b.Level, a.Level) }) {
		at := rules.Key{Rule: f.Rule, Site: f.At.Span}
		a := sources[at]
		a.Finding, f.Fix = f, nil
		switch rename := propose.Rename(f); {
		case rename != nil:
			a.key, a.candidates = at, []finding.Fix{*rename}
		case a.source == nil || !propose.Handles(f.Rule):
			continue
		case !charged[a.source] && !s.afford(2*cost(a.source)): // half is held back for a check
			s.left = append(s.left, f)
			continue
		}
		charged[a.source], attempts = true, append(attempts, &a)
	}
	for root := range charged {
		if root != nil {
			s.allowance += cost(root)
		}
	}
	return attempts
}

// propose builds each source's graph again, since the run kept none.
func (s *search) propose(attempts []*attempt) {
	var sources []*rootResult
	bySource := map[*rootResult][]*attempt{}
	for _, a := range attempts {
		if a.source != nil && bySource[a.source] == nil {
			sources = append(sources, a.source)
		}
		bySource[a.source] = append(bySource[a.source], a)
	}
	verdicts := make([]*verdict, len(sources))
	parallel.Each(sources, func(i int, root *rootResult) {
		v, g, reports := s.examine(root.root, root.mode)
		verdicts[i] = v
		for _, a := range bySource[root] {
			if n := slices.IndexFunc(reports, func(r rules.Report) bool { return r.Key == a.key && r.At.Span == a.At.Span }); n >= 0 {
				a.candidates = propose.Propose(&s.files, root.root.Unit, g, &reports[n])
			}
		}
	})
	for i, root := range sources {
		s.before[root] = verdicts[i]
	}
	for _, a := range attempts {
		a.candidates = slices.DeleteFunc(a.candidates, func(c finding.Fix) bool {
			return slices.ContainsFunc(c.Edits, func(e finding.Edit) bool { return !s.targets[e.Span.File.Path] })
		})
	}
}

// concerned returns the roots that run the code which an attempt's first candidate edits.
func (s *search) concerned(a *attempt) []*rootResult {
	if a.source == nil {
		return nil
	}
	if s.runners == nil {
		s.runners = map[string][]runner{}
		for _, root := range s.roots {
			for _, d := range root.followed {
				s.runners[d.File.Path] = append(s.runners[d.File.Path], runner{root, d})
			}
		}
	}
	roots := []*rootResult{a.source}
	for _, edit := range a.candidates[0].Edits {
		for _, r := range s.runners[edit.Span.File.Path] {
			if r.function.Span().Contains(edit.Span) && !slices.Contains(roots, r.root) {
				roots = append(roots, r.root)
			}
		}
	}
	return roots
}

// round is candidates that cannot affect each other, so that one edited project serves to check them all.
type round struct {
	attempts []*attempt
	edits    patch.Edits
	roots    map[*rootResult]bool
}

func newRound() *round { return &round{edits: patch.Edits{}, roots: map[*rootResult]bool{}} }

func (r *round) admits(a *attempt) bool {
	return !slices.ContainsFunc(a.roots, func(root *rootResult) bool { return r.roots[root] }) && !r.edits.Touches(a.candidates[0].Edits)
}

func (r *round) add(a *attempt) {
	r.attempts = append(r.attempts, a)
	r.edits.Add(a.candidates[0].Edits)
	for _, root := range a.roots {
		r.roots[root] = true
	}
}

// nextRound chooses what to check next, and returns the attempts that go on, those in the round among them.
func (s *search) nextRound(attempts []*attempt, accepted *round) (r *round, open []*attempt) {
	r = newRound()
	relink := relinkSteps * s.index.Size()
	for _, a := range attempts {
		if len(a.candidates) == 0 {
			continue
		}
		a.roots = s.concerned(a)
		unexamined := slices.DeleteFunc(slices.Clone(a.roots), func(root *rootResult) bool { return s.before[root] != nil })
		switch {
		case accepted.admits(a) && !r.admits(a):
			open = append(open, a)
		case accepted.admits(a) && s.afford(relink+cost(a.roots...)+cost(unexamined...)):
			r.add(a)
			open, relink = append(open, a), 0
		default:
			s.left = append(s.left, a.Finding)
		}
	}
	return r, open
}

// check analyses the edited text, and says which of the round's candidates passed.
func (s *search) check(r *round) []bool {
	passed := make([]bool, len(r.attempts))
	contents, err := r.edits.Apply()
	if err != nil || len(r.attempts) == 0 {
		return passed // text that its file's encoding cannot hold is no fix
	}
	t := trial{s.Edited(contents), r.edits}
	before := make([][]*verdict, len(r.attempts))
	parallel.Each(r.attempts, func(i int, a *attempt) {
		for _, root := range a.roots {
			v := s.before[root]
			if v == nil {
				v, _, _ = s.examine(root.root, root.mode)
			}
			before[i] = append(before[i], v)
		}
		passed[i] = t.passes(a.key, a.level, a.roots, before[i])
	})
	for i, a := range r.attempts {
		for n, root := range a.roots {
			s.before[root] = before[i][n]
		}
	}
	return passed
}
