// Package token splits C++ text into tokens and preprocessor directives.
package token

import (
	"strings"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
)

// Kind is the class of a token. Punctuation of one character is its own kind, as in Kind('(').
type Kind uint8

// The kinds that are not a single character.
const (
	None Kind = iota
	Ident
	Number
	String
	Scope    // ::
	Arrow    // ->
	Ellipsis // ...
	Paste    // ##
	Shift    // <<
	Operator // any other operator of several characters; >> is two tokens
)

// Flags say how a token was written.
type Flags uint8

// The flags.
const (
	Spaced    Flags = 1 << iota // white space precedes it
	LineStart                   // it is the first on its line
	Margin                      // it stands in the first column
	FromMacro                   // a macro's body produced it, and its place is that of the macro's use
	Painted                     // it names a macro that must not be expanded again
)

// Token is one token. It holds no pointer, so the collector never scans the millions of them.
type Token struct {
	Text   name.ID
	Start  int32
	Length uint16
	Kind   Kind
	Flags  Flags
}

// End returns the offset just past the token.
func (t Token) End() int32 { return t.Start + int32(t.Length) }

// Is reports whether the token is spelled text.
func (t Token) Is(text string) bool { return t.Text.String() == text }

// As returns a token of the given spelling in t's place.
func (t Token) As(kind Kind, text string) Token {
	t.Kind, t.Text, t.Flags = kind, name.Of(text), t.Flags|Spaced
	return t
}

// At returns the token at i, or the zero token outside the list.
func At(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// Closer returns the index of the bracket that closes the one at open, or -1. Only brackets of that kind count.
func Closer(tokens []Token, open int) int {
	opener, closer := tokens[open].Kind, Kind(')')
	if opener != '(' {
		closer = opener + 2
	}
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Kind {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// maxTemplateTokens keeps a long run of comparisons from being searched once for each of them.
const maxTemplateTokens = 2000

// AngleCloser returns the index of the > that closes a template's < at open, or -1 if it cannot be one.
func AngleCloser(tokens []Token, open int) int {
	depth := 0
	tokens = tokens[:min(len(tokens), open+maxTemplateTokens)]
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Kind {
		case '<':
			if i == open || tokens[i-1].Kind == Ident {
				depth++
			}
			if depth > limit.Nesting {
				return -1
			}
		case '>':
			if depth--; depth == 0 {
				return i
			}
		case '(', '[', '{':
			if i = Closer(tokens, i); i < 0 {
				return -1
			}
		case ';', ')', '}':
			return -1
		}
	}
	return -1
}

// SplitCommas splits a list at the commas outside brackets and template arguments.
func SplitCommas(tokens []Token) [][]Token {
	var parts [][]Token
	start := 0
	for i := 0; i < len(tokens); i++ {
		switch tokens[i].Kind {
		case '(', '[', '{':
			i = max(i, Closer(tokens, i))
		case '<':
			i = max(i, AngleCloser(tokens, i))
		case ',':
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

// OpensLaunch returns the number of tokens that spell <<< at i, or 0.
func OpensLaunch(tokens []Token, i int) int {
	switch {
	case tokens[i].Kind == Shift && At(tokens, i+1).Kind == '<' && !At(tokens, i-1).Is("operator"):
		return 2
	case tokens[i].Kind == '<' && At(tokens, i+1).Kind == '<' && At(tokens, i+2).Kind == '<':
		return 3
	}
	return 0
}

// LooksLikeMacro reports whether a name is in capitals, as a macro from a missing header would be.
func LooksLikeMacro(id name.ID) bool {
	s := id.String()
	return len(s) > 2 && !strings.ContainsFunc(s, func(r rune) bool { return r >= 'a' && r <= 'z' })
}
