package preprocess

import (
	"bytes"
	"slices"

	"github.com/cudalint/cudalint/internal/base/source"
)

// Revised lexes another text of the file, which must define, test and include what f does, and be part of no other file's piece.
// It shares f's macros, so that all other files keep their pieces.
func (f *File) Revised(src *source.File) (*File, bool) {
	revised := NewFile(src)
	before, after := f.steering(), revised.steering()
	same := func(a, b *directive) bool {
		return a.nested == b.nested && bytes.Equal(f.Source.Text[a.Start:a.End], src.Text[b.Start:b.End])
	}
	if f.spliced.Load() || !slices.EqualFunc(before, after, same) {
		return nil, false
	}
	for i, d := range after {
		d.macro = before[i].macro
	}
	return revised, true
}

// steering returns the directives that can change what any other text expands to.
func (f *File) steering() (found []*directive) {
	for i := range f.directives {
		if d := &f.directives[i]; d.kind != otherDirective && d.kind != parallelDirective {
			found = append(found, d)
		}
	}
	return found
}
