package discover

import (
	"path/filepath"
	"slices"
	"strings"
)

// unreadExtensions are those of GPU code that cudalint cannot read: HIP, MUSA and CUDA Fortran.
var unreadExtensions = []string{".hip", ".mu", ".muh", ".cuf"}

// templateExtensions follow a source's own, as in kernel.cu.in, where a build makes the source from a template.
var templateExtensions = []string{".in", ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template", ".mako"}

// IsUnread reports whether a name is that of code which is counted, but not analysed.
func IsUnread(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains(templateExtensions, extension) {
		return IsSource(name[:len(name)-len(filepath.Ext(name))])
	}
	return slices.Contains(unreadExtensions, extension) && !IsSource(name)
}

// IsCode reports whether a name is that of a source, or of code that is not analysed.
func IsCode(name string) bool { return IsSource(name) || IsUnread(name) }
