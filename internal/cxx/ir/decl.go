package ir

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
)

// TypeKind tells the shapes of a type apart.
type TypeKind uint8

// The shapes of a type.
const (
	Named TypeKind = iota
	Pointer
	Reference
	Array
	Auto
	Decltype
)

// Type is a type as written.
type Type struct {
	Kind            TypeKind
	Const, Volatile bool
	Path            []Segment // Named
	Elem            *Type     // Pointer, Reference, Array
	Expr            Expr      // an Array's length, which may be nil; a Decltype's operand
}

// Storage is where a variable lives.
type Storage uint8

// The kinds of storage.
const (
	Automatic Storage = iota
	Static
	Extern
	DeviceSymbol  // __device__ or __constant__
	ManagedSymbol // __managed__
	SharedMemory  // __shared__
)

// Var is a variable, field or parameter.
type Var struct {
	Node
	Name     name.ID
	Type     *Type
	Init     Expr      // what follows =, or a braced list; for a parameter, its default
	Args     []Expr    // constructor arguments in parentheses
	Bindings []name.ID // the names of a structured binding
	Storage  Storage
	Pack     bool // a parameter pack
}

// Initializer is one entry of a constructor's initializer list.
type Initializer struct {
	Node
	Name name.ID
	Args []Expr
}

// Function is the signature and body of a function or lambda.
type Function struct {
	Node
	File         *source.File
	Params       []*Var
	Variadic     bool
	Result       *Type // nil if there is none or it is not known
	Initializers []Initializer
	Body         *Block // nil for a prototype
	Unparsed     []Node // the statements that were lost to syntax errors
}
