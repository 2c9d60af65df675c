package graph

import "slices"

// Use is an access with the operation that makes it.
type Use struct {
	Op *Op
	*Access
}

// Conflict is queued work and a later operation that are shown to touch the same memory,
// at least one of them changing it, with no order between them that the program can rely on.
type Conflict struct {
	Earlier, Later Use
	Accident       *Op  // the pageable download that orders them after all, if one does
	Gap            *Gap // set if something does order them on other paths
}

// Conflicts returns, for each access, its nearest conflicts with earlier work, in the order of the later operations.
func (g *Graph) Conflicts() []Conflict {
	if g.searched {
		return g.conflicts
	}
	g.searched = true
	pending := map[*Buffer][]Use{}
	for _, op := range g.Ops {
		for i := range op.Accesses {
			use := Use{op, &op.Accesses[i]}
			root := use.Buffer.Root()
			if op.Kind == Unknown {
				// It may do anything to the buffer, such as wait for the work on it.
				pending[root] = slices.DeleteFunc(pending[root], func(old Use) bool { return g.Conds.Compatible(old.Op.When, op.When) })
				continue
			}
			pending[root] = slices.DeleteFunc(pending[root], func(old Use) bool { return g.retired(old.Op, op) })
			g.compare(pending[root], use)
		}
		for i := range op.Accesses {
			if use := (Use{op, &op.Accesses[i]}); op.Queued() && use.Mode != Maybe && !use.Staged() {
				root := use.Buffer.Root()
				pending[root] = g.keep(pending[root], use)
			}
		}
	}
	return g.conflicts
}

// Staged reports whether the use is a copy's reading of memory that is, or may be, pageable: it ends with the call.
func (u Use) Staged() bool {
	if u.Op.Kind != Copy || u.Op.Captured != nil || u.Mode != Read {
		return false
	}
	return u.Memory == Pageable || u.Memory == UnknownMemory && u.Op.Direction != DeviceToHost && u.Op.Direction != DeviceToDevice
}

// keep adds a use and drops those that it stands in for: the same use, earlier in the same stream.
func (g *Graph) keep(uses []Use, use Use) []Use {
	uses = slices.DeleteFunc(uses, func(old Use) bool {
		return old.Op.lane == use.Op.lane && old.Op != use.Op && old.Buffer == use.Buffer && old.Mode == use.Mode &&
			old.Shape == use.Shape && old.LateStart == use.LateStart && old.Start.Equal(use.Start) && old.Size.Known == use.Size.Known &&
			old.Size.Term.Equal(use.Size.Term) && old.Op.Site == use.Op.Site && g.Conds.Implies(old.Op.When, use.Op.When)
	})
	return append(uses, use)
}

func (g *Graph) compare(earlier []Use, later Use) {
	var reported []int32 // the lanes that already have a conflict with this use
	for _, use := range slices.Backward(earlier) {
		a, b := use.Op, later.Op
		switch {
		case !g.inSequence(a, b), a.Captured != b.Captured, b.Queued() && a.lane == b.lane:
		case b.Queued() && g.streamsOrder(a, b):
		case use.Buffer.PerDevice && (!a.OnDeviceOf(b) || a.Stream.Device == AnyDevice && g.Program):
		case !use.Mode.Conflicts(later.Mode), slices.Contains(reported, a.lane), !shown(use, later):
		case g.Conds.Compatible(a.When, b.When):
			if races, gap := g.Race(a, b, Accidents); races {
				reported = append(reported, a.lane)
				g.conflicts = append(g.conflicts, Conflict{Earlier: use, Later: later, Accident: g.accident(a, b, gap), Gap: gap})
			}
		}
	}
}

// streamsOrder reports whether the kinds of their streams alone order two pieces of work, which saves a search.
func (g *Graph) streamsOrder(a, b *Op) bool {
	_, ordered := g.implicitOrder(a.Stream, b.Stream)
	return ordered && a.Thread == b.Thread
}

// shown reports whether two uses are shown to share memory. Host code that looks into a buffer which a
// kernel was given from its start shares memory with it, unless their ranges are shown to differ.
func shown(earlier, later Use) bool {
	switch earlier.Overlap(later.Access) {
	case Overlapping:
		return true
	case Undecided:
		work, host := *earlier.Access, *later.Access
		for work.Buffer != host.Buffer && work.isFieldLike(&host) {
			work, host = work.element(), host.element()
		}
		if work.LateStart != 0 && host.Shape == Dense && host.Start.IsZero() && host.isOneValue() {
			return false
		}
		return !later.Op.Queued() && work.Shape != Dense && work.Start.IsZero() && (host.Start.IsZero() || work.Shape == Sparse)
	}
	return false
}

func (r Range) isOneValue() bool {
	const largest = 16
	size, known := r.Size.Value()
	return known && size <= largest
}

// retired reports whether the host is shown to have waited for work, on every path that queues it, before a later operation.
// Nothing from there on can race with it.
func (g *Graph) retired(work, later *Op) bool {
	covered := g.lanes[work.lane].covered
	if int(work.sequence) > len(covered) {
		return false
	}
	wait := covered[work.sequence-1]
	return wait.Index < later.Index && !wait.Query && g.Conds.Implies(work.When, wait.When) && slices.ContainsFunc(wait.Waits, func(e Edge) bool {
		return e.From.lane == work.lane && e.From.sequence >= work.sequence && (e.Why == ExplicitWait || e.Why == BlockingCall)
	})
}
