package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// The positions of a launch's optional parameters.
const (
	sharedSlot = 2
	streamSlot = 3
)

// argumentIndex returns the position of a role in an operation's call of the tables, or -1.
func argumentIndex(op *graph.Op, role cudaapi.Role) int {
	if op.Call == nil {
		return -1
	}
	if row := cudaapi.Choose(cudaapi.LookupSuffix(op.Name), len(op.Call.Args)); row != nil {
		return row.Index(role)
	}
	return -1
}

// argument returns what an operation's call passes in a role, or nil.
func argument(op *graph.Op, role cudaapi.Role) ir.Expr {
	if op.Call != nil && op.Call.Launch != nil {
		if role == cudaapi.Stream && len(op.Call.Launch) > streamSlot {
			return op.Call.Launch[streamSlot]
		}
		return nil
	}
	if i := argumentIndex(op, role); i >= 0 && i < len(op.Call.Args) {
		return op.Call.Args[i]
	}
	return nil
}

// parameterIndex returns the position of the parameter that an expression names, or -1.
func parameterIndex(code *ir.Function, x ir.Expr) int {
	if n, ok := x.(*ir.Name); ok {
		return slices.Index(code.Params, localAt(code, n.Start, n.Name))
	}
	return -1
}

// spellArgument returns an operation's argument as it can be written at a point, or "".
// Where the argument is a parameter, what the callers pass for it may do.
func spellArgument(op *graph.Op, role cudaapi.Role, at point) string {
	x := argument(op, role)
	for f := op.Frame; x != nil; f = f.Parent {
		if repeatable(f.Code, x) && meansTheSame(x, f, at) {
			return x.Range().In(f.Code.File).Text()
		}
		i := parameterIndex(f.Code, x)
		if i < 0 || f.Call == nil || i >= len(f.Call.Args) {
			break
		}
		x = f.Call.Args[i]
	}
	return ""
}

// meansTheSame reports whether the names of an expression in one function are all in scope at a point.
// The analysis cannot tell, since to it an undeclared name is one from a missing header.
func meansTheSame(x ir.Expr, from *graph.Frame, at point) bool {
	for i, id := range namesIn(x) {
		there, here := localAt(from.Code, x.Range().Start, id), localAt(at.frame.Code, at.offset(), id)
		switch {
		case there != nil && from != at.frame, (there == nil) != (here == nil):
			return false
		case there != here && i == 0: // an index may be another loop's counter
			return false
		case there == nil && !seesOuterName(from, at.frame, id):
			return false
		}
	}
	return true
}

// seesOuterName reports whether a field or global that one function names is visible in another.
func seesOuterName(from, to *graph.Frame, id name.ID) bool {
	return from.Code == to.Code || sameClass(from, to) || slices.Contains(namesIn(to.Code.Body), id)
}

// ownName matches a variable or its element. A member in a name that the analysis made up may be private.
var ownName = regexp.MustCompile(`^(\w+)(\[\d+\])*$`)

// spellVariable returns the name of a stream or event if a local of the point's function holds it, or "".
func spellVariable(v graph.Variable, at point) string {
	if match := ownName.FindStringSubmatch(v.Name); match != nil && v.Owner == at.frame && localAt(at.frame.Code, at.offset(), name.Of(match[1])) != nil {
		return v.Name
	}
	return ""
}

// streamOf returns an expression for an operation's stream at a point, or "".
func (p *proposer) streamOf(op *graph.Op, at point) string {
	if text := spellArgument(op, cudaapi.Stream, at); text != "" && !op.Stream.IsDefault() {
		return text
	}
	// One element cannot stand for the streams of a loop, of which only some turns were followed.
	if op.Turn != nil && strings.Contains(op.Stream.Name, "[") {
		return ""
	}
	return p.spellStream(op.Stream, at)
}

var streamTypes = name.SetOf("cudaStream_t", "CUstream")

// parameterFor returns the parameter that carries a stream, where plain parameters account for all that were given.
func parameterFor(s *graph.Stream, frame *graph.Frame) *ir.Var {
	params := slices.DeleteFunc(slices.Clone(frame.Code.Params), func(param *ir.Var) bool {
		t := param.Type
		for t != nil && t.Kind == ir.Reference {
			t = t.Elem
		}
		return t == nil || len(t.Path) == 0 || !streamTypes[t.Path[len(t.Path)-1].Name]
	})
	if i := slices.Index(frame.Given, s); i >= 0 && len(params) == len(frame.Given) && params[i].Name != 0 {
		return params[i]
	}
	return nil
}

// spellStream returns an expression for a stream at a point, or "".
func (p *proposer) spellStream(s *graph.Stream, at point) string {
	switch {
	case s.Kind == graph.PerThread:
		return "cudaStreamPerThread"
	case s.Kind == graph.Legacy && p.unit.PerThreadStream:
		return "cudaStreamLegacy"
	case s.Kind == graph.Legacy && !slices.Contains(at.frame.Given, s):
		return "0"
	}
	if param := parameterFor(s, at.frame); param != nil && localAt(at.frame.Code, at.offset(), param.Name) == param {
		return param.Name.String()
	}
	for _, op := range p.Ops[at.frame.First:at.frame.End] {
		if op.Stream != s || op.Turn != nil && strings.Contains(s.Name, "[") {
			continue
		}
		if text := spellArgument(op, cudaapi.Stream, at); text != "" {
			return text
		}
	}
	return spellVariable(s.Variable, at)
}

// eventOf returns an expression for an operation's event at a point, or "".
func eventOf(op *graph.Op, at point) string {
	if text := spellArgument(op, cudaapi.Event, at); text != "" || op.Turn != nil {
		return text
	}
	return spellVariable(op.Event.Variable, at)
}
