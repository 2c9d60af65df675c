package engine

import (
	"slices"

	"github.com/cudalint/cudalint/internal/fix/propose"
)

// combine finds fixes that pass their checks together. A root's findings wait for those of its first one's family.
func (s *search) combine(attempts []*attempt) {
	accepted := newRound()
	for len(attempts) > 0 {
		families := map[*rootResult]propose.Family{}
		var now []*attempt
		for _, a := range attempts {
			if _, known := families[a.source]; !known {
				families[a.source] = propose.FamilyOf(a.Rule)
			}
			if a.waiting = false; families[a.source] == propose.FamilyOf(a.Rule) {
				now = append(now, a)
			}
		}
		s.choose(now)
		s.confirm(now, accepted)
		attempts = slices.DeleteFunc(attempts, func(a *attempt) bool {
			if a.Fix != nil || len(a.candidates) == 0 {
				return true
			}
			held := accepted.batches[a.source] != nil
			if held {
				s.left = append(s.left, a.Finding)
			}
			return held
		})
	}
}

// confirm checks the chosen fixes together, and accepts as many as pass. The others are left to the next run.
func (s *search) confirm(attempts []*attempt, accepted *round) {
	postpone := func(a *attempt) { a.Fix, a.candidates, s.left = nil, nil, append(s.left, a.Finding) }
	var chosen []*entry
	for _, a := range attempts {
		if a.Fix != nil {
			chosen = append(chosen, s.entry(a, a.Fix))
		}
	}
	for len(chosen) > 0 {
		together := newRound()
		for _, e := range chosen {
			if accepted.isApartFrom(e) && together.admits(e) {
				together.add(e)
			} else {
				postpone(e.attempt)
			}
		}
		r := newRound()
		for _, e := range together.entries {
			if e.alone && e.batch.size == 1 {
				accepted.add(e)
			} else {
				r.add(e)
			}
		}
		outcomes, unsettled := s.check(r), map[*batch]bool{}
		for i, e := range r.entries {
			unsettled[e.batch] = unsettled[e.batch] || outcomes[i].result != passed
		}
		chosen = nil
		for i, e := range r.entries {
			switch result := outcomes[i].result; {
			case !unsettled[e.batch]:
				accepted.add(e)
			case result == inBadCompany:
				e.company, chosen = e.batch.size/2, append(chosen, e)
			case result == passed:
				chosen = append(chosen, e)
			default:
				postpone(e.attempt)
			}
		}
	}
}
