package discover

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Excluding returns the first pattern that excludes a path, or nil. A build folder's name does not exclude what git tracks.
func (t *Tree) Excluding(patterns Patterns, path string, isDir bool) *Pattern {
	for i := range patterns {
		if p := &patterns[i]; p.Covers(path, isDir) && (!p.generated || !t.tracks(path)) {
			return p
		}
	}
	return nil
}

// tracks reports whether git tracks a file, or any in a folder. Git is asked once for each checkout, and only when it matters.
func (t *Tree) tracks(path string) bool {
	top := GitRoot(filepath.Dir(path))
	if top == "" {
		return false
	}
	files, asked := t.tracked[top]
	if !asked {
		var err error
		if files, err = trackedFiles(top); err != nil {
			t.skip(top, fmt.Errorf("tracked sources in build folders or under ignore patterns are not read, since git cannot list them: %w", err), false)
		}
		t.tracked[top] = files
	}
	name, _ := Within(top, path)
	_, isFile := slices.BinarySearch(files, name)
	i, _ := slices.BinarySearch(files, name+"/")
	return isFile || i < len(files) && strings.HasPrefix(files[i], name+"/")
}

// checkoutVariables are set by git for its hooks, and would send it to another checkout than the one asked about.
var checkoutVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// trackedFiles returns sorted paths from the top, with forward slashes.
func trackedFiles(top string) ([]string, error) {
	// .git is a folder with an index, or in a worktree or submodule a file that names one. Anything else only marks a root.
	link, _ := os.ReadFile(filepath.Join(top, gitName))
	if index, _ := os.Stat(filepath.Join(top, gitName, "index")); index == nil && !bytes.HasPrefix(link, []byte("gitdir:")) {
		return nil, nil
	}
	// The monitor is a program that the checkout's own settings can name.
	git := exec.Command("git", "-c", "core.fsmonitor=", "ls-files", "-z")
	git.Dir = top
	git.Env = slices.DeleteFunc(append(git.Environ(), "GIT_NO_LAZY_FETCH=1"), func(setting string) bool {
		variable, _, _ := strings.Cut(setting, "=")
		return slices.Contains(checkoutVariables, variable)
	})
	listing, err := git.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return nil, errors.New(string(first))
	}
	return slices.Sorted(strings.SplitSeq(string(listing), "\x00")), err
}

const looksBuilt = "its name is a build folder's, so sources in it are read only if git tracks them, or with --no-default-excludes"

// noteUntracked tells of a folder that is pruned for its name alone, although it looks as if people write sources in it.
func (t *Tree) noteUntracked(dir string, rules ignoreRules) {
	entries, _ := os.ReadDir(dir) // what cannot be listed shows no source
	rules = rules.with(dir, filepath.Join(dir, gitignoreName))
	configured := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "CMakeCache.txt" || e.Name() == "build.ninja" })
	unread := func(e fs.DirEntry) bool {
		path := filepath.Join(dir, e.Name())
		return IsSource(path) && !rules.ignores(path, false) && !t.tracks(path)
	}
	guessed := slices.ContainsFunc(t.prune, func(p Pattern) bool { return p.generated && p.matches(filepath.Base(dir), true) })
	if guessed && !configured && slices.ContainsFunc(entries, unread) {
		t.guesses = append(t.guesses, finding.Skip{Path: dir, Reason: looksBuilt})
	}
}
