package spell

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// The positions of a launch's optional parameters.
const (
	SharedSlot = 2
	StreamSlot = 3
)

// Position returns the place of a role among the arguments of an operation's call of the tables, or -1.
func Position(op *graph.Op, role cudaapi.Role) int {
	if op.Call == nil {
		return -1
	}
	if row := cudaapi.Choose(cudaapi.LookupSuffix(op.Name), len(op.Call.Args)); row != nil {
		return row.Index(role)
	}
	return -1
}

// Passed returns what an operation's call passes in a role, or nil.
func Passed(op *graph.Op, role cudaapi.Role) ir.Expr {
	if op.Call != nil && op.Call.Launch != nil {
		if role == cudaapi.Stream && len(op.Call.Launch) > StreamSlot {
			return op.Call.Launch[StreamSlot]
		}
		return nil
	}
	if i := Position(op, role); i >= 0 && i < len(op.Call.Args) {
		return op.Call.Args[i]
	}
	return nil
}

// Parameter returns the position of the parameter that an expression names, or -1.
func Parameter(code *ir.Function, x ir.Expr) int {
	if n, ok := x.(*ir.Name); ok {
		return slices.Index(code.Params, Local(code, n.Start, n.Name))
	}
	return -1
}

// Argument returns an operation's argument as it can be written at a point, or "".
func Argument(op *graph.Op, role cudaapi.Role, at Point) string {
	text, _ := trace(op, role, at)
	return text
}

// trace follows an argument that is a parameter, or a part of one, to what the callers pass, until the point can write it.
// byDefault says that it ended at a literal, or at an argument that is left out.
func trace(op *graph.Op, role cudaapi.Role, at Point) (text string, byDefault bool) {
	x, part := Passed(op, role), ""
	if x == nil {
		return "", op.Choice != graph.Chosen || op.Call != nil && (op.Call.Launch != nil || Position(op, role) >= 0 || op.Blocking && !op.Library)
	}
	for f := op.Frame; ; f = f.Parent {
		x, part = direct(x, part)
		if _, literal := x.(*ir.Int); literal {
			return "", part == ""
		}
		if _, compound := x.(*ir.Binary); !repeatable(f.Code, x) || compound && part != "" {
			return "", false
		}
		text = x.Range().In(f.Code.File).Text()
		if MeansTheSame(x, f, at) {
			return text + part, false
		}
		// A method may name members that its callers may not.
		if whole := objectOf(x); whole != x && (classOf(f) == "" || SameClass(f, at.Frame)) {
			rest, leads := strings.CutPrefix(text, whole.Range().In(f.Code.File).Text())
			if !leads || strings.HasPrefix(rest, ")") {
				return "", false
			}
			x, part = whole, rest+part
		}
		i := Parameter(f.Code, x)
		if i < 0 || f.Call == nil || f.Parent == nil {
			return "", false
		}
		if i >= len(f.Call.Args) {
			return "", part == ""
		}
		x = f.Call.Args[i]
	}
}

// direct turns (&a)->b into a.b, and (*a).b into a->b. It returns a nil expression for any other part of such a one.
func direct(x ir.Expr, part string) (ir.Expr, string) {
	unary, ok := x.(*ir.Unary)
	if !ok || part == "" {
		return x, part
	}
	if rest, arrow := strings.CutPrefix(part, "->"); arrow && unary.Op == "&" {
		return unary.X, "." + rest
	}
	if rest, dot := strings.CutPrefix(part, "."); dot && unary.Op == "*" {
		return unary.X, "->" + rest
	}
	return nil, part
}

// objectOf returns what an expression is a member of, through getters and fixed indexes too.
func objectOf(x ir.Expr) ir.Expr {
	switch t := x.(type) {
	case *ir.Member:
		return objectOf(t.X)
	case *ir.Index:
		if _, fixed := t.At.(*ir.Int); fixed {
			return objectOf(t.X)
		}
	case *ir.Call:
		if method, ok := t.Func.(*ir.Member); ok {
			return objectOf(method)
		}
	}
	return x
}
