package buildconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// search adds macros to a choice for as long as that brings more GPU code in than it takes out.
type search struct {
	*armGraph
	config  *Config
	choice  *Choice
	settled name.Set // must not change
	visits  int
}

// mostEffort bounds the conditions that one search evaluates. Past it, arms stay unread, and the coverage line counts them.
const mostEffort = 2_000_000

func (c *Config) newSearch(choice *Choice, files []int, includes index.Includes) *search {
	return &search{armGraph: c.newArmGraph(choice, files, includes), config: c, choice: choice}
}

// setting is a value for a macro.
type setting struct {
	id    name.ID
	value int64
}

func byName(a, b name.ID) int { return strings.Compare(a.String(), b.String()) }

func (s *search) testedOutsidePrograms() name.Set {
	tested := name.Set{}
	for id, arms := range s.testers {
		tested[id] = slices.ContainsFunc(arms, func(a *arm) bool { return !a.file.Program })
	}
	return tested
}

func (s *search) assumptions() (list []Assumption) {
	for _, id := range slices.SortedFunc(maps.Keys(s.values), byName) {
		if len(s.testers[id]) > 0 && s.stated[id] == nil {
			list = append(list, s.choice.reasons[id])
		}
	}
	return list
}

// isFree reports whether a macro is the build's to set, as seen from an arm that tests it.
func (s *search) isFree(id name.ID, from *arm) bool {
	_, assumed := s.values[id]
	_, definable := s.choice.definable[id]
	switch role := s.choice.BackEnd.RoleOf(id.String()); {
	case assumed || s.stated[id] != nil || s.settled[id] || role.excluded() || id.String() == "true" || id.String() == "false":
		return false
	case definable:
		return true
	case role == CompilersOwn:
		return false
	}
	return from.fallback != id && !slices.ContainsFunc(s.sites[id.String()], func(d site) bool { return d.isSeenFrom(from) })
}

// assumeByName sets the macros that select the back end and the platform, unless the code shows otherwise.
func (s *search) assumeByName() {
	for _, id := range slices.SortedFunc(maps.Keys(s.testers), byName) {
		role := s.choice.BackEnd.RoleOf(id.String())
		if role != ThisBackEnd && role != ThisPlatform || slices.ContainsFunc(s.testers[id], func(a *arm) bool { return !s.isFree(id, a) }) {
			continue
		}
		settings, effect := s.complete([]setting{{id, 1}})
		if effect.refusal != nil || effect.added < effect.lost {
			continue
		}
		s.choice.assume(id, 1, ByName, "")
		for _, set := range settings[1:] {
			s.choice.assume(set.id, set.value, ByCode, s.testers[id][0].file.Path)
		}
		s.version++
	}
}

// move is a way to make an arm active.
type move struct {
	settings []setting
	target   *arm
	effect   effect
}

// assumeByCode makes the best moves first: those that a build file offers, then those that bring in most.
func (s *search) assumeByCode() {
	for changed := true; changed; {
		changed = false
		moves := s.moves()
		slices.SortStableFunc(moves, func(a, b move) int {
			return cmp.Or(s.unoffered(a.settings)-s.unoffered(b.settings), b.effect.gained-b.effect.lost-a.effect.gained+a.effect.lost)
		})
		for _, m := range moves {
			stale := slices.ContainsFunc(m.settings, func(set setting) bool { _, assumed := s.values[set.id]; return assumed })
			if stale || s.isActive(m.target) || !s.isWorthwhile(m.settings, s.try(m.settings)) {
				continue
			}
			for _, set := range m.settings {
				s.choice.assume(set.id, set.value, ByCode, m.target.file.Path)
			}
			changed, s.version = true, s.version+1
		}
	}
}

func (s *search) moves() (moves []move) {
	tried := map[[mostSettings]setting]bool{}
	for _, a := range s.arms {
		if a.work == 0 && !s.replacesStandIn(a) || s.effort > mostEffort || s.isActive(a) {
			continue
		}
		var key [mostSettings]setting
		settings := s.activate(a)
		if copy(key[:], settings); len(settings) == 0 || tried[key] {
			continue
		}
		tried[key] = true
		if settings, effect := s.complete(settings); s.isWorthwhile(settings, effect) {
			moves = append(moves, move{settings, a, effect})
		}
	}
	return moves
}

func (s *search) replacesStandIn(a *arm) bool {
	return !a.standsIn && (a.previous != nil && a.previous.standsIn || slices.ContainsFunc(a.next, func(next *arm) bool { return next.previous == a && next.standsIn }))
}

// unoffered counts the macros that no build file can define.
func (s *search) unoffered(settings []setting) (n int) {
	for _, set := range settings {
		if _, definable := s.choice.definable[set.id]; !definable {
			n++
		}
	}
	return n
}

// isWorthwhile lets a macro that the project's build does not know add code, but never take any away.
func (s *search) isWorthwhile(settings []setting, e effect) bool {
	return e.refusal == nil && e.gained > e.lost && (e.lost == 0 || len(s.choice.definable) == 0 || s.unoffered(settings) == 0)
}

// effect is what some settings would change.
type effect struct {
	added   int  // the calls that they bring in
	gained  int  // the work among them that is not just another way to do work that is there already
	lost    int  // the calls that they take out
	refusal *arm // an #error that they reach, or stand-ins for the runtime
}

// complete adds the macro, if there is one, that an #error asks for along with some settings.
func (s *search) complete(settings []setting) ([]setting, effect) {
	e := s.try(settings)
	if e.refusal == nil {
		return settings, e
	}
	undo := s.set(settings)
	candidates := s.candidates(e.refusal)
	undo()
	for _, more := range candidates {
		longer := append(slices.Clone(settings), more)
		if e := s.try(longer); e.refusal == nil {
			return longer, e
		}
	}
	return settings, e
}

func (s *search) try(settings []setting) (e effect) {
	affected := slices.DeleteFunc(s.dependents(settings), func(a *arm) bool { return !a.hasWork && a.calls == 0 && !a.refuses && !a.standsIn })
	before := make(map[*arm]bool, len(affected))
	for _, a := range affected {
		before[a] = s.isActive(a)
	}
	defer s.set(settings)()
	replaced := map[*arm]bool{} // the groups that lose an arm with work
	for _, a := range affected {
		if before[a] && !s.isActive(a) {
			e.lost += a.calls
			replaced[a.first()] = a.hasWork
			if a.standsIn {
				e.gained++
			}
		}
	}
	for _, a := range affected {
		if before[a] || !s.isActive(a) {
			continue
		}
		if e.added += a.calls; a.refuses || a.standsIn {
			e.refusal = a
		}
		outer := a
		for outer != nil && !replaced[outer.first()] {
			outer = outer.parent
		}
		if outer == nil {
			e.gained += a.work
		}
	}
	return e
}

func (a *arm) first() *arm {
	for a.previous != nil {
		a = a.previous
	}
	return a
}

// set applies settings until undo is called.
func (s *search) set(settings []setting) (undo func()) {
	for _, set := range settings {
		s.values[set.id] = set.value
	}
	s.version++
	return func() {
		for _, set := range settings {
			delete(s.values, set.id)
		}
		s.version++
	}
}

// dependents returns the arms that settings can turn on or off.
func (s *search) dependents(settings []setting) (arms []*arm) {
	s.visits++
	add := func(more []*arm) {
		for _, a := range more {
			if a.visited != s.visits {
				a.visited, arms = s.visits, append(arms, a)
			}
		}
	}
	for _, set := range settings {
		add(s.testers[set.id])
	}
	for i := 0; i < len(arms); i++ { //nolint:intrange // add appends to arms
		add(arms[i].next)
		for _, macro := range arms[i].defines {
			add(s.testers[name.Of(macro)])
		}
	}
	s.effort += len(arms)
	return arms
}

// mostSettings bounds the macros that one move sets, and mostCandidates the settings that are tried for one condition.
const mostSettings, mostCandidates = 6, 12

// activate returns settings under which an arm is taken, or nil. It meets the conditions from the outside in.
func (s *search) activate(target *arm) (settings []setting) {
	var path []*arm
	for a := target; a.parent != nil; a = a.parent {
		path = append(path, a)
	}
	for _, a := range slices.Backward(path) {
		if s.isActive(a) {
			continue
		}
		more := s.smallestSubset(s.candidates(a), min(3, mostSettings-len(settings)), a)
		if more == nil {
			return nil
		}
		settings = append(settings, more...)
		defer s.set(more)()
	}
	return settings
}

func (s *search) smallestSubset(candidates []setting, most int, target *arm) []setting {
	var extend func(chosen, rest []setting, size int) []setting
	extend = func(chosen, rest []setting, size int) []setting {
		if len(chosen) == size {
			defer s.set(chosen)()
			if s.isActive(target) {
				return chosen
			}
			return nil
		}
		for i, next := range rest {
			if s.effort > mostEffort || slices.ContainsFunc(chosen, func(set setting) bool { return set.id == next.id }) {
				continue
			}
			if found := extend(append(slices.Clone(chosen), next), rest[i+1:], size); found != nil {
				return found
			}
		}
		return nil
	}
	for size := 1; size <= most; size++ {
		if found := extend(nil, candidates, size); found != nil {
			return found
		}
	}
	return nil
}

// candidates lists the free macros that an arm's condition rests on, with the values worth trying. Those that a build offers come first.
func (s *search) candidates(target *arm) (candidates []setting) {
	seen := name.Set{}
	var visitArm func(a *arm)
	var visit func(tokens []token.Token, from *arm)
	visitArm = func(a *arm) {
		for ; a != nil && len(seen) < mostNames; a = a.previous {
			visit(a.condition, a)
		}
	}
	visit = func(tokens []token.Token, from *arm) {
		for _, id := range namesIn(tokens) {
			if seen[id] || len(seen) >= mostNames {
				continue
			}
			if seen[id] = true; s.isFree(id, from) {
				for _, value := range s.valuesFor(id, tokens, from) {
					candidates = append(candidates, setting{id, value})
				}
				continue
			}
			for _, d := range s.sites[id.String()] {
				if !d.isSeenFrom(from) {
					continue
				}
				visit(lexBody(d.Body), from)
				for a := d.arm; a != nil; a = a.parent {
					visitArm(a)
				}
			}
		}
	}
	visitArm(target)
	slices.SortStableFunc(candidates, func(a, b setting) int { return s.unoffered([]setting{a}) - s.unoffered([]setting{b}) })
	return candidates[:min(len(candidates), mostCandidates)]
}

// valuesFor returns the value that a build file gives, 1, and what the macro is compared with.
func (s *search) valuesFor(id name.ID, condition []token.Token, from *arm) (values []int64) {
	add := func(value int64) {
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	if d, definable := s.choice.definable[id]; definable {
		if value, ok := s.config.valueOf(d); ok {
			add(value)
		}
	}
	add(1)
	for i, t := range condition {
		switch operator := token.At(condition, i+1).Text.String(); {
		case t.Text != id || i+2 >= len(condition):
		case operator == "==" || operator == ">=" || operator == "&":
			add(s.evaluate(condition[i+2:i+3], from))
		case operator == ">":
			add(s.evaluate(condition[i+2:i+3], from) + 1)
		}
	}
	return values
}
