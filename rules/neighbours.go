package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// nearby bounds how many pieces of work, on each side, a piece of work is compared with.
const nearby = 12

// workOf returns the copies and kernels that run, in the order of issue.
func workOf(g *graph.Graph) []*graph.Op {
	var work []*graph.Op
	for _, op := range g.Ops {
		if op.IsWork() && op.Captured == nil {
			work = append(work, op)
		}
	}
	return work
}

// neighbours returns the work around work[i] that can run with it on its device, the nearest first.
func neighbours(g *graph.Graph, work []*graph.Op, i int) (before, after []*graph.Op) {
	apart := func(op *graph.Op) bool {
		return !op.OnDeviceOf(work[i]) || op.Stream.Device != work[i].Stream.Device || !g.Conds.Compatible(op.When, work[i].When)
	}
	before = slices.DeleteFunc(slices.Clone(work[max(0, i-nearby):i]), apart)
	slices.Reverse(before)
	return before, slices.DeleteFunc(slices.Clone(work[i+1:min(len(work), i+1+nearby)]), apart)
}

// worthOverlapping reports whether work is a kernel, or an upload or download that is not known to be small.
func worthOverlapping(op *graph.Op) bool {
	size, known := overlap.SizeOf(op)
	return op.Kind == graph.Kernel || op.Kind == graph.GraphLaunch || op.HostSide() != nil && (!known || size >= overlap.MB)
}

// couldOverlap reports whether two pieces of work are worth running at once, and have engines to do so.
func couldOverlap(a, b *graph.Op) bool {
	return worthOverlapping(a) && worthOverlapping(b) && overlap.EngineOf(a) != overlap.EngineOf(b)
}

// accountedFor reports whether nearby device work is seen to use an upload's data, or to make a download's.
// If none is, some kernel does so in a way that was not seen, such as through a texture, and is not independent of it.
func accountedFor(g *graph.Graph, op *graph.Op) bool {
	if op.HostSide() == nil {
		return true
	}
	around := g.Ops[max(0, op.Index-4*nearby):op.Index]
	if op.Direction == graph.HostToDevice {
		around = g.Ops[op.Index+1 : min(len(g.Ops), op.Index+4*nearby)]
	}
	return slices.ContainsFunc(around, func(o *graph.Op) bool { return overlap.EngineOf(o) == overlap.Compute && op.MayDependOn(o) })
}

// describeWork names a copy by its direction and its buffer on the host, and other work as describe does.
func describeWork(op *graph.Op) string {
	side := op.HostSide()
	switch {
	case side == nil:
		return describe(op)
	case op.Direction == graph.HostToDevice:
		return "the upload of " + side.Buffer.String()
	}
	return "the download to " + side.Buffer.String()
}

// around returns the operations near one, among which are those of the other branches of its function.
func (p *Pass) around(op *graph.Op) []*graph.Op {
	return p.Ops[max(0, op.Index-maxOpsAround):min(len(p.Ops), op.Index+maxOpsAround)]
}

// after returns those of the operations around one that follow it.
func (p *Pass) after(op *graph.Op) []*graph.Op {
	return p.Ops[op.Index+1 : min(len(p.Ops), op.Index+maxOpsAround)]
}
