package spell

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// Local returns the parameter or local variable that a name means at an offset of a function, or nil.
func Local(code *ir.Function, offset int32, id name.ID) *ir.Var {
	var found *ir.Var
	declare := func(vars ...*ir.Var) {
		for _, v := range vars {
			if v.Name == id {
				found = v
			}
		}
	}
	declare(code.Params...)
	ir.Walk(code.Body, func(tree ir.Tree) bool {
		at := tree.Range()
		inside := at.Start < offset && offset < at.End
		switch t := tree.(type) {
		case *ir.Declare:
			if at.End <= offset {
				declare(t.Vars...)
			}
			return false
		case *ir.RangeLoop:
			if inside {
				declare(t.Var)
			}
		case *ir.Lambda:
			return false
		}
		return inside
	})
	return found
}

// Names returns the variables that an expression reads, its object first.
func Names(tree ir.Tree) []name.ID {
	var names []name.ID
	ir.Walk(tree, func(tree ir.Tree) bool {
		if n, ok := tree.(*ir.Name); ok {
			names = append(names, n.Name)
		}
		return true
	})
	return names
}

// repeatable reports whether an expression is written out in its function, and can be evaluated again to no effect.
// A call without arguments is taken for a getter; the analysis of the edited text sees whether it gives the same stream.
func repeatable(code *ir.Function, x ir.Expr) bool {
	ok := x != nil
	ir.Walk(x, func(tree ir.Tree) bool {
		text := tree.Range().In(code.File).Text()
		switch t := tree.(type) {
		case *ir.Name:
			ok = ok && strings.HasSuffix(text, t.Name.String())
		case *ir.Member:
			ok = ok && strings.HasSuffix(text, t.Name.String())
		case *ir.Index:
			ok = ok && strings.HasSuffix(text, "]")
		case *ir.Unary:
			ok = ok && t.Op == "*" && strings.HasPrefix(text, "*")
		case *ir.Call:
			ok = ok && len(t.Args) == 0 && strings.HasSuffix(text, "()")
		case *ir.Int, *ir.Binary:
		default:
			ok = false
		}
		ok = ok && !strings.ContainsAny(text, "\r\n")
		return ok
	})
	return ok
}

func classOf(frame *graph.Frame) string {
	class, _, qualified := strings.Cut(frame.Function, "::")
	if !qualified {
		return ""
	}
	return class
}

// SameClass reports whether two activations are of methods of one class.
func SameClass(a, b *graph.Frame) bool { return classOf(a) != "" && classOf(a) == classOf(b) }

// MeansTheSame reports whether the names of an expression in one function are all in scope at a point.
// The analysis cannot tell, since to it an undeclared name is one from a missing header.
func MeansTheSame(x ir.Expr, from *graph.Frame, at Point) bool {
	for i, id := range Names(x) {
		there, here := Local(from.Code, x.Range().Start, id), Local(at.Frame.Code, at.Offset, id)
		switch {
		case there != nil && from.Code != at.Frame.Code, (there == nil) != (here == nil):
			return false
		case there != here && i == 0: // an index may be another loop's counter
			return false
		case there == nil && !seesOuterName(from, at.Frame, id):
			return false
		}
	}
	return true
}

// seesOuterName reports whether a field or global that one function names is visible in another.
func seesOuterName(from, to *graph.Frame, id name.ID) bool {
	return from.Code == to.Code || SameClass(from, to) || slices.Contains(Names(to.Code.Body), id)
}
