package overlap

import (
	"container/heap"
	"slices"
)

// progress is a step's state during the simulation.
type progress struct {
	unmet      int // links whose step has not ended
	successors []successor
	ready      Micros
	slowdown   float64
	ending     *event // the current prediction of its end
}

type successor struct {
	step *Step
	link Link
}

// event is a step becoming ready, or ending.
type event struct {
	at    Micros
	order int // keeps ties in the order of creation
	step  *Step
	ends  bool
}

type eventQueue []*event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *eventQueue) Push(e any)   { *q = append(*q, e.(*event)) }

func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].order < q[j].order
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

type engineState struct {
	running *Step
	waiting []*Step // in the order in which they became ready
}

type simulation struct {
	profile *Profile
	now     Micros
	events  eventQueue
	posted  int
	engines map[Unit]*engineState
}

// simulate sets each step's times and cause. An engine takes work in the order in which it became ready, not the order
// of issue, except that a copy engine stays with a stream for as long as that has another copy ready.
func simulate(steps []*Step, profile *Profile) {
	sim := simulation{profile: profile, engines: map[Unit]*engineState{}}
	for _, step := range steps {
		step.unmet = len(step.After)
		for _, link := range step.After {
			link.From.successors = append(link.From.successors, successor{step, link})
		}
		if step.unmet == 0 {
			sim.post(0, step, false)
		}
	}
	for len(sim.events) > 0 {
		e := heap.Pop(&sim.events).(*event)
		sim.now = e.at
		if !e.ends {
			sim.offer(e.step)
		} else if e == e.step.ending {
			sim.finish(e.step)
		}
	}
	for _, step := range steps {
		if step.Waiting {
			step.Start = step.After[len(step.After)-1].From.End // the end of its own call
		}
	}
}

func (sim *simulation) post(at Micros, step *Step, ends bool) *event {
	sim.posted++
	e := &event{at, sim.posted, step, ends}
	heap.Push(&sim.events, e)
	return e
}

func (sim *simulation) engine(unit Unit) *engineState {
	if sim.engines[unit] == nil {
		sim.engines[unit] = &engineState{}
	}
	return sim.engines[unit]
}

func (sim *simulation) offer(step *Step) {
	if engine := sim.engine(step.Unit); engine.running != nil {
		engine.waiting = append(engine.waiting, step)
	} else {
		sim.start(step)
	}
}

func (sim *simulation) start(step *Step) {
	step.Start, step.slowdown = sim.now, 1
	step.ending = sim.post(sim.now+step.length, step, true)
	if step.IsWork() {
		sim.engine(step.Unit).running = step
		sim.shareLink(step.Device)
	}
}

func (sim *simulation) finish(step *Step) {
	step.End = sim.now
	engine := sim.engine(step.Unit)
	var follower *Step
	for _, next := range step.successors {
		at := sim.now
		if step.IsWork() && next.step.Unit != step.Unit {
			at += sim.profile.Latency()
		}
		if at >= next.step.ready {
			next.step.ready, next.step.Cause = at, next.link
		}
		if next.step.unmet--; next.step.unmet > 0 {
			continue
		}
		if follower == nil && continues(step, next.step) && next.step.ready <= sim.now {
			follower = next.step
		} else {
			sim.post(next.step.ready, next.step, false)
		}
	}
	if !step.IsWork() {
		return
	}
	engine.running = nil
	switch {
	case follower != nil:
		sim.start(follower)
	case len(engine.waiting) > 0:
		next := engine.waiting[0]
		engine.waiting, next.Cause = engine.waiting[1:], Link{From: step, Hold: ByEngine}
		sim.start(next)
	default:
		sim.shareLink(step.Device)
	}
}

// continues reports whether next is the following copy of the same stream on the same copy engine.
func continues(step, next *Step) bool {
	return step.demand > 0 && next.Unit == step.Unit && next.Op.Stream == step.Op.Stream
}

// shareLink predicts again the ends of a device's running copies, which slow each other while both directions run.
func (sim *simulation) shareLink(device int) {
	copies := []*Step{sim.engine(Unit{Device: device, Engine: Upload}).running, sim.engine(Unit{Device: device, Engine: Download}).running}
	slowdown := 1.0
	if !slices.Contains(copies, nil) {
		slowdown += (sim.profile.linkSlowdown() - 1) * copies[0].demand * copies[1].demand
	}
	for _, step := range copies {
		if step != nil && step.slowdown != slowdown {
			left := (step.ending.at - sim.now) * Micros(slowdown/step.slowdown)
			step.ending, step.slowdown = sim.post(sim.now+left, step, true), slowdown
		}
	}
}
