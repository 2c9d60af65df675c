// Package ir is the part of C++ that the analysis understands, as immutable trees.
package ir

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
)

// Node is the place of an expression or statement, as byte offsets in the file of its function.
type Node struct{ Start, End int32 }

// Range returns the node itself, for the types that embed it.
func (n Node) Range() Node { return n }

// In returns the node's span in the file that holds it.
func (n Node) In(file *source.File) source.Span {
	return source.Span{File: file, Start: n.Start, End: max(n.Start, n.End)}
}

// Expr is an expression.
type Expr interface{ Range() Node }

// Operator is a unary or binary operator, spelled as in C++.
type Operator string

// Segment is one part of a qualified name, with its template arguments.
type Segment struct {
	Name name.ID
	Args []TemplateArg
}

// TemplateArg is a type or a value. A bare name is given as a type, since only a lookup can tell.
type TemplateArg struct {
	Type *Type
	Expr Expr
}

// The expressions.
type (
	// Name is a possibly qualified identifier, or this.
	Name struct {
		Node
		Global bool // it starts with ::
		Scope  []Segment
		Segment
	}
	// Int is an integer, character, boolean or null pointer literal.
	Int struct {
		Node
		Value int64
	}
	// Opaque is a value that is not modelled: a string, a fraction, or code that did not parse.
	Opaque struct {
		Node
		Unparsed bool
		Mentions []name.ID // the identifiers in code that did not parse
	}
	// Unary is a prefix operator, or a postfix increment or decrement.
	Unary struct {
		Node
		Op      Operator
		X       Expr
		Postfix bool
	}
	// Binary is an infix operator other than an assignment.
	Binary struct {
		Node
		Op   Operator
		X, Y Expr
	}
	// Assign is X = Y, or X Op= Y.
	Assign struct {
		Node
		Op   Operator // empty for a plain assignment
		X, Y Expr
	}
	// Conditional is Cond ? Then : Else.
	Conditional struct {
		Node
		Cond, Then, Else Expr
	}
	// Call is a call or a kernel launch.
	Call struct {
		Node
		Func   Expr
		Args   []Expr
		Launch []Expr // what stands between <<< and >>>; nil for an ordinary call
	}
	// Member is X.Name or X->Name.
	Member struct {
		Node
		X     Expr
		Arrow bool
		Scope []Segment
		Segment
	}
	// Index is X[At].
	Index struct {
		Node
		X, At Expr
	}
	// Cast is a conversion in any of its spellings.
	Cast struct {
		Node
		Type *Type
		X    Expr
	}
	// Sizeof is the size of a type or of an expression.
	Sizeof struct {
		Node
		Type *Type
		X    Expr
	}
	// List is a braced list, with or without a type before it.
	List struct {
		Node
		Type   *Type
		Items  []Expr
		Fields []name.ID // the designator of each item, if any item has one
	}
	// New is a new expression.
	New struct {
		Node
		Type      *Type
		Count     Expr // nil unless an array is made
		Args      []Expr
		Placement []Expr
	}
	// Delete is a delete expression.
	Delete struct {
		Node
		X Expr
	}
	// Lambda is a lambda expression.
	Lambda struct {
		Node
		Func        *Function
		ByReference bool // the default capture is &
		CopiesThis  bool
		Captures    []Capture
		Names       []name.ID // the unqualified ones in its body, which it may capture by default
	}
	// Spread is the expansion of a parameter pack.
	Spread struct {
		Node
		X Expr
	}
)

// Capture is one named capture of a lambda.
type Capture struct {
	Name        name.ID
	ByReference bool
	Init        Expr
}
