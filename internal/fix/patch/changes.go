package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/base/source"
)

var (
	errChanged = errors.New("changed since it was read")
	errLossy   = errors.New("has bytes that are not valid in its encoding and would be lost")
)

// Change is one file as it was analysed, and the contents that it should have.
type Change struct {
	Read  *source.File
	Fixed []byte
}

// Changes is the outcome of any number of rounds of edits, by path.
type Changes map[string]Change

// Apply adds a round of edits, which were made against the outcome so far, and returns the contents that it changes.
func (c Changes) Apply(edits Edits) (map[string][]byte, error) {
	contents, err := edits.Apply()
	for path, fixed := range contents {
		change, seen := c[path]
		if !seen {
			change.Read = edits[path][0].Span.File
		}
		c[path] = Change{change.Read, fixed}
	}
	return contents, err
}

// Diff returns a unified diff with paths from dir. It has each file's own bytes, so that it applies, except for UTF-16.
func (c Changes) Diff(dir string) string {
	var diff strings.Builder
	for _, path := range slices.Sorted(maps.Keys(c)) {
		read, fixed := c[path].Read, c[path].Fixed
		old, err := read.Encoding.Encode(read.Text)
		if err != nil || bytes.IndexByte(old, 0) >= 0 {
			old = read.Text
			fixed, _ = source.Decode(fixed)
		}
		relative, _ := filepath.Rel(dir, path) // there is none on another drive
		name := filepath.ToSlash(cmp.Or(relative, path))
		diff.WriteString(udiff.Unified(header("a/"+name), header("b/"+name), string(old), string(fixed)))
	}
	return diff.String()
}

// header writes a path as git does, so that both git and patch find where it ends.
func header(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }) && !strings.HasSuffix(path, " ") {
		if strings.Contains(path, " ") {
			path += "\t"
		}
		return path
	}
	quoted := `"`
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			quoted += `\` + string(c)
		case c < ' ' || c >= 0x7f:
			quoted += fmt.Sprintf(`\%03o`, c)
		default:
			quoted += string(c)
		}
	}
	return quoted + `"`
}

// Save replaces the files, and returns those that it changed, also after an error.
// A fix may rest on any of them, so if one has changed since it was read, none is written.
func (c Changes) Save() (changed []string, err error) {
	contents := map[string][]byte{}
	var refusals []error
	for _, path := range slices.Sorted(maps.Keys(c)) {
		contents[path], refusals = c[path].Fixed, append(refusals, c[path].verify())
	}
	if err := errors.Join(refusals...); err != nil {
		return nil, err
	}
	return savedfile.ReplaceAll(contents)
}

func (c Change) verify() error {
	saved, err := savedfile.Read(c.Read.Path)
	if err != nil {
		return err
	}
	if text, encoding := source.Decode(saved); encoding != c.Read.Encoding || !bytes.Equal(text, c.Read.Text) {
		return savedfile.Describe(c.Read.Path, errChanged)
	}
	if again, err := c.Read.Encoding.Encode(c.Read.Text); err != nil || !bytes.Equal(again, saved) {
		return savedfile.Describe(c.Read.Path, errLossy)
	}
	return nil
}
