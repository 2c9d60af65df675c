// Package discover finds a project's root and its source files.
package discover

import (
	"os"
	"path/filepath"
	"strings"
)

// ConfigName is the name of the configuration file, which also marks a project's root.
const ConfigName = ".cudalint.toml"

const gitName = ".git"

// Root returns the nearest folder at or above dir that has a configuration or is a git checkout, or "".
func Root(dir string) string { return nearestWith(dir, ConfigName, gitName) }

// GitRoot returns the nearest git checkout at or above dir, or "".
func GitRoot(dir string) string { return nearestWith(dir, gitName) }

func nearestWith(dir string, names ...string) string {
	for {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Under reports whether path is dir or lies below it. Both are absolute and clean.
func Under(dir, path string) bool {
	_, ok := Within(dir, path)
	return ok
}

// Within returns path relative to dir with forward slashes, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	switch {
	case !ok:
		return "", false
	case rest == "" || strings.HasSuffix(dir, string(filepath.Separator)):
		return filepath.ToSlash(rest), true
	}
	return filepath.ToSlash(rest[1:]), rest[0] == filepath.Separator
}

// Absolute returns path, which is relative to dir unless it is absolute, in its clean form.
func Absolute(dir, path string) string {
	switch volume := filepath.VolumeName(path); {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case path != "" && os.IsPathSeparator(path[0]): // on Windows, \src starts at the top of dir's drive
		return filepath.Join(filepath.VolumeName(dir), path)
	case volume != "" && strings.EqualFold(volume, filepath.VolumeName(dir)): // and C:src at the drive's working folder
		return filepath.Join(dir, path[len(volume):])
	}
	return filepath.Join(dir, path)
}

// Resolve follows the symbolic links in an absolute path, as far as the path exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Resolve(dir), filepath.Base(path))
	}
	return path
}

// Relative returns path as seen from dir, or unchanged where there is no such path, as on another drive.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		return relative
	}
	return path
}
