// Package patch applies edits to texts in memory, and shows or saves the outcome.
package patch

import (
	"cmp"
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Edits holds edits that do not overlap, by path and in order. Insertions at one place keep the order in which they came.
type Edits map[string][]finding.Edit

// Add adds the edits of one fix.
func (e Edits) Add(edits []finding.Edit) {
	for _, edit := range edits {
		path := edit.Span.File.Path
		e[path] = slices.Insert(e[path], sort.Search(len(e[path]), func(i int) bool { return compare(e[path][i], edit) > 0 }), edit)
	}
}

func compare(a, b finding.Edit) int {
	return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
}

// Touches reports whether any of the edits overlaps or adjoins one that has been added.
func (e Edits) Touches(edits []finding.Edit) bool {
	return slices.ContainsFunc(edits, func(a finding.Edit) bool {
		added := e[a.Span.File.Path]
		next := sort.Search(len(added), func(i int) bool { return added[i].Span.End >= a.Span.Start })
		return next < len(added) && added[next].Span.Start <= a.Span.End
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
