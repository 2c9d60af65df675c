package flow

import (
	"errors"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/summary"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// How a call is handled depends on the callee and on what it is handed, never on how much has run before it.

// mostInlinedSteps is the cost up to which a function is inlined. Running it then takes little longer than applying its summary.
const mostInlinedSteps = 150

// mostContextRounds bounds how often a summary may ask its caller again, after the answers have led it further.
const mostContextRounds = 4

// Enter follows a call if it can matter.
func (m *run) Enter(target interp.Callee, args []heap.Value, s interp.Site) heap.Value {
	reason := ""
	switch {
	case target.Piece.Model != nil:
		return m.InvokeModel(target, s, args)
	case target.Has(skeleton.NoReturn):
		m.EndPath()
		return nil
	case m.Frame.Graph.Depth >= limit.CallDepth:
		reason = limit.Exceeded("nested calls", limit.CallDepth)
		m.SkipFunction(target.Decl, errors.New(reason))
	case m.Device != nil && m.Active[target.Decl] == 0:
		return m.Invoke(target, s, args)
	case m.Device != nil:
		return m.UnknownCall(target.Name, withObject(target, args), s)
	case !m.matters(target, args):
		return m.pass(target, args, s)
	default:
		if reason = m.plan(target, args); reason == "" {
			return m.Invoke(target, s, args)
		}
	}
	if !target.Touches() && !m.sharesMemory(target, args) {
		return m.pass(target, args, s)
	}
	m.Visits = append(m.Visits, interp.Visit{Decl: target.Decl, First: len(m.Ops), End: len(m.Ops)})
	return m.GiveUp("`"+target.Title()+"`", reason, target.Touches(), withObject(target, args), s)
}

func withObject(target interp.Callee, args []heap.Value) []heap.Value {
	if target.This == nil {
		return args
	}
	return append(slices.Clip(args), *target.This)
}

// plan chooses between inlining and the summary, for Substitute to carry out. It returns the reason if neither can be done.
func (m *run) plan(target interp.Callee, args []heap.Value) (reason string) {
	const recursive = "it is recursive"
	code, err := m.CodeOf(target.Decl)
	if err != nil {
		return "" // Invoke says so
	}
	if m.Active[target.Decl] > mostInstances {
		return recursive // as when binding its parameter calls it again
	}
	if m.Mode.Timeline || m.takesWhatNoSummaryCan(target, args) {
		switch {
		case m.Active[target.Decl] > 1 && (len(target.Template) == 0 || m.Active[target.Decl] > interp.MostSlots):
			return recursive
		case m.IsSpent(code):
			return "it has been inlined too often"
		}
		return ""
	}
	general, err := m.summaryOf(target.Instance, nil)
	switch {
	case errors.Is(err, errTooDeep):
		m.SkipFunction(target.Decl, err)
		return err.Error()
	case err != nil:
		return recursive
	case general != nil:
		m.planned = append(m.planned, planned{m.Frame, general})
	case m.Active[target.Decl] > 1 && len(target.Template) == 0:
		return recursive
	}
	return ""
}

// planned is the summary for the call that a frame is about to make.
type planned struct {
	caller  *interp.Frame
	general *summary.Summary
}

// takesWhatNoSummaryCan reports whether a call passes a lambda, a pack, or an object whose type the parameter does not say.
func (m *run) takesWhatNoSummaryCan(target interp.Callee, args []heap.Value) bool {
	types := m.Resolver.SignatureOf(target.Instance).Params
	for i, param := range target.Signature().Params {
		if param.Pack {
			return true
		}
		if i >= len(args) {
			break
		}
		arg := args[i]
		if p, ok := arg.(heap.Place); ok && p.Offset.IsZero() && p.Block.Val != nil {
			arg = p.Block.Val
		}
		switch arg := arg.(type) {
		case *interp.Closure, *interp.Partial:
			return true
		case heap.Place:
			if types[i].Referent().KindOrUnknown() == sema.Unknown && (arg.Type.Is(sema.ClassKind) || arg.Type.Is(sema.ContainerKind)) {
				return true
			}
		}
	}
	return false
}

// Substitute applies the summary that fits what the caller knows, unless the function is to be inlined.
func (m *run) Substitute(target interp.Callee) bool {
	if m.Frame.Graph == m.Root {
		if m.maker != nil {
			m.maker.Begin()
		}
		return false
	}
	last := len(m.planned) - 1
	if last < 0 || m.planned[last].caller != m.Frame.Caller() {
		return false
	}
	chosen := m.planned[last].general
	m.planned = m.planned[:last]
	mayInline := !m.IsSpent(m.Frame.Graph.Code) && m.Active[target.Decl] <= 2
	for round := 0; ; round++ {
		// Advice and the state of a whole program need the whole trace, so main keeps its own file's functions.
		if chosen.Abridged && mayInline && m.Program && target.File == m.Root.Code.File && m.analysis.inlines > 0 {
			return false
		}
		application := chosen.At(m.Runtime)
		context, onlyInlining := application.Context()
		if onlyInlining && mayInline {
			return false
		}
		if context != nil && round < mostContextRounds {
			if fitted, _ := m.summaryOf(target.Instance, context); fitted != nil {
				chosen = fitted
				continue
			}
		}
		application.Apply()
		m.Frame.Inside = chosen.Calls
		return true
	}
}
