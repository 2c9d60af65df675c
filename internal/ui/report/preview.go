package report

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// preview is the lines that a fix changes in one place.
type preview struct {
	file           *source.File
	line           int
	removed, added []string
}

// previewFix shows edits that touch the same lines as one change.
func previewFix(fix *finding.Fix) []preview {
	if fix == nil {
		return nil
	}
	edits := slices.SortedStableFunc(slices.Values(fix.Edits), func(a, b finding.Edit) int { return a.Span.Compare(b.Span) })
	var previews []preview
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Span.File == edits[0].Span.File && edits[n].Span.Line() <= endLine(edits[n-1].Span) {
			n++
		}
		previews = append(previews, newPreview(edits[:n]))
		edits = edits[n:]
	}
	return previews
}

func endLine(span source.Span) int { return span.File.LineOf(int(span.End)) }

func newPreview(edits []finding.Edit) preview {
	first, last := edits[0].Span, edits[len(edits)-1].Span
	file := first.File
	start, end := newWindow(file, first.Line(), int(first.Start)).start, newWindow(file, endLine(last), int(last.End)).end
	var edited strings.Builder
	at := start
	for _, edit := range edits {
		edited.Write(file.Text[at:max(at, int(edit.Span.Start))])
		edited.WriteString(edit.Text)
		at = max(at, int(edit.Span.End))
	}
	end = max(at, end)
	edited.Write(file.Text[at:end])

	p := preview{file: file, line: first.Line(), removed: splitLines(string(file.Text[start:end])), added: splitLines(edited.String())}
	for len(p.removed) > 0 && len(p.added) > 0 && p.removed[0] == p.added[0] {
		p.line, p.removed, p.added = p.line+1, p.removed[1:], p.added[1:]
	}
	for len(p.removed) > 0 && len(p.added) > 0 && p.removed[len(p.removed)-1] == p.added[len(p.added)-1] {
		p.removed, p.added = p.removed[:len(p.removed)-1], p.added[:len(p.added)-1]
	}
	return p
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func splitLines(text string) []string { return strings.Split(lineEnds.Replace(text), "\n") }

func (p *printer) previews(previews []preview, file *source.File) {
	for _, preview := range previews {
		if preview.file.Path != file.Path {
			file = preview.file
			p.heading(p.path(file.Path))
		}
		for i, line := range preview.removed {
			p.row(preview.line+i, "-", p.paint(red, displayed(line)))
		}
		for i, line := range preview.added {
			p.row(preview.line+i, "+", p.paint(green, displayed(line)))
		}
	}
}
