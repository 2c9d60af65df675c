package engine

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/propose"
)

// round is candidates that one edited project serves to check.
type round struct {
	entries []*entry
	edits   patch.Edits
	batches map[*rootResult]*batch
}

// entry is one candidate.
type entry struct {
	*attempt
	fix       *finding.Fix
	roots     []*rootResult // those that run the code which it edits; the first reported the finding
	functions []runner      // one for each function that it edits
	batch     *batch
}

// batch is the candidates of a round that share roots. One analysis of each root checks them all.
type batch struct {
	roots       []*rootResult
	family      propose.Family
	events      []string // those that it records
	size, limit int
}

// runner is a root and a function that it runs.
type runner struct {
	root     *rootResult
	function *index.Decl
}

func (s *search) entry(a *attempt, fix *finding.Fix) *entry {
	e := &entry{attempt: a, fix: fix}
	if a.source == nil {
		return e
	}
	if s.runners == nil {
		s.runners = map[string][]runner{}
		for _, root := range s.roots {
			for _, d := range root.followed {
				s.runners[d.File.Path] = append(s.runners[d.File.Path], runner{root, d})
			}
		}
	}
	e.roots = []*rootResult{a.source}
	for _, edit := range fix.Edits {
		for _, r := range s.runners[edit.Span.File.Path] {
			if !r.function.Span().Contains(edit.Span) {
				continue
			}
			if !slices.Contains(e.roots, r.root) {
				e.roots = append(e.roots, r.root)
			}
			if !slices.ContainsFunc(e.functions, func(known runner) bool { return known.function == r.function }) {
				e.functions = append(e.functions, r)
			}
		}
	}
	return e
}

func newRound() *round { return &round{edits: patch.Edits{}, batches: map[*rootResult]*batch{}} }

// batchesOf returns the batches that share a root with an entry.
func (r *round) batchesOf(e *entry) (batches []*batch) {
	for _, root := range e.roots {
		if b := r.batches[root]; b != nil && !slices.Contains(batches, b) {
			batches = append(batches, b)
		}
	}
	return batches
}

func (r *round) isApartFrom(e *entry) bool {
	return r.batchesOf(e) == nil && !r.edits.Touches(e.fix.Edits)
}

func (r *round) admits(e *entry) bool {
	batches := r.batchesOf(e)
	joins := len(batches) == 1 && batches[0].family == propose.FamilyOf(e.Rule) && batches[0].size < min(batches[0].limit, e.company) &&
		!slices.Contains(batches[0].events, e.event)
	return (batches == nil || joins) && !r.edits.Touches(e.fix.Edits)
}

func (r *round) add(e *entry) {
	e.batch = &batch{family: propose.FamilyOf(e.Rule), limit: e.company}
	if batches := r.batchesOf(e); batches != nil {
		e.batch = batches[0]
	}
	e.batch.size, e.batch.limit = e.batch.size+1, min(e.batch.limit, e.company)
	if e.event != "" {
		e.batch.events = append(e.batch.events, e.event)
	}
	for _, root := range e.roots {
		if r.batches[root] == nil {
			r.batches[root], e.batch.roots = e.batch, append(e.batch.roots, root)
		}
	}
	r.entries = append(r.entries, e)
	r.edits.Add(e.fix.Edits)
}
