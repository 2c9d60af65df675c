// Package buildconfig chooses the one configuration in which a project is read: that of its CUDA release build.
// The evidence, strongest first, is flags and settings, a compilation database, build files, and which arms hold GPU code.
package buildconfig

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/driver/buildfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// Project is the evidence that does not change while sources are edited.
type Project struct {
	Root    string
	Dialect *index.Dialect
	Stated  func(path string) preprocess.Flags // by flags, settings and the database

	builds map[BackEnd]*buildfile.Tree
}

// NewProject takes the sorted paths of the build files.
func NewProject(root string, dialect *index.Dialect, stated func(path string) preprocess.Flags, buildFiles []string) *Project {
	p := &Project{Root: root, Dialect: dialect, Stated: stated, builds: map[BackEnd]*buildfile.Tree{}}
	for _, backEnd := range []BackEnd{CUDA, HIP} {
		p.builds[backEnd] = buildfile.NewTree(buildFiles, backEnd.wants, savedfile.Read)
	}
	return p
}

func (b BackEnd) wants(option string) buildfile.Truth {
	switch role := b.RoleOf(option); {
	case strings.Contains(option, "FLAGS"):
	case role == ThisBackEnd, option == "UNIX", option == "LINUX":
		return buildfile.Yes
	case role.excluded():
		return buildfile.No
	}
	return buildfile.Maybe
}

// Config is the choice for one version of a project's sources. Its parts are chosen when a file in them is first read,
// from the whole project's evidence, so a file gets the same macros alone as with the rest. It is safe for concurrent use.
type Config struct {
	*Project
	files    []*sketch.File
	verdicts []verdict
	programs map[string]bool // the folders with a main in or below them
	byFolder map[string][]int
	children map[string][]string // of the folders with sources or build files in or below them
	built    map[string]bool     // the folders with a build file

	parts    parallel.Memo[string, *Choice]
	variants parallel.Memo[int, *Choice]
	lexed    []func() []lexedArm
}

// Choose starts the choice for a project's files, which are sorted by path.
func (p *Project) Choose(files []*sketch.File) *Config {
	c := &Config{Project: p, files: files, programs: map[string]bool{}, byFolder: map[string][]int{}, children: map[string][]string{}, built: map[string]bool{}}
	listed := map[string]bool{p.Root: true}
	list := func(dir string) {
		for ; !listed[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			listed[dir], c.children[filepath.Dir(dir)] = true, append(c.children[filepath.Dir(dir)], dir)
		}
	}
	for i, f := range files {
		dir := c.folderOf(f.Path)
		c.byFolder[dir] = append(c.byFolder[dir], i)
		for list(dir); f.Program && !c.programs[dir]; dir = filepath.Dir(dir) {
			c.programs[dir] = true
		}
		c.lexed = append(c.lexed, sync.OnceValue(func() []lexedArm { return lexArms(f) }))
	}
	for _, dir := range p.builds[CUDA].Folders() {
		c.built[dir] = true
		list(dir)
	}
	c.rank()
	return c
}

// folderOf puts a file that a link leads to, outside the project, in its root.
func (c *Config) folderOf(path string) string {
	if discover.Under(c.Root, path) {
		return filepath.Dir(path)
	}
	return c.Root
}

// Standing says whether a file is for the chosen back end and platform.
func (c *Config) Standing(file int) index.Standing { return c.verdicts[file].standing }

// Flags returns the stated flags of a file with what is assumed.
func (c *Config) Flags(file int, includes index.Includes) preprocess.Flags {
	flags := c.Stated(c.files[file].Path)
	// Projects tell their builds to compile such a file as CUDA, whatever its extension.
	flags.CUDA = flags.CUDA || slices.ContainsFunc(c.files[file].Arms, func(a sketch.Arm) bool { return a.Kernels > 0 && !a.StandsIn })
	if flags.Complete && c.partOf(file, includes).BackEnd == CUDA {
		return flags
	}
	choice := c.choiceFor(file, includes)
	if choice.BackEnd == HIP {
		flags.Macros = slices.Concat(hipMacros, flags.Macros)
	}
	if flags.Complete {
		return flags
	}
	flags.Assumed = choice.values
	stated := slices.ContainsFunc(flags.Macros, func(m preprocess.MacroFlag) bool { return m.Name == perThreadMacro })
	flags.PerThreadStream = flags.PerThreadStream || choice.PerThread != "" && !stated
	return flags
}

// Choice is the configuration of a project, or of a program in it that is built by itself.
type Choice struct {
	Path      string // the folder, or a program's one file
	BackEnd   BackEnd
	Macros    []Assumption // sorted; those that some #if there tests
	PerThread string       // the build file that asks for per-thread default streams, or ""
	Skips     []finding.Skip

	values    map[name.ID]int64
	reasons   map[name.ID]Assumption
	definable map[name.ID]buildfile.Definition
	shared    name.Set // the macros that a file other than a program tests
}

// Assumption is a macro that is taken to be set, with the evidence.
type Assumption struct {
	Name     string
	Value    int64
	Evidence Evidence
	Path     string // of the build file, or of the source with the arm; empty for ByName
}

// Evidence is why a macro is assumed.
type Evidence uint8

// The kinds of evidence.
const (
	ByBuild Evidence = iota // a build file defines it by default
	ByName                  // it selects the back end or the platform
	ByCode                  // GPU code would go unread without it
)

// startsBuild reports whether a folder is built by itself. One without a program is a library of the folder above.
func (c *Config) startsBuild(dir string) bool {
	return dir == c.Root || c.programs[dir] && c.built[dir] && c.builds[CUDA].In(dir).Standalone
}

func (c *Config) partOf(file int, includes index.Includes) *Choice {
	return c.partAround(c.folderOf(c.files[file].Path), includes)
}

func (c *Config) partAround(dir string, includes index.Includes) *Choice {
	for !c.startsBuild(dir) {
		dir = filepath.Dir(dir)
	}
	return c.parts.Get(dir, func() *Choice {
		outer := &Choice{BackEnd: CUDA}
		if dir != c.Root {
			outer = c.partAround(filepath.Dir(dir), includes)
		}
		return c.choosePart(dir, outer, includes)
	})
}

// choiceFor lets a program decide for itself the macros that only programs test, as in a folder of examples.
func (c *Config) choiceFor(file int, includes index.Includes) *Choice {
	part := c.partOf(file, includes)
	if f := c.files[file]; !f.Program || len(f.Arms) == 1 {
		return part
	}
	return c.variants.Get(file, func() *Choice { return c.chooseVariant(file, part, includes) })
}
