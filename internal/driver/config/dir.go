package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cudalint/cudalint/internal/driver/discover"
)

// Dir is the absolute folder at which the relative paths of some settings start.
// Backslashes in those are separators, so that one configuration serves every system.
type Dir string

// Path makes a path absolute and resolves its links.
func (dir Dir) Path(text string) (string, error) {
	if text == "" {
		return "", errors.New("the path is empty")
	}
	return discover.Resolve(discover.Absolute(string(dir), strings.ReplaceAll(text, `\`, "/"))), nil
}

// Pattern compiles a glob of a configuration file, in which a leading slash stands for the folder.
func (dir Dir) Pattern(text string) (discover.Pattern, error) {
	return discover.NewPattern(string(dir), strings.ReplaceAll(text, `\`, "/"))
}

// Exclude returns a function that adds a glob of the command line, which may be absolute or lead upwards.
func (dir Dir) Exclude(s *Settings) func(string) error {
	return func(text string) error {
		if !filepath.IsAbs(text) && !strings.HasPrefix(text, "..") {
			s.ExcludeInRoot = append(s.ExcludeInRoot, text)
			return Append(&s.Exclude, dir.Pattern)(text)
		}
		base, glob := doublestar.SplitPattern(filepath.ToSlash(discover.Absolute(string(dir), text)))
		return Append(&s.Exclude, Dir(discover.Resolve(filepath.FromSlash(base))).Pattern)("/" + glob)
	}
}

// Device makes the path of a device profile absolute, and keeps the name of a built-in one.
func (dir Dir) Device(text string) (string, error) {
	path, err := dir.Path(text)
	if info, missing := os.Stat(path); strings.ContainsAny(text, `./\`) || missing == nil && !info.IsDir() {
		return path, err
	}
	return text, err
}
