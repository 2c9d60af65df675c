package ir

import "github.com/cudalint/cudalint/internal/base/name"

// Stmt is a statement.
type Stmt interface{ Range() Node }

// The statements.
type (
	// Block is a braced scope.
	Block struct {
		Node
		Stmts    []Stmt
		Parallel bool // the body of an OpenMP parallel region
	}
	// ExprStmt evaluates X.
	ExprStmt struct {
		Node
		X Expr
	}
	// Declare declares local variables.
	Declare struct {
		Node
		Vars []*Var
	}
	// Alias is a local typedef or using declaration.
	Alias struct {
		Node
		Name name.ID
		Type *Type
	}
	// If is an if statement. A variable declared in the condition is moved to Init.
	If struct {
		Node
		Init       Stmt
		Cond       Expr
		Then, Else Stmt
	}
	// Loop is a for, while or do loop.
	Loop struct {
		Node
		Init      Stmt
		Cond      Expr
		Step      Expr
		Body      Stmt
		BodyFirst bool // a do loop
	}
	// RangeLoop is a range-based for loop.
	RangeLoop struct {
		Node
		Var  *Var
		Over Expr
		Body Stmt
	}
	// Switch is a switch statement.
	Switch struct {
		Node
		Init  Stmt
		On    Expr
		Cases []Case
	}
	// Return leaves the function; X may be nil.
	Return struct {
		Node
		X Expr
	}
	// Jump is a break, continue, goto or throw.
	Jump struct {
		Node
		Kind  JumpKind
		Label name.ID
	}
	// Label is the target of a goto.
	Label struct {
		Node
		Name name.ID
	}
)

// Case is one label of a switch, with the statements up to the next. Value is nil for default.
type Case struct {
	Value Expr
	Stmts []Stmt
}

// JumpKind tells the jumps apart.
type JumpKind uint8

// The kinds of jump.
const (
	Break JumpKind = iota
	Continue
	Goto
	Throw
)
