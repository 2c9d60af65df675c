package rewrite

import (
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Kind is the form of a statement.
type Kind uint8

// The forms.
const (
	Simple Kind = iota // an expression, a declaration or a jump
	Label
	Block
	Branch // if, switch or try
	Loop   // also a macro with a block after it
)

// Statement is a statement as it is written.
type Statement struct {
	Kind     Kind
	Parent   *Statement
	Children []*Statement

	file        *File
	first, last int // its tokens
}

// Body parses the block that opens at an offset. It returns nil if none does, as in a function that a macro
// defines, or if the brackets do not match, as they may not across the arms of an #if.
func (f *File) Body(offset int32) *Statement {
	if at := f.tokenFrom(offset); f.token(at).Start == offset && f.token(at).Kind == '{' {
		return f.parse(at, nil, 0)
	}
	return nil
}

// Span returns the statement's text.
func (s *Statement) Span() source.Span { return s.file.spanOf(s.first, s.last) }

// Holds reports whether an offset lies in the statement.
func (s *Statement) Holds(offset int32) bool {
	span := s.Span()
	return span.Start <= offset && offset < span.End
}

// Tokens returns the statement's tokens, which must not be changed.
func (s *Statement) Tokens() []token.Token { return s.file.tokens[s.first : s.last+1] }

// InBlock reports whether other statements can stand beside this one without new braces.
func (s *Statement) InBlock() bool { return s.Parent != nil && s.Parent.Kind == Block }

// Under reports whether a statement of some kind holds this one.
func (s *Statement) Under(kind Kind) bool {
	return s.Parent != nil && (s.Parent.Kind == kind || s.Parent.Under(kind))
}

// At returns the innermost statement that holds an offset: s itself if none below it does.
func (s *Statement) At(offset int32) *Statement {
	for _, child := range s.Children {
		if child.Holds(offset) {
			return child.At(offset)
		}
	}
	return s
}

var kindByKeyword = map[string]Kind{"if": Branch, "switch": Branch, "try": Branch, "for": Loop, "while": Loop, "do": Loop}

// continuations are the words that carry a statement on after its first body.
var continuations = map[string]string{"if": "else", "try": "catch"}

func (f *File) parse(at int, parent *Statement, depth int) *Statement {
	s, first := &Statement{Parent: parent, file: f, first: at}, f.token(at)
	child := func(at int) bool {
		c := f.parse(at, s, depth+1)
		if c != nil {
			s.Children, s.last = append(s.Children, c), c.last
		}
		return c != nil
	}
	kind, controls := kindByKeyword[first.Text.String()]
	switch {
	case first.Kind == token.None || depth > limit.Nesting:
		return nil
	case first.Kind == '{':
		for s.Kind, s.last = Block, at; f.token(s.last+1).Kind != '}'; {
			if !child(s.last + 1) {
				return nil
			}
		}
		s.last++
	case first.Is("do"):
		if s.Kind = Loop; !child(at + 1) {
			return nil
		}
		s.last = f.through(s.last+1, ';')
	case controls || token.LooksLikeMacro(first.Text) && f.token(f.afterHead(at)).Kind == '{':
		if s.Kind = kind; !controls {
			s.Kind = Loop
		}
		ok := child(f.afterHead(at))
		for word := continuations[first.Text.String()]; ok && word != "" && f.token(s.last+1).Is(word); {
			if word == "else" {
				ok, word = child(s.last+2), ""
			} else {
				ok = child(f.afterHead(s.last + 1))
			}
		}
		if !ok {
			return nil
		}
	case first.Is("case") || first.Kind == token.Ident && f.token(at+1).Kind == ':':
		s.Kind, s.last = Label, f.through(at, ':')
	case f.isBareMacro(at):
		s.last = f.afterHead(at) - 1
	default:
		s.last = f.through(at, ';')
	}
	if s.last < at {
		return nil
	}
	return s
}

// afterHead returns the index after a word and the parentheses that follow it, if any do.
func (f *File) afterHead(word int) int {
	if f.token(word + 1).Is("constexpr") {
		word++
	}
	if f.token(word+1).Kind == '(' {
		return max(word, token.Closer(f.tokens, word+1)) + 1
	}
	return word + 1
}

// isBareMacro reports whether a call stands without a semicolon, as only a macro's use can.
func (f *File) isBareMacro(at int) bool {
	if f.token(at).Kind != token.Ident || f.token(at+1).Kind != '(' || f.token(at).Is("return") {
		return false
	}
	next := f.token(f.afterHead(at))
	return next.Kind == '}' || next.Kind == token.Ident && next.Flags&token.LineStart != 0
}

// through returns the index of the first token of a kind outside brackets, or -1.
func (f *File) through(at int, kind token.Kind) int {
	for ; at < len(f.tokens); at++ {
		switch f.tokens[at].Kind {
		case kind:
			return at
		case '(', '[', '{':
			if at = token.Closer(f.tokens, at); at < 0 {
				return -1
			}
		case ')', ']', '}':
			return -1
		}
	}
	return -1
}
