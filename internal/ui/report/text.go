package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// Text shows each finding with excerpts of the source.
func Text(r *lint.Result, palette Palette) (Document, error) {
	p := printer{Palette: palette, dir: r.Dir}
	for i := range r.Findings {
		p.finding(&r.Findings[i].Finding)
	}
	return Document{Text: p.Bytes()}, nil
}

// printer writes text for a terminal. Whatever comes from a file or a path is escaped first.
type printer struct {
	bytes.Buffer
	Palette
	dir    string
	gutter int // the width of the current finding's line numbers
}

// mark is a place to underline.
type mark struct {
	finding.Place
	underline string
	style     style
}

func (p *printer) path(absolute string) string {
	return printable.Escape(discover.Relative(p.dir, absolute))
}

func (p *printer) position(span source.Span) string {
	at := span.File.Position(int(span.Start))
	return fmt.Sprintf("%s:%d:%d", p.path(span.File.Path), at.Line, at.Column)
}

func (p *printer) finding(f *finding.Finding) {
	fmt.Fprintf(p, "%s %s %s [%s]\n", p.paint(bold, p.position(f.At.Span)+":"), p.paint(levelStyles[f.Level], f.Level.String()+":"),
		p.paint(bold, printable.Escape(f.Message)), f.Rule)
	marks := []mark{{f.At, "^", levelStyles[f.Level]}}
	for _, related := range f.Related {
		if related.Span.Valid() {
			marks = append(marks, mark{related, "-", blue})
		}
	}
	previews := previewFix(f.Fix)
	lastLine := 0
	for _, m := range marks {
		lastLine = max(lastLine, m.Span.Line())
	}
	for _, preview := range previews {
		lastLine = max(lastLine, preview.line+max(len(preview.removed), len(preview.added)))
	}
	p.gutter = 1 + len(strconv.Itoa(lastLine))

	p.excerpts(marks)
	p.callPath(f.Path, marks)
	for _, note := range f.Notes {
		p.footer("note", note)
	}
	p.footer("help", f.Remedy)
	if f.Fix != nil {
		p.footer("fix", f.Fix.Title)
		p.previews(previews, f.At.Span.File)
	}
	p.WriteByte('\n')
}

// row writes one line: the gutter with a line number or none, a separator, and the rest.
func (p *printer) row(number int, separator, rest string) {
	label := ""
	if number > 0 {
		label = strconv.Itoa(number)
	}
	p.WriteString(strings.TrimRight(p.paint(blue, fmt.Sprintf("%*s %s", p.gutter, label, separator))+" "+rest, " ") + "\n")
}

func (p *printer) footer(kind, text string) {
	if text != "" {
		p.row(0, "=", p.paint(bold, kind+":")+" "+printable.Escape(text))
	}
}

// excerpts shows the marks file by file, starting with the finding's own.
func (p *printer) excerpts(marks []mark) {
	var paths []string
	byPath := map[string][]mark{}
	for _, m := range marks {
		path := m.Span.File.Path
		if byPath[path] == nil {
			paths = append(paths, path)
		}
		byPath[path] = append(byPath[path], m)
	}
	for i, path := range paths {
		marks := byPath[path]
		slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
		if i > 0 {
			p.heading(p.position(marks[0].Span))
		}
		p.row(0, "|", "")
		p.excerpt(marks)
		p.row(0, "|", "")
	}
}

func (p *printer) heading(text string) {
	fmt.Fprintf(p, "%*s%s %s\n", p.gutter, "", p.paint(blue, "-->"), text)
}

// excerpt shows the sorted marks of one file. A single line between two is shown, and more become dots.
func (p *printer) excerpt(marks []mark) {
	file := marks[0].Span.File
	var shown window
	for _, m := range marks {
		line := m.Span.Line()
		switch {
		case shown.line > 0 && line == shown.line+2:
			p.row(line-1, "|", newWindow(file, line-1, file.LineStart(line-1)).text())
		case shown.line > 0 && line > shown.line+2:
			p.WriteString(p.paint(blue, fmt.Sprintf("%*s", p.gutter+1, "...")) + "\n")
		}
		if next := newWindow(file, line, int(m.Span.Start)); next != shown {
			shown = next
			p.row(line, "|", shown.text())
		}
		indent, length := shown.measure(m.Span)
		p.row(0, "|", strings.Repeat(" ", indent)+p.paint(m.style, strings.TrimSpace(strings.Repeat(m.underline, length)+" "+printable.Escape(m.Label))))
	}
}

// callPath lists the steps, unless the excerpts have shown them all.
func (p *printer) callPath(steps []finding.Place, marks []mark) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step finding.Place) bool { return !step.Span.Valid() })
	unmarked := func(step finding.Place) bool {
		return !slices.ContainsFunc(marks, func(m mark) bool { return m.Span.File == step.Span.File && m.Span.Line() == step.Span.Line() })
	}
	if !slices.ContainsFunc(steps, unmarked) {
		return
	}
	p.row(0, "=", p.paint(bold, "path:"))
	for i, step := range steps {
		fmt.Fprintf(p, "%*s%d. %s (%s)\n", p.gutter+5, "", i+1, printable.Escape(step.Label), p.position(step.Span))
	}
}
