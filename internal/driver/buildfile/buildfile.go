// Package buildfile finds the macros that a project's build files can define. It only reads them; it never runs them.
package buildfile

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
)

type language uint8

const (
	noLanguage language = iota
	cmakeProject
	cmakeModule
	makeProject
	makeModule
	otherProject // setup.py, Meson, Autoconf and the like, which are only searched for names
	otherModule
	template
)

func languageOf(path string) language {
	base := filepath.Base(path)
	switch base {
	case "CMakeLists.txt":
		return cmakeProject
	case "Makefile", "makefile", "GNUmakefile":
		return makeProject
	case "setup.py", "configure.ac", "SConstruct":
		return otherProject
	case "meson.build", "BUILD", "BUILD.bazel", "Makefile.am", "Makefile.in":
		return otherModule
	}
	if preprocess.Generated(base) != "" {
		return template
	}
	switch filepath.Ext(base) {
	case ".cmake":
		return cmakeModule
	case ".mk":
		return makeModule
	case ".vcxproj":
		return otherProject
	case ".bzl":
		return otherModule
	}
	return noLanguage
}

// Is reports whether a name is that of a build file or of a header's template.
func Is(name string) bool { return languageOf(name) != noLanguage }

// Truth is what is known of a condition.
type Truth int8

// The truths, in an order in which min is "and", max is "or" and minus is "not".
const (
	No Truth = iota - 1
	Maybe
	Yes
)

func truthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Reach says which files get a definition when the wanted build runs.
type Reach uint8

// The reaches.
const (
	Optional  Reach = iota // only under some option, or only one of several targets
	InFolder               // all in the build file's folder and below
	InProject              // whatever uses the library, or includes the generated header
)

// Definition is a macro that a build file can define.
type Definition struct {
	Name  string
	Value string // it holds a ? where only running the build would tell
	Reach Reach
	Path  string // of the build file
}

// PerThreadStream is the name under which a Definition stands for `--default-stream per-thread`.
const PerThreadStream = "--default-stream"

// Folder is what the build files in one folder say.
type Folder struct {
	Definitions []Definition
	Standalone  bool // a build can start here
	Skips       []finding.Skip

	cmake variables
	added map[string]Truth // whether the build enters each folder that add_subdirectory names
}

// Tree is a project's build files, which are read when they are first asked about. It is safe for concurrent use.
type Tree struct {
	wanted   func(option string) Truth
	read     func(path string) ([]byte, error)
	byFolder map[string][]string
	byBase   map[string][]string
	folders  parallel.Memo[string, *Folder]
}

// NewTree takes sorted, absolute paths. wanted says which options the wanted build sets, whatever their defaults.
func NewTree(paths []string, wanted func(option string) Truth, read func(path string) ([]byte, error)) *Tree {
	t := &Tree{wanted: wanted, read: read, byFolder: map[string][]string{}, byBase: map[string][]string{}}
	for _, path := range paths {
		dir, base := filepath.Dir(path), filepath.Base(path)
		t.byFolder[dir], t.byBase[base] = append(t.byFolder[dir], path), append(t.byBase[base], path)
	}
	return t
}

// Folders returns the folders that hold a build file, sorted.
func (t *Tree) Folders() []string { return slices.Sorted(maps.Keys(t.byFolder)) }

// In reads the build files of one folder, and those that they include.
func (t *Tree) In(dir string) *Folder {
	return t.folders.Get(dir, func() *Folder {
		r := reader{Tree: t, Folder: &Folder{cmake: variables{}, added: map[string]Truth{}}, entered: map[string]bool{}, taken: Yes}
		if outer := t.around(dir); outer != nil {
			r.cmake, r.taken = outer.cmake, outer.added[dir]
		}
		// Templates and modules come last, since they use the variables of CMakeLists.txt.
		paths := slices.SortedStableFunc(slices.Values(t.byFolder[dir]), func(a, b string) int {
			return int(truthOf(languageOf(b) == cmakeProject) - truthOf(languageOf(a) == cmakeProject))
		})
		for _, path := range paths {
			r.readFile(path)
		}
		return r.Folder
	})
}

// around returns the nearest folder above dir that has a CMakeLists.txt, or nil.
func (t *Tree) around(dir string) *Folder {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if slices.Contains(t.byFolder[parent], filepath.Join(parent, "CMakeLists.txt")) {
			return t.In(parent)
		}
	}
	return nil
}

// reader gathers one folder's facts.
type reader struct {
	*Tree
	*Folder
	entered map[string]bool
	taken   Truth // whether CMake enters the folder
}

func (r *reader) readFile(path string) {
	switch languageOf(path) {
	case cmakeProject:
		r.cmake = r.readCMake(path, max(r.taken, Maybe))
	case cmakeModule:
		r.readCMake(path, Maybe)
	case makeProject:
		r.Standalone = true
		r.readMake(path, Yes)
	case makeModule:
		r.readMake(path, Maybe)
	case otherProject:
		r.Standalone = true
		r.search(path)
	case otherModule:
		r.search(path)
	case template:
		r.readTemplate(path)
	case noLanguage:
	}
}

// text returns a file's text the first time that it is asked for, which ends loops of includes.
func (r *reader) text(path string) string {
	if r.entered[path] {
		return ""
	}
	r.entered[path] = true
	saved, err := r.read(path)
	if err != nil {
		r.Skips = append(r.Skips, finding.Skip{Path: path, Reason: "build file: " + savedfile.Cause(err).Error()})
	}
	return string(savedfile.Text(saved))
}

// included finds a file by its last name, since the folders before it are mostly variables. The nearest wins.
func (r *reader) included(from, written string) string {
	candidates := r.byBase[written[strings.LastIndexAny(written, "/})")+1:]]
	for dir := filepath.Dir(from); len(candidates) > 0; dir = filepath.Dir(dir) {
		at := slices.IndexFunc(candidates, func(path string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) })
		if at >= 0 || dir == filepath.Dir(dir) {
			return candidates[max(at, 0)]
		}
	}
	return ""
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (r *reader) define(path, text string, reach Reach) {
	name, value, valued := strings.Cut(text, "=")
	switch {
	case !valued, constantTruth(value) == Yes && value[0] > '9':
		value = "1"
	case constantTruth(value) == No:
		value = "0"
	}
	if macroName.MatchString(name) {
		r.Definitions = append(r.Definitions, Definition{name, value, reach, path})
	}
}

// options takes the definitions from a compiler's options.
func (r *reader) options(path string, words []word, reach Reach) {
	for i, w := range words {
		reach, before := w.limit(reach), ""
		if i > 0 {
			before = words[i-1].text
		}
		switch {
		case before == "-D":
			r.define(path, w.text, reach)
		case strings.HasPrefix(w.text, "-D"), strings.HasPrefix(w.text, "/D"):
			r.define(path, w.text[2:], reach)
		case strings.HasSuffix(before+"="+w.text, "-default-stream=per-thread"):
			r.Definitions = append(r.Definitions, Definition{PerThreadStream, "1", reach, path})
		}
	}
}

var namedMacro = regexp.MustCompile(`(?:["'\s]-D|["'\[>;])([A-Z_][A-Z0-9_]*(?:=\d+)?)\b`)

// search takes every name that may be a macro from a file whose language is not followed.
func (r *reader) search(path string) {
	for _, match := range namedMacro.FindAllStringSubmatch(r.text(path), -1) {
		r.define(path, match[1], Optional)
	}
}

var templateLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(cmakedefine01|cmakedefine|mesondefine|define|undef)[ \t]+(\w+)[ \t]*(\S*)`)

func (r *reader) readTemplate(path string) {
	c := cmake{reader: r, path: path, variables: r.cmake}
	for _, match := range templateLine.FindAllStringSubmatch(r.text(path), -1) {
		directive, name, value := match[1], match[2], match[3]
		filled := preprocess.HasPlaceholder([]byte(value))
		if directive == "define" && !filled {
			continue
		}
		set := Maybe
		if directive == "define" {
			set = Yes
		} else if strings.HasPrefix(directive, "cmake") {
			set = c.truth(name)
		}
		if filled {
			known, sure := c.text(atVariable.ReplaceAllString(value, "$${$1}"))
			if value = known; !sure && directive == "define" {
				set = Maybe
			}
		}
		if directive != "define" && (!filled || strings.Contains(value, unknown.text)) && constantTruth(value) != Yes {
			value = "1"
		}
		r.define(path, name+"="+value, word{sure: set == Yes}.limit(InProject))
	}
}

var atVariable = regexp.MustCompile(`@(\w+)@`)
