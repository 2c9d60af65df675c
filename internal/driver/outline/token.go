package outline

import "bytes"

// Each function here measures the token at the start of its text. One that is not closed ends with its line or the file.

const maxRawDelimiter = 16

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
func isDigit(c byte) bool   { return c >= '0' && c <= '9' }
func isWord(c byte) bool {
	return isDigit(c) || c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

func spliceLength(text []byte) int {
	switch {
	case len(text) < 2 || text[0] != '\\' || !isLineEnd(text[1]):
		return 0
	case bytes.HasPrefix(text[1:], []byte("\r\n")):
		return 3
	}
	return 2
}

func lengthThrough(text []byte, from int, closer []byte) int {
	if i := bytes.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

func lineCommentLength(text []byte) int {
	n := 0
	for n < len(text) && !isLineEnd(text[n]) {
		n += max(1, spliceLength(text[n:]))
	}
	return n
}

func literalLength(text []byte) int {
	n := 1
	for n < len(text) && !isLineEnd(text[n]) {
		switch text[n] {
		case text[0]:
			return n + 1
		case '\\':
			n += max(2, spliceLength(text[n:]))
		default:
			n++
		}
	}
	return min(n, len(text))
}

// wordLength covers a name, a number with its digit separators, or a raw string with its prefix.
func wordLength(text []byte) int {
	n := 1
	for n < len(text) && (isWord(text[n]) || text[n] == '\'' && isDigit(text[0])) {
		n++
	}
	switch string(text[:n]) {
	case "R", "LR", "uR", "UR", "u8R":
		head := text[n:min(len(text), n+maxRawDelimiter+2)]
		if open := bytes.IndexByte(head, '('); open > 0 && head[0] == '"' {
			return lengthThrough(text, n+open, []byte(")"+string(head[1:open])+`"`))
		}
	}
	return n
}
