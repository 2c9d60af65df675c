package cond

// Atoms returns the atoms that a condition depends on, each once.
func (s *Space) Atoms(c Cond) (atoms []Cond) {
	seen, listed := map[Cond]bool{}, map[int32]bool{}
	var visit func(Cond)
	visit = func(c Cond) {
		if c &^= 1; c == True || seen[c] {
			return
		}
		seen[c] = true
		n := s.nodes[c>>1]
		if !listed[n.atom] {
			listed[n.atom], atoms = true, append(atoms, s.node(n.atom, False, True))
		}
		visit(n.no)
		visit(n.yes)
	}
	visit(c)
	return atoms
}

// Exists returns the condition under which some values of the free atoms make c hold.
func (s *Space) Exists(c Cond, free func(atom Cond) bool) Cond {
	known := map[Cond]Cond{True: True, False: False}
	var visit func(Cond) Cond
	visit = func(c Cond) Cond {
		result, ok := known[c]
		if ok {
			return result
		}
		number := s.nodes[c>>1].atom
		no, yes := s.split(c, number)
		atom := s.node(number, False, True)
		if no, yes = visit(no), visit(yes); !free(atom) {
			no, yes = s.And(atom.Not(), no), s.And(atom, yes)
		}
		known[c] = s.Or(no, yes)
		return known[c]
	}
	return visit(c)
}
