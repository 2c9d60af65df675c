package syntax

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// A body is parsed one statement at a time, with its nested blocks left out. Few statements differ
// once their names are gone, above all those from check macros, so most trees come from the cache.

var (
	blockWords   = name.SetOf("else", "do", "try")
	headerWords  = name.SetOf("if", "for", "while", "catch", "switch")
	continuation = name.SetOf("else", "catch")
)

// piecewise lowers a braced block. It sets l.stumbled if a statement does not parse by itself.
func (l *lowerer) piecewise(tokens []token.Token) *ir.Block {
	b := &ir.Block{Node: rangeOf(tokens)}
	for rest := tokens[1 : len(tokens)-1]; len(rest) > 0 && !l.stumbled; {
		if rest[0].Kind == ';' {
			rest = rest[1:]
			continue
		}
		statement, blocks, used := hollow(rest)
		t := parse(statement)
		if t.blocks, rest = blocks, rest[used:]; t.failed || t.root().firstChild().kind() != "function_definition" {
			l.stumbled = true
			break
		}
		for child := range t.root().firstChild().field("body").children() {
			b.Stmts = l.appendStmt(b.Stmts, child)
		}
	}
	return b
}

// hollow returns the first statement as a function to parse, with its blocks emptied, and
// those blocks by the index of their brace. A switch keeps its body, since its labels belong to it.
func hollow(tokens []token.Token) (statement []token.Token, blocks map[int32][]token.Token, used int) {
	statement = append(make([]token.Token, 0, 32), functionOpen...)
	openDos, opensBlock, keepsBlock := 0, true, false
	for used < len(tokens) {
		t, end := tokens[used], used
		if t.Kind == '(' || t.Kind == '[' || t.Kind == '{' {
			end = max(used, token.Closer(tokens, used))
		}
		ends := t.Kind == ';' || t.Kind == '{' && opensBlock
		if t.Kind == '{' && opensBlock && !keepsBlock && end > used {
			if blocks == nil {
				blocks = map[int32][]token.Token{}
			}
			blocks[int32(len(statement))] = tokens[used : end+1]
			statement = append(statement, t, t.As(';', ";"), tokens[end])
		} else {
			statement = append(statement, tokens[used:end+1]...)
		}
		before := token.At(tokens, used-1)
		opensBlock, keepsBlock = blockWords[t.Text] || t.Kind == '(' && headerWords[before.Text], before.Is("switch")
		if used = end + 1; t.Is("do") {
			openDos++
		}
		if next := token.At(tokens, used); ends && openDos > 0 && next.Is("while") {
			openDos--
		} else if ends && !continuation[next.Text] {
			break
		}
	}
	return append(statement, functionClose...), blocks, used
}
