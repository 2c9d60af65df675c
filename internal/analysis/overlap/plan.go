package overlap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// planner turns operations into steps with their lengths and links.
type planner struct {
	*Schedule
	model   Model
	variant Variant
	host    *Step                   // the host's latest step
	queued  map[*graph.Op]*Step     // each operation's place in its stream
	split   map[*graph.Stream]*Step // ends with the copies that have left each stream so far
	data    *dataOrder              // nil for code as it is written
	lanes   map[*graph.Stream]int   // nil where one kernel runs at a time
	untimed []*Step
	small   int // how many small allocations on a device are live
}

func plan(m Model, g *graph.Graph, v Variant) *Schedule {
	p := planner{
		Schedule: &Schedule{Profile: m.Device()},
		model:    m,
		variant:  v,
		queued:   map[*graph.Op]*Step{},
		split:    map[*graph.Stream]*Step{},
	}
	ops := g.Ops[v.First:v.End]
	if len(v.Changes) > 0 {
		p.data = newDataOrder(ops)
	}
	if v.Judging && !slices.ContainsFunc(ops, p.Profile.Sizeable) {
		p.lanes = map[*graph.Stream]int{}
	}
	withWork := narrowPath(g.Conds, cond.True, ops, (*graph.Op).IsWork)
	path := narrowPath(g.Conds, withWork, ops, func(op *graph.Op) bool { return !op.IsWork() })
	for _, op := range ops {
		onPath := g.Conds.Implies(path, op.When)
		optional := v.Judging && op.IsSync() && !op.Assumed && !g.Conds.Implies(withWork, op.When)
		removed := p.changed(op, Remove) || v.Without != nil && v.Without(op)
		switch {
		case op.Captured != nil:
		case onPath && !optional && !removed && (!op.Assumed || v.Judging && HidesCode(op)):
			p.run(op)
		case op.Queued():
			p.Guesses.Branch = p.Guesses.Branch || !onPath && op.IsWork()
			p.holdPlace(op)
		}
	}
	p.guessKernels(p.untimed)
	return p.Schedule
}

// HidesCode reports whether an operation stands for a call that was not followed, rather than for skipped turns.
func HidesCode(op *graph.Op) bool {
	return op.Assumed && (op.Turn == nil || op.Site != op.Turn.Loop.Site)
}

// narrowPath settles each branch in favour of its first arm with an accepted operation.
func narrowPath(conds *cond.Space, path cond.Cond, ops []*graph.Op, accept func(*graph.Op) bool) cond.Cond {
	tried := cond.True
	for _, op := range ops {
		if op.When == tried || !accept(op) {
			continue
		}
		if tried = op.When; conds.Compatible(path, op.When) {
			path = conds.And(path, op.When)
		}
	}
	return path
}

func (p *planner) add(step *Step, issuer *graph.Op) *Step {
	step.issuer = issuer
	p.Steps = append(p.Steps, step)
	return step
}

// holdPlace stands in for an operation that is not in its stream, since later edges name it to mean the stream so far.
func (p *planner) holdPlace(op *graph.Op) {
	inStream := func(e graph.Edge) bool { return e.Why == graph.StreamOrder }
	p.queued[op] = p.add(&Step{Op: op, After: links(op.After, p.queued, inStream)}, op)
}

func (p *planner) onHost(step *Step) {
	step.Engine = Host
	if p.host != nil {
		step.After = append(step.After, Link{From: p.host, Hold: ByIssue})
	}
	p.host = p.add(step, step.Op)
}

func links(edges []graph.Edge, steps map[*graph.Op]*Step, keep func(graph.Edge) bool) []Link {
	var found []Link
	for _, e := range edges {
		if from := steps[e.From]; from != nil && keep(e) {
			found = append(found, Link{from, ByEdge, e.Why})
		}
	}
	return found
}

func (p *planner) changed(op *graph.Op, how Change) bool { return p.variant.Changes[op]&how != 0 }

// keeps reports whether the variant has one of an operation's edges.
func (p *planner) keeps(op *graph.Op, e graph.Edge) bool {
	switch e.Why {
	case graph.Assumption:
		return op.Assumed
	case graph.LegacyBarrier:
		return !p.changed(op, Unblock) && !p.changed(e.From, Unblock)
	case graph.BlockingCall:
		return !p.changed(op, Unblock)
	case graph.PageableDownload:
		return op.Kind != graph.Copy || p.pageable(op)
	}
	return true
}

func (p *planner) run(op *graph.Op) {
	call := &Step{Op: op, length: p.callTime(op)}
	p.onHost(call)
	keeps := func(e graph.Edge) bool { return p.keeps(op, e) }
	var waits []Link
	if !op.Queued() {
		waits = p.dataLinks(op)
	} else if step := p.issue(op, call, keeps); p.holdsHost(op) {
		waits = []Link{{From: step, Hold: ByStaging}}
	} else if op.Blocking && p.changed(op, Pin) && !p.changed(op, Unblock) {
		waits = []Link{{step, ByEdge, graph.BlockingCall}}
	}
	for _, link := range links(op.Waits, p.queued, keeps) {
		if waits = append(waits, link); p.split[link.From.Op.Stream] != nil {
			waits = append(waits, Link{p.split[link.From.Op.Stream], ByEdge, link.Why})
		}
	}
	if len(waits) > 0 {
		p.onHost(&Step{Op: op, Waiting: true, After: waits})
	}
}

// issue queues an operation in its stream, or beside it.
func (p *planner) issue(op *graph.Op, call *Step, keeps func(graph.Edge) bool) *Step {
	after := append(p.dataLinks(op), Link{From: call, Hold: ByIssue})
	var step *Step
	if p.changed(op, Split) {
		p.holdPlace(op)
		step = p.queue(op, op, after)
		step.Split = true
		all := []Link{{step, ByEdge, graph.StreamOrder}}
		if earlier := p.split[op.Stream]; earlier != nil {
			all = append(all, Link{earlier, ByEdge, graph.StreamOrder})
		}
		p.split[op.Stream] = p.add(&Step{Op: op, After: all}, op)
	} else {
		step = p.queue(op, op, append(links(op.After, p.queued, keeps), after...))
		p.queued[op] = step
	}
	if p.data != nil {
		p.data.note(step)
	}
	return step
}

func (p *planner) dataLinks(op *graph.Op) []Link {
	if p.data == nil {
		return nil
	}
	return p.data.links(op, p.changed(op, Split))
}

// maxSteps bounds the steps that launched graphs are expanded into. Past it a launch is one kernel of unknown length.
const maxSteps = 200_000

// queue adds the device's side of an operation, and returns the step that ends it.
func (p *planner) queue(op, issuer *graph.Op, after []Link) *Step {
	if op == issuer && op.Kind == graph.GraphLaunch && op.Capture != nil && len(p.Steps) < maxSteps {
		nodes, ends := map[*graph.Op]*Step{}, slices.Clone(after)
		for _, node := range op.Capture.Ops {
			inner := links(node.After, nodes, func(graph.Edge) bool { return true })
			if len(inner) == 0 {
				inner = after
			}
			nodes[node] = p.queue(node, op, inner)
			ends = append(ends, Link{nodes[node], ByEdge, graph.StreamOrder})
		}
		return p.add(&Step{Op: op, After: ends}, op)
	}
	step := p.add(&Step{Op: op, After: after, Unit: p.unitOf(op)}, issuer)
	switch {
	case op.Kind == graph.Kernel && op.Implied:
		step.length = p.Profile.transferTime(op, graph.DeviceMemory) // a container fills its elements
	case op.Kind == graph.Kernel, op.Kind == graph.GraphLaunch:
		length, given := p.model.KernelTime(op.Name)
		if step.length = length; !given {
			p.untimed = append(p.untimed, step)
		}
	case op.Kind == graph.Copy, op.Kind == graph.Set:
		p.timeCopy(step)
	}
	return step
}

func (p *planner) unitOf(op *graph.Op) Unit {
	engine := EngineOf(op)
	if engine == NoEngine {
		return Unit{}
	}
	if engine != Compute && p.Profile.CopyEngines == 1 {
		engine = Transfer
	}
	unit := Unit{Device: op.Stream.Device, Engine: engine}
	if engine == Compute && p.lanes != nil {
		if p.lanes[op.Stream] == 0 {
			p.lanes[op.Stream] = len(p.lanes) + 1
		}
		unit.lane = p.lanes[op.Stream]
	}
	return unit
}

func (p *planner) timeCopy(step *Step) {
	op := step.Op
	_, known := SizeOf(op)
	if step.Guessed = !known; !known {
		p.Guesses.Sizes = append(p.Guesses.Sizes, op)
	}
	pinned := p.Profile.transferTime(op, graph.Pinned)
	if step.length = pinned; op.HostSide() == nil {
		return
	}
	if HostMemory(op) == graph.UnknownMemory {
		p.Guesses.Memory = p.hostMemory(op)
	}
	if p.holdsHost(op) {
		step.length = max(pinned, p.Profile.transferTime(op, graph.Pageable))
	}
	step.demand = float64(pinned / step.length)
}

// hostMemory returns the kind of memory that the variant gives a copy's host side.
func (p *planner) hostMemory(op *graph.Op) graph.Memory {
	switch memory := HostMemory(op); {
	case p.changed(op, Pin), memory == graph.UnknownMemory && p.variant.Judging:
		return graph.Pinned
	case memory == graph.UnknownMemory:
		return graph.Pageable
	default:
		return memory
	}
}

func (p *planner) pageable(op *graph.Op) bool {
	return op.HostSide() != nil && p.hostMemory(op) == graph.Pageable
}

// holdsHost reports whether the host feeds a pageable copy piece by piece, rather than staging all of it in the call.
func (p *planner) holdsHost(op *graph.Op) bool {
	blocking := op.Blocking && !p.changed(op, Unblock)
	return p.pageable(op) && (op.Direction == graph.DeviceToHost || blocking || LikelySize(op) >= p.Profile.StagingBytes)
}

// callTime is what the call costs the host, apart from waiting.
func (p *planner) callTime(op *graph.Op) Micros {
	calls := p.Profile.Calls
	switch op.Kind {
	case graph.Kernel, graph.GraphLaunch, graph.Set, graph.Callback, graph.Prefetch:
		return calls.Launch
	case graph.Copy:
		fixed := max(calls.IdleWait, p.Profile.CopyTime(op.Direction, p.hostMemory(op), 0)-p.Profile.Latency())
		if p.pageable(op) && !p.holdsHost(op) {
			return fixed + max(0, p.Profile.transferTime(op, graph.Pageable)-p.Profile.transferTime(op, graph.Pinned))
		}
		return fixed
	case graph.Alloc, graph.Free:
		if op.Stream == nil && len(op.Accesses) > 0 {
			return p.allocationTime(op)
		}
	case graph.HostAccess, graph.Clock, graph.Unknown, graph.Exit:
		return 0
	}
	return calls.IdleWait
}

// smallAllocation is the size under which the driver serves device memory from a block that such allocations share.
const smallAllocation = MB

// allocationTime is half of what a buffer costs. Of the small ones that live together, the first and the last pay for all.
func (p *planner) allocationTime(op *graph.Op) Micros {
	access := op.Accesses[0]
	size, known := access.Buffer.Size.Value()
	if !known {
		size = 0
	} else if access.Memory == graph.DeviceMemory && Bytes(size) < smallAllocation {
		others := p.small
		if op.Kind == graph.Alloc {
			p.small++
		} else {
			p.small = max(0, p.small-1)
			others = p.small
		}
		if others > 0 {
			return p.Profile.Calls.IdleWait
		}
	}
	return p.Profile.AllocationTime(access.Memory, Bytes(size)) / 2
}
