package graph

import "maps"

// trackCapture decides whether an operation runs or is recorded, and gives a graph launch its accesses.
func (b *builder) trackCapture(op *Op) {
	if b.open != nil && b.open.Begin.Thread == op.Thread && b.Conds.Compatible(b.open.Begin.When, op.When) {
		op.During = b.open
	}
	switch op.Kind {
	case Dependency:
		if op.Capture.after == nil {
			op.Capture.after = map[*Event][]*Event{}
		}
		op.Capture.after[op.Event] = append(op.Capture.after[op.Event], op.Since)
	case BeginCapture:
		op.Capture.Begin = op
		b.open, b.capturing[op.Stream] = op.Capture, op.Capture
		return
	case EndCapture:
		if c := op.Capture; c != nil {
			c.End = op
			maps.DeleteFunc(b.capturing, func(_ *Stream, of *Capture) bool { return of == c })
		}
		if op.Capture == b.open || op.Capture == nil {
			b.open = nil
			clear(b.capturing)
		}
		return
	case GraphLaunch:
		op.Partial = op.Capture == nil || op.Capture.Updated
		if !op.Partial {
			op.Accesses, op.Partial = op.Capture.accesses()
		}
	case StreamWait:
		for _, r := range op.Records {
			if r.Captured != nil && r.Captured.End == nil && op.Stream.Kind != Legacy {
				b.capturing[op.Stream] = r.Captured
			}
		}
	}
	if !op.Queued() {
		return
	}
	if c := op.Stream.NodeOf; c != nil {
		op.Captured, op.During, c.Ops = c, nil, append(c.Ops, op)
		return
	}
	c := b.capturing[op.Stream]
	if c == nil && op.During != nil && (op.Stream.Kind == UnknownStream || op.Stream.Opaque) {
		c = op.During
	}
	if c != nil && b.Conds.Compatible(c.Begin.When, op.When) {
		op.Captured, c.Ops = c, append(c.Ops, op)
	}
}

// linked reports whether edges may lead from one of two nodes to the other. They can be added after both, in either direction.
func (c *Capture) linked(a, b *Op) bool {
	return c.Tangled || c.Updated || c.dependsOn(b.Event, a.Event) || c.dependsOn(a.Event, b.Event)
}

func (c *Capture) dependsOn(node, on *Event) bool {
	seen := map[*Event]bool{node: true}
	for stack := []*Event{node}; len(stack) > 0 && !seen[on]; {
		next := c.after[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		for _, earlier := range next {
			if !seen[earlier] {
				seen[earlier], stack = true, append(stack, earlier)
			}
		}
	}
	return seen[on]
}

// externalEdges returns what a graph's launch waits for by the external waits that were captured.
func (b *builder) externalEdges(launch *Op) (edges []Edge) {
	if launch.Capture == nil {
		return nil
	}
	for _, op := range launch.Capture.Ops {
		if op.Kind == StreamWait && op.External {
			wait := &Op{Event: op.Event, When: launch.When, Thread: launch.Thread, Records: b.recordsOf(op.Event, launch.When)}
			edges = append(edges, b.eventEdges(wait, EventOrder)...)
		}
	}
	return edges
}

// maxGraphAccesses bounds what one launch of a large graph is taken to touch.
const maxGraphAccesses = 256

func (c *Capture) accesses() (all []Access, partial bool) {
	for _, op := range c.Ops {
		if op.Kind == Alloc || op.Kind == Free {
			continue
		}
		if len(all) > maxGraphAccesses {
			return all, true
		}
		all, partial = append(all, op.Accesses...), partial || op.Partial
	}
	return all, partial
}
