package compdb

import (
	"path/filepath"
	"strings"
)

// splitCommand cuts a command into arguments at unquoted white space. Nothing is expanded.
func splitCommand(command string) []string {
	var arguments []string
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(command) && escapes(command[i+1], quote != 0):
			i++
			word.WriteByte(command[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && strings.Contains(command[i+1:], "'")):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r'):
			if started {
				arguments = append(arguments, word.String())
			}
			word.Reset()
			started = false
			continue
		default:
			word.WriteByte(c)
		}
		started = true
	}
	if started {
		arguments = append(arguments, word.String())
	}
	return arguments
}

// escapes reports whether a backslash before next is an escape, rather than part of a path or of nvcc's "\,".
func escapes(next byte, quoted bool) bool {
	if filepath.Separator == '\\' {
		return next == '"'
	}
	return !quoted || strings.IndexByte("\"\\$`", next) >= 0
}

// SplitList cuts the value of an nvcc option at its commas, except escaped ones and those in quotes or parentheses.
func SplitList(list string) []string {
	var items []string
	depth, start, quoted := 0, 0, false
	for i := range len(list) + 1 {
		switch {
		case i == len(list) || list[i] == ',' && depth == 0 && !quoted && !strings.HasSuffix(list[:i], `\`):
			if start < i {
				items = append(items, strings.ReplaceAll(list[start:i], `\,`, ","))
			}
			start = i + 1
		case list[i] == '"':
			quoted = !quoted
		case list[i] == '(':
			depth++
		case list[i] == ')':
			depth--
		}
	}
	return items
}
