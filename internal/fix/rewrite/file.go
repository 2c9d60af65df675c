// Package rewrite makes edits that look like the code around them. It finds statements in the preprocessed code,
// and edits only between those that have a text of their own, so a macro's definition is never touched.
package rewrite

import (
	"bytes"
	"slices"
	"sort"
	"sync"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// File is a lexed source file. It is safe for concurrent use.
type File struct {
	*source.File
	tokens     []token.Token
	directives []token.Directive

	bracesStandAlone func() bool
}

// Open lexes a file.
func Open(file *source.File) *File {
	lexed := token.Lex(file.Text)
	f := &File{File: file, tokens: lexed.Tokens, directives: lexed.Directives}
	f.bracesStandAlone = sync.OnceValue(f.mostBracesStandAlone)
	return f
}

// Mentions reports whether a word occurs in the file's code.
func (f *File) Mentions(word string) bool { return f.MentionsIn(word, 0, int32(len(f.Text))) != nil }

// MentionsIn returns where a word is written in a stretch of text: in the code of any build, or in a directive.
func (f *File) MentionsIn(word string, start, end int32) []int32 {
	lists := [][]token.Token{f.tokens[f.tokenFrom(start):f.tokenFrom(end)]}
	for _, d := range f.directivesIn(start, end) {
		lists = append(lists, d.Tokens)
	}
	var offsets []int32
	for _, tokens := range lists {
		for _, t := range tokens {
			if t.Is(word) {
				offsets = append(offsets, t.Start)
			}
		}
	}
	return offsets
}

// Redefines reports whether a stretch of text has a #define or #undef of a macro.
func (f *File) Redefines(macro string, start, end int32) bool {
	return slices.ContainsFunc(f.directivesIn(start, end), func(d token.Directive) bool {
		return (token.At(d.Tokens, 0).Is("define") || token.At(d.Tokens, 0).Is("undef")) && token.At(d.Tokens, 1).Is(macro)
	})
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

func (f *File) directivesIn(start, end int32) []token.Directive {
	from := func(offset int32) int {
		return sort.Search(len(f.directives), func(i int) bool { return f.directives[i].Start >= offset })
	}
	return f.directives[from(start):from(max(start, end))]
}

func (f *File) hasDirective(start, end int32) bool { return len(f.directivesIn(start, end)) > 0 }
