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
	host    *Step               // the host's latest step
	queued  map[*graph.Op]*Step // each operation's place in its stream
	uses    map[*graph.Buffer][]use
	devices map[int]int
	untimed []*Step
}

type use struct {
	step   *Step
	access *graph.Access
}

func plan(m Model, g *graph.Graph, v Variant) *Schedule {
	p := planner{
		Schedule: &Schedule{Profile: m.Device()},
		model:    m,
		variant:  v,
		queued:   map[*graph.Op]*Step{},
		uses:     map[*graph.Buffer][]use{},
		devices:  map[int]int{},
	}
	ops := g.Ops[v.First:v.End]
	path := choosePath(g.Conds, ops)
	for _, op := range ops {
		onPath := g.Conds.Implies(path, op.When)
		switch {
		case op.Captured != nil:
		case onPath && !op.Assumed && (v.Without == nil || !v.Without(op)):
			p.run(op)
		case op.Queued():
			// Later edges name it to mean its stream so far.
			p.Guesses.Branch = p.Guesses.Branch || !onPath && op.IsWork()
			inStream := func(why graph.Reason) bool { return why == graph.StreamOrder }
			p.queued[op] = p.add(&Step{Op: op, After: links(op.After, p.queued, inStream)}, op)
		}
	}
	p.guessKernels(p.untimed)
	return p.Schedule
}

// choosePath settles each branch in favour of its first arm with work, and failing that, with any operation.
func choosePath(conds *cond.Space, ops []*graph.Op) cond.Cond {
	path := cond.True
	for _, work := range []bool{true, false} {
		for _, op := range ops {
			if op.IsWork() == work && conds.Compatible(path, op.When) {
				path = conds.And(path, op.When)
			}
		}
	}
	return path
}

func (p *planner) add(step *Step, issuer *graph.Op) *Step {
	step.issuer = issuer
	p.Steps = append(p.Steps, step)
	return step
}

func (p *planner) onHost(step *Step) {
	step.Engine = Host
	if p.host != nil {
		step.After = append(step.After, Link{From: p.host, Hold: ByIssue})
	}
	p.host = p.add(step, step.Op)
}

func links(edges []graph.Edge, steps map[*graph.Op]*Step, keep func(graph.Reason) bool) []Link {
	var found []Link
	for _, e := range edges {
		if from := steps[e.From]; from != nil && keep(e.Why) {
			found = append(found, Link{from, ByEdge, e.Why})
		}
	}
	return found
}

// keeps reports whether the variant has edges of a kind.
func (p *planner) keeps(why graph.Reason) bool {
	switch p.variant.Order {
	case StreamsAndData:
		return why != graph.LegacyBarrier && why != graph.BlockingCall && why != graph.Assumption
	case DataOnly:
		return false
	}
	return why != graph.Assumption
}

func (p *planner) run(op *graph.Op) {
	call := &Step{Op: op, length: p.callTime(op)}
	p.onHost(call)
	var waits []Link
	if op.Queued() {
		after := append(links(op.After, p.queued, p.keeps), Link{From: call, Hold: ByIssue})
		step := p.queue(op, op, append(after, p.dataLinks(op)...))
		p.queued[op] = step
		p.noteUses(step)
		if p.holdsHost(op) {
			waits = append(waits, Link{From: step, Hold: ByStaging})
		}
	} else {
		waits = p.dataLinks(op)
	}
	if waits = append(links(op.Waits, p.queued, p.keeps), waits...); len(waits) > 0 {
		p.onHost(&Step{Op: op, Waiting: true, After: waits})
	}
}

// maxSteps bounds the steps that launched graphs are expanded into. Past it a launch is one kernel of unknown length.
const maxSteps = 200_000

// queue adds the device's side of an operation, and returns the step that ends it.
func (p *planner) queue(op, issuer *graph.Op, after []Link) *Step {
	if op == issuer && op.Kind == graph.GraphLaunch && op.Capture != nil && len(p.Steps) < maxSteps {
		nodes, ends := map[*graph.Op]*Step{}, slices.Clone(after)
		for _, node := range op.Capture.Ops {
			inner := links(node.After, nodes, func(graph.Reason) bool { return true })
			if len(inner) == 0 {
				inner = after
			}
			nodes[node] = p.queue(node, op, inner)
			ends = append(ends, Link{nodes[node], ByEdge, graph.StreamOrder})
		}
		return p.add(&Step{Op: op, After: ends}, op)
	}
	step := p.add(&Step{Op: op, After: after, Unit: p.unitOf(op)}, issuer)
	switch op.Kind {
	case graph.Kernel, graph.GraphLaunch:
		length, given := p.model.KernelTime(op.Name)
		if step.length = length; !given {
			p.untimed = append(p.untimed, step)
		}
	case graph.Copy, graph.Set:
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
	if _, seen := p.devices[op.Stream.Device]; !seen {
		p.devices[op.Stream.Device] = len(p.devices)
	}
	return Unit{p.devices[op.Stream.Device], engine}
}

func sizeOrGuess(op *graph.Op) Bytes {
	if size, known := SizeOf(op); known {
		return size
	}
	return guessedSize
}

// transferTime is a copy's time without the fixed costs of the call and the wait.
func (p *planner) transferTime(op *graph.Op, host graph.Memory) Micros {
	direction := op.Direction
	if op.Kind == graph.Set {
		direction = graph.DeviceToDevice
	}
	whole, fixed := p.Profile.CopyTime(direction, host, sizeOrGuess(op)), p.Profile.CopyTime(direction, host, 0)
	return max(whole-fixed, p.Profile.Calls.IdleWait)
}

func (p *planner) timeCopy(step *Step) {
	op := step.Op
	_, known := SizeOf(op)
	step.Guessed = !known
	p.Guesses.Size = p.Guesses.Size || !known
	pinned := p.transferTime(op, graph.Pinned)
	if step.length = pinned; op.HostSide() == nil {
		return
	}
	p.Guesses.Memory = p.Guesses.Memory || HostMemory(op) == graph.UnknownMemory
	if p.holdsHost(op) {
		step.length = max(pinned, p.transferTime(op, graph.Pageable))
	}
	step.demand = float64(pinned / step.length)
}

func (p *planner) pageable(op *graph.Op) bool {
	return op.HostSide() != nil && staged(HostMemory(op)) && p.variant.Order != DataOnly
}

// holdsHost reports whether the host feeds a pageable copy piece by piece, rather than staging all of it in the call.
func (p *planner) holdsHost(op *graph.Op) bool {
	return p.pageable(op) && (op.Direction == graph.DeviceToHost || op.Blocking || sizeOrGuess(op) >= p.Profile.StagingBytes)
}

// callTime is what the call costs the host, apart from waiting.
func (p *planner) callTime(op *graph.Op) Micros {
	calls := p.Profile.Calls
	switch op.Kind {
	case graph.Kernel, graph.GraphLaunch, graph.Set, graph.Callback, graph.Prefetch:
		return calls.Launch
	case graph.Copy:
		fixed := max(calls.IdleWait, p.Profile.CopyTime(op.Direction, HostMemory(op), 0)-p.Profile.Latency())
		if p.pageable(op) && !p.holdsHost(op) {
			return fixed + max(0, p.transferTime(op, graph.Pageable)-p.transferTime(op, graph.Pinned))
		}
		return fixed
	case graph.Alloc, graph.Free:
		if op.Stream == nil && len(op.Accesses) > 0 {
			size, _ := op.Accesses[0].Buffer.Size.Value()
			return p.Profile.AllocationTime(op.Accesses[0].Memory, Bytes(size)) / 2
		}
	case graph.HostAccess, graph.Clock, graph.Unknown, graph.Exit:
		return 0
	}
	return calls.IdleWait
}

// maxUsesKept bounds the earlier uses of one buffer that a later one is compared with.
const maxUsesKept = 64

// dataLinks returns what an operation must still wait for in a variant that drops orders.
func (p *planner) dataLinks(op *graph.Op) []Link {
	var found []Link
	for i := range op.Accesses {
		for _, earlier := range p.uses[op.Accesses[i].Buffer.Root()] {
			if earlier.access.MayDepend(&op.Accesses[i]) {
				found = append(found, Link{From: earlier.step, Hold: ByData})
			}
		}
	}
	return found
}

func (p *planner) noteUses(step *Step) {
	if p.variant.Order == AsWritten {
		return
	}
	for i := range step.Op.Accesses {
		access := &step.Op.Accesses[i]
		uses := p.uses[access.Buffer.Root()]
		p.uses[access.Buffer.Root()] = append(uses[max(0, len(uses)-maxUsesKept):], use{step, access})
	}
}
