package index

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/preprocess"
)

// systemHeaders are never taken for a project's file of the same name in some other folder.
var systemHeaders = func() map[string]bool {
	set := map[string]bool{}
	for header := range strings.FieldsSeq(`assert.h complex.h ctype.h errno.h float.h limits.h malloc.h math.h memory.h
		signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h sys/time.h sys/types.h
		windows.h omp.h mpi.h`) {
		set[header] = true
	}
	return set
}()

// loader gives the preprocessor its files.
type loader struct{ *Project }

func (l loader) Resolve(from string, include preprocess.Include, dirs []string) *preprocess.File {
	if c := l.resolve(from, include, dirs, l.contentAt); c != nil {
		return c.load()
	}
	return nil
}

// resolve looks beside the includer and in the include path, then for the nearest path that ends alike in any letter case.
func (p *Project) resolve(from string, include preprocess.Include, dirs []string, at func(string) *content) *content {
	relative := filepath.FromSlash(include.Name)
	if filepath.IsAbs(relative) {
		if c := at(filepath.Clean(relative)); c != nil {
			return c
		}
	}
	if !include.Angled {
		if c := at(filepath.Join(filepath.Dir(from), relative)); c != nil {
			return c
		}
	}
	for _, dir := range dirs {
		if c := at(filepath.Join(dir, relative)); c != nil {
			return c
		}
	}
	suffix := strings.ToLower(path.Clean(include.Name))
	for strings.HasPrefix(suffix, "../") {
		suffix = suffix[len("../"):]
	}
	if systemHeaders[suffix] || slices.Contains(p.options.Dialect.SystemHeaders, suffix) || path.Ext(suffix) == "" {
		return nil
	}
	var best *file
	ending := filepath.FromSlash("/" + suffix)
	matches := func(f *file) bool {
		return f.path != from && len(f.includedAs) >= len(ending) && strings.EqualFold(f.includedAs[len(f.includedAs)-len(ending):], ending)
	}
	named := p.byBase[path.Base(suffix)]
	found := closest(from, named, func(f *file) bool { return f.standing != Lost && matches(f) })
	if len(found) == 0 {
		found = closest(from, named, matches)
	}
	for _, f := range found {
		if best == nil || f.fitsBetter(best, from) {
			best = f
		}
	}
	if best == nil {
		return nil
	}
	return best.content
}

// fitsBetter reports whether f, rather than other, is the header of their name that a file means.
func (f *file) fitsBetter(other *file, from string) bool {
	return cmp.Or(
		distance(from, f.path)-distance(from, other.path),
		int(other.standing-f.standing),
		flag(f.includedAs != f.path)-flag(other.includedAs != other.path),
	) < 0
}

func (p *Project) listedAt(path string) *content {
	if f := p.byPath[path]; f != nil {
		return f.content
	}
	return nil
}

// contentAt also finds files that discovery did not list, such as those with unusual extensions or behind links.
func (p *Project) contentAt(path string) *content {
	if c := p.listedAt(path); c != nil {
		return c
	} else if c := p.modelAt(path); c != nil {
		return c
	}
	return p.unlisted.Get(path, func() *content {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		if real, err := filepath.EvalSymlinks(path); err == nil && real != path {
			return p.contentAt(real)
		}
		return &content{path: path, dialect: p.options.Dialect}
	})
}
