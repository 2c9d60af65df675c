// Package outline finds the comments and statements of a file as it is written, without preprocessing it.
// Suppressions and fingerprints need no more, and it works on code that does not parse.
package outline

import (
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Outline lists the parts of one file, each list in order.
type Outline struct {
	File     *source.File
	Comments []source.Span

	// A statement ends at a semicolon, at the brace of a block, or with its preprocessor line.
	statements []source.Span
	functions  []string                 // for each statement, the name of the function that holds it, or ""
	byFunction map[string][]source.Span // the statements again
}

// FunctionName returns the last name of the function at an offset, or "".
func (o *Outline) FunctionName(offset int32) string {
	if i := firstEndingAfter(o.statements, offset); i < len(o.statements) {
		return o.functions[i]
	}
	return ""
}

// Function returns the statements of the function at an offset, and of all others of its name.
// What lies outside functions counts as one more.
func (o *Outline) Function(offset int32) []source.Span {
	i := firstEndingAfter(o.statements, offset)
	if i == len(o.statements) {
		return nil
	}
	if o.byFunction == nil {
		o.byFunction = map[string][]source.Span{}
		for j, function := range o.functions {
			o.byFunction[function] = append(o.byFunction[function], o.statements[j])
		}
	}
	return o.byFunction[o.functions[i]]
}

// Statement widens a span to the statements that it touches. Only the span's offsets are used.
func (o *Outline) Statement(span source.Span) source.Span {
	wide := source.Span{File: o.File, Start: span.Start, End: span.End}
	for _, s := range o.statements[firstEndingAfter(o.statements, span.Start):] {
		if s.Start >= max(span.End, span.Start+1) {
			break
		}
		wide.Start, wide.End = min(wide.Start, s.Start), max(wide.End, s.End)
	}
	return wide
}

// Code returns the text of a span without comments, white space and line splices.
func (o *Outline) Code(span source.Span) string {
	var code []byte
	at := span.Start
	for _, comment := range o.Comments[firstEndingAfter(o.Comments, at):] {
		if comment.Start >= span.End {
			break
		}
		code = append(code, o.File.Text[at:max(at, comment.Start)]...)
		at = min(comment.End, span.End)
	}
	code = append(code, o.File.Text[at:span.End]...)
	return string(slices.DeleteFunc(code, func(c byte) bool { return c <= ' ' || c == '\\' }))
}

func firstEndingAfter(spans []source.Span, offset int32) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
}

// Scan outlines a file.
func Scan(file *source.File) *Outline {
	s := scanner{Outline: &Outline{File: file}, start: -1}
	token.Lexemes(file.Text, s.take)
	s.endStatement()
	return s.Outline
}

type scanner struct {
	*Outline
	start, end int // of the open statement; start is -1 if there is none
	depth      int // of parentheses and initializer braces
	directive  bool

	previous token.Lexeme
	function string // the word before the first parenthesis of the open declaration
	braces   int    // that are open in that function
}

// followFunction keeps track of the function that a token lies in.
func (s *scanner) followFunction(l token.Lexeme) {
	text := s.File.Text
	c, afterBody := text[l.Start], text[s.previous.Start] == '}' && s.braces == 0
	// After the braces of a member's initializer, the constructor goes on.
	if s.braces == 0 && text[s.previous.Start] == ';' || afterBody && c != '{' && c != ',' {
		s.function = ""
	}
	switch {
	case c == '(' && s.function == "":
		s.function = string(text[s.previous.Start:s.previous.End])
	case c == '{' && s.function != "":
		s.braces++
	case c == '}' && s.braces > 0:
		s.braces--
	}
	s.previous = l
}

func (s *scanner) take(l token.Lexeme) {
	if l.Comment {
		s.Comments = append(s.Comments, source.Span{File: s.File, Start: int32(l.Start), End: int32(l.End)})
		return
	}
	if s.directive && l.LineStart {
		s.directive = false
		s.endStatement()
	}
	text := s.File.Text
	c := text[l.Start]
	if c == '#' && !s.directive && s.depth == 0 {
		s.endStatement()
		s.directive = true
	}
	if !s.directive {
		s.followFunction(l)
	}
	initializes := c == '{' && s.start >= 0 && (text[s.end-1] == '=' || s.depth > 0 && text[s.end-1] != ')' && text[s.end-1] != ']')
	if s.start < 0 {
		s.start = l.Start
	}
	s.end = l.End
	switch {
	case c == '(' || initializes:
		s.depth++
	case (c == ')' || c == '}') && s.depth > 0:
		s.depth--
	case c == ';' || c == '{' || c == '}':
		s.endStatement()
	}
}

func (s *scanner) endStatement() {
	if s.start >= 0 {
		s.statements = append(s.statements, source.Span{File: s.File, Start: int32(s.start), End: int32(s.end)})
		function := s.function
		if s.braces == 0 && s.File.Text[s.end-1] == ';' {
			function = "" // a prototype, or a variable
		}
		s.functions = append(s.functions, function)
	}
	s.start, s.depth = -1, 0
}
