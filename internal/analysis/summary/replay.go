package summary

import (
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// A summary's operations become the caller's, each in a copy of its activation and of its loops.

func (a *Application) replayEffects() {
	m := a.m
	if len(a.s.effects) == 0 || m.Learning {
		return
	}
	starts := make([]int, len(a.s.effects)+1)
	var transfers []*graph.Op
	for i := range a.s.effects {
		starts[i] = len(m.Ops)
		if a.replay(&a.s.effects[i]); a.s.effects[i].op.InUseUntil > 0 {
			transfers = append(transfers, m.Ops[starts[i]:]...)
		}
	}
	starts[len(a.s.effects)] = len(m.Ops)
	position := func(old int) int {
		return starts[sort.Search(len(a.s.effects), func(i int) bool { return a.s.effects[i].op.Index >= old })]
	}
	for _, op := range transfers {
		op.InUseUntil = position(op.InUseUntil)
	}
	for old, turn := range a.turns {
		turn.First, turn.End = position(old.First), position(old.End)
	}
	for _, old := range slices.Backward(a.copied) {
		f := a.frames[old]
		if f.First, f.End = position(old.First), position(old.End); f.End > f.First {
			m.Pieces[f] = a.s.pieces[old]
			f.Thin = !f.Lambda && m.IsThin(f, turnAround(m.Ops[f.First], f))
		}
	}
}

// turnAround returns the turn in which an activation was called, given one of its operations.
func turnAround(op *graph.Op, f *graph.Frame) *graph.Turn {
	turn := op.Turn
	for turn != nil && turn.Loop.Frame.Within(f) {
		turn = turn.Loop.Outer
	}
	return turn
}

func (a *Application) replay(e *effect) {
	m, old := a.m, e.op
	when := m.Conds.And(a.guard, a.condition(old.When))
	if m.Steps++; when == cond.False {
		return
	}
	operands := make([]heap.Value, 0, 3+len(e.buffers))
	operands = append(operands, a.value(e.stream), a.value(e.event), a.value(e.since))
	for _, buffer := range e.buffers {
		operands = append(operands, a.address(buffer))
	}
	template := *old
	carryNumbers(a, &template)
	if old.Capture != nil {
		template.Capture = a.capture(old.Capture)
	}
	if old.Kind == graph.Join {
		template.Joins += a.firstThread
	}
	if old.Serial != 0 {
		template.Serial = a.firstSerial
	}
	in := interp.Setting{Frame: a.frameFor(old.Frame), Turn: a.turnFor(old.Turn), Guard: when, Thread: a.thread}
	in.Thread.Device, in.Thread.Switches = a.device(old.Device), a.thread.Switches+old.Switches
	if old.Thread != 0 {
		in.Thread.Number, in.Thread.Switches = a.firstThread+old.Thread, old.Switches
	}
	m.Elsewhere(in, func() {
		if !slices.ContainsFunc(operands, func(v heap.Value) bool { return heap.Leaves(v) > 1 }) {
			a.emit(e, &template, operands)
			return
		}
		m.Split(operands, 0, func(operands []heap.Value) heap.Value {
			op := template
			op.Accesses = slices.Clone(op.Accesses)
			a.emit(e, &op, operands)
			return nil
		})
	})
}

func (a *Application) emit(e *effect, op *graph.Op, operands []heap.Value) {
	m := a.m
	site := interp.Site{Node: ir.Node{Start: op.Site.Start, End: op.Site.End}, Expr: op.Call}
	if op.Kind == graph.Clock {
		template := op
		op = a.clock(e.op)
		*op = *template
		op.Starts = nil
		for _, start := range e.op.Starts {
			if reading := a.clock(start); reading.Frame != nil {
				op.Starts = append(op.Starts, reading)
			}
		}
	}
	op.Device = a.deviceNumber(op.Device)
	if stream, own := e.stream.(heap.Stream); own && stream.IsDefault() {
		op.Stream = m.ImplicitStreamOn(stream.Kind, a.deviceNumber(stream.Device))
	} else if e.stream != nil {
		m.SetStream(op, operands[0])
	}
	if e.event != nil {
		op.Event = m.ToEvent(operands[1])
	}
	if e.since != nil {
		op.Since = m.ToEvent(operands[2])
	}
	buffers := make([]heap.Pointer, len(e.buffers))
	for i := range buffers {
		buffers[i] = a.asPointer(operands[3+i])
		buffers[i].Offset = buffers[i].Offset.Add(op.Accesses[i].Start)
	}
	if m.Reissue(op, buffers, site); e.reached {
		m.Reached[m.Span(site)] = true
	}
}

// clock returns the caller's operation for a reading of a clock, which values may name before it is emitted.
func (a *Application) clock(old *graph.Op) *graph.Op {
	if old == nil {
		return nil
	}
	if a.clocks == nil {
		a.clocks = map[*graph.Op]*graph.Op{}
	}
	if a.clocks[old] == nil {
		a.clocks[old] = &graph.Op{Kind: graph.Clock}
	}
	return a.clocks[old]
}

func (a *Application) frameFor(old *graph.Frame) *graph.Frame {
	if old == nil {
		return nil
	}
	if old == a.s.root || old.Parent == nil {
		return a.frame
	}
	if a.frames[old] == nil {
		f := *old
		f.Parent, f.Given, f.Thin = a.frameFor(old.Parent), nil, false
		f.Depth, f.First, f.End = f.Parent.Depth+1, len(a.m.Ops), len(a.m.Ops)
		if a.m.Steps++; a.frames == nil {
			a.frames = map[*graph.Frame]*graph.Frame{}
		}
		a.frames[old], a.copied = &f, append(a.copied, old)
		for _, given := range a.s.given[old] {
			a.m.NoteGivenStream(&f, a.value(given))
		}
	}
	return a.frames[old]
}

func (a *Application) turnFor(old *graph.Turn) *graph.Turn {
	if old == nil {
		return a.turn
	}
	if a.turns[old] == nil {
		loop := *old.Loop
		loop.Frame, loop.Outer, loop.Turns = a.frameFor(loop.Frame), a.turnFor(loop.Outer), nil
		if a.turns == nil {
			a.turns = map[*graph.Turn]*graph.Turn{}
		}
		for _, turn := range old.Loop.Turns {
			a.turns[turn] = &graph.Turn{Loop: &loop, Number: turn.Number}
			loop.Turns = append(loop.Turns, a.turns[turn])
		}
	}
	return a.turns[old]
}

func (a *Application) capture(old *graph.Capture) *graph.Capture {
	own, _ := a.value(heap.Capture{Capture: old}).(heap.Capture)
	return own.Capture
}

// mentionTouched says that the function uses buffers in ways that its summary leaves out, since they cannot race.
// Advice that depends on a buffer not being used must know that.
func (a *Application) mentionTouched() {
	if len(a.touched) == 0 {
		return
	}
	op := &graph.Op{Kind: graph.Unknown, Name: a.s.title}
	for _, p := range a.touched {
		op.Accesses = append(op.Accesses, a.m.AccessTo(p, graph.Size{}, graph.Maybe))
	}
	a.m.Emit(interp.Site{}, op)
}
