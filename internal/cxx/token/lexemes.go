package token

import "github.com/cudalint/cudalint/internal/base/name"

// Lexeme is a token or a comment as it is written, in or outside a directive.
type Lexeme struct {
	Start, End int
	Comment    bool
	LineStart  bool // for a token: no other precedes it on its line, with splices joined
}

// Lexemes visits all of a text in order, except for ASCII white space and line splices.
func Lexemes(text []byte, visit func(Lexeme)) {
	recent, _ := recentNames.Get().(*[4096]name.ID)
	defer recentNames.Put(recent)
	l := lexer{text: text, flags: LineStart, recent: recent, onSkipped: visit}
	for l.skipSpace(false); l.at < len(text); l.skipSpace(false) {
		start, first := l.at, l.flags&LineStart != 0
		l.next()
		visit(Lexeme{Start: start, End: l.at, LineStart: first})
	}
}
