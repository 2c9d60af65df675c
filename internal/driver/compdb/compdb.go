// Package compdb reads compile_commands.json. It only reads the commands; it never runs them.
package compdb

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

const fileName = "compile_commands.json"

// Database says how translation units are compiled. The zero value knows none.
type Database struct {
	Path  string
	Units map[string]preprocess.Flags // by absolute path, with links resolved
	Skips []finding.Skip              // options files that could not be read
}

type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

// Find returns the database in root or in a build folder near it, or "". Of several it takes the least deep, then one in
// a folder named build, then the first by name.
func Find(root string) string {
	if path := filepath.Join(root, fileName); exists(path) {
		return path
	}
	// Any folder of the root may be a build's. Below those, only the ones in build/, out/ and their like are searched.
	for dirs, depth := subfolders(root), 1; len(dirs) > 0 && depth <= deepestBuild; depth++ {
		var deeper []string
		for _, dir := range dirs {
			if path := filepath.Join(dir, fileName); exists(path) {
				return path
			}
			for _, inner := range subfolders(dir) {
				if buildFolder.MatchString(filepath.Base(dir)) || depth == 1 && buildFolder.MatchString(filepath.Base(inner)) {
					deeper = append(deeper, inner)
				}
			}
		}
		dirs = deeper
	}
	return ""
}

// deepestBuild reaches out/build/PRESET and cpp/build/release.
const deepestBuild = 3

var buildFolder = regexp.MustCompile(`(?i)^[._]?(cmake-)?(builds?|out)([-_.].*)?$`)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// subfolders leaves out the projects that are nested in this one, whose databases are their own.
func subfolders(dir string) (dirs []string) {
	entries, _ := os.ReadDir(dir) // the walk for sources reports a folder that cannot be read
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.Type().IsRegular(), entry.Name() == ".git", exists(filepath.Join(path, ".git")), exists(filepath.Join(path, discover.ConfigName)):
		case entry.Name() == "build":
			dirs = slices.Insert(dirs, 0, path)
		default:
			dirs = append(dirs, path)
		}
	}
	return dirs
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
	database, err := parse(path, saved, savedfile.Read)
	database.Path = path
	return database, err
}

// parse keeps the first entry of a file that has several.
func parse(path string, saved []byte, read func(string) ([]byte, error)) (Database, error) {
	var entries []entry
	if err := savedfile.DecodeJSON(path, saved, &entries); err != nil {
		return Database{}, err
	}
	l := loader{read: read, resolved: map[string]string{}, optionsFiles: map[string][]string{}}
	units, buildsCUDA := map[string]preprocess.Flags{}, false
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
		buildsCUDA = buildsCUDA || units[file].CUDA || slices.Contains([]string{".cu", ".hip"}, strings.ToLower(filepath.Ext(file)))
	}
	// The database of a build without CUDA says little about one with it.
	for file, flags := range units {
		flags.Complete = buildsCUDA
		units[file] = flags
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
