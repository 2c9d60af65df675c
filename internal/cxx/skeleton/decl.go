// Package skeleton splits a file's tokens into declarations without parsing them. That lets each one be
// parsed when it is first needed, and keeps a syntax error within its own declaration.
package skeleton

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Kind is what a declaration declares.
type Kind uint8

// The kinds of declaration.
const (
	Function Kind = iota
	Prototype
	Class
	Variable
	Alias
	Enumerator
	NamespaceAlias
)

// Role tells special member functions apart. Constructors and destructors have their class's name.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	Constructor
	Destructor
	Operator   // named "operator" and its symbol
	Conversion // named ConversionName
)

// ConversionName is the name of every conversion function.
const ConversionName = "operator T"

// Specifiers is a set of the keywords that matter on a declaration.
type Specifiers uint16

// The specifiers.
const (
	Global Specifiers = 1 << iota
	Device
	Host
	Managed
	Static // also what is in an unnamed namespace
	Virtual
	Extern
	Const // of a method
	NoReturn
	Private // or protected
)

// TemplateParam is one parameter of a template.
type TemplateParam struct {
	Name    name.ID
	Default []token.Token
	IsType  bool
	Pack    bool
}

// Decl is one declared name.
type Decl struct {
	Kind       Kind
	Role       Role
	Specifiers Specifiers
	Name       name.ID
	Scope      []name.ID // the enclosing namespaces and classes, then the qualifiers written before the name
	Owner      *Decl     // the class in whose braces it stands
	File       *source.File
	Start      int32 // the offset of its name

	Template       []TemplateParam
	OwnerTemplate  []TemplateParam // of a method defined outside its class template
	Specialization []token.Token   // the template arguments after the name
	OwnerArguments []token.Token   // those after the class in "void C<1, int>::f()"

	Tokens []token.Token // all of a function, class or variable; an alias's declaration; an enumerator's last stated value
	Result []token.Token // Function, Prototype: the parts
	Params []token.Token
	Inits  []token.Token
	Body   []token.Token // with its braces

	Bases   [][]token.Token // Class
	Members []*Decl
	Steps   int64 // Enumerator: how many places it stands after that value
}

// Has reports whether the declaration has any of the specifiers.
func (d *Decl) Has(s Specifiers) bool { return d.Specifiers&s != 0 }

// RunsOnHost reports whether a function can be called as host code.
func (d *Decl) RunsOnHost() bool { return !d.Has(Global) && (!d.Has(Device) || d.Has(Host)) }

// Span returns all of the declaration's text.
func (d *Decl) Span() source.Span {
	if len(d.Tokens) == 0 {
		return source.Span{File: d.File, Start: d.Start, End: d.Start}
	}
	return source.Span{File: d.File, Start: min(d.Start, d.Tokens[0].Start), End: max(d.Start, d.Tokens[len(d.Tokens)-1].End())}
}
