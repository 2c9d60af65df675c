package buildfile

import (
	"iter"
	"strings"
)

// cmakeCommands yields each command's name in lower case, and its arguments with their quotes.
func cmakeCommands(text string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		var name string
		var arguments []string
		for depth := 0; text != ""; {
			end := cmakeTokenEnd(text)
			next := text[:end]
			text = text[end:]
			switch {
			case next[0] == '#' || next[0] <= ' ':
			case depth == 0 && next == "(":
				depth, arguments = 1, nil
			case depth == 0:
				name = next
			case depth == 1 && next == ")":
				if depth = 0; !yield(strings.ToLower(name), arguments) {
					return
				}
			default:
				if next == "(" || next == ")" {
					depth += nesting(next[0])
				}
				arguments = append(arguments, next)
			}
		}
	}
}

func cmakeTokenEnd(text string) int {
	after := func(from int, closing string) int {
		if n := strings.Index(text[from:], closing); n >= 0 {
			return from + n + len(closing)
		}
		return len(text)
	}
	bracket, opens := strings.CutPrefix(strings.TrimPrefix(text, "#"), "[")
	if rest := strings.TrimLeft(bracket, "="); opens && strings.HasPrefix(rest, "[") {
		return after(len(text)-len(rest), "]"+bracket[:len(bracket)-len(rest)]+"]")
	}
	if c := text[0]; c == '#' {
		return after(0, "\n")
	} else if c <= ' ' || c == '(' || c == ')' {
		return 1
	}
	// A generator expression is kept whole, since people write it over several arguments.
	quoted, angles := false, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '<' && i > 0 && text[i-1] == '$':
			angles++
		case c == '>' && angles > 0:
			angles--
		case c == '(' || c == ')' || c <= ' ' && angles == 0:
			return i
		}
	}
	return len(text)
}
