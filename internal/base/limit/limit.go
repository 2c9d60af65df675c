// Package limit states the bounds on input and work. They are counts, never clocks, so that results repeat.
package limit

import "fmt"

// The limits. docs/performance.md lists them for users.
const (
	FileBytes       = 64 << 20
	Nesting         = 256        // of brackets in a function, of scopes in a file, and of macro uses
	StatementTokens = 20_000     // beyond this, tree-sitter's stack and memory are at risk
	MacroTokens     = 1_000_000  // produced by one use of a macro, rescanning included
	UnitTokens      = 10_000_000 // read or produced for one translation unit
	IncludeDepth    = 200
	Includes        = 100_000 // files entered by one translation unit
	CallDepth       = 1000
	Descent         = 30_000    // expressions and statements within one another, across calls
	Steps           = 1_000_000 // expressions and statements evaluated under one root
)

// Exceeded is the reason that users are given when something is skipped.
func Exceeded(what string, limit int) string {
	return fmt.Sprintf("over the limit of %d %s", limit, what)
}
