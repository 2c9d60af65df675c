// Package flow runs host code abstractly and emits the operations of a stream graph.
//
// It does not enumerate paths. Both arms of an undecided branch run, each under its condition; a store under
// a condition leaves a choice between the new value and the old, which a later use resolves if it can.
package flow

import (
	"cmp"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// Analysis is what the runs over one project share. It is safe for concurrent use.
type Analysis struct {
	models           map[string][]*cudaapi.Call
	modelsByLastName map[name.ID][]*cudaapi.Call // for a call that is written without the model's namespace
	resolved         project
	shapes           sync.Map // *index.Decl to *shape: what a field or global is ever assigned
	facts            sync.Map // index.Found to func() map[index.Place]*shape
}

// New returns an analysis in which models take the place of the functions that they name.
func New(models []cudaapi.Call) *Analysis {
	a := &Analysis{models: map[string][]*cudaapi.Call{}, modelsByLastName: map[name.ID][]*cudaapi.Call{}}
	for i := range models {
		a.models[models[i].Name] = append(a.models[models[i].Name], &models[i])
		last := name.Of(models[i].Name[strings.LastIndex(models[i].Name, ":")+1:])
		a.modelsByLastName[last] = append(a.modelsByLastName[last], &models[i])
	}
	return a
}

// Mode says how a root is run.
type Mode struct {
	Timeline bool // follow long loops far enough to draw them
	Probe    bool // also run, each by itself, the branches that are never taken
}

// Visit is one activation that was followed, or a call of a function that did not need to be.
type Visit struct {
	Decl       *index.Decl
	First, End int // the operations during it
	Followed   bool
	Starved    bool // its root had too little effort left for its calls, so it deserves a run of its own
}

// ModeledNames returns the last names of the models.
func (a *Analysis) ModeledNames() name.Set {
	names := name.Set{}
	for id := range a.modelsByLastName {
		names[id] = true
	}
	return names
}

// Result is one root's run.
type Result struct {
	Graph   *graph.Graph
	Steps   int // the effort that it took
	Visits  []Visit
	Code    map[*index.Decl]*ir.Function  // of each function that was followed
	Pieces  map[*graph.Frame]*index.Piece // the text of each activation
	Skips   []finding.Skip
	GivenUp map[source.Span]string // the calls that were not followed although they may reach CUDA, and why
	Reached map[source.Span]bool   // the calls of the tables and the launches that were evaluated

	*scratch
}

// Effort is reduced in steps, so that a huge root degrades before it is cut off.
const (
	thriftSteps   = 30_000 // from here on, a function is followed only twice and loops get two turns
	lavishSteps   = 3000   // up to here, every small function is followed and every object built
	learningSteps = 10_000
)

type machine struct {
	*Analysis
	Result
	mode           Mode
	confinedTo     *index.Unit // if set, calls into other units are not followed
	program        bool
	inLargeProject bool
	workQueued     int
	learning       bool // it only learns what fields and globals are assigned

	ops    []*graph.Op
	root   *graph.Frame
	frame  *frame
	turn   *graph.Turn
	thread thread
	kernel *kernelRun // set while device code or a callback runs

	guard cond.Cond // the condition under which the current code runs
	alive cond.Cond // the paths that have not ended in an exit or a throw

	symbolTable
	logic
	loops
	runtimeState

	globals   map[index.Place]value
	unnamed   map[name.ID]*block // variables whose declaration is in a missing header
	statics   map[staticLocal]value
	tracked   name.Set // the globals that have been given a buffer or handle
	declared  []*block // the fields and globals that were used
	sema      *resolver
	literals  map[*ir.Opaque]value
	constants map[ownedDecl]value  // the constants of templates
	waitless  map[*index.Decl]bool // whether each function that has been followed ordered nothing
	entered   map[*index.Decl]int
	active    map[*index.Decl]int
	guesses   map[classGuess]cond.Cond
	numbered  map[*choice]value

	orderings            int // counts the operations that may order others, or make handles
	ended                int // counts the paths that have been excluded from the guard for good
	blocks, steps, depth int
	descent              int    // the expressions and statements that are being evaluated, across calls
	exceeded             string // the limit that ended the run, unless it is that of steps
	effects              int    // counts what makes a loop's turns worth following one by one
}

// overLimit ends a run that has taken too many steps.
type overLimit struct{}

func (a *Analysis) newMachine(mode Mode) *machine {
	m := &machine{
		Analysis: a, mode: mode, Result: Result{scratch: takeScratch()},
		globals: map[index.Place]value{}, unnamed: map[name.ID]*block{}, statics: map[staticLocal]value{}, tracked: name.Set{},
		sema: a.resolved.newResolver(), literals: map[*ir.Opaque]value{}, guesses: map[classGuess]cond.Cond{},
		constants: map[ownedDecl]value{}, waitless: map[*index.Decl]bool{}, entered: map[*index.Decl]int{}, active: map[*index.Decl]int{}, numbered: map[*choice]value{},
	}
	m.Code, m.Pieces = map[*index.Decl]*ir.Function{}, map[*graph.Frame]*index.Piece{}
	m.GivenUp, m.Reached = map[source.Span]string{}, map[source.Span]bool{}
	m.symbolTable = symbolTable{infos: &m.symbolSlab, symbols: []*symbolInfo{{}}, derived: map[derivation]linear.Symbol{}, lengths: map[*constArg]linear.Term{}}
	m.logic = logic{thresholds: map[linear.Key][]threshold{}, bounds: map[linear.Key][]bound{}}
	m.loops = loops{weight: 1, turnsByShape: map[[2]linear.Key]int64{}, changes: map[ir.Tree][]*ir.Name{}, probed: map[ir.Tree]bool{}}
	m.runtimeState = newRuntimeState()
	return m
}

// Run analyses a function as a root: its parameters, and all that was stored before, are unknown.
func (a *Analysis) Run(root index.Found, mode Mode) *Result {
	m := a.newMachine(mode)
	m.program = root.Name.String() == "main" && len(root.Scope) == 0
	m.inLargeProject = root.Unit.InLargeProject()
	if root.StaysInUnit() {
		m.confinedTo = root.Unit
	}
	top, finished := m.runRoot(root)
	if !finished {
		m.Skips = append(m.Skips, finding.Skip{
			Path: root.File.Path, Line: root.File.LineOf(int(root.Start)),
			Reason: "the rest of `" + root.Title() + "` is skipped: " + cmp.Or(m.exceeded, limit.Exceeded("analysis steps", limit.Steps)),
		})
	}
	if m.Steps = m.effort(); top != nil {
		m.Graph = graph.Build(top, m.program && finished, m.ops, m.conds)
	}
	return &m.Result
}

func (m *machine) runRoot(root index.Found) (top *graph.Frame, finished bool) {
	m.frame = &frame{scope: scope{at: root}, graph: &graph.Frame{Depth: -1}}
	defer func() {
		if r := recover(); r != nil && r != (overLimit{}) {
			panic(r)
		}
		for f := m.frame.graph; f != nil && f.Depth >= 0; f = f.Parent {
			f.End = len(m.ops)
		}
		// A function that was cut off would only be cut off again as a root of its own.
		for i, visit := range m.Visits {
			if !finished && !visit.Followed && m.active[visit.Decl] > 0 {
				m.Visits[i].End, m.Visits[i].Followed = len(m.ops), true
			}
		}
		top = m.root
	}()
	if m.thread.device = constant(graph.AnyDevice); m.program {
		m.thread.device = constant(0)
	}
	target := callee{definition: definition{instance: m.sema.general(root)}}
	if target.class != nil {
		self := m.newRegion(name.Of("this"), entryState)
		target.this = &place{block: self, typ: target.class}
	}
	m.invoke(target, site{}, nil)
	return nil, true
}

func (m *machine) step() {
	m.steps++
	if m.kernel != nil {
		m.kernel.step()
	}
	if m.effort() > limit.Steps || m.learning && m.steps > learningSteps {
		panic(overLimit{})
	}
}

// descend enters an expression or statement, and returns the descent to go back to. Go cannot recover from a full stack.
func (m *machine) descend() int {
	if m.descent++; m.descent > limit.Descent {
		m.exceeded = limit.Exceeded("nested expressions and statements", limit.Descent)
		panic(overLimit{})
	}
	return m.descent - 1
}

// effort is in steps, of which one costs about as much as eight operations on conditions.
func (m *machine) effort() int { return m.steps + m.conds.Work()/8 }

func (m *machine) thrifty() bool { return m.effort() > thriftSteps && !m.mode.Timeline }

// site is where something happens in the current function.
type site struct {
	ir.Node
	call *ir.Call
}

func at(tree ir.Tree) site {
	call, _ := tree.(*ir.Call)
	return site{tree.Range(), call}
}

// argument returns the place of a call's i-th argument, if the values that it passes are those that were written.
func (s site) argument(i, count int) site {
	if s.call == nil || len(s.call.Args) != count {
		return s
	}
	return site{Node: s.call.Args[i].Range()}
}

func (m *machine) span(s site) source.Span {
	if m.frame.borrowed || s.End == 0 {
		return m.frame.place.In(m.frame.file())
	}
	return s.In(m.frame.file())
}

// emit adds an operation in the current context. Code that runs on the device emits none.
func (m *machine) emit(s site, op *graph.Op) *graph.Op {
	if m.kernel != nil || m.guard == cond.False || m.frame.graph.Code == nil {
		return op
	}
	op.Site, op.Call, op.Frame, op.Turn = m.span(s), s.call, m.frame.graph, m.turn
	op.When, op.Thread, op.Probed, op.Index = m.guard, m.thread.number, m.thread.probing, len(m.ops)
	if !op.Assumed || op.Kind != graph.DeviceSync {
		op.Device, op.Switches = m.currentDevice(), m.thread.switches
	}
	if op.Kind != graph.HostAccess && op.Kind != graph.Unknown && (op.Kind != graph.Free || op.Name != "") {
		m.effects++
	}
	if op.Kind != graph.HostAccess && op.Kind != graph.Clock && (op.Blocking || !op.IsWork() || op.Kind == graph.Copy) {
		m.orderings++
	}
	if op.Choice != graph.Chosen && m.isGivenStreamNull() {
		op.Choice = graph.Chosen
	}
	m.workQueued += flag(op.IsWork())
	m.ops = append(m.ops, op)
	return op
}
