package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// How many turns of a loop are followed.
const (
	mostUnrolled         = 32
	mostUnrolledNested   = 128
	mostUnrolledTimeline = 256
	mostUnrolledOnHost   = 8 // for a loop that only computes
	unknownTurns         = 4 // enough to meet the back edge, and each slot of a double buffer twice
	MostSlots            = 8
	mostLoopSteps        = 4000 // a loop whose turns would take more gets only the few that show its shape
)

type loops struct {
	looping          int   // the depth of loops, across calls
	weight           int64 // the product of their numbers of turns
	Slots            int64 // the largest k of an i % k in the current turn
	countedTests     int   // counts the conditions that a loop's counter decided
	slotsFilled      int   // counts the buffers and handles stored in elements beyond the first
	blocksBeforeLoop int
	branches         int           // counts the arms that were not taken
	writes           []*heap.Block // the cells from before the innermost loop that it has given a number
	lastLive         cond.Cond
}

// test is a loop's condition in one turn. Where it is a comparison, the loop runs while distance is positive.
type test struct {
	holds    cond.Cond
	distance graph.Size
}

// LoopRun is one execution of a loop of any kind.
type LoopRun struct {
	*graph.Loop
	Node      ir.Stmt
	test      func() test
	body      func()
	step      func()
	changed   []heap.Place   // the variables that it assigns
	history   [][]heap.Value // their values before each turn
	distances []graph.Size
	bodyFirst bool
	decided   bool      // it has a condition other than a literal
	branches  int       // machine.branches when it began
	returned  cond.Cond // likewise, the paths that had returned
	jumps     int       // likewise, frame.jumps
	stored    int       // machine.slotsFilled when it began

	turnCost int64 // the steps of its first turn
	turns    int64 // how many to follow from the start
	period   int64
	sampled  int64 // the trip count under the sampled bounds, or UnknownTrips
}

func (m *Machine) loopStmt(s *ir.Loop) {
	m.exec(s.Init)
	if n, ok := s.Cond.(*ir.Int); ok && n.Value == 0 && s.BodyFirst {
		m.runOnce(s.Body)
		return
	}
	run := &LoopRun{Node: s, bodyFirst: s.BodyFirst, changed: m.changedBy(s), body: func() { m.exec(s.Body) }}
	_, endless := s.Cond.(*ir.Int)
	run.decided = s.Cond != nil && !endless
	if s.Step != nil && m.Device == nil {
		m.markCounters(s.Step)
	}
	run.test = func() test { return m.loopTest(s.Cond) }
	run.step = func() {
		if s.Step != nil {
			m.eval(s.Step)
		}
	}
	m.runLoop(run)
}

// markCounters lets the first turn show the slots, as in i % 2, before the loop's bound is given a value.
func (m *Machine) markCounters(step ir.Expr) {
	for _, counter := range m.changedBy(step) {
		if first, ok := m.Node(counter).Val.(heap.Integer); ok {
			first.Counted = true
			m.Node(counter).Val = first
		}
	}
}

// runOnce runs the body of "do ... while (0)", which is no loop.
func (m *Machine) runOnce(body ir.Stmt) {
	f := m.Frame
	breaks, continues, breakable := f.breaks, f.continues, f.breakable
	f.breaks, f.continues, f.breakable = cond.False, cond.False, m.Guard
	m.exec(body)
	m.Guard = m.Conds.Or(m.Guard, m.Conds.Or(f.breaks, f.continues))
	f.breaks, f.continues, f.breakable = breaks, continues, breakable
}

func (m *Machine) loopTest(x ir.Expr) test {
	b, ok := x.(*ir.Binary)
	switch {
	case x == nil:
		return test{}
	case ok && b.Op == "&&":
		t := m.loopTest(b.X)
		if t.holds != cond.False {
			t.holds = m.Conds.And(t.holds, m.condition(b.Y))
		}
		return t
	case !ok || !isComparison(b.Op) || b.Op == "==":
		return m.countdownTest(x)
	}
	left, right := m.Rvalue(b.X), m.Rvalue(b.Y)
	t := test{holds: m.Compare(string(b.Op), left, right)}
	if b.Op == "!=" && heap.Leaves(left)*heap.Leaves(right) > 1 {
		return t
	}
	d := m.Number(right).Sub(m.Number(left).Term)
	if b.Op == ">" || b.Op == ">=" || b.Op == "!=" && heap.IsZero(right) {
		d = d.Scale(-1)
	}
	if b.Op == "<=" || b.Op == ">=" {
		d = d.Plus(1)
	}
	t.distance = graph.SizeOf(d)
	return t
}

// countdownTest gives "while (n)" and "while (n--)" their distance. A flag has none.
func (m *Machine) countdownTest(x ir.Expr) test {
	v := m.Rvalue(x)
	t := test{holds: m.truth(v)}
	_, named := x.(*ir.Name)
	step, _ := x.(*ir.Unary)
	if n, ok := heap.ConstantOf(v); ok && (named && n != 1 || step != nil && step.Op == "--") {
		t.distance = graph.SizeOf(linear.Of(n))
	}
	return t
}

var rangeCounter = name.Of("$counter")

func (m *Machine) rangeLoop(s *ir.RangeLoop) {
	count, element := m.elementsOf(m.eval(s.Over), At(s.Over))
	m.CountedLoop(s, count, func(i linear.Term) {
		m.scoped(s.Node, func() {
			m.declare(s.Var, element(i))
			m.exec(s.Body)
		})
	})
}

// CountedLoop runs body for each number below count.
func (m *Machine) CountedLoop(s ir.Stmt, count linear.Term, body func(i linear.Term)) {
	counter := heap.Place{Block: m.NewVariable(rangeCounter), Type: sema.IntType}
	counter.Block.Val = heap.Integer{Counted: true}
	m.runLoop(&LoopRun{
		Node: s, changed: append(m.changedBy(s), counter),
		test: func() test {
			i := m.Number(counter)
			return test{m.Compare("<", i, heap.Integer{Term: count}), graph.SizeOf(count.Sub(i.Term))}
		},
		body: func() { body(m.Number(counter).Term) },
		step: func() { counter.Block.Val = m.Arithmetic("+", m.Number(counter), heap.Int(1)) },
	})
}

// changedBy returns the variables in scope that a loop assigns by name.
func (m *Machine) changedBy(loop ir.Tree) []heap.Place {
	names, ok := m.changes[loop]
	if !ok {
		seen := name.Set{}
		ir.Walk(loop, func(t ir.Tree) bool {
			var target ir.Expr
			if assign, ok := t.(*ir.Assign); ok {
				target = assign.X
			} else if unary, ok := t.(*ir.Unary); ok && (unary.Op == "++" || unary.Op == "--") {
				target = unary.X
			}
			if n, ok := target.(*ir.Name); ok && !seen[n.Name] {
				seen[n.Name], names = true, append(names, n)
			}
			return true
		})
		m.changes[loop] = names
	}
	var places []heap.Place
	for _, n := range names {
		if p, ok := m.LookupValue(n).(heap.Place); ok && !m.IsObject(p) && !p.Type.Is(sema.Array) && (m.Device == nil || !m.IsShared(p.Block)) {
			places = append(places, p)
		}
	}
	return places
}

func (m *Machine) snapshot(run *LoopRun) {
	values := make([]heap.Value, len(run.changed))
	for i, p := range run.changed {
		values[i] = m.Narrow(m.Node(p).Val, m.Guard)
	}
	run.history = append(run.history, values)
}

func (m *Machine) runLoop(run *LoopRun) {
	f := m.Frame
	run.Loop = &graph.Loop{Site: m.Span(At(run.Node)), Frame: f.Graph, Outer: m.Turn, Trips: graph.UnknownTrips}
	run.sampled, run.stored, run.branches, run.returned = graph.UnknownTrips, m.slotsFilled, m.branches, f.returnedIf
	breaks, continues, weight, slots := f.breaks, f.continues, m.weight, m.Slots
	f.breaks, m.Slots = cond.False, 0
	outerBlocks := m.blocksBeforeLoop
	m.blocksBeforeLoop = m.Blocks
	defer func() { m.blocksBeforeLoop = outerBlocks }()
	breakable := f.breakable
	f.breakable = m.Guard
	defer func() { f.breakable = breakable }()
	queries := m.Queries
	run.jumps = f.jumps
	m.looping++
	m.weight *= 2
	m.followTurns(run, weight)
	m.looping--
	if m.Queries > queries {
		m.settlePolls(run)
	}
	m.Guard = m.Conds.Or(m.Guard, f.breaks)
	f.breaks, f.continues, m.weight, m.Slots, m.Turn = breaks, continues, weight, max(slots, m.Slots), run.Outer
}

func (m *Machine) followTurns(run *LoopRun, weight int64) {
	writes := len(m.writes)
	effects, queries, tests := m.Effects, m.Queries, m.countedTests
	for number := int64(0); m.Guard != cond.False; number++ {
		followed := int64(len(run.Turns))
		var t test
		if followed > 0 || !run.bodyFirst {
			// The test belongs to the turn before it, which matters for the waits that it may hold.
			inBody := m.countedTests
			t = run.test()
			m.countedTests = inBody
			if followed > 0 {
				run.Turns[followed-1].End = len(m.Ops)
			}
		}
		if !m.Conds.Compatible(m.Guard, t.holds) {
			if followed == 0 {
				m.lastLive = m.Guard
				m.probe(run.Node)
			} else if _, exact := t.distance.Value(); exact && run.Trips == graph.UnknownTrips && run.sampled == graph.UnknownTrips {
				run.Trips = number
			}
			break
		}
		m.snapshot(run)
		run.Counted = run.Counted || t.distance.Known
		run.distances = append(run.distances, t.distance)
		if followed == 0 && m.Device != nil {
			m.summarizeOnDevice(run)
			return
		}
		if followed == 1 && m.isOverwhelmed(run, weight) {
			if slices.ContainsFunc(m.Ops[run.Turns[0].First:], func(op *graph.Op) bool { return op.IsSync() && op.Stream != nil && !op.Assumed || op.Event != nil }) {
				m.MayWaitForAll(At(run.Node), "the turns of a loop that are not followed")
			}
			m.leaveEarly(run)
			m.forgetWrites(writes)
			return
		}
		if followed == 1 && !m.planTurns(run, weight, m.Effects > effects) {
			if len(m.Ops) > run.Turns[0].First || m.mayShowMore(run) {
				m.summarize(run)
			} else {
				m.leaveEarly(run)
			}
			m.forgetWrites(writes)
			return
		}
		if followed == 2 && run.turns > 2 && m.repeatsItself(run) {
			// One more turn, the last, is enough, and only if the body can tell it from the others.
			run.turns, run.period = 2, int64(sema.Flag(m.countedTests > tests && max(run.Trips, run.sampled) > 2))
			if m.weight = weight * (run.turns + run.period); run.period == 0 {
				m.extrapolate(run, max(run.Trips, run.sampled, number)-number)
				m.cut(run, t, m.Queries > queries, max(run.Trips, run.sampled) > 0)
				break
			}
		}
		if followed == run.turns && run.decided && t.holds == cond.True && !t.distance.Known && followed < mostUnrolled && followed*weight < mostUnrolledNested && m.affords(run, followed, weight) {
			run.turns++ // it drains a queue or walks a list whose contents are known
		}
		if followed == run.turns && followed <= m.Slots && run.period == 0 && run.sampled == graph.UnknownTrips && m.affords(run, followed+1, weight) {
			run.turns++ // its slots showed only after the first turn, and none has been used twice yet
		}
		if followed > 1 && followed == run.turns {
			number += m.skipTurns(run, number)
		}
		if followed > 1 && (followed >= run.turns+run.period || number == run.sampled) {
			m.cut(run, t, m.Queries > queries, number == run.sampled)
			break
		}
		m.runTurn(run, number)
	}
	if run.Trips == graph.UnknownTrips {
		m.library.WaitForFamilies(run)
	}
}

func (m *Machine) runTurn(run *LoopRun, number int64) {
	turn := &graph.Turn{Loop: run.Loop, Number: number, First: len(m.Ops)}
	run.Turns, m.Turn, m.Frame.continues = append(run.Turns, turn), turn, cond.False
	turn.End = turn.First
	before := m.Effort()
	run.body()
	m.Guard = m.Conds.Or(m.Guard, m.Frame.continues)
	m.lighten(m.Frame.breakable)
	if m.Guard != cond.False {
		run.step()
	}
	if len(run.Turns) == 1 {
		run.turnCost = int64(m.Effort() - before)
	}
	turn.End = len(m.Ops)
}

// cut leaves a loop that would go on.
func (m *Machine) cut(run *LoopRun, t test, polls, exact bool) {
	switch left := m.Conds.And(m.Guard, t.holds.Not()); {
	case polls && left != cond.False:
		m.Guard = left
	case t.holds == cond.True && !t.distance.Known && (m.Frame.breaks != cond.False || !run.decided && polls && m.Frame.jumps > run.jumps):
		m.Guard = cond.False
	case !exact && m.Conds.Implies(m.Guard, t.holds):
		if t.holds == cond.True && run.decided && !t.distance.Known {
			m.allowForOtherSlots(run)
		}
		m.forgetChanged(run)
	}
}
