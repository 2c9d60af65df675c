package graph

// join hands what a thread has queued over to the thread that joins it: it is issued, but need not be complete.
func (b *builder) join(op *Op) {
	if b.joins == nil {
		b.joins = map[int]*Op{}
	}
	b.joins[op.Joins] = op
	for _, l := range b.lanes {
		if l.thread == op.Joins {
			l.thread = op.Thread
		}
	}
}

// inSequence reports whether b is issued after a: by the same thread, or by one that has joined a's.
func (g *Graph) inSequence(a, b *Op) bool {
	for a != nil && a.Thread != b.Thread {
		a = g.joins[a.Thread]
	}
	return a != nil && a.Index <= b.Index
}
