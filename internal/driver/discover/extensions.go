package discover

import (
	"path/filepath"
	"slices"
	"strings"
)

var sourceExtensions = []string{
	".cu", ".cuh", ".hu", ".hip", ".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ixx",
	".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".txx",
}

// IsSource reports whether a name has a C, C++, CUDA or HIP extension, in any letter case.
func IsSource(name string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(name)))
}

// unreadExtensions are those of GPU code that cudalint cannot read: MUSA and CUDA Fortran.
var unreadExtensions = []string{".mu", ".muh", ".cuf"}

// templateExtensions follow a source's own, as in kernel.cu.in, where a build makes the source from a template.
var templateExtensions = []string{".in", ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template", ".mako"}

// IsUnread reports whether a name is that of code which is counted, but not analysed.
func IsUnread(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains(templateExtensions, extension) {
		return IsSource(name[:len(name)-len(filepath.Ext(name))])
	}
	return slices.Contains(unreadExtensions, extension)
}

// IsCode reports whether a name is that of a source, or of code that is not analysed.
func IsCode(name string) bool { return IsSource(name) || IsUnread(name) }
