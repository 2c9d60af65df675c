package summary

import "strings"

// PointsInto reports whether a context may hold a place in a file, as where a caller made the handle that it passes.
func (k Key) PointsInto(path string) bool { return strings.Contains(k.answers, path) }
