package patch

import (
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// Layout relates a text to what the edits of some fixes make of it. The nil Layout has no edits.
type Layout map[string][]placed

// placed is an edit, and where its text starts in the edited file.
type placed struct {
	finding.Edit
	fix   int
	start int32
}

func (p placed) end() int32 { return p.start + int32(len(p.Text)) }

// NewLayout places the edits of fixes that do not touch each other.
func NewLayout(fixes []*finding.Fix) Layout {
	l := Layout{}
	for i, fix := range fixes {
		for _, edit := range fix.Edits {
			l[edit.Span.File.Path] = append(l[edit.Span.File.Path], placed{Edit: edit, fix: i})
		}
	}
	for _, edits := range l {
		slices.SortStableFunc(edits, func(a, b placed) int { return compare(a.Edit, b.Edit) })
		var shift int32
		for i := range edits {
			edits[i].start = edits[i].Span.Start + shift
			shift = edits[i].end() - edits[i].Span.End
		}
	}
	return l
}

// Moved returns where the start of a span lies after the edits, and whether the text there is kept.
// Replaced text lies at the start of its replacement.
func (l Layout) Moved(span source.Span) (offset int32, kept bool) {
	edits := l[span.File.Path]
	next := sort.Search(len(edits), func(i int) bool { return edits[i].Span.End > span.Start })
	switch {
	case next < len(edits) && edits[next].Span.Start <= span.Start:
		return edits[next].start, false
	case next > 0:
		return span.Start + edits[next-1].end() - edits[next-1].Span.End, true
	}
	return span.Start, true
}

// Author returns the place among the fixes of one whose text a span of the edited text holds, or lies in.
func (l Layout) Author(span source.Span) (fix int, written bool) {
	if !span.Valid() {
		return 0, false
	}
	edits := l[span.File.Path]
	for _, edit := range edits[sort.Search(len(edits), func(i int) bool { return edits[i].end() > span.Start }):] {
		if edit.start >= span.End {
			break
		}
		if edit.Text != "" {
			return edit.fix, true
		}
	}
	return 0, false
}
