package graph

import "slices"

// MayDependOn reports whether the order of two operations can matter to the memory that they use.
func (op *Op) MayDependOn(other *Op) bool {
	if op.Partial && other.touchesMemory() || other.Partial && op.touchesMemory() {
		return true
	}
	for i := range op.Accesses {
		for j := range other.Accesses {
			if op.Accesses[i].MayDepend(&other.Accesses[j]) {
				return true
			}
		}
	}
	return false
}

func (op *Op) touchesMemory() bool { return op.Partial || len(op.Accesses) > 0 }

// Measures reports whether the operation is part of a timing, whose author wants the work around it kept apart.
func (op *Op) Measures() bool {
	return op.Kind == Clock || op.Kind == Elapsed || op.Kind == Record && !op.Event.NoTiming && op.Stream.IsDefault()
}

// maxOpsBetween bounds the distance over which two operations can be shown to be independent.
const maxOpsBetween = 64

// Independent reports whether b is shown to need nothing that a, issued earlier, does: directly, through other
// work, or through the host. Code that was not followed, and a timing, may need anything.
func (g *Graph) Independent(a, b *Op) bool {
	if b.Index-a.Index > maxOpsBetween || a.Thread != b.Thread || !g.Conds.Compatible(a.When, b.When) {
		return false
	}
	dependent := []*Op{a}
	for _, op := range g.Ops[a.Index+1 : b.Index] {
		switch {
		case !g.Conds.Compatible(op.When, b.When):
		case op.Kind == Unknown, op.Kind == Callback, op.Assumed, op.Measures():
			return false
		case !slices.ContainsFunc(dependent, op.MayDependOn):
		case !op.Queued():
			return false // what the host does with a value is not tracked
		default:
			dependent = append(dependent, op)
		}
	}
	return !slices.ContainsFunc(dependent, b.MayDependOn)
}

// Span returns the operations of the turns that were followed, as the range Graph.Ops[first:end].
func (l *Loop) Span() (first, end int) { return l.Turns[0].First, l.Turns[len(l.Turns)-1].End }
