package propose

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// reach is how far code can affect the device, on any path and for any caller. The graph cannot tell: it holds
// only the paths that the callers in sight take, and nothing of an unknown call that is handed no buffer or stream.
type reach uint8

const (
	hostOnly reach = iota
	inSight        // it makes CUDA calls, and all that it calls can be read
	unseen         // it calls what cannot be read, or is other code in another build
)

// queuesNothing reports whether a stretch of a function's text is shown to leave the device alone.
func (p *proposer) queuesNothing(frame *graph.Frame, start, end int32) bool {
	return p.reachIn(frame, start, end) == hostOnly
}

func (p *proposer) reachIn(frame *graph.Frame, start, end int32) reach {
	return p.reachOfText(p.function(frame.Code).decl.Unit, frame.Code, start, end)
}

func (p *proposer) reachOfText(unit *index.Unit, code *ir.Function, start, end int32) (most reach) {
	if p.texts.open(code.File).Varies(start, end) {
		return unseen
	}
	ir.Walk(code.Body, func(tree ir.Tree) bool {
		if at := tree.Range(); most == unseen || at.End <= start || end <= at.Start {
			return false
		}
		switch t := tree.(type) {
		case *ir.Opaque:
			if t.Unparsed {
				most = unseen
			}
		case *ir.Var:
			most = max(most, p.reachOfType(unit, t.Type))
		case *ir.New:
			most = max(most, p.reachOfType(unit, t.Type))
		case *ir.Call:
			most = max(most, p.reachOfCall(unit, code, t))
		}
		return true
	})
	return most
}

// reachOfType is that of a project's constructors and destructors.
func (p *proposer) reachOfType(unit *index.Unit, t *ir.Type) reach {
	if t == nil || t.Kind != ir.Named || len(t.Path) == 0 {
		return hostOnly
	}
	most, _ := p.reachOfName(unit, t.Path[len(t.Path)-1].Name)
	return most
}

// hostFunctions are what the C and C++ libraries have beyond the tables that code between CUDA calls often uses.
var hostFunctions = name.SetOf("abs", "fabs", "fabsf", "min", "max", "fmin", "fmax", "fminf", "fmaxf", "sqrt", "sqrtf", "pow", "powf", "exp", "expf",
	"log", "logf", "log2", "sin", "sinf", "cos", "cosf", "floor", "floorf", "ceil", "ceilf", "round", "isnan", "isinf", "assert", "dim3",
	"int", "unsigned", "long", "float", "double", "size_t", "size", "data", "begin", "end", "empty", "at", "front", "back", "push_back", "emplace_back",
	"resize", "reserve", "clear", "c_str", "count")

func (p *proposer) reachOfCall(unit *index.Unit, code *ir.Function, call *ir.Call) reach {
	if call.Launch != nil {
		return inSight
	}
	var id name.ID
	switch callee := call.Func.(type) {
	case *ir.Member:
		id = callee.Name
	case *ir.Name:
		if id = callee.Name; spell.Local(code, callee.Start, id) != nil {
			return unseen
		}
		if row := rowOf(call); row != nil {
			return reachOfRow(row)
		}
		if len(callee.Scope) > 0 && callee.Scope[0].Name.String() == "std" {
			return hostOnly
		}
	default:
		return unseen
	}
	if most, declared := p.reachOfName(unit, id); declared {
		return most
	}
	if hostFunctions[id] || isCheck(call) {
		return hostOnly
	}
	return unseen
}

// rowOf returns the row of the tables that a call's name has, or nil.
func rowOf(call *ir.Call) *cudaapi.Call {
	callee, ok := call.Func.(*ir.Name)
	if !ok {
		return nil
	}
	written := ""
	for _, scope := range callee.Scope {
		written += scope.Name.String() + "::"
	}
	return cudaapi.Choose(cudaapi.LookupSuffix(written+callee.Name.String()), len(call.Args))
}

func reachOfRow(row *cudaapi.Call) reach {
	switch row.Effect {
	case cudaapi.None, cudaapi.HostCall, cudaapi.Exit:
		return hostOnly
	}
	if isHostAllocator(row) {
		return hostOnly
	}
	return inSight
}

func isHostAllocator(row *cudaapi.Call) bool {
	return (row.Effect == cudaapi.Alloc || row.Effect == cudaapi.Free) && !cudaapi.Signals([]byte(row.Name))
}

// isCheck reports whether a call is handed nothing but the status of a CUDA call, as a macro from a missing header is.
func isCheck(call *ir.Call) bool {
	if len(call.Args) != 1 {
		return false
	}
	inner, ok := call.Args[0].(*ir.Call)
	return ok && rowOf(inner) != nil && !rowOf(inner).Has(cudaapi.Returns)
}

// reachOfName is that of all the project's functions of a name, and whether a unit declares anything so named.
func (p *proposer) reachOfName(unit *index.Unit, id name.ID) (most reach, declared bool) {
	definitions, complete := definitionsOf(unit, id)
	if !complete {
		return unseen, true
	}
	for _, d := range definitions {
		most = max(most, p.reachOfFunction(d))
	}
	return most, len(unit.Lookup(id)) > 0
}

// definitionsOf returns the functions that a name can call, and whether those are all.
func definitionsOf(unit *index.Unit, id name.ID) (found []index.Found, complete bool) {
	decls := unit.Lookup(id)
	for _, d := range decls {
		switch {
		case d.Kind == skeleton.Variable, d.Has(skeleton.Virtual) && d.Role != skeleton.Destructor:
			return nil, false
		case d.Kind == skeleton.Function:
			found = append(found, index.Found{Decl: d, Unit: unit})
		case d.Kind == skeleton.Prototype && d.RunsOnHost():
			if slices.ContainsFunc(decls, func(other *index.Decl) bool {
				return other.Kind == skeleton.Function && other.ClassName() == d.ClassName()
			}) {
				continue
			}
			elsewhere := unit.Elsewhere(id, d.Class)
			if found = append(found, elsewhere...); len(elsewhere) == 0 {
				return nil, false
			}
		}
	}
	return found, true
}

func (p *proposer) reachOfFunction(f index.Found) reach {
	if known, ok := p.reaches[f.Decl]; ok || !f.RunsOnHost() {
		return known
	}
	p.reaches[f.Decl] = unseen // for a recursive call
	if code, _ := f.Code(); code != nil {
		p.reaches[f.Decl] = p.reachOfText(f.Unit, code, code.Start, code.End)
	}
	return p.reaches[f.Decl]
}
