package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// How many turns of a loop are followed.
const (
	mostUnrolled         = 32
	mostUnrolledNested   = 128
	mostUnrolledTimeline = 256
	mostUnrolledOnHost   = 8 // for a loop that only computes
	unknownTurns         = 4 // enough to meet the back edge, and each slot of a double buffer twice
	mostSlots            = 8
)

type loops struct {
	looping          int   // the depth of loops, across calls
	weight           int64 // the product of their numbers of turns
	slots            int64 // the largest k of an i % k in the current turn
	turnsByShape     map[[2]linear.Key]int64
	changes          map[ir.Tree][]*ir.Name
	probed           map[ir.Tree]bool
	countedTests     int // counts the conditions that a loop's counter decided
	stored           int // counts the buffers and handles stored in elements beyond the first
	blocksBeforeLoop int
	branches         int      // counts the arms that were not taken
	writes           []*block // the cells from before the innermost loop that it has given a number
	exposedAny       bool     // queued work has used memory that the host can reach
	lastLive         cond.Cond
}

// test is a loop's condition in one turn. Where it is a comparison, the loop runs while distance is positive.
type test struct {
	holds    cond.Cond
	distance graph.Size
}

// loopRun is one execution of a loop of any kind.
type loopRun struct {
	*graph.Loop
	node      ir.Stmt
	test      func() test
	body      func()
	step      func()
	changed   []place   // the variables that it assigns
	history   [][]value // their values before each turn
	distances []graph.Size
	bodyFirst bool
	decided   bool      // it has a condition other than a literal
	branches  int       // machine.branches when it began
	returned  cond.Cond // likewise, the paths that had returned
	jumps     int       // likewise, frame.jumps
	stored    int       // machine.stored when it began

	turns   int64 // how many to follow from the start
	period  int64
	sampled int64 // the trip count under the sampled bounds, or UnknownTrips
}

func (m *machine) loopStmt(s *ir.Loop) {
	m.exec(s.Init)
	if n, ok := s.Cond.(*ir.Int); ok && n.Value == 0 && s.BodyFirst {
		m.runOnce(s.Body)
		return
	}
	run := &loopRun{node: s, bodyFirst: s.BodyFirst, changed: m.changedBy(s), body: func() { m.exec(s.Body) }}
	_, endless := s.Cond.(*ir.Int)
	run.decided = s.Cond != nil && !endless
	run.test = func() test { return m.loopTest(s.Cond) }
	run.step = func() {
		if s.Step != nil {
			m.eval(s.Step)
		}
	}
	m.runLoop(run)
}

// runOnce runs the body of "do ... while (0)", which is no loop.
func (m *machine) runOnce(body ir.Stmt) {
	f := m.frame
	breaks, continues, breakable := f.breaks, f.continues, f.breakable
	f.breaks, f.continues, f.breakable = cond.False, cond.False, m.guard
	m.exec(body)
	m.guard = m.conds.Or(m.guard, m.conds.Or(f.breaks, f.continues))
	f.breaks, f.continues, f.breakable = breaks, continues, breakable
}

func (m *machine) loopTest(x ir.Expr) test {
	b, ok := x.(*ir.Binary)
	switch {
	case x == nil:
		return test{}
	case ok && b.Op == "&&":
		t := m.loopTest(b.X)
		if t.holds != cond.False {
			t.holds = m.conds.And(t.holds, m.condition(b.Y))
		}
		return t
	case !ok || !isComparison(b.Op) || b.Op == "==":
		return m.countdownTest(x)
	}
	left, right := m.rvalue(b.X), m.rvalue(b.Y)
	t := test{holds: m.compare(string(b.Op), left, right)}
	if b.Op == "!=" && leaves(left)*leaves(right) > 1 {
		return t
	}
	d := m.number(right).Sub(m.number(left).Term)
	if b.Op == ">" || b.Op == ">=" || b.Op == "!=" && isZero(right) {
		d = d.Scale(-1)
	}
	if b.Op == "<=" || b.Op == ">=" {
		d = d.Plus(1)
	}
	t.distance = graph.SizeOf(d)
	return t
}

// countdownTest gives "while (n)" and "while (n--)" their distance. A flag has none.
func (m *machine) countdownTest(x ir.Expr) test {
	v := m.rvalue(x)
	t := test{holds: m.truth(v)}
	_, named := x.(*ir.Name)
	step, _ := x.(*ir.Unary)
	if n, ok := constantOf(v); ok && (named && n != 1 || step != nil && step.Op == "--") {
		t.distance = graph.SizeOf(linear.Of(n))
	}
	return t
}

var rangeCounter = name.Of("$counter")

func (m *machine) rangeLoop(s *ir.RangeLoop) {
	count, element := m.elementsOf(m.eval(s.Over), at(s.Over))
	m.countedLoop(s, count, func(i linear.Term) {
		m.scoped(s.Node, func() {
			m.declare(s.Var, element(i))
			m.exec(s.Body)
		})
	})
}

// countedLoop runs body for each number below count.
func (m *machine) countedLoop(s ir.Stmt, count linear.Term, body func(i linear.Term)) {
	counter := place{block: m.newVariable(rangeCounter), typ: intType}
	counter.block.val = integer{counted: true}
	m.runLoop(&loopRun{
		node: s, changed: append(m.changedBy(s), counter),
		test: func() test {
			i := m.number(counter)
			return test{m.compare("<", i, integer{Term: count}), graph.SizeOf(count.Sub(i.Term))}
		},
		body: func() { body(m.number(counter).Term) },
		step: func() { counter.block.val = m.arithmetic("+", m.number(counter), constant(1)) },
	})
}

// changedBy returns the variables in scope that a loop assigns by name.
func (m *machine) changedBy(loop ir.Stmt) []place {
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
	var places []place
	for _, n := range names {
		if p, ok := m.lookupValue(n).(place); ok && !m.isObject(p) && !p.typ.is(arrayKind) && (m.kernel == nil || !m.isShared(p.block)) {
			places = append(places, p)
		}
	}
	return places
}

func (m *machine) snapshot(run *loopRun) {
	values := make([]value, len(run.changed))
	for i, p := range run.changed {
		values[i] = m.narrow(m.node(p).val, m.guard)
	}
	run.history = append(run.history, values)
}

func (m *machine) runLoop(run *loopRun) {
	f := m.frame
	run.Loop = &graph.Loop{Site: m.span(at(run.node)), Frame: f.graph, Outer: m.turn, Trips: graph.UnknownTrips}
	run.sampled, run.stored, run.branches, run.returned = graph.UnknownTrips, m.stored, m.branches, f.returnedIf
	breaks, continues, weight, slots := f.breaks, f.continues, m.weight, m.slots
	f.breaks, m.slots = cond.False, 0
	outerBlocks := m.blocksBeforeLoop
	m.blocksBeforeLoop = m.blocks
	defer func() { m.blocksBeforeLoop = outerBlocks }()
	breakable := f.breakable
	f.breakable = m.guard
	defer func() { f.breakable = breakable }()
	queries := m.queries
	run.jumps = f.jumps
	m.looping++
	m.weight *= 2
	m.followTurns(run, weight)
	m.looping--
	if m.queries > queries {
		m.settlePolls(run)
	}
	m.guard = m.conds.Or(m.guard, f.breaks)
	f.breaks, f.continues, m.weight, m.slots, m.turn = breaks, continues, weight, max(slots, m.slots), run.Outer
}

func (m *machine) followTurns(run *loopRun, weight int64) {
	writes := len(m.writes)
	effects, queries, tests := m.effects, m.queries, m.countedTests
	for number := int64(0); m.guard != cond.False; number++ {
		followed := int64(len(run.Turns))
		var t test
		if followed > 0 || !run.bodyFirst {
			// The test belongs to the turn before it, which matters for the waits that it may hold.
			inBody := m.countedTests
			t = run.test()
			m.countedTests = inBody
			if followed > 0 {
				run.Turns[followed-1].End = len(m.ops)
			}
		}
		if !m.conds.Compatible(m.guard, t.holds) {
			if followed == 0 {
				m.lastLive = m.guard
				m.probe(run.node)
			} else if _, exact := t.distance.Value(); exact && run.Trips == graph.UnknownTrips && run.sampled == graph.UnknownTrips {
				run.Trips = number
			}
			break
		}
		m.snapshot(run)
		run.Counted = run.Counted || t.distance.Known
		run.distances = append(run.distances, t.distance)
		if followed == 0 && m.kernel != nil {
			m.summarizeOnDevice(run)
			return
		}
		if followed == 1 && m.isOverwhelmed(weight) {
			if m.effects > effects {
				m.mayWaitForAll(at(run.node), "the turns of a loop that are not followed")
			}
			m.leaveEarly(run)
			m.forgetWrites(writes)
			return
		}
		if followed == 1 && !m.planTurns(run, weight, m.effects > effects) {
			if len(m.ops) > run.Turns[0].First || m.mayShowMore(run) {
				m.summarize(run)
			} else {
				m.leaveEarly(run)
			}
			m.forgetWrites(writes)
			return
		}
		if followed == 2 && run.turns > 2 && m.repeatsItself(run) {
			// One more turn, the last, is enough, and only if the body can tell it from the others.
			run.turns, run.period = 2, int64(flag(m.countedTests > tests && max(run.Trips, run.sampled) > 2))
			if m.weight = weight * (run.turns + run.period); run.period == 0 {
				m.extrapolate(run, max(run.Trips, run.sampled, number)-number)
				m.cut(run, t, m.queries > queries, max(run.Trips, run.sampled) > 0)
				break
			}
		}
		if followed == run.turns && run.decided && t.holds == cond.True && !t.distance.Known && followed < mostUnrolled && followed*weight < mostUnrolledNested && !m.thrifty() {
			run.turns++ // it drains a queue or walks a list whose contents are known
		}
		if followed > 1 && followed == run.turns {
			number += m.skipTurns(run, number)
		}
		if followed > 1 && (followed >= run.turns+run.period || number == run.sampled) {
			m.cut(run, t, m.queries > queries, number == run.sampled)
			break
		}
		m.runTurn(run, number)
	}
	if run.Trips == graph.UnknownTrips {
		m.waitForFamilies(run)
	}
}

func (m *machine) runTurn(run *loopRun, number int64) {
	turn := &graph.Turn{Loop: run.Loop, Number: number, First: len(m.ops)}
	run.Turns, m.turn, m.frame.continues = append(run.Turns, turn), turn, cond.False
	turn.End = turn.First
	run.body()
	m.guard = m.conds.Or(m.guard, m.frame.continues)
	m.lighten(m.frame.breakable)
	if m.guard != cond.False {
		run.step()
	}
	turn.End = len(m.ops)
}

// cut leaves a loop that would go on.
func (m *machine) cut(run *loopRun, t test, polls, exact bool) {
	switch left := m.conds.And(m.guard, t.holds.Not()); {
	case polls && left != cond.False:
		m.guard = left
	case t.holds == cond.True && !t.distance.Known && (m.frame.breaks != cond.False || !run.decided && polls && m.frame.jumps > run.jumps):
		m.guard = cond.False
	case !exact && m.conds.Implies(m.guard, t.holds):
		if t.holds == cond.True && run.decided && !t.distance.Known {
			m.allowForOtherSlots(run)
		}
		m.forgetChanged(run)
	}
}
