// Package compdb reads compile_commands.json. It only reads the commands; it never runs them.
package compdb

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

const fileName = "compile_commands.json"

// Database says how translation units are compiled. The zero value knows none.
type Database struct {
	Units map[string]preprocess.Flags // by absolute path, with links resolved
	Skips []finding.Skip              // options files that could not be read
}

type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

// Find returns the database in root or its build folder, or "".
func Find(root string) string {
	for _, path := range []string{filepath.Join(root, fileName), filepath.Join(root, "build", fileName)} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// Load reads the database at an absolute path, which may be its folder.
func Load(path string) (Database, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, fileName)
	}
	saved, err := savedfile.Read(path)
	if err != nil {
		return Database{}, err
	}
	return parse(path, saved, savedfile.Read)
}

// parse keeps the first entry of a file that has several.
func parse(path string, saved []byte, read func(string) ([]byte, error)) (Database, error) {
	var entries []entry
	if err := savedfile.DecodeJSON(path, saved, &entries); err != nil {
		return Database{}, err
	}
	l := loader{read: read, resolved: map[string]string{}, optionsFiles: map[string][]string{}}
	units := map[string]preprocess.Flags{}
	for i, e := range entries {
		if len(e.Arguments) == 0 {
			e.Arguments = splitCommand(e.Command)
		}
		if e.File == "" || len(e.Arguments) == 0 {
			return Database{}, fmt.Errorf(`%s: entry %d needs "file", and "command" or "arguments"`, path, i+1)
		}
		dir := l.resolve(filepath.Dir(path), e.Directory)
		file := l.resolve(dir, e.File)
		if _, seen := units[file]; !seen {
			units[file] = l.flags(dir, e.Arguments)
		}
	}
	return Database{Units: units, Skips: l.skips}, nil
}

// loader remembers what it asked the file system, since most entries repeat the same paths.
type loader struct {
	read         func(string) ([]byte, error)
	resolved     map[string]string
	optionsFiles map[string][]string
	skips        []finding.Skip
}

func (l *loader) resolve(dir, path string) string {
	path = discover.Absolute(dir, path)
	if l.resolved[path] == "" {
		l.resolved[path] = discover.Resolve(path)
	}
	return l.resolved[path]
}

func (l *loader) optionsFile(path string) []string {
	arguments, seen := l.optionsFiles[path]
	if !seen {
		saved, err := l.read(path)
		if err != nil {
			l.skips = append(l.skips, finding.Skip{Path: path, Reason: "options file of the compilation database: " + errors.Unwrap(err).Error()})
		}
		arguments = splitCommand(string(savedfile.Text(saved)))
		l.optionsFiles[path] = arguments
	}
	return arguments
}
