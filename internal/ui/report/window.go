package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/source"
)

const (
	maxLineBytes = 200 // a longer line is cut around its mark
	leadInBytes  = 40  // what is kept before the mark
	ellipsis     = "..."
	tab          = "    "
)

// window is the part of a line that an excerpt shows.
type window struct {
	file              *source.File
	line              int
	start, end        int // offsets in the file
	cutLeft, cutRight bool
}

func newWindow(file *source.File, line, focus int) window {
	w := window{file: file, line: line, start: file.LineStart(line)}
	w.end = w.start + len(file.Line(line))
	if w.end-w.start > maxLineBytes && focus-w.start > 2*leadInBytes {
		w.start, w.cutLeft = runeStart(file.Text, min(focus, w.end)-leadInBytes), true
	}
	if w.end-w.start > maxLineBytes {
		w.end, w.cutRight = runeStart(file.Text, w.start+maxLineBytes), true
	}
	return w
}

func runeStart(text []byte, offset int) int {
	for back := 0; back < utf8.UTFMax-1 && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// upTo returns what is displayed before an offset.
func (w window) upTo(offset int) string {
	shown := displayed(string(w.file.Text[w.start:min(offset, w.end)]))
	if w.cutLeft {
		return ellipsis + shown
	}
	return shown
}

func (w window) text() string {
	if w.cutRight {
		return w.upTo(w.end) + ellipsis
	}
	return w.upTo(w.end)
}

// measure returns the cells before a span that starts in the window, and the cells that it covers there.
func (w window) measure(span source.Span) (indent, length int) {
	indent = cells(w.upTo(int(span.Start)))
	return indent, max(1, cells(w.upTo(int(span.End)))-indent)
}

func displayed(code string) string { return printable.Escape(strings.ReplaceAll(code, "\t", tab)) }

// cells returns the width of text in a terminal.
func cells(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
