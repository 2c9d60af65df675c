package propose

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/reach"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/rules"
)

// removeWait deletes a wait only if the text from it to the operation that stands in for it shows it to be needless.
// The finding rests on the callers and paths in sight, and others may need the wait.
func (p *proposer) removeWait(r *rules.Report) {
	if wait := r.Ops[0]; r.At.Span == wait.Site && len(r.Ops) > 1 && r.Ops[1].Frame == wait.Frame && p.needless(wait, r.Ops[1]) {
		p.offer("remove the wait", p.deleteCall(wait))
	}
}

// allInSight reports whether the graph holds all that can run around an operation: it is in
// the file of a main, which no other program links, and all that this main calls can be read. With managed memory it
// never does: on some devices the host must not touch any of that while a kernel runs.
func (p *proposer) allInSight(op *graph.Op) bool {
	main := p.function(p.Root.Code).decl
	return p.Program && main.Decl != nil && op.Frame.Code.File == main.File && p.reach.Of(main) != reach.Unseen && !p.usesManaged()
}

func (p *proposer) needless(wait, other *graph.Op) bool {
	first, second := wait, other
	if other.Index < wait.Index {
		first, second = other, wait
	}
	from, to := p.statementOf(first, wait.Frame), p.statementOf(second, wait.Frame)
	if from == nil || to == nil || !from.OnlyCalls(first.Site.Start) || !to.OnlyCalls(second.Site.Start) {
		return false
	}
	between, together := from.Between(to)
	if !together || slices.ContainsFunc(between, func(s *rewrite.Statement) bool { return s.Kind == rewrite.Label }) {
		return false
	}
	idle := p.queuesNothing(wait.Frame, from.Span().End, to.Span().Start) && !assigns(wait.Frame.Code, from.Span().End, to.Span().Start, spell.Passed(wait, cudaapi.Stream))
	switch {
	case other.Kind == graph.Copy && first == other:
		// A download waits for the default stream, but not for a non-blocking one that a caller has work in.
		sameStream := other.Direction == graph.DeviceToHost && p.waitsForStreamOf(wait, other)
		return idle && (sameStream || p.allInSight(wait))
	case first == other:
		return idle && (other.Kind == graph.DeviceSync && wait.Kind == graph.DeviceSync || p.sameStreamSync(wait, other) || p.allInSight(wait))
	}
	varies := p.file(wait.Frame).Varies(from.Span().End, to.Span().Start)
	covered := p.sameStreamSync(wait, other) || wait.Kind != graph.EventSync && p.allInSight(wait)
	return !varies && covered && (other.Checked || !wait.Checked) &&
		!slices.ContainsFunc(between, func(s *rewrite.Statement) bool { return !p.onlyQueuesBehind(wait, other, s) })
}

func (p *proposer) streamText(op *graph.Op) string {
	return spell.StreamOf(p.Graph, op, spell.Before(op, op.Frame))
}

// waitsForStreamOf reports whether a wait is written with the very stream of another call.
func (p *proposer) waitsForStreamOf(wait, op *graph.Op) bool {
	if wait.Kind != graph.StreamSync {
		return false
	}
	stream := p.streamText(wait)
	return stream != "" && stream == p.streamText(op)
}

func (p *proposer) sameStreamSync(a, b *graph.Op) bool {
	return b.Kind == graph.StreamSync && p.waitsForStreamOf(a, b)
}

// assigns reports whether a stretch of a function may change a variable that an expression reads.
func assigns(code *ir.Function, start, end int32, x ir.Expr) (found bool) {
	reads := func(target ir.Expr) bool {
		return slices.ContainsFunc(spell.Names(target), func(n name.ID) bool { return slices.Contains(spell.Names(x), n) })
	}
	ir.Walk(code.Body, func(tree ir.Tree) bool {
		if at := tree.Range(); x == nil || at.End <= start || end <= at.Start {
			return false
		}
		switch t := tree.(type) {
		case *ir.Assign:
			found = found || reads(t.X)
		case *ir.Unary:
			found = found || reads(t.X)
		case *ir.Call:
			found = found || slices.ContainsFunc(t.Args, reads)
		}
		return true
	})
	return found
}

// onlyQueuesBehind reports whether a statement between two waits does nothing but queue work. Where callers are out of
// sight, that must be in the waits' stream and its arguments must read no memory: the first wait may be for a caller's download.
func (p *proposer) onlyQueuesBehind(wait, next *graph.Op, s *rewrite.Statement) bool {
	ops := p.Ops[wait.Index+1 : next.Index]
	i := slices.IndexFunc(ops, func(op *graph.Op) bool { return op.Frame == wait.Frame && op.Call != nil && s.Holds(op.Site.Start) })
	if i < 0 {
		return s.ChecksLastError() && s.Kind == rewrite.Simple
	}
	op := ops[i]
	alone := s.OnlyCalls(op.Site.Start) || op.Call.Launch != nil && s.Span().Start == op.Site.Start && s.Span().End <= op.Site.End+1
	// A copy of host memory that is not pinned is made during its call.
	staged := op.Kind == graph.Copy && op.Stated != graph.DeviceToDevice && op.Stated != graph.DeviceToHost
	behind := !staged && p.waitsForStreamOf(wait, op) && !slices.ContainsFunc(slices.Concat(op.Call.Args, op.Call.Launch), readsMemory)
	return alone && op.IsWork() && !op.Library && !op.Blocking && (behind || p.allInSight(wait))
}

func readsMemory(x ir.Expr) (reads bool) {
	ir.Walk(x, func(tree ir.Tree) bool {
		switch t := tree.(type) {
		case *ir.Index, *ir.Member, *ir.Assign:
			reads = true
		case *ir.Call:
			callee, named := t.Func.(*ir.Name)
			reads = reads || !named || callee.Name.String() != "dim3"
		case *ir.Unary:
			reads = reads || t.Op != "&" && t.Op != "-"
		}
		return !reads
	})
	return reads
}

// narrowWait leaves out the work of callers, which is the point of it, but not what the function itself may queue unseen.
func (p *proposer) narrowWait(r *rules.Report) {
	wait := r.Ops[0]
	s := p.statementOf(wait, wait.Frame)
	if s == nil || r.At.Span != wait.Site || !s.OnlyCalls(wait.Site.Start) || p.reach.In(wait.Frame.Code, wait.Frame.Code.Start, s.Span().Start) == reach.Unseen {
		return
	}
	if stream := p.streamOf(r.Ops[1], point{frame: wait.Frame, next: s}); stream != "" {
		p.offer("wait for "+describeStreams(stream)+" alone", replace(wait.Site, "cudaStreamSynchronize("+stream+")"))
	}
}
