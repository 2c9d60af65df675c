// Package source holds decoded source files and positions in them.
package source

import (
	"sort"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// File is one source file. Its text is UTF-8, unless it was saved in a code page. Line ends are kept as they were saved.
type File struct {
	Path     string // absolute and clean
	Text     []byte
	Encoding Encoding

	linesOnce  sync.Once
	lineStarts []int32
}

// NewFile decodes the bytes of a file as it was saved.
func NewFile(path string, saved []byte) *File {
	text, encoding := Decode(saved)
	return &File{Path: path, Text: text, Encoding: encoding}
}

// Position is a place in a file. Everything counts from 1.
type Position struct {
	Line        int
	Column      int // in code points
	UTF16Column int
}

func (f *File) lines() []int32 {
	f.linesOnce.Do(func() {
		f.lineStarts = []int32{0}
		for i, c := range f.Text {
			if c == '\n' || c == '\r' && (i+1 == len(f.Text) || f.Text[i+1] != '\n') {
				f.lineStarts = append(f.lineStarts, int32(i+1))
			}
		}
	})
	return f.lineStarts
}

// LineCount returns the number of lines; text after the last line end counts, even if empty.
func (f *File) LineCount() int { return len(f.lines()) }

// LineOf returns the line that holds a byte offset.
func (f *File) LineOf(offset int) int {
	starts := f.lines()
	return sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset })
}

// LineStart returns the byte offset at which a line begins.
func (f *File) LineStart(line int) int { return int(f.lines()[line-1]) }

// Line returns the text of a line without its line end.
func (f *File) Line(line int) []byte {
	start, end := f.LineStart(line), len(f.Text)
	if line < f.LineCount() {
		end = f.LineStart(line + 1)
	}
	for end > start && (f.Text[end-1] == '\n' || f.Text[end-1] == '\r') {
		end--
	}
	return f.Text[start:end]
}

// Position converts a byte offset.
func (f *File) Position(offset int) Position {
	offset = min(offset, len(f.Text))
	p := Position{Line: f.LineOf(offset), Column: 1, UTF16Column: 1}
	for rest := f.Text[f.LineStart(p.Line):offset]; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		p.Column++
		p.UTF16Column += utf16.RuneLen(r)
	}
	return p
}
