package source

import (
	"cmp"
	"strings"
)

// Span is a range of bytes in a file's decoded text. Code that a macro produced has the span of the macro's use.
type Span struct {
	File       *File
	Start, End int32
}

// Valid reports whether the span points into a file.
func (s Span) Valid() bool { return s.File != nil }

// Text returns the source text of the span.
func (s Span) Text() string { return string(s.File.Text[s.Start:s.End]) }

// Line returns the line on which the span starts.
func (s Span) Line() int { return s.File.LineOf(int(s.Start)) }

// Contains reports whether inner lies wholly in s.
func (s Span) Contains(inner Span) bool {
	return s.File == inner.File && s.Start <= inner.Start && inner.End <= s.End
}

// Compare orders valid spans by path, then by position.
func (s Span) Compare(t Span) int {
	return cmp.Or(strings.Compare(s.File.Path, t.File.Path), cmp.Compare(s.Start, t.Start), cmp.Compare(s.End, t.End))
}
