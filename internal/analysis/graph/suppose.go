package graph

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
)

// Caller is what a root's unseen caller is free to do. Where the graph gives
// a root the benefit of the doubt, a supposition takes the worst that is allowed.
type Caller struct {
	Apart    func(a, b *Stream) bool // it may leave two streams without any order
	Distinct func(*Event) bool       // it may make an event that was looked up differ from all others
	Supplies func(*Buffer) bool      // it chooses a buffer's kind of memory
	Works    *Stream                 // it has work in this stream before the call, and after it; may be nil
}

// PremiseKind is a kind of thing that a caller may do.
type PremiseKind uint8

// The kinds of premise.
const (
	Unblocked  PremiseKind = iota // Stream is non-blocking, so the default stream is not ordered with it
	Different                     // Stream and Other are two streams
	Paged                         // Buffer is pageable, so a blocking upload from it returns early
	Unpaged                       // Buffer is not pageable, so a copy into it does not hold the host
	OtherEvent                    // Event is not the one that was recorded after the work
)

// Premise is what a caller must do for a conflict to be real.
type Premise struct {
	Kind          PremiseKind
	Stream, Other *Stream
	Buffer        *Buffer
	Event         *Event
}

// Supposed is a conflict that needs all of some premises.
type Supposed struct {
	Conflict
	Premises []Premise
}

// Supposition is a root's operations, ordered as they are for the worst of its callers.
type Supposition struct {
	shown, worst *Graph
	caller       Caller
}

// Suppose links a graph's operations again, for a caller.
func (g *Graph) Suppose(caller Caller) *Supposition {
	s := &Supposition{shown: g, caller: caller}
	twins := make([]Op, len(g.Ops)+2)
	events, captures := map[*Event]*Event{}, map[*Capture]*Capture{}
	for i, op := range g.Ops {
		twin := &twins[i+1]
		*twin = op.unlinked()
		if op.Event != nil && op.Event.Opaque && caller.Distinct(op.Event) {
			if events[op.Event] == nil {
				events[op.Event] = &Event{Variable: op.Event.Variable, Device: op.Event.Device}
			}
			twin.Event = events[op.Event]
		}
		if op.Capture != nil {
			if captures[op.Capture] == nil {
				captures[op.Capture] = &Capture{Relaxed: op.Capture.Relaxed, Updated: op.Capture.Updated}
			}
			twin.Capture = captures[op.Capture]
		}
		if premise, ok := s.onMemory(op); ok && premise.Kind == Unpaged {
			twin.Direction = DeviceToDevice
		} else if ok {
			twin.Accesses = slices.Clone(op.Accesses)
			twin.Accesses[1].Memory = Pageable
		}
	}
	ops := make([]*Op, len(twins))
	for i := range twins {
		ops[i] = &twins[i]
	}
	for _, around := range []*Op{ops[0], ops[len(ops)-1]} {
		if *around = (Op{Kind: Exit, Frame: g.Root, When: cond.True, Device: AnyDevice}); caller.Works != nil {
			around.Kind, around.Stream = Kernel, caller.Works
		}
	}
	s.worst = link(&Graph{Root: g.Root, Ops: ops, Conds: g.Conds, apart: caller.Apart})
	return s
}

// unlinked returns an operation as it was before Build.
func (op *Op) unlinked() Op {
	bare := *op
	bare.After, bare.Waits, bare.Records, bare.Captured, bare.During = nil, nil, nil, nil, nil
	bare.lane, bare.sequence, bare.clock, bare.lastSearch = 0, 0, nil, 0
	return bare
}

// onMemory returns the premise under which a copy holds the host for less long than the graph allows for.
func (s *Supposition) onMemory(op *Op) (Premise, bool) {
	if op.Kind != Copy || op.Library {
		return Premise{}, false
	}
	switch to, from := op.Accesses[0], op.Accesses[1]; {
	case op.Blocking && op.Direction == HostToDevice && from.Memory == UnknownMemory:
		return Premise{Kind: Paged, Buffer: from.Buffer}, s.caller.Supplies(from.Buffer)
	case !op.Blocking && op.Direction == AnyDirection && to.Memory != Pageable:
		return Premise{Kind: Unpaged, Buffer: to.Buffer}, true
	}
	return Premise{}, false
}

func (s *Supposition) twin(op *Op) *Op { return s.worst.Ops[op.Index+1] }

// Forked reports whether work starts only after what the caller had queued.
func (s *Supposition) Forked(work *Op) bool {
	return s.worst.Ordered(s.worst.Ops[0], s.twin(work), nil)
}

// Joined reports whether what the caller queues afterwards starts only after work.
func (s *Supposition) Joined(work *Op) bool {
	return s.worst.Ordered(s.twin(work), s.worst.Ops[len(s.worst.Ops)-1], nil)
}

// Ordered is Graph.Ordered for this caller.
func (s *Supposition) Ordered(a, b *Op) bool { return s.worst.Ordered(s.twin(a), s.twin(b), nil) }

// Leads is Graph.Leads for this caller.
func (s *Supposition) Leads(a, b *Op) bool { return s.worst.Leads(s.twin(a), s.twin(b), nil) }

// Conflicts returns the conflicts that the root has only for this caller, in terms of the root's own graph.
func (s *Supposition) Conflicts() []Supposed {
	original := func(u Use) Use {
		op := s.shown.Ops[u.Op.Index-1]
		for i := range min(len(op.Accesses), len(u.Op.Accesses)) {
			if &u.Op.Accesses[i] == u.Access {
				return Use{op, &op.Accesses[i]}
			}
		}
		return Use{op, u.Access}
	}
	var found []Supposed
	for _, c := range s.worst.Conflicts() {
		if c != (Conflict{Earlier: c.Earlier, Later: c.Later}) {
			continue // it is ordered after all, if only by accident
		}
		c = Conflict{Earlier: original(c.Earlier), Later: original(c.Later)}
		if a, b := c.Earlier.Op, c.Later.Op; s.shown.Ordered(a, b, nil) {
			if premises := s.premises(a, b); premises != nil {
				found = append(found, Supposed{c, premises})
			}
		}
	}
	return found
}

// premises names what the graph orders two operations by, and the caller may deny: one premise of each kind.
func (s *Supposition) premises(a, b *Op) (premises []Premise) {
	add := func(premise Premise, holds bool) {
		if holds && !slices.ContainsFunc(premises, func(known Premise) bool { return known.Kind == premise.Kind }) {
			premises = append(premises, premise)
		}
	}
	add(s.between(a.Stream, b.Stream))
	add(s.onMemory(a))
	direct := len(premises) > 0
	for _, op := range s.shown.Ops[a.Index+1 : b.Index] {
		add(Premise{Kind: OtherEvent, Event: op.Event}, op.Event != s.twin(op).Event && op.Kind != Record)
		if !direct || op.Stream != nil && op.Stream.Kind == Legacy {
			add(s.between(a.Stream, op.Stream))
			add(s.between(op.Stream, b.Stream))
		}
		if !direct {
			add(s.onMemory(op))
		}
	}
	return premises
}

// between returns the premise under which two streams that the graph orders are apart.
func (s *Supposition) between(a, b *Stream) (Premise, bool) {
	if a == nil || b == nil || a == b || !s.caller.Apart(a, b) {
		return Premise{}, false
	}
	_, ordered := implicitOrder(a, b)
	switch {
	case a.Kind == Legacy:
		return Premise{Kind: Unblocked, Stream: b}, ordered
	case b.Kind == Legacy:
		return Premise{Kind: Unblocked, Stream: a}, ordered
	}
	return Premise{Kind: Different, Stream: a, Other: b}, ordered
}
