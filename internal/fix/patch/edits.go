// Package patch applies edits to texts in memory, and shows or saves the outcome.
package patch

import (
	"cmp"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// Edits holds edits that do not overlap, by path and in order. Insertions at one place keep the order in which they came.
type Edits map[string][]finding.Edit

// Add adds the edits of one fix.
func (e Edits) Add(edits []finding.Edit) {
	for _, edit := range edits {
		path := edit.Span.File.Path
		e[path] = append(e[path], edit)
		slices.SortStableFunc(e[path], func(a, b finding.Edit) int {
			return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
		})
	}
}

// Touches reports whether any of the edits overlaps or adjoins one that has been added.
func (e Edits) Touches(edits []finding.Edit) bool {
	return slices.ContainsFunc(edits, func(a finding.Edit) bool {
		return slices.ContainsFunc(e[a.Span.File.Path], func(b finding.Edit) bool {
			return a.Span.Start <= b.Span.End && b.Span.Start <= a.Span.End
		})
	})
}

// Apply returns the new contents of each file, in the encoding that it was saved in.
func (e Edits) Apply() (map[string][]byte, error) {
	contents := map[string][]byte{}
	for path, edits := range e {
		file := edits[0].Span.File
		var text []byte
		var at int32
		for _, edit := range edits {
			text = append(append(text, file.Text[at:edit.Span.Start]...), edit.Text...)
			at = edit.Span.End
		}
		saved, err := file.Encoding.Encode(append(text, file.Text[at:]...))
		if err != nil {
			return nil, err
		}
		contents[path] = saved
	}
	return contents, nil
}

// Moved returns where the start of a span lies after the edits. Replaced text lies at the start of its replacement.
func (e Edits) Moved(span source.Span) int32 {
	var shift int32
	for _, edit := range e[span.File.Path] {
		if span.Start < edit.Span.End {
			return min(span.Start, edit.Span.Start) + shift
		}
		shift += growth(edit)
	}
	return span.Start + shift
}

// Wrote reports whether a span of the edited text holds, or lies in, text that an edit wrote.
func (e Edits) Wrote(span source.Span) bool {
	var shift int32
	for _, edit := range e[span.File.Path] {
		if start := edit.Span.Start + shift; edit.Text != "" && span.Start < start+int32(len(edit.Text)) && start < span.End {
			return true
		}
		shift += growth(edit)
	}
	return false
}

func growth(edit finding.Edit) int32 {
	return int32(len(edit.Text)) - (edit.Span.End - edit.Span.Start)
}
