// Package rewrite makes edits that look like the code around them. It reads a file as it is written, without
// preprocessing, so a macro's use is one statement and its definition is never touched.
package rewrite

import (
	"bytes"
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// File is a lexed source file. It is safe for concurrent use.
type File struct {
	*source.File
	tokens     []token.Token
	directives []token.Directive
}

// Open lexes a file.
func Open(file *source.File) *File {
	lexed := token.Lex(file.Text)
	return &File{file, lexed.Tokens, lexed.Directives}
}

// Mentions reports whether a word occurs in the file's code.
func (f *File) Mentions(word string) bool {
	is := func(t token.Token) bool { return t.Is(word) }
	return slices.ContainsFunc(f.tokens, is) ||
		slices.ContainsFunc(f.directives, func(d token.Directive) bool { return slices.ContainsFunc(d.Tokens, is) })
}

// Definitions returns the tokens of each #define of a macro.
func (f *File) Definitions(macro string) [][]token.Token {
	var found [][]token.Token
	for _, d := range f.directives {
		if token.At(d.Tokens, 0).Is("define") && token.At(d.Tokens, 1).Is(macro) {
			found = append(found, d.Tokens[2:])
		}
	}
	return found
}

func (f *File) token(i int) token.Token { return token.At(f.tokens, i) }

// tokenFrom returns the index of the first token that starts at or after an offset.
func (f *File) tokenFrom(offset int32) int {
	return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].Start >= offset })
}

func (f *File) span(start, end int32) source.Span {
	return source.Span{File: f.File, Start: start, End: end}
}

// spanOf returns the text from one token through another.
func (f *File) spanOf(first, last int) source.Span {
	return f.span(f.tokens[first].Start, f.tokens[last].End())
}

func (f *File) lineStart(offset int32) int32 { return int32(f.LineStart(f.LineOf(int(offset)))) }

// lineEnd returns where the text of an offset's line ends, and where the next line starts.
func (f *File) lineEnd(offset int32) (end, next int32) {
	line := f.LineOf(int(offset))
	end = int32(f.LineStart(line) + len(f.Line(line)))
	if line == f.LineCount() {
		return end, end
	}
	return end, int32(f.LineStart(line + 1))
}

// newline returns the line end in use at an offset.
func (f *File) newline(offset int32) string {
	for _, at := range []int32{offset, 0} {
		if end, next := f.lineEnd(at); next > end {
			return string(f.Text[end:next])
		}
	}
	return "\n"
}

func (f *File) indentAt(offset int32) string {
	line := f.Line(f.LineOf(int(offset)))
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (f *File) startsLine(offset int32) bool {
	return int(offset-f.lineStart(offset)) == len(f.indentAt(offset))
}

// endsLine reports whether nothing but a comment follows an offset on its line.
func (f *File) endsLine(offset int32) bool {
	end, next := f.lineEnd(offset)
	rest := bytes.TrimSpace(f.Text[offset:end])
	if next == end || bytes.HasSuffix(rest, []byte(`\`)) {
		return false
	}
	return len(rest) == 0 || bytes.HasPrefix(rest, []byte("//")) ||
		bytes.HasPrefix(rest, []byte("/*")) && bytes.Index(rest, []byte("*/")) == len(rest)-2
}

func (f *File) hasDirective(start, end int32) bool {
	return slices.ContainsFunc(f.directives, func(d token.Directive) bool { return start <= d.Start && d.Start < end })
}
