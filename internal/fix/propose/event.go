package propose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/rules"
)

// orderStreams prefers events, which leave the host free.
func (p *proposer) orderStreams(r *rules.Report) {
	g, ok := p.gapOf(r)
	if !ok {
		return
	}
	p.mendRecord(g)
	if len(g.work) == 1 && g.later.Queued() {
		p.joinGivenStream(g.last(), g.later)
		p.joinGivenStream(g.later, g.last())
	}
	points := p.pointsBefore(g.last(), g.later, false)
	if g.later.Queued() {
		for _, at := range points {
			p.waitForRecord(g, at)
		}
		p.finishBlockingCall(g)
		for _, at := range points {
			p.waitForNewEvent(g, at)
		}
	}
	p.holdHost(g)
}

// joinGivenStream passes the stream that a function was given, and does its other work in, to a call that leaves it out.
func (p *proposer) joinGivenStream(op, other *graph.Op) {
	if op.Choice == graph.Omitted && op.IsWork() && other.Frame.Within(op.Frame) && slices.Contains(op.Frame.Given, other.Stream) {
		p.addStreamArgument(op, p.written(op.Frame, op.Call), other.Stream)
	}
}

func streamWait(stream, event string) string {
	return "cudaStreamWaitEvent(" + stream + ", " + event + ", 0)"
}

func record(event, stream string) string { return "cudaEventRecord(" + event + ", " + stream + ")" }

// waitForRecord uses an event that already follows the work. A wait for it that comes too early is moved.
func (p *proposer) waitForRecord(g gap, at point) {
	record := p.recordBetween(g)
	if record == nil {
		return
	}
	event, stream := spell.EventOf(record, at.place()), p.streamOf(g.later, at)
	if event == "" || stream == "" {
		return
	}
	added := p.call(at, streamWait(stream, event))
	for _, wait := range p.Ops[:record.Index] {
		if wait.Event == record.Event && wait.Kind == graph.StreamWait && guards(wait, g.later) && len(wait.Records) == 0 && wait.Turn == nil && wait.Frame == at.frame {
			p.offer("move the wait for `"+event+"` after its record", added, p.deleteCall(wait))
		}
	}
	p.offer("make "+describeStreams(stream)+" wait for event `"+event+"`", added)
}

// waitForNewEvent destroys its event right after the wait is queued, which CUDA allows.
func (p *proposer) waitForNewEvent(g gap, at point) {
	streams, waiting := p.streamsOf(g.work, at), p.streamOf(g.later, at)
	if streams == nil || waiting == "" || slices.Contains(streams, waiting) {
		return
	}
	event := p.newEventName(at, streams[0])
	calls := []string{createEvent(event)}
	for _, stream := range streams {
		calls = append(calls, record(event, stream), streamWait(waiting, event))
	}
	lines := append([]string{"cudaEvent_t " + event + ";"}, p.checked(at, append(calls, "cudaEventDestroy("+event+")")...)...)
	title := "make " + describeStreams(waiting) + " wait for " + describeStreams(streams...) + " with an event"

	if early, ok := p.recordEarly(g, at); ok {
		p.offer(title, early.insert(lines[:throughRecord]...), at.insert(lines[throughRecord:]...))
	} else {
		p.offer(title, at.insert(lines...))
	}
}

// throughRecord is how many lines declare, create and record an event.
const throughRecord = 3

func createEvent(event string) string {
	return "cudaEventCreateWithFlags(&" + event + ", cudaEventDisableTiming)"
}

// recordEarly returns the place right after the work, if its stream goes on before a point. A record there keeps the rest out of a wait.
func (p *proposer) recordEarly(g gap, at point) (point, bool) {
	work := g.last()
	queuesMore := slices.ContainsFunc(p.Ops[work.Index+1:g.later.Index], func(op *graph.Op) bool { return op.IsWork() && op.Stream == work.Stream })
	if len(g.work) > 1 || !queuesMore || !work.Frame.Within(at.frame) {
		return point{}, false
	}
	early, ok := p.pointAfter(work, at.frame)
	return early, ok && at.next.InBlock() && early.next.Parent == at.next.Parent && early.offset() < at.offset() &&
		p.streamOf(work, early) != "" && p.streamOf(work, early) == p.streamOf(work, at) && !p.file(at.frame).Varies(early.offset(), at.offset())
}

// holdHostForNewEvent lets the host go on while the stream does the rest of its work.
func (p *proposer) holdHostForNewEvent(g gap, at point) {
	early, ok := p.recordEarly(g, at)
	if !ok {
		return
	}
	stream := p.streamOf(g.last(), early)
	event := p.newEventName(at, stream)
	lines := append([]string{"cudaEvent_t " + event + ";"}, p.checked(early, createEvent(event), record(event, stream))...)
	p.offer("wait for that work alone, with an event", early.insert(lines...), p.call(at, "cudaEventSynchronize("+event+")", "cudaEventDestroy("+event+")"))
}

var (
	lastWord      = regexp.MustCompile(`([A-Za-z]\w*)(\(\)|\[.*\])*$`)
	camelCaseJoin = regexp.MustCompile(`[a-z][A-Z]`)
)

// newEventName names an event after the stream that records it. No other finding's fix uses the name.
func (p *proposer) newEventName(at point, stream string) string {
	base := "work"
	if match := lastWord.FindStringSubmatch(stream); match != nil && !strings.HasPrefix(stream, "cudaStream") && !strings.Contains(stream, "::") {
		base = strings.TrimSuffix(match[1], "_")
	}
	if camelCaseJoin.MatchString(base) {
		base += "Done"
	} else {
		base += "_done"
	}
	taken := func(event string) bool {
		if by, declared := p.declared[declaration{at.frame.Code, event}]; declared {
			return by != p.report
		}
		return p.file(at.frame).Mentions(event)
	}
	event := base
	for n := 2; taken(event); n++ {
		event = base + strconv.Itoa(n)
	}
	p.declared[declaration{at.frame.Code, event}] = p.report
	return event
}

// guards reports whether a wait for an event holds up a later operation.
func guards(wait, later *graph.Op) bool {
	return !wait.Assumed && !wait.Query && wait.Index < later.Index &&
		(wait.Kind == graph.EventSync || wait.Kind == graph.StreamWait && wait.Stream == later.Stream)
}

// mendRecord repairs a wait that was meant to close a gap, but whose event is recorded too early, too late or never.
func (p *proposer) mendRecord(g gap) {
	if len(g.work) > 1 {
		return
	}
	for _, wait := range slices.Backward(p.Ops[g.last().Index:g.later.Index]) {
		elsewhere := slices.ContainsFunc(wait.Records, func(r *graph.Op) bool { return r.Stream != g.last().Stream })
		if guards(wait, g.later) && !elsewhere && !p.servesOthers(wait) {
			p.recordAfter(g.last(), wait)
			return
		}
	}
}

// servesOthers reports whether another wait or a timing uses a record that a wait uses, or that follows it.
func (p *proposer) servesOthers(wait *graph.Op) bool {
	shared := func(r *graph.Op) bool {
		return len(wait.Records) == 0 || slices.ContainsFunc(wait.Records, func(own *graph.Op) bool { return own.Site == r.Site })
	}
	return slices.ContainsFunc(p.Ops, func(op *graph.Op) bool {
		return op.Since == wait.Event || op.Site != wait.Site && op.Event == wait.Event && slices.ContainsFunc(op.Records, shared)
	})
}

// recordAfter records a wait's event after some work, and drops the misplaced record if there is just one.
func (p *proposer) recordAfter(work, wait *graph.Op) {
	points := p.pointsBefore(work, wait, false)
	if at, ok := p.pointAfter(work, graph.CommonFrame(work.Frame, wait.Frame)); ok && len(points) > 0 && at.next.Parent == points[0].next.Parent {
		points = slices.Insert(points, 0, at)
	}
	misplaced := slices.Clone(wait.Records)
	for _, op := range p.Ops {
		if len(wait.Records) == 0 && op.Kind == graph.Record && op.Event == wait.Event && !slices.ContainsFunc(misplaced, func(r *graph.Op) bool { return r.Site == op.Site }) {
			misplaced = append(misplaced, op)
		}
	}
	for _, at := range points {
		event, stream := spell.EventOf(wait, at.place()), p.streamOf(work, at)
		if event == "" || stream == "" {
			continue
		}
		added := p.call(at, record(event, stream))
		if len(misplaced) == 1 && misplaced[0].Stream == work.Stream && misplaced[0].Frame == at.frame && !p.servesOthers(wait) {
			p.offer("move the record of `"+event+"` between the work and the wait", added, p.deleteCall(misplaced[0]))
		}
		p.offer("record `"+event+"` in "+describeStreams(stream)+" after the work", added)
	}
}

// recordEvent finds the work that a wait was meant for: the work of a race that it leaves,
// else that of the stream which records it too late, else that of the only stream with any.
func (p *proposer) recordEvent(r *rules.Report) {
	wait := r.Ops[0]
	if wait.Kind == graph.Elapsed {
		return // what it should time cannot be told
	}
	for _, c := range p.Conflicts() {
		if c.Earlier.Op.Index < wait.Index && guards(wait, c.Later.Op) {
			p.recordAfter(c.Earlier.Op, wait)
			return
		}
	}
	latest := map[*graph.Stream]*graph.Op{}
	for _, op := range p.Ops[:wait.Index] {
		if op.IsWork() && op.Stream != wait.Stream && p.Conds.Compatible(op.When, wait.When) {
			latest[op.Stream] = op
		}
	}
	for _, op := range p.Ops[wait.Index:] {
		if op.Kind == graph.Record && op.Event == wait.Event && latest[op.Stream] != nil {
			p.recordAfter(latest[op.Stream], wait)
			return
		}
	}
	for _, work := range latest {
		if len(latest) == 1 {
			p.recordAfter(work, wait)
		}
	}
}
