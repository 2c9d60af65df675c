package lint

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// Paths that neither git nor a configuration puts in a project are one project together. Only their own
// folders are read, since the one above them all may be the user's home or the whole disk.

// unmarkedFolders returns the outermost folders of such paths.
func (r *resolver) unmarkedFolders() []string {
	var dirs []string
	for _, name := range r.Paths {
		dir := r.absolute(name)
		isDir, unusable := r.probe(dir)
		if !isDir {
			dir = filepath.Dir(dir)
		}
		if name != "" && unusable == nil {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	var outermost []string
	for _, dir := range slices.Compact(dirs) {
		if discover.Root(dir) == "" && !slices.ContainsFunc(outermost, func(outer string) bool { return discover.Under(outer, dir) }) {
			outermost = append(outermost, dir)
		}
	}
	return outermost
}

// rootOf returns the folder that is read as context for a named one.
func (r *resolver) rootOf(dir string) string {
	if root := discover.Root(dir); root != "" {
		return root
	}
	if i := slices.IndexFunc(r.unmarked, func(outer string) bool { return discover.Under(outer, dir) }); i >= 0 {
		return r.unmarked[i]
	}
	return dir
}

// joinUnmarked replaces the drafts of the unmarked folders by one. Excludes still start at each folder.
func (r *resolver) joinUnmarked() {
	if len(r.unmarked) < 2 {
		return
	}
	joined := &draft{root: r.unmarked[0], tree: discover.NewTree(nil), targets: map[string]bool{}}
	var excludes discover.Patterns
	for _, dir := range r.unmarked {
		for !discover.Under(joined.root, dir) && joined.root != filepath.Dir(joined.root) {
			joined.root = filepath.Dir(joined.root)
		}
		if part := r.drafts[dir]; part != nil {
			delete(r.drafts, dir)
			joined.parts, excludes = append(joined.parts, part), append(excludes, part.settings.Exclude...)
			maps.Copy(joined.targets, part.targets)
		}
	}
	joined.settings = config.Combine(joined.root, config.Settings{}, r.Settings)
	joined.settings.Exclude = excludes
	r.drafts[joined.root] = joined
}

// list returns the files of one kind that are context, sorted.
func (d *draft) list(of func(*discover.Tree) []string) []string {
	if d.parts == nil {
		return of(d.tree)
	}
	var files []string
	for _, part := range d.parts {
		files = append(files, part.list(of)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}
