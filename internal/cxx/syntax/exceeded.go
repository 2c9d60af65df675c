package syntax

import (
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// continuingWords carry a statement on after a semicolon or a closing brace.
var continuingWords = name.SetOf("else", "and", "or", "xor", "bitand", "bitor", "not_eq")

// exceeded returns the limit that tokens are past, if any. It is checked before parsing, since
// deep nesting and endless statements overflow tree-sitter's stack, which would kill the process.
// A statement's length includes the unfinished ones around it, so that it bounds the depth of the tree.
func exceeded(tokens []token.Token) string {
	type opening struct{ length, depth int }
	var blocks []opening
	var block opening
	depth, length, header := 0, 0, 0 // header is the depth within the parentheses of a for
	for i, t := range tokens {
		length++
		ends := false
		switch t.Kind {
		case '(', '[':
			if depth++; token.At(tokens, i-1).Is("for") {
				header = depth
			}
		case ')', ']':
			if depth = max(block.depth, depth-1); depth < header {
				header = 0
			}
		case '{':
			depth++
			blocks, block = append(blocks, block), opening{length, depth}
		case '}':
			if last := len(blocks) - 1; last >= 0 {
				// A list's items stay in the count; a block's statements have already left it.
				depth = block.depth - 1
				blocks, block = blocks[:last], blocks[last]
			}
			next := token.At(tokens, i+1).Kind
			ends = next == token.Ident || next == '{'
		case ';':
			ends = header == 0 || depth != header
		}
		if ends && !continuingWords[token.At(tokens, i+1).Text] {
			length = block.length
		}
		if depth > limit.Nesting {
			return limit.Exceeded("nested brackets", limit.Nesting)
		}
		if length > limit.StatementTokens {
			return limit.Exceeded("tokens in a statement", limit.StatementTokens)
		}
	}
	return ""
}
