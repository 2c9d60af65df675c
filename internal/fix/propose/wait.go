package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/rules"
)

// mostWaits is how many streams are waited for one by one. Past it, one wait for the device reads better.
const mostWaits = 3

// gap is an operation and the earlier work that it must wait for: the latest of each stream, in the order of issue.
type gap struct {
	work  []*graph.Op
	later *graph.Op
}

func (g gap) last() *graph.Op { return g.work[len(g.work)-1] }

// gapOf gathers the conflicts at a finding's line, since it is gone only when they all are.
func (p *proposer) gapOf(r *rules.Report) (gap, bool) {
	g := gap{later: r.Ops[0]}
	site, _ := g.later.UserSite()
	conflicts := p.conflictsAt()[site]
	if r.Assumes != "" {
		conflicts = []graph.Conflict{{Earlier: graph.Use{Op: r.Ops[1]}}}
	}
	for _, c := range conflicts {
		earlier := c.Earlier.Op
		if earlier.Index >= g.later.Index {
			continue
		}
		if earlier.Kind == graph.Free {
			return g, false // no wait brings the memory back
		}
		if earlier.Switches != g.later.Switches && (earlier.Device == graph.AnyDevice || g.later.Device == graph.AnyDevice) {
			return g, false // the check could not tell which device a wait is for
		}
		if i := slices.IndexFunc(g.work, func(op *graph.Op) bool { return op.Stream == earlier.Stream }); i < 0 {
			g.work = append(g.work, earlier)
		} else if g.work[i].Index < earlier.Index {
			g.work[i] = earlier
		}
	}
	slices.SortFunc(g.work, func(a, b *graph.Op) int { return a.Index - b.Index })
	return g, len(g.work) > 0 && g.later.During == nil
}

func (p *proposer) waitOnHost(r *rules.Report) {
	if g, ok := p.gapOf(r); ok {
		p.mendRecord(g)
		p.finishBlockingCall(g)
		p.finishDownload(g)
		p.moveWait(g)
		p.holdHost(g)
	}
}

// finishBlockingCall waits right after a call that looks as if it waits, such as cudaMemset, and after the
// set-up in its stream that follows. That is what its author believed, and it keeps the wait out of timed code.
func (p *proposer) finishBlockingCall(g gap) {
	last := g.last()
	if len(g.work) > 1 || !last.Blocking || !g.later.Queued() {
		return
	}
	for _, op := range p.Ops[last.Index:g.later.Index] {
		if op.IsWork() && op.Stream != last.Stream {
			break
		}
		if op.IsWork() && op.Blocking && p.Conds.Implies(g.later.When, op.When) {
			last = op
		}
	}
	common := graph.CommonFrame(last.Frame, g.later.Frame)
	s, later := p.statementOf(last, common), g.later.SiteIn(common).Start
	for s != nil && s.Parent != nil && !s.Parent.Holds(later) {
		s = s.Parent
	}
	if s != nil && s.InBlock() && s.Span().End <= later {
		at := point{common, s.WithItsCheck(), true}
		if stream := p.streamOf(last, at); stream != "" {
			p.offer("wait for "+describeStreams(stream)+" after `"+last.Name+"`", p.call(at, "cudaStreamSynchronize("+stream+")"))
		}
	}
}

// finishDownload waits in a helper that downloads into a container, whose memory is pageable for
// every caller. There one wait serves them all, and costs none of them anything.
func (p *proposer) finishDownload(g gap) {
	work := g.last()
	_, helper := work.UserSite()
	if p.report.Rule != "relies-on-pageable" || len(g.work) > 1 || g.later.Frame.Within(work.Frame) || helper.CallsItselfAsync() {
		return
	}
	for _, frame := range []*graph.Frame{work.Frame, helper} {
		if at, ok := p.pointAfter(work, frame); ok && !g.later.Frame.Within(frame) && !at.next.Under(rewrite.Loop) && takesData(at.next) {
			p.waitForStreams(g.work, at)
		}
	}
}

var containerData = regexp.MustCompile(`\(\s*\w+\s*(\.|->)\s*data\(\)`)

// takesData reports whether a statement's call starts with the data of a container.
func takesData(s *rewrite.Statement) bool { return containerData.MatchString(s.Span().Text()) }

// moveWait brings forward a wait that comes just too late, with nothing queued in between.
func (p *proposer) moveWait(g gap) {
	for _, op := range p.Ops[g.later.Index:] {
		if op.Queued() || op.Kind == graph.Unknown || op.Kind == graph.Clock {
			return
		}
		if !op.IsSync() || op.Assumed || op.Call == nil {
			continue
		}
		s := p.statementOf(op, op.Frame)
		for _, at := range p.pointsBefore(g.last(), g.later, false) {
			if s == nil || !s.OnlyCalls(op.Site.Start) || op.Query || at.frame != op.Frame || at.after {
				continue
			}
			sameHandle := len(op.Call.Args) == 0 || spell.MeansTheSame(op.Call.Args[0], op.Frame, at.place())
			if sameHandle && p.queuesNothing(at.frame, at.offset(), s.Span().Start) {
				p.offer("move the wait before it", s.MoveBefore(at.next))
			}
		}
		return
	}
}

// holdHost offers waits for an event, for the streams, for a new event, and for the device.
func (p *proposer) holdHost(g gap) {
	points := p.pointsBefore(g.last(), g.later, false)
	if record := p.recordBetween(g); record != nil {
		for _, at := range points {
			if event := spell.EventOf(record, at.place()); event != "" {
				p.offer("wait for event `"+event+"` first", p.call(at, "cudaEventSynchronize("+event+")"))
			}
		}
	}
	for _, at := range points {
		p.waitForStreams(g.work, at)
	}
	for _, at := range points {
		p.holdHostForNewEvent(g, at)
	}
	if g.last().Turn != nil && strings.Contains(g.last().Stream.Name, "[") {
		// A loop that reads one stream's results in each turn can wait for that stream alone.
		for _, at := range p.pointsBefore(g.last(), g.later, true) {
			p.waitForStreams(g.work, at)
		}
	}
	// Waiting where the work is queued is the way out for a loop whose condition reads the result.
	if work := g.last(); work.Frame == g.later.Frame && work.Turn != nil && work.Turn.Loop.Site.Contains(g.later.Site) {
		if at, ok := p.pointAfter(work, work.Frame); ok {
			p.waitForStreams(g.work, at)
		}
	}
	for _, at := range points {
		p.waitForDevice(at)
	}
}

// recordBetween returns a record that already follows the work, on every path to the later operation.
// Where one call queues the work of several streams, as in a ring of slots, one record in the text may follow it all.
func (p *proposer) recordBetween(g gap) *graph.Op {
	work := g.work[0]
	if slices.ContainsFunc(g.work, func(op *graph.Op) bool { return op.Site != work.Site }) {
		return nil
	}
	for _, op := range p.Ops[work.Index+1 : g.later.Index] {
		if op.Kind == graph.Record && op.Stream == work.Stream && p.Conds.Implies(g.later.When, op.When) {
			return op
		}
	}
	return nil
}

// streamsOf returns expressions for the streams of some work, or nil if one has none at the point.
func (p *proposer) streamsOf(work []*graph.Op, at point) []string {
	var streams []string
	for _, op := range work {
		stream := p.streamOf(op, at)
		if stream == "" {
			return nil
		}
		if !slices.Contains(streams, stream) {
			streams = append(streams, stream)
		}
	}
	if len(streams) > mostWaits {
		return nil
	}
	return streams
}

func (p *proposer) waitForStreams(work []*graph.Op, at point) {
	// With no statement in between, the wait belongs with the work, and not with the next paragraph.
	if last := work[len(work)-1]; !at.after && last.Frame.Within(at.frame) {
		after, ok := p.pointAfter(last, at.frame)
		if ok && after.next.Precedes(at.next) && p.streamsOf(work, after) != nil {
			at = after
		}
	}
	if streams := p.streamsOf(work, at); streams != nil {
		calls := make([]string, len(streams))
		for i, stream := range streams {
			calls[i] = "cudaStreamSynchronize(" + stream + ")"
		}
		p.offer("wait for "+describeStreams(streams...)+" first", p.call(at, calls...))
	}
}

func (p *proposer) waitForDevice(at point) {
	p.offer("wait for the device first", p.call(at, "cudaDeviceSynchronize()"))
}

func describeStreams(streams ...string) string {
	words := make([]string, len(streams))
	for i, stream := range streams {
		if words[i] = "`" + stream + "`"; stream == spell.DefaultStream {
			words[i] = "the default stream"
		}
	}
	return strings.Join(words, " and ")
}

// waitBeforeExit waits for a download before its stream is destroyed, or else at the end of main.
func (p *proposer) waitBeforeExit(r *rules.Report) {
	download := r.Ops[0]
	points := endOf(p.Root, p.body(p.Root))
	for _, op := range p.Ops[download.Index:] {
		if op.Kind == graph.Destroy && op.Event == nil && op.Stream == download.Stream {
			points = p.pointsBefore(download, op, false)
			break
		}
	}
	for _, at := range points {
		p.waitForStreams(r.Ops, at)
	}
	for _, at := range points {
		p.waitForDevice(at)
	}
}

func (p *proposer) waitForTiming(r *rules.Report) {
	if len(r.Ops) < 2 {
		return
	}
	timing, record, role := r.Ops[0], r.Ops[1], cudaapi.Event
	if record.Event != timing.Event {
		role = cudaapi.Since
	}
	for _, at := range p.pointsIn(timing.Frame, timing, -1, true) {
		if event := spell.Argument(timing, role, at.place()); event != "" {
			p.offer("wait for event `"+event+"` first", p.call(at, "cudaEventSynchronize("+event+")"))
		}
	}
}
