// Package cond represents the conditions under which code runs, as binary decision diagrams.
// Equal conditions are equal values, so a contradiction is a comparison with False.
package cond

import "slices"

// Cond is a boolean function of atoms. It has meaning only in the Space that made it.
type Cond int32

// The two constants. The zero Cond is True, so an operation without a condition always runs.
const (
	True  Cond = 0
	False Cond = 1
)

// Not returns the negation. The low bit of a Cond marks a complemented node.
func (c Cond) Not() Cond { return c ^ 1 }

type node struct {
	atom    int32
	no, yes Cond
}

// conjunction is a remembered result of And. One for Compatible alone has True or False.
type conjunction struct{ a, b, result Cond }

// Space owns a set of conditions. It is not safe for concurrent use.
// Its tables are open-addressed because these few operations are most of the work on branchy code.
type Space struct {
	nodes  []node
	weight []uint16 // of each node, once asked for
	marks  []int32  // the node whose weighing last counted each node
	unique []int32
	ands   []conjunction
	meets  []conjunction
	atoms  []Cond // by number, from 1; they are not in unique
	listed int    // the nodes in unique
	stopAt int    // the work at which the current operation gives up
	work   int
}

// NewSpace returns a space without atoms.
func NewSpace() *Space {
	s := &Space{}
	s.Reset()
	return s
}

// mostKept is the number of nodes up to which Reset keeps a space's memory.
const mostKept = 1 << 14

// Reset forgets every condition.
func (s *Space) Reset() {
	if len(s.nodes) > mostKept {
		*s = Space{}
	}
	s.nodes, s.weight, s.marks = append(s.nodes[:0], node{}), append(s.weight[:0], 0), append(s.marks[:0], 0)
	s.atoms, s.listed, s.work = append(s.atoms[:0], True), 0, 0
	s.resize(64)
}

func zeroed[T any](table []T, size int) []T {
	if size > cap(table) {
		return make([]T, size)
	}
	clear(table[:size])
	return table[:size]
}

// Work measures the effort spent so far, for callers that bound it.
func (s *Space) Work() int { return s.work }

// MaxWeight is where Weight stops counting.
const MaxWeight = 400

// Weight returns the number of nodes in a condition.
func (s *Space) Weight(c Cond) int {
	top := int32(c >> 1)
	if s.weight[top] == 0 {
		s.count(top, top)
	}
	return int(s.weight[top])
}

func (s *Space) count(top, i int32) {
	if i == 0 || s.marks[i] == top || s.weight[top] == MaxWeight {
		return
	}
	s.marks[i] = top
	s.weight[top]++
	s.count(top, int32(s.nodes[i].no>>1))
	s.count(top, int32(s.nodes[i].yes>>1))
}

// Atom returns a new condition that is independent of all others.
// Newer atoms sit nearer the top, which makes extending a path condition constant time.
func (s *Space) Atom() Cond {
	c := s.add(node{int32(len(s.atoms)), False, True})
	s.atoms = append(s.atoms, c)
	return c
}

func hash(a, b Cond, c int32) int {
	return int((uint64(a)*0x9e3779b97f4a7c15 + uint64(b)*0xc2b2ae3d27d4eb4f + uint64(c)*0x165667b19e3779f9) >> 33)
}

// mostRemembered keeps the tables of results within the processor's cache.
const mostRemembered = 1 << 14

func (s *Space) resize(size int) {
	if s.unique = zeroed(s.unique, size); size <= mostRemembered {
		s.ands, s.meets = zeroed(s.ands, size), zeroed(s.meets, size)
	}
	room := max(size/2+1-len(s.nodes), 0)
	s.nodes, s.weight, s.marks = slices.Grow(s.nodes, room), slices.Grow(s.weight, room), slices.Grow(s.marks, room)
	for i, n := range s.nodes[1:] {
		if n.no != False || n.yes != True {
			*s.slot(n) = int32(i + 1)
		}
	}
}

func (s *Space) slot(n node) *int32 {
	mask := len(s.unique) - 1
	i := hash(n.no, n.yes, n.atom) & mask
	for s.unique[i] != 0 && s.nodes[s.unique[i]] != n {
		i = (i + 1) & mask
	}
	return &s.unique[i]
}

func (s *Space) node(atom int32, no, yes Cond) Cond {
	if no == yes {
		return no
	}
	if yes&1 == 1 {
		return s.node(atom, no.Not(), yes.Not()).Not()
	}
	n := node{atom, no, yes}
	if no == False && yes == True {
		return s.atoms[atom]
	}
	slot := s.slot(n)
	if *slot != 0 {
		return Cond(*slot << 1)
	}
	*slot = int32(len(s.nodes))
	c := s.add(n)
	if s.listed++; s.listed*2 > len(s.unique) {
		s.resize(len(s.unique) * 4)
	}
	return c
}

func (s *Space) add(n node) Cond {
	s.nodes, s.weight, s.marks = append(s.nodes, n), append(s.weight, 0), append(s.marks, 0)
	return Cond((len(s.nodes) - 1) << 1)
}

func (s *Space) split(c Cond, atom int32) (no, yes Cond) {
	n := s.nodes[c>>1]
	if n.atom != atom {
		return c, c
	}
	return n.no ^ c&1, n.yes ^ c&1
}

// mostWork bounds one operation. Diagrams can grow exponentially, and no caller may hang on that.
const mostWork = 20_000

// And returns the conjunction, or a new atom where that would take too much work.
func (s *Space) And(a, b Cond) Cond {
	s.stopAt = s.work + mostWork
	if c := s.and(a, b); s.work <= s.stopAt {
		return c
	}
	return s.Atom()
}

func (s *Space) and(a, b Cond) Cond {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == True || a == b:
		return b
	case a == False || a == b.Not():
		return False
	}
	if known := s.ands[hash(a, b, 0)&(len(s.ands)-1)]; known.a == a && known.b == b {
		return known.result
	}
	if s.work++; s.work > s.stopAt {
		return False
	}
	atom := max(s.nodes[a>>1].atom, s.nodes[b>>1].atom)
	aNo, aYes := s.split(a, atom)
	bNo, bYes := s.split(b, atom)
	no, yes := s.and(aNo, bNo), s.and(aYes, bYes)
	if s.work > s.stopAt {
		return False
	}
	c := s.node(atom, no, yes)
	s.ands[hash(a, b, 0)&(len(s.ands)-1)] = conjunction{a, b, c}
	return c
}

// Or returns the disjunction.
func (s *Space) Or(a, b Cond) Cond { return s.And(a.Not(), b.Not()).Not() }

// Compatible reports whether both conditions can hold together, as they are taken to where finding out is too much work.
func (s *Space) Compatible(a, b Cond) bool {
	s.stopAt = s.work + mostWork
	return s.meet(a, b)
}

func (s *Space) meet(a, b Cond) bool {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == True || a == b:
		return b != False
	case a == False || a == b.Not():
		return false
	}
	known := &s.meets[hash(a, b, 0)&(len(s.meets)-1)]
	if known.a == a && known.b == b {
		return known.result == True
	}
	if s.work++; s.work > s.stopAt {
		return true
	}
	atom := max(s.nodes[a>>1].atom, s.nodes[b>>1].atom)
	aNo, aYes := s.split(a, atom)
	bNo, bYes := s.split(b, atom)
	if s.meet(aNo, bNo) || s.meet(aYes, bYes) {
		*known = conjunction{a, b, True}
		return true
	}
	*known = conjunction{a, b, False}
	return false
}

// Implies reports whether b holds whenever a does.
func (s *Space) Implies(a, b Cond) bool { return !s.Compatible(a, b.Not()) }

// Cases returns the newest atom of a condition that is not constant, and what the condition is where that holds and where not.
func (s *Space) Cases(c Cond) (atom, yes, no Cond) {
	number := s.nodes[c>>1].atom
	no, yes = s.split(c, number)
	return s.node(number, False, True), yes, no
}

// Nodes calls visit for the nodes of a condition, and goes below those for which it returns true.
func (s *Space) Nodes(c Cond, visit func(Cond) bool) {
	if c &^= 1; c != True && visit(c) {
		s.Nodes(s.nodes[c>>1].no, visit)
		s.Nodes(s.nodes[c>>1].yes, visit)
	}
}
