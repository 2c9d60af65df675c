package lint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

var errNoSources = errors.New("no C, C++ or CUDA source in this folder")

// resolver sorts paths into projects.
type resolver struct {
	Options
	drafts   map[string]*draft // by root
	folders  map[string]int    // those added, with how many sources each leads to
	excluded map[string]bool
	unread   map[string]bool
	bases    map[string]bool // the git roots of the paths
	unmarked []string        // the named folders, and those of the named files, that lie in no project
	skips    []finding.Skip
}

// draft is a project whose targets are still being gathered.
type draft struct {
	root     string
	settings *config.Effective
	tree     *discover.Tree
	targets  map[string]bool
	parts    []*draft // if it was joined from folders that nothing marks as a project
}

// excluding returns the pattern that excludes a path, or nil.
func (d *draft) excluding(path string, isDir bool) *discover.Pattern {
	return d.tree.Excluding(d.settings.Exclude, path, isDir)
}

// Resolve finds the projects that the paths belong to, and reads their settings.
// A path that cannot be used is a fault in the result, or an error if that is true of them all.
func Resolve(options Options) (*Plan, error) {
	r := &resolver{Options: options, drafts: map[string]*draft{}, folders: map[string]int{}, excluded: map[string]bool{}, unread: map[string]bool{}, bases: map[string]bool{}}
	r.Overlay = map[string][]byte{}
	for path, text := range options.Overlay {
		r.Overlay[r.absolute(path)] = text
	}
	if len(r.Paths) == 0 {
		r.Paths = []string{"."}
	}
	r.unmarked = r.unmarkedFolders()
	var unusable []error
	for _, name := range r.Paths {
		cause, err := r.addPath(name)
		if err != nil {
			return nil, err
		}
		if cause != nil {
			unusable = append(unusable, savedfile.Describe(name, cause))
			r.skips = append(r.skips, finding.Skip{Path: r.absolute(name), Reason: savedfile.Cause(cause).Error(), Fault: true})
		}
	}
	if len(unusable) == len(r.Paths) {
		return nil, errors.Join(unusable...)
	}
	return r.plan()
}

func (r *resolver) absolute(name string) string {
	return discover.Resolve(discover.Absolute(r.Dir, name))
}

// addPath returns why the path cannot be used, or else an error in its project's settings.
func (r *resolver) addPath(name string) (unusable, err error) {
	if name == "" {
		return errors.New("the path is empty"), nil
	}
	path := r.absolute(name)
	isDir, unusable := r.probe(path)
	if unusable != nil {
		return unusable, nil
	}
	dir := path
	if !isDir {
		dir = filepath.Dir(path)
	}
	r.bases[discover.GitRoot(dir)] = true
	d, err := r.draftAt(r.rootOf(dir))
	if err != nil {
		return nil, err
	}
	if pattern := d.excluding(path, isDir); pattern != nil {
		r.skips = append(r.skips, finding.Skip{Path: path, Reason: fmt.Sprintf("excluded by the pattern `%s`", pattern.Text)})
	}
	if !isDir {
		d.tree.Add(path)
		r.addTarget(d, path)
		return nil, nil
	}
	if err := r.addFolder(d, path); err != nil || r.folders[path] > 0 {
		return nil, err
	}
	return errNoSources, nil
}

// probe checks that a path is a file or folder that can be read.
func (r *resolver) probe(path string) (isDir bool, err error) {
	if _, unsaved := r.Overlay[path]; unsaved {
		return false, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return false, savedfile.ErrNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	return info.IsDir(), file.Close()
}

func (r *resolver) draftAt(root string) (*draft, error) {
	if d := r.drafts[root]; d != nil {
		return d, nil
	}
	file, err := config.Load(root)
	if err != nil {
		return nil, err
	}
	settings := config.Combine(root, file, r.Settings)
	d := &draft{root: root, settings: settings, tree: discover.NewTree(settings.Prune), targets: map[string]bool{}}
	d.tree.Walk(root)
	for path := range r.Overlay {
		if discover.Under(root, path) && discover.IsSource(path) {
			d.tree.Add(path)
		}
	}
	r.drafts[root] = d
	return d, nil
}

// addFolder leaves a nested project to its own settings, as if its files had been named alone.
func (r *resolver) addFolder(d *draft, dir string) error {
	if _, added := r.folders[dir]; added {
		return nil
	}
	d.tree.Walk(dir)
	contents := d.tree.Under(dir, d.settings.Exclude)
	r.folders[dir] = len(contents.Files)
	isExcluded := func(path string) bool { return d.excluding(path, true) != nil }
	var nested []string
	inNested := func(path string) bool {
		return slices.ContainsFunc(nested, func(root string) bool { return discover.Under(root, path) })
	}
	for _, root := range contents.Roots {
		if root == d.root || isExcluded(root) || inNested(root) {
			continue
		}
		nested = append(nested, root)
		inner, err := r.draftAt(root)
		if err == nil {
			err = r.addFolder(inner, root)
		}
		if err != nil {
			return err
		}
	}
	for _, path := range contents.Files {
		if !inNested(path) {
			r.addTarget(d, path)
		}
	}
	for _, path := range contents.Unread {
		if !inNested(path) && d.excluding(path, false) == nil {
			r.unread[path] = true
		}
	}
	for _, skip := range contents.Guesses {
		// Only the default that is in doubt may exclude the folder, and not the user's own pattern or a folder above.
		byDefault := slices.Contains(d.settings.Prune, *cmp.Or(d.settings.Exclude.Covering(skip.Path, true), &discover.Pattern{}))
		if byDefault && !isExcluded(filepath.Dir(skip.Path)) && !inNested(skip.Path) {
			r.skips = append(r.skips, skip)
		}
	}
	for _, skip := range contents.Skips {
		if !isExcluded(skip.Path) && !inNested(skip.Path) {
			r.skips = append(r.skips, skip)
		}
	}
	return nil
}

func (r *resolver) addTarget(d *draft, path string) {
	if d.excluding(path, false) != nil {
		r.excluded[path] = true
	} else {
		d.targets[path] = true
	}
}

func (r *resolver) plan() (*Plan, error) {
	plan := &Plan{dir: r.Dir, base: discover.GitRoot(r.Dir), excluded: len(r.excluded), noFixes: r.NoFixes, rewriting: r.Rewriting}
	plan.folders = slices.Collect(maps.Keys(r.folders))
	for _, d := range r.drafts {
		plan.nestedRoots = append(plan.nestedRoots, d.tree.Roots()...)
	}
	r.joinUnmarked()
	if len(r.bases) == 1 {
		plan.base = slices.Collect(maps.Keys(r.bases))[0]
	}
	plan.base = cmp.Or(plan.base, r.Dir)
	for _, root := range slices.Sorted(maps.Keys(r.drafts)) {
		if d := r.drafts[root]; len(d.targets) > 0 {
			p, err := r.project(d)
			if err != nil {
				return nil, err
			}
			plan.Projects = append(plan.Projects, p)
			maps.DeleteFunc(r.unread, func(path string, _ bool) bool { return d.targets[path] }) // named, and so read
		}
	}
	plan.skips, plan.unread = r.skips, slices.Sorted(maps.Keys(r.unread))
	return plan, r.checkAssumed(plan.Projects)
}
