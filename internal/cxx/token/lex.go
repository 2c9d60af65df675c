package token

import (
	"bytes"
	"math"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/cudalint/cudalint/internal/base/name"
)

// Directive is one preprocessor line, without its #.
type Directive struct {
	Before     int // the index of the first token after it
	Start, End int32
	Tokens     []Token
}

// Stream is a lexed file.
type Stream struct {
	Tokens     []Token
	Directives []Directive
	Unclosed   int // the offset of a comment or raw string that has no end, or -1
}

// keptNumbers is how many numbers of a long list are kept. Generated tables are most of many trees' bytes.
const keptNumbers = 128

type lexer struct {
	text    []byte
	at      int
	flags   Flags
	numbers int
	recent  *[4096]name.ID

	unclosed  int
	onSkipped func(Lexeme) // told of comments and pasted spaces; may be nil
}

var (
	recentNames = sync.Pool{New: func() any { return new([4096]name.ID) }}
	emptyString = name.Of(`""`)
)

// Lex splits text into tokens. The contents of string literals are dropped, and a character literal becomes a number.
func Lex(text []byte) Stream {
	recent, _ := recentNames.Get().(*[4096]name.ID)
	defer recentNames.Put(recent)
	l := lexer{text: text, flags: LineStart | Spaced, recent: recent, unclosed: -1}
	s := Stream{Tokens: make([]Token, 0, min(len(text)/5, 1<<18))}
	for l.skipSpace(false); l.at < len(text); l.skipSpace(false) {
		if l.flags&LineStart != 0 && text[l.at] == '#' {
			s.Directives = append(s.Directives, l.directive(len(s.Tokens)))
			continue
		}
		if l.numbers > keptNumbers && l.skipListedNumber() {
			continue
		}
		t := l.next()
		switch t.Kind {
		case None:
			continue
		case Number:
			l.numbers++
		case ',', '-':
		default:
			l.numbers = 0
		}
		s.Tokens = append(s.Tokens, t)
	}
	s.Unclosed = l.unclosed
	return s
}

// LexLine returns the tokens of a short text that holds no directive.
func LexLine(text string) []Token {
	tokens := Lex([]byte("_ " + text)).Tokens
	return tokens[1:len(tokens):len(tokens)]
}

func (l *lexer) skipListedNumber() bool {
	i := l.at
	if !isDigit(l.text[i]) && (l.text[i] != '-' || i+1 == len(l.text) || !isDigit(l.text[i+1])) {
		return false
	}
	for i++; i < len(l.text) && (IsWordByte(l.text[i]) || l.text[i] == '.'); i++ {
	}
	if i < len(l.text) && l.text[i] == ',' {
		l.at = i + 1
		return true
	}
	return false
}

func (l *lexer) directive(before int) Directive {
	d := Directive{Before: before, Start: int32(l.at)}
	l.at, l.flags = l.at+1, 0
	for l.skipSpace(true); l.at < len(l.text) && !isLineEnd(l.text[l.at]); l.skipSpace(true) {
		if t := l.next(); t.Kind != None {
			d.Tokens = append(d.Tokens, t)
		}
	}
	d.End = int32(l.at)
	return d
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func isDigit(c byte) bool { return c-'0' < 10 }

// IsWordByte reports whether c can be part of an identifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c == '$' || isDigit(byte(c)) || byte(c|0x20)-'a' < 26
	}
	return table
}()

// spliceEnd returns the offset after a backslash and line end at i, or i.
func spliceEnd(text []byte, i int) int {
	if i >= len(text) || text[i] != '\\' {
		return i
	}
	j := i + 1
	for j < len(text) && (text[j] == ' ' || text[j] == '\t') {
		j++
	}
	switch {
	case j+1 < len(text) && text[j] == '\r' && text[j+1] == '\n':
		return j + 2
	case j < len(text) && isLineEnd(text[j]):
		return j + 1
	}
	return i
}

// endsCharacter reports whether the backslash at i is really the second byte of a character, as it is in many of
// Shift-JIS and GBK. It then splices and escapes nothing.
func endsCharacter(text []byte, i int) bool {
	start := i
	for start > 0 && text[start-1] >= utf8.RuneSelf {
		start--
	}
	return (i-start)%2 == 1 && !utf8.Valid(text[start:i])
}

// CommentEnd returns the offset after a comment that starts at i, or i.
func CommentEnd(text []byte, i int) int {
	if i+1 >= len(text) || text[i] != '/' {
		return i
	}
	switch text[i+1] {
	case '*':
		if n := bytes.Index(text[i+2:], []byte("*/")); n >= 0 {
			return i + n + 4
		}
		return len(text)
	case '/':
		for i < len(text) && !isLineEnd(text[i]) {
			if text[i] == '\\' && !endsCharacter(text, i) {
				i = max(i, spliceEnd(text, i)-1)
			}
			i++
		}
	}
	return i
}

// IsUnclosed reports whether a block comment or raw string starts at i and has no end.
func IsUnclosed(text []byte, i int) bool {
	if bytes.HasPrefix(text[i:], []byte("/*")) {
		return !bytes.Contains(text[i+2:], []byte("*/"))
	}
	closing := rawStringCloser(text, i)
	return closing != nil && !bytes.Contains(text[i:], closing)
}

// longestDelimiter is the most that the language allows between the quote and parenthesis of a raw string.
const longestDelimiter = 16

// rawStringCloser returns the text that ends a raw string whose quote is at i, or nil if there is none at i.
func rawStringCloser(text []byte, i int) []byte {
	if text[i] != '"' || i == 0 || text[i-1] != 'R' {
		return nil
	}
	prefix := i
	for prefix > 0 && i-prefix <= len("u8R") && wordBytes[text[prefix-1]] {
		prefix--
	}
	n := bytes.IndexByte(text[i:min(len(text), i+longestDelimiter+2)], '(')
	if n < 0 || !isLiteralPrefix(text[prefix:i]) || bytes.ContainsAny(text[i+1:i+n], "\" \\)\r\n") {
		return nil
	}
	return []byte(")" + string(text[i+1:i+n]) + `"`)
}

// QuoteEnd returns the offset after the literal whose quote is at i.
// An unclosed one ends with its line, or if it is a raw string, with the text.
func QuoteEnd(text []byte, i int) int {
	if closing := rawStringCloser(text, i); closing != nil {
		if n := bytes.Index(text[i:], closing); n >= 0 {
			return i + n + len(closing)
		}
		return len(text)
	}
	quote := text[i]
	for i++; i < len(text) && !isLineEnd(text[i]); i++ {
		switch text[i] {
		case quote:
			return i + 1
		case '\\':
			if !endsCharacter(text, i) {
				i = max(i+1, spliceEnd(text, i)-1)
			}
		}
	}
	return min(i, len(text))
}

// pastedSpaces come with code from web pages, input methods and joined files.
var pastedSpaces = [][]byte{[]byte("\u00a0"), []byte("\u200b"), []byte("\u3000"), []byte("\ufeff")}

// pastedSpace returns the length of the one at the current offset, or 0.
func (l *lexer) pastedSpace() int {
	for _, space := range pastedSpaces {
		if bytes.HasPrefix(l.text[l.at:], space) {
			return len(space)
		}
	}
	return 0
}

func (l *lexer) skipSpace(withinLine bool) {
	for l.at < len(l.text) {
		next := l.at + 1
		switch c := l.text[l.at]; {
		case isLineEnd(c) && withinLine:
			return
		case isLineEnd(c):
			l.flags |= LineStart
		case c <= ' ':
		case c == '/':
			next = l.comment()
		case c == '\\' && spliceEnd(l.text, l.at) > l.at:
			l.at = spliceEnd(l.text, l.at)
			continue
		case c >= utf8.RuneSelf:
			next = l.at + l.pastedSpace()
			l.skipped(Lexeme{Start: l.at, End: next, LineStart: l.flags&LineStart != 0})
		default:
			return
		}
		if next == l.at {
			return
		}
		l.at, l.flags = next, l.flags|Spaced
	}
}

// comment returns the offset after the comment at the current offset, if there is one.
func (l *lexer) comment() int {
	end := CommentEnd(l.text, l.at)
	l.noteUnclosed(l.at, end)
	l.skipped(Lexeme{Start: l.at, End: end, Comment: true})
	return end
}

func (l *lexer) skipped(lexeme Lexeme) {
	if lexeme.End > lexeme.Start && l.onSkipped != nil {
		l.onSkipped(lexeme)
	}
}

func (l *lexer) noteUnclosed(start, end int) {
	if end == len(l.text) && IsUnclosed(l.text, start) {
		l.unclosed = start
	}
}

func (l *lexer) intern(word []byte) name.ID {
	hash := uint32(len(word))
	for _, c := range word {
		hash = hash*31 + uint32(c)
	}
	slot := &l.recent[hash%uint32(len(l.recent))]
	if slot.String() != string(word) {
		*slot = name.OfBytes(word)
	}
	return *slot
}

// next returns the token at the current offset, which has kind None if the byte starts none.
func (l *lexer) next() Token {
	start, c := l.at, l.text[l.at]
	t := Token{Start: int32(start), Flags: l.flags}
	if start == 0 || isLineEnd(l.text[start-1]) {
		t.Flags |= Margin
	}
	switch {
	case isDigit(c) || c == '.' && start+1 < len(l.text) && isDigit(l.text[start+1]):
		t.Kind, t.Text = Number, l.number()
	case IsWordByte(c):
		word := l.word()
		if l.at < len(l.text) && (l.text[l.at] == '"' || l.text[l.at] == '\'') && isLiteralPrefix(word) {
			t.Kind, t.Text = l.quoted()
		} else {
			t.Kind, t.Text = Ident, l.intern(word)
		}
	case c == '"' || c == '\'':
		t.Kind, t.Text = l.quoted()
	default:
		t.Kind = l.punctuation()
		t.Text = l.intern(l.text[start:l.at])
	}
	t.Length, l.flags = uint16(min(l.at-start, math.MaxUint16)), 0
	return t
}

func isLiteralPrefix(word []byte) bool {
	switch string(word) {
	case "L", "u", "U", "u8", "R", "LR", "uR", "UR", "u8R":
		return true
	}
	return false
}

func (l *lexer) word() []byte {
	var joined []byte
	for {
		start := l.at
		for l.at < len(l.text) && wordBytes[l.text[l.at]] && (l.text[l.at] < utf8.RuneSelf || l.pastedSpace() == 0) {
			l.at++
		}
		after := spliceEnd(l.text, l.at)
		if after == l.at || after == len(l.text) || !wordBytes[l.text[after]] {
			if joined == nil {
				return l.text[start:l.at]
			}
			return append(joined, l.text[start:l.at]...)
		}
		joined, l.at = append(joined, l.text[start:l.at]...), after
	}
}

func (l *lexer) number() name.ID {
	var buffer [32]byte
	digits := buffer[:0]
	for ; l.at < len(l.text); l.at++ {
		c := l.text[l.at]
		if c == '\'' && l.at+1 < len(l.text) && wordBytes[l.text[l.at+1]] {
			continue
		}
		exponent := (c == '+' || c == '-') && l.text[l.at-1]|0x20 == 'e' && (len(digits) < 2 || digits[1]|0x20 != 'x')
		if (!wordBytes[c] || c >= utf8.RuneSelf) && c != '.' && !exponent {
			break
		}
		digits = append(digits, c)
	}
	return l.intern(digits)
}

func (l *lexer) quoted() (Kind, name.ID) {
	start := l.at
	l.at = QuoteEnd(l.text, start)
	l.noteUnclosed(start, l.at)
	if l.text[start] == '"' {
		return String, emptyString
	}
	value, _, _, _ := strconv.UnquoteChar(string(l.text[start+1:l.at]), '\'')
	return Number, name.Of(strconv.Itoa(int(value)))
}

func (l *lexer) punctuation() Kind {
	rest := l.text[l.at:]
	if len(rest) >= 3 {
		switch string(rest[:3]) {
		case "...":
			l.at += 3
			return Ellipsis
		case "<<=", "<=>", ">>=":
			l.at += 3
			return Operator
		}
	}
	if len(rest) >= 2 {
		kind := None
		switch string(rest[:2]) {
		case "::":
			kind = Scope
		case "->":
			kind = Arrow
		case "##":
			kind = Paste
		case "<<":
			kind = Shift
		case "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
			kind = Operator
		}
		if kind != None {
			l.at += 2
			return kind
		}
	}
	l.at++
	if c := rest[0]; c != '\\' && c != '@' && c != '`' && c != 0x7f {
		return Kind(c)
	}
	return None
}
