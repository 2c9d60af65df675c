package coverage

import (
	"bytes"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// musa starts the names of a back end that is not analysed. They are CUDA's in all else.
const musa = "musa"

// prefixes start the names of the runtimes' and the driver's calls.
var prefixes = []string{"cu", "hip", musa}

func classOf(word string) interp.CallClass {
	if rest, ok := strings.CutPrefix(word, musa); ok {
		word = "cuda" + rest
	}
	return interp.ClassifyWord(word)
}

// MayHold is a quick test that spares most files from being lexed. Macros can bring operations into any.
func MayHold(text []byte) bool {
	for _, prefix := range prefixes {
		for at := 0; ; {
			n := bytes.Index(text[at:], []byte(prefix))
			if n < 0 {
				break
			}
			start := at + n
			for at = start; at < len(text) && token.IsWordByte(text[at]); {
				at++
			}
			if (start == 0 || !token.IsWordByte(text[start-1])) && classOf(string(text[start:at])) != interp.Other {
				return true
			}
		}
	}
	return bytes.Contains(text, []byte("<<<")) || bytes.Contains(text, []byte("<< <")) || bytes.Contains(text, []byte("< < <"))
}

// written is an operation among tokens. The parser plays no part, so that what it loses is still counted.
type written struct {
	class interp.CallClass
	at    token.Token // its name, or the start of its <<<
	end   int32       // of its arguments, or 0 if they are not closed
}

// Holds reports whether tokens have an operation.
func Holds(tokens []token.Token) bool { return len(operationsIn(tokens)) > 0 }

func operationsIn(tokens []token.Token) []written {
	var found []written
	for i, t := range tokens {
		switch {
		case token.OpensLaunch(tokens, i) > 0 && token.At(tokens, i-1).Kind != '<' && !isConflictMarker(tokens, i):
			found = append(found, written{interp.LaunchCall, t, endOfCall(tokens, launchArguments(tokens, i))})
		case t.Kind == token.Ident && token.At(tokens, i+1).Kind == '(':
			if class := classOf(t.Text.String()); class != interp.Other && !isDeclared(tokens, i) {
				found = append(found, written{class, t, endOfCall(tokens, i+1)})
			}
		}
	}
	return found
}

func isConflictMarker(tokens []token.Token, i int) bool {
	return token.At(tokens, i-1).Kind == token.Shift
}

var beforeExpression = name.SetOf("return", "else", "do", "throw", "co_return", "co_yield", "not", "and", "or")

// isDeclared reports whether a name follows its result's type. A macro may stand for a whole statement on the line above.
func isDeclared(tokens []token.Token, i int) bool {
	before := token.At(tokens, i-1)
	afterMacro := token.LooksLikeMacro(before.Text) && tokens[i].Flags&token.LineStart != 0
	return before.Kind == token.Ident && !beforeExpression[before.Text] && !afterMacro
}

// launchArguments returns the index of the parenthesis after >>>, or -1.
func launchArguments(tokens []token.Token, i int) int {
	for ; i < len(tokens) && tokens[i].Kind != ';'; i++ {
		if tokens[i].Kind != '(' && tokens[i].Kind != '{' {
			continue
		}
		if tokens[i].Kind == '(' && token.At(tokens, i-1).Kind == '>' && token.At(tokens, i-2).Kind == '>' && token.At(tokens, i-3).Kind == '>' {
			return i
		}
		if i = token.Closer(tokens, i); i < 0 {
			break
		}
	}
	return -1
}

func endOfCall(tokens []token.Token, open int) int32 {
	if open < 0 {
		return 0
	}
	return token.At(tokens, token.Closer(tokens, open)).End()
}
