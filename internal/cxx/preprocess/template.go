package preprocess

import (
	"path/filepath"
	"regexp"
	"strings"
)

var (
	templateName = regexp.MustCompile(`^(.+?)(?:(\.(?:h|hh|hpp|hxx|cuh))\.(?:in|cmake|cmakein|cmake\.in|meson)|\.in(\.(?:h|hh|hpp|hxx|cuh)))$`)
	placeholder  = regexp.MustCompile(`@\w+@|\$\{\w+\}`)
)

// Generated returns the header that a build makes from a template such as config.h.in, or "" for any other file.
// A template is read in place of its header, less the directives that the build fills in.
func Generated(path string) string {
	dir, base := filepath.Split(path)
	if !strings.Contains(base, ".in") && !strings.Contains(base, ".cmake") && !strings.HasSuffix(base, ".meson") {
		return "" // most files, without the cost of a match
	}
	if parts := templateName.FindStringSubmatch(base); parts != nil {
		return dir + parts[1] + parts[2] + parts[3]
	}
	return ""
}

// HasPlaceholder reports whether a template's text holds something that the build fills in.
func HasPlaceholder(text []byte) bool { return placeholder.Match(text) }

// isFilledIn reports whether the build decides what a template's directive says. Autoconf writes those as #undef.
func (d *directive) isFilledIn(text []byte) bool {
	return d.kind == undefDirective || d.kind == defineDirective && HasPlaceholder(text[d.Start:d.End])
}
