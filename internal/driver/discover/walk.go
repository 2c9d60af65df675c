package discover

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/buildfile"
)

// Tree is what walks have found. All its paths are absolute, with symbolic links resolved.
type Tree struct {
	files   map[string]bool
	builds  map[string]bool
	unread  map[string]bool
	visited map[string]scope
	tracked map[string][]string // by checkout
	links   []link
	roots   []string
	skips   []finding.Skip
	guesses []finding.Skip // the folders that were taken for a build's, but may not be
	prune   Patterns
}

// scope is how much of a folder is read.
type scope uint8

const (
	onlyTracked scope = iota + 1 // for one that is ignored or pruned
	notIgnored
)

// link is a symbolic link to a source file or a folder.
type link struct {
	path, target string
	isDir        bool
}

// NewTree returns an empty tree whose walks take only what git tracks from the folders that prune matches.
func NewTree(prune Patterns) *Tree {
	return &Tree{
		files: map[string]bool{}, builds: map[string]bool{}, unread: map[string]bool{},
		visited: map[string]scope{}, tracked: map[string][]string{}, prune: prune,
	}
}

// Add adds one file, whatever its extension.
func (t *Tree) Add(file string) { t.files[file] = true }

// Files returns the source files, sorted.
func (t *Tree) Files() []string { return slices.Sorted(maps.Keys(t.files)) }

// BuildFiles returns the build files and the templates of headers, sorted.
func (t *Tree) BuildFiles() []string { return slices.Sorted(maps.Keys(t.builds)) }

// Roots returns the folders that mark a project.
func (t *Tree) Roots() []string { return t.roots }

// Walk adds the sources under dir, even if git ignores dir itself. No folder is read twice, which ends loops of links.
func (t *Tree) Walk(dir string) {
	next := len(t.links)
	t.walk(dir, inheritedRules(dir), notIgnored)
	// Links come last, so that a folder in the tree is read under the ignore rules of its real place.
	for ; next < len(t.links); next++ {
		if l := t.links[next]; l.isDir {
			t.walk(l.target, nil, notIgnored)
		} else {
			t.Add(l.target)
		}
	}
}

func (t *Tree) walk(dir string, rules ignoreRules, read scope) {
	if t.visited[dir] >= read {
		return
	}
	t.visited[dir] = read
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.skip(dir, err, true)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if has(gitName) {
		rules, read = checkoutRules(dir), notIgnored
	}
	if has(gitName) || has(ConfigName) {
		t.roots = append(t.roots, dir)
	}
	if has(gitignoreName) {
		rules = rules.with(dir, filepath.Join(dir, gitignoreName))
	}
	for _, entry := range entries {
		name, isLink := entry.Name(), entry.Type()&fs.ModeSymlink != 0
		isBuild := entry.Type().IsRegular() && buildfile.Is(name)
		if name == gitName || !entry.IsDir() && !isLink && !isBuild && !IsCode(name) {
			continue
		}
		path, inner := filepath.Join(dir, name), read
		switch {
		case rules.ignores(path, entry.IsDir()):
			inner = onlyTracked
		case read == notIgnored && entry.IsDir() && t.prunes(path):
			inner = onlyTracked
			t.noteUntracked(path, rules)
		}
		if inner == onlyTracked && !t.tracks(path) {
			continue
		}
		if isBuild {
			t.builds[path] = true
		}
		switch {
		case isLink:
			t.addLink(path, rules)
		case entry.IsDir():
			t.walk(path, rules, inner)
		case !IsCode(name):
		case !entry.Type().IsRegular():
			t.skip(path, savedfile.ErrNotRegular, false)
		case IsSource(name):
			t.Add(path)
		default:
			t.unread[path] = true
		}
	}
}

func (t *Tree) prunes(dir string) bool {
	return slices.ContainsFunc(t.prune, func(p Pattern) bool { return p.matches(filepath.Base(dir), true) })
}

func (t *Tree) addLink(path string, rules ignoreRules) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		// A link to a folder above itself would only bring in the project's neighbours.
		if target := Resolve(path); !Under(target, path) && !t.prunes(path) && !rules.ignores(path, true) {
			t.links = append(t.links, link{path, target, true})
		}
	case !IsSource(path):
	case err != nil:
		t.skip(path, fmt.Errorf("broken symbolic link: %w", savedfile.Cause(err)), false)
	case !info.Mode().IsRegular():
		t.skip(path, savedfile.ErrNotRegular, false)
	default:
		t.links = append(t.links, link{path, Resolve(path), false})
	}
}

func (t *Tree) skip(path string, err error, fault bool) {
	t.skips = append(t.skips, finding.Skip{Path: path, Reason: savedfile.Cause(err).Error(), Fault: fault})
}

// Contents is the part of a tree that one folder leads to.
type Contents struct {
	Files   []string       // sorted
	Unread  []string       // GPU code of other kinds
	Roots   []string       // the folders that mark a project of their own, outer ones first
	Skips   []finding.Skip // what could not be read
	Guesses []finding.Skip // the folders that were taken for a build's, but may not be
}

// Under returns what is under a walked folder, or linked from there by a link that is not excluded.
func (t *Tree) Under(dir string, excluded Patterns) Contents {
	tops := map[string]bool{dir: true}
	reached := func(path string) bool {
		for !tops[path] {
			parent := filepath.Dir(path)
			if parent == path {
				return false
			}
			path = parent
		}
		return true
	}
	for before := 0; before != len(tops); {
		before = len(tops)
		for _, l := range t.links {
			if reached(l.path) && t.Excluding(excluded, l.path, l.isDir) == nil {
				tops[l.target] = true
			}
		}
	}
	return Contents{
		Files:   slices.DeleteFunc(t.Files(), func(path string) bool { return !reached(path) }),
		Unread:  slices.DeleteFunc(slices.Sorted(maps.Keys(t.unread)), func(path string) bool { return !reached(path) }),
		Roots:   slices.DeleteFunc(slices.Clone(t.roots), func(path string) bool { return !reached(path) }),
		Guesses: slices.DeleteFunc(slices.Clone(t.guesses), func(s finding.Skip) bool { return s.Path == dir || !reached(s.Path) }),
		Skips:   slices.DeleteFunc(slices.Clone(t.skips), func(s finding.Skip) bool { return !reached(s.Path) && !Under(s.Path, dir) }),
	}
}
