package flow

import (
	"errors"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Enter follows a call if it can matter.
func (m *run) Enter(target interp.Callee, args []heap.Value, s interp.Site) heap.Value {
	reason := ""
	switch {
	case target.Has(skeleton.NoReturn):
		m.EndPath()
		return nil
	case m.Frame.Graph.Depth >= limit.CallDepth:
		reason = limit.Exceeded("nested calls", limit.CallDepth)
		m.SkipFunction(target.Decl, errors.New(reason))
	case m.isActive(target.Decl):
		reason = "it is recursive"
	case m.confinedTo != nil && target.Unit != m.confinedTo && m.Device == nil:
		reason = "a large project's tests are followed only within their own translation unit"
	case m.isSpent(target):
		reason = "its root is too large to follow every call"
	case m.Device != nil, m.isSmall(target, args), target.Touches(), m.matters(target, args), allocates(target):
		return m.Invoke(target, s, args)
	}
	m.Visits = append(m.Visits, interp.Visit{Decl: target.Decl, First: len(m.Ops), End: len(m.Ops)})
	if reason == "" {
		return m.pass(target, args, s)
	}
	if m.Device == nil && target.Touches() {
		m.GivenUp[m.Span(s)] = "`" + target.Title() + "` is not followed: " + reason
		m.Frame.Starved = true
		if m.Waitless[target.Decl] && !interp.MentionsWait(target.Decl) && !m.isActive(target.Decl) {
			m.Emit(s, &graph.Op{Kind: graph.Unknown, Name: target.Title()})
			m.Effects++
			return m.pass(target, args, s)
		}
		m.MayWaitForAll(s, target.Title())
	} else if m.Device == nil && !m.matters(target, args) {
		return m.pass(target, args, s)
	}
	if target.This != nil {
		args = append(args, *target.This)
	}
	return m.UnknownCall(target.Name, args, s)
}

func (m *run) isActive(d *index.Decl) bool {
	if len(d.Template) > 0 && len(d.Body) <= interp.SmallFunction && m.Device == nil && m.Effort() < interp.LavishSteps {
		return m.Active[d] > interp.MostSlots // a template that recurses over a pack or a constant
	}
	return m.Active[d] > 1 || m.Active[d] > 0 && m.Device != nil
}

// isSmall reports whether a function is cheap enough to follow on the chance that it matters.
// Once a root has taken some effort, that holds only for accessors, and for functions that are handed pointers.
func (m *run) isSmall(target interp.Callee, args []heap.Value) bool {
	if len(target.Body) > interp.SmallFunction {
		return false
	}
	return m.Effort() < interp.LavishSteps || len(target.Body)+len(target.Inits) <= interp.SmallFunction/3 && target.Role != skeleton.Constructor || m.CarriesMemory(args) ||
		target.IsTelling()
}

// allocates reports whether a function of modest size may hand out host memory, whose kind is worth knowing.
func allocates(target interp.Callee) bool {
	if len(target.Body) > 4*interp.SmallFunction || !slices.ContainsFunc(target.Mentions(), func(id name.ID) bool { return interp.Allocators[id] }) {
		return false
	}
	signature := target.Signature()
	return target.This != nil || signature.Result != nil && signature.Result.Kind == ir.Pointer ||
		slices.ContainsFunc(signature.Params, func(p *ir.Var) bool { return p.Type.Elem != nil && p.Type.Elem.Kind == ir.Pointer })
}

// In a large project, most functions reach CUDA only by name. A root earns its effort with the copies and kernels that it finds.
const (
	idleSteps    = 5000
	stepsPerWork = 1500
)

// isSpent reports whether a call should be left to a root of its own. The further a function
// is from the root, counted in files, the less it gains from the root's context.
func (m *run) isSpent(target interp.Callee) bool {
	if m.Device != nil || m.Mode.Timeline || len(target.Body) <= interp.SmallFunction/3 {
		return false
	}
	allowed := interp.ThriftSteps >> min(m.Frame.Hops+2*sema.Flag(m.confinedTo != nil), 4)
	if m.inLargeProject && !m.Program && m.Effort() > idleSteps+m.WorkQueued*stepsPerWork {
		allowed = min(allowed, idleSteps)
	}
	return m.Effort() > allowed && m.Entered[target.Decl] > 1 || m.Effort() > 2*allowed && len(target.Body) > interp.SmallFunction
}

// matters reports whether a function that cannot reach CUDA may still use, or make, what is being tracked.
func (m *run) matters(target interp.Callee, args []heap.Value) bool {
	if target.This != nil && m.IsTracked(*target.This, 0) || slices.ContainsFunc(args, func(v heap.Value) bool { return m.IsTracked(v, 0) }) {
		return true
	}
	if len(m.Tracked) == 0 {
		return false
	}
	return slices.ContainsFunc(target.Mentions(), func(id name.ID) bool {
		return m.Tracked[id] || slices.ContainsFunc(target.Unit.Lookup(id), func(d *index.Decl) bool {
			return d.Kind == skeleton.Function && slices.ContainsFunc(d.Mentions(), func(id name.ID) bool { return m.Tracked[id] })
		})
	})
}

// pass stands in for a function that cannot matter: all that it can do is change what it is handed.
func (m *run) pass(target interp.Callee, args []heap.Value, s interp.Site) heap.Value {
	m.CompleteRequests()
	for i, param := range target.Signature().Params {
		if i >= len(args) || param.Type.Elem == nil || param.Type.Elem.Const {
			continue
		}
		arg := args[i]
		if param.Type.Kind != ir.Reference {
			arg = m.Load(arg, s)
		}
		m.ForgetTarget(arg)
	}
	for _, arg := range args {
		m.Load(arg, s)
	}
	if target.This != nil && !target.Has(skeleton.Const) {
		m.Forget(m.Node(*target.This), false)
	}
	for _, id := range target.Mentions() {
		if p, ok := m.Globals[index.Place{Name: id}].(heap.Place); ok && p.Type != nil && !p.Type.Const && p.Block.Written {
			m.Forget(p.Block, false)
		}
	}
	return m.UnknownResult(m.Resolver.SignatureOf(target.Instance).Result)
}
