package flow

import (
	"errors"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Which calls are worth following.

// smallFunction is the number of tokens up to which a function is always followed: accessors and wrappers.
const smallFunction = 120

// enter follows a call if it can matter.
func (m *machine) enter(target callee, args []value, s site) value {
	reason := ""
	switch {
	case target.Has(skeleton.NoReturn):
		m.endPath()
		return nil
	case m.frame.graph.Depth >= limit.CallDepth:
		reason = limit.Exceeded("nested calls", limit.CallDepth)
		m.skipFunction(target.Decl, errors.New(reason))
	case m.isActive(target.Decl):
		reason = "it is recursive"
	case m.confinedTo != nil && target.Unit != m.confinedTo && m.kernel == nil:
		reason = "a large project's tests are followed only within their own translation unit"
	case m.isSpent(target):
		reason = "its root is too large to follow every call"
	case m.kernel != nil, m.isSmall(target, args), target.Touches(), m.matters(target, args), allocates(target):
		return m.invoke(target, s, args)
	}
	m.Visits = append(m.Visits, Visit{Decl: target.Decl, First: len(m.ops), End: len(m.ops)})
	if reason == "" {
		return m.pass(target, args, s)
	}
	if m.kernel == nil && target.Touches() {
		m.GivenUp[m.span(s)] = "`" + target.Title() + "` is not followed: " + reason
		m.frame.starved = true
		if m.waitless[target.Decl] && !mentionsWait(target.Decl) && !m.isActive(target.Decl) {
			m.emit(s, &graph.Op{Kind: graph.Unknown, Name: target.Title()})
			m.effects++
			return m.pass(target, args, s)
		}
		m.mayWaitForAll(s, target.Title())
	} else if m.kernel == nil && !m.matters(target, args) {
		return m.pass(target, args, s)
	}
	if target.this != nil {
		args = append(args, *target.this)
	}
	return m.unknownCall(target.Name, args, s)
}

func (m *machine) isActive(d *index.Decl) bool {
	if len(d.Template) > 0 && len(d.Body) <= smallFunction && m.kernel == nil && m.effort() < lavishSteps {
		return m.active[d] > mostSlots // a template that recurses over a pack or a constant
	}
	return m.active[d] > 1 || m.active[d] > 0 && m.kernel != nil
}

// isSmall reports whether a function is cheap enough to follow on the chance that it matters.
// Once a root has taken some effort, that holds only for accessors, and for functions that are handed pointers.
func (m *machine) isSmall(target callee, args []value) bool {
	if len(target.Body) > smallFunction {
		return false
	}
	return m.effort() < lavishSteps || len(target.Body)+len(target.Inits) <= smallFunction/3 && target.Role != skeleton.Constructor || m.carriesMemory(args) ||
		target.isTelling()
}

// isWorthEnding reports whether a destructor that cannot reach CUDA may still restore a handle or a flag, or stop a timer.
func (m *machine) isWorthEnding(destructor callee, object place) bool {
	const emptyBody = 2
	return len(destructor.Body) > emptyBody && len(destructor.Body) <= smallFunction &&
		(m.effort() < lavishSteps || m.isTracked(object, mostReach-1) || destructor.isTelling())
}

func (c callee) isTelling() bool {
	return slices.ContainsFunc(c.Mentions(), func(id name.ID) bool { return tellingWords[id] })
}

// tellingWords show that a function reads a clock or ends a path.
var tellingWords = name.SetOf("now", "clock", "gettimeofday", "clock_gettime", "omp_get_wtime", "MPI_Wtime", "QueryPerformanceCounter", "exit", "abort")

func (m *machine) carriesMemory(args []value) (carries bool) {
	for _, arg := range args {
		m.reachable(arg, mostReach-1, func(v value) {
			switch v := v.(type) {
			case pointer:
				carries = carries || v.block.root().memory != graph.Pageable || !v.block.root().contained
			case stream, event, *handle, *closure:
				carries = true
			}
		})
		carries = carries || m.typeOf(arg).is(pointerKind) || m.typeOf(arg).is(streamKind)
	}
	return carries
}

var allocators = name.SetOf("malloc", "calloc", "new", "aligned_alloc", "posix_memalign")

// allocates reports whether a function of modest size may hand out host memory, whose kind is worth knowing.
func allocates(target callee) bool {
	if len(target.Body) > 4*smallFunction || !slices.ContainsFunc(target.Mentions(), func(id name.ID) bool { return allocators[id] }) {
		return false
	}
	signature := target.Signature()
	return target.this != nil || signature.Result != nil && signature.Result.Kind == ir.Pointer ||
		slices.ContainsFunc(signature.Params, func(p *ir.Var) bool { return p.Type.Elem != nil && p.Type.Elem.Kind == ir.Pointer })
}

// In a large project, most functions reach CUDA only by name. A root earns its effort with the copies and kernels that it finds.
const (
	idleSteps    = 5000
	stepsPerWork = 1500
)

// isSpent reports whether a call should be left to a root of its own. The further a function
// is from the root, counted in files, the less it gains from the root's context.
func (m *machine) isSpent(target callee) bool {
	if m.kernel != nil || m.mode.Timeline || len(target.Body) <= smallFunction/3 {
		return false
	}
	allowed := thriftSteps >> min(m.frame.hops+2*flag(m.confinedTo != nil), 4)
	if m.inLargeProject && !m.program && m.effort() > idleSteps+m.workQueued*stepsPerWork {
		allowed = min(allowed, idleSteps)
	}
	return m.effort() > allowed && m.entered[target.Decl] > 1 || m.effort() > 2*allowed && len(target.Body) > smallFunction
}

// matters reports whether a function that cannot reach CUDA may still use, or make, what is being tracked.
func (m *machine) matters(target callee, args []value) bool {
	if target.this != nil && m.isTracked(*target.this, 0) || slices.ContainsFunc(args, func(v value) bool { return m.isTracked(v, 0) }) {
		return true
	}
	if len(m.tracked) == 0 {
		return false
	}
	return slices.ContainsFunc(target.Mentions(), func(id name.ID) bool {
		return m.tracked[id] || slices.ContainsFunc(target.Unit.Lookup(id), func(d *index.Decl) bool {
			return d.Kind == skeleton.Function && slices.ContainsFunc(d.Mentions(), func(id name.ID) bool { return m.tracked[id] })
		})
	})
}

func (m *machine) isTracked(v value, depth int) (tracked bool) {
	m.reachable(v, depth, func(v value) {
		switch v := v.(type) {
		case integer:
			info := m.infoOf(v)
			tracked = tracked || info != nil && info.object != nil && info.object.isExposed()
		case pointer:
			tracked = tracked || v.block.isExposed()
		case place:
			tracked = tracked || v.block.isExposed()
		case stream, event, *closure:
			tracked = true
		}
	})
	return tracked
}

// pass stands in for a function that cannot matter: all that it can do is change what it is handed.
func (m *machine) pass(target callee, args []value, s site) value {
	m.completeRequests()
	for i, param := range target.Signature().Params {
		if i >= len(args) || param.Type.Elem == nil || param.Type.Elem.Const {
			continue
		}
		arg := args[i]
		if param.Type.Kind != ir.Reference {
			arg = m.load(arg, s)
		}
		m.forgetTarget(arg)
	}
	for _, arg := range args {
		m.load(arg, s)
	}
	if target.this != nil && !target.Has(skeleton.Const) {
		m.forget(m.node(*target.this), false)
	}
	for _, id := range target.Mentions() {
		if p, ok := m.globals[index.Place{Name: id}].(place); ok && p.typ != nil && !p.typ.constant && p.block.written {
			m.forget(p.block, false)
		}
	}
	return m.unknownResult(m.sema.signatureOf(target.instance).result)
}

// unknownResult returns an unknown value that still has its class, so that its methods can be followed.
func (m *machine) unknownResult(t *typ) value {
	if t = t.referent(); t.is(classKind) || t.is(containerKind) {
		return place{block: m.newRegion(0, opaqueState), typ: t}
	}
	return m.adapt(m.unknown(), t)
}
