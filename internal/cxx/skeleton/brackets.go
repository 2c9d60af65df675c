package skeleton

import (
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// deepestKept is beyond the limit, so that whatever is flattened is still skipped with a message.
const deepestKept = 2 * limit.Nesting

// bracketOf numbers the three kinds from 1, and is negative for those that close.
var bracketOf = [256]int8{'(': 1, '[': 2, '{': 3, ')': -1, ']': -2, '}': -3}

type bracketDepths struct {
	deepest    int  // of any one kind
	unbalanced bool // in its braces
}

func measureBrackets(tokens []token.Token) bracketDepths {
	var open [4]int
	deepest, braces := 0, 0
	for _, t := range tokens {
		switch kind := bracketOf[t.Kind]; {
		case kind > 0:
			open[kind]++
			deepest = max(deepest, open[kind])
		case kind < 0:
			open[-kind] = max(0, open[-kind]-1)
		}
		switch t.Kind {
		case '{':
			braces++
		case '}':
			braces--
		}
	}
	return bracketDepths{deepest, braces != 0}
}

// flatten drops the brackets past deepestKept. Every search for a closing bracket passes over all
// that it holds, so bounding the depth once keeps all of those searches linear together.
func flatten(tokens []token.Token) []token.Token {
	var open [4][]int
	matched := make([]bool, len(tokens))
	for i, t := range tokens {
		if kind := bracketOf[t.Kind]; kind > 0 {
			open[kind] = append(open[kind], i)
		} else if last := len(open[-kind]) - 1; last >= 0 {
			matched[i], matched[open[-kind][last]], open[-kind] = true, true, open[-kind][:last]
		}
	}
	// Brackets that never close are counted apart, or they would flatten all the code after them.
	var depth, unclosed [4]int
	kept := make([]token.Token, 0, len(tokens))
	for i, t := range tokens {
		count := 0
		switch kind := bracketOf[t.Kind]; {
		case kind > 0 && matched[i]:
			depth[kind]++
			count = depth[kind]
		case kind > 0:
			unclosed[kind]++
			count = unclosed[kind]
		case matched[i]:
			count = depth[-kind]
			depth[-kind]--
		}
		if count <= deepestKept {
			kept = append(kept, t)
		}
	}
	return kept
}
