package discover

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is a glob in the manner of .gitignore: without a slash it matches a name at any depth,
// with one it matches a path from its folder, and with a final slash it matches only folders.
type Pattern struct {
	Text string // as it was written

	dir         string
	glob        string
	anchored    bool
	foldersOnly bool
	literal     bool
	generated   bool // it stands for what a build writes, and so not for what git tracks
}

// NewPattern compiles a glob for the paths under dir.
func NewPattern(dir, text string) (Pattern, error) {
	p := Pattern{Text: text, dir: dir}
	p.glob, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(p.glob, "/")
	p.glob = strings.TrimPrefix(strings.TrimPrefix(p.glob, "./"), "/")
	if p.glob == "." {
		p.glob, p.foldersOnly = "*", false
	}
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*" // what is inside, not the folder itself
	}
	p.literal = !strings.ContainsAny(p.glob, `*?[{\`)
	if p.glob == "" || !doublestar.ValidatePattern(p.glob) {
		return p, fmt.Errorf("%q is not a valid glob", text)
	}
	return p, nil
}

// matches tests one entry, given by its slash-separated path from the pattern's folder.
func (p *Pattern) matches(relative string, isDir bool) bool {
	if p.foldersOnly && !isDir {
		return false
	}
	if !p.anchored {
		relative = relative[strings.LastIndexByte(relative, '/')+1:]
	}
	if p.literal {
		return p.glob == relative
	}
	return doublestar.MatchUnvalidated(p.glob, relative)
}

// Covers reports whether the pattern matches an absolute path or a folder above it.
func (p *Pattern) Covers(absolute string, isDir bool) bool {
	relative, ok := Within(p.dir, absolute)
	for ; ok && relative != "" && relative != "."; relative, isDir = path.Dir(relative), true {
		if p.matches(relative, isDir) {
			return true
		}
	}
	return false
}

// Patterns is a list of which any one may match.
type Patterns []Pattern

// Covering returns the first pattern that covers an absolute path, or nil.
func (ps Patterns) Covering(absolute string, isDir bool) *Pattern {
	if i := slices.IndexFunc(ps, func(p Pattern) bool { return p.Covers(absolute, isDir) }); i >= 0 {
		return &ps[i]
	}
	return nil
}

// BuildFolders matches what tools generate or download. Walks take only tracked files from these, and
// those are the project's own unless a tool chose the folder's name.
func BuildFolders(root string) Patterns {
	patterns := folders(root, "build", "cmake-build-*")
	for i := range patterns {
		patterns[i].generated = true
	}
	return append(patterns, folders(root, "CMakeFiles", "_deps", "node_modules", "site-packages")...)
}

// VendoredFolders matches other people's code, which is context but is not reported on.
func VendoredFolders(root string) Patterns {
	return folders(root, "third_party", "third-party", "thirdparty", "3rdparty", "3rd_party", "vendor", "extern", "external")
}

func folders(root string, names ...string) Patterns {
	patterns := make(Patterns, len(names))
	for i, name := range names {
		patterns[i], _ = NewPattern(root, name+"/") // the names above are valid
	}
	return patterns
}
