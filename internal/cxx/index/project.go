// Package index finds a project's definitions and callers, reading and parsing no more than it is asked about.
package index

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
)

// Options describes a project. Paths are absolute and clean.
type Options struct {
	Files   []string // sorted
	Dialect *Dialect
	Flags   func(path string) preprocess.Flags // what is stated
	Choose  func([]*sketch.File) Build
	Overlay map[string][]byte
	Modeled name.Set // the functions that the configuration describes, which count as CUDA calls
	Models  []*models.Model

	Revisable bool // keep what Revise needs
}

// Project is a set of source files. It is safe for concurrent use.
type Project struct {
	options      Options
	preprocessor *preprocess.Preprocessor
	build        Build
	models       []modelFile
	described    name.Set // the names that the configuration and its models describe
	files        []*file
	byPath       map[string]*file
	byBase       map[string][]*file // by file name in lower case
	definers     map[wordHash][]*file
	unlisted     *parallel.Memo[string, *content]
	mentions     mentions
	linking      linking
	subclasses   parallel.Memo[*Decl, []Found]
	units        atomic.Int64
	readings     readings
	answers      parallel.Memo[question, answer]
}

// Open scans the files.
func Open(options Options) *Project {
	contents := make([]*content, len(options.Files))
	parallel.Each(options.Files, func(i int, path string) { contents[i] = newContent(path, options.Overlay[path], options.Dialect) })
	p := &Project{options: options, preprocessor: &preprocess.Preprocessor{Toolchain: options.Dialect.Toolchain}, unlisted: &parallel.Memo[string, *content]{}}
	p.models, p.described = newModelFiles(options.Models, options.Dialect)
	maps.Copy(p.described, options.Modeled)
	return p.link(contents, nil)
}

// Edited returns the project with other contents for some files; nil means what is saved.
// All that was parsed of the remaining files is shared with p.
func (p *Project) Edited(edits map[string][]byte) *Project {
	var contents []*content
	for _, f := range p.files {
		if _, edited := edits[f.path]; !edited {
			contents = append(contents, f.content)
		}
	}
	for path, text := range edits {
		contents = append(contents, newContent(path, text, p.options.Dialect))
	}
	slices.SortFunc(contents, func(a, b *content) int { return strings.Compare(a.path, b.path) })
	return (&Project{options: p.options, preprocessor: p.preprocessor, unlisted: p.unlisted, models: p.models, described: p.described}).link(contents, p)
}

func (p *Project) link(contents []*content, earlier *Project) *Project {
	p.byPath, p.byBase, p.definers = map[string]*file{}, map[string][]*file{}, map[wordHash][]*file{}
	for i, c := range contents {
		f := &file{content: c, number: i, includedAs: cmp.Or(preprocess.Generated(c.path), c.path)}
		f.closure = sync.OnceValue(func() map[*file]bool { return closureOf(f) })
		f.unit = sync.OnceValue(func() *Unit { return p.newUnit(f) })
		f.device = sync.OnceValue(func() *preprocess.Unit { return p.preprocess(f, nil) })
		f.home = sync.OnceValue(func() Home { return p.findHome(f) })
		f.lodgings = sync.OnceValue(func() []*file { return p.findLodgings(f) })
		base := strings.ToLower(filepath.Base(f.includedAs))
		p.files, p.byPath[c.path], p.byBase[base] = append(p.files, f), f, append(p.byBase[base], f)
	}
	p.chooseBuild(earlier)
	for _, f := range p.files {
		for _, h := range f.defines {
			if list := p.definers[h]; f.standing != Lost && (len(list) == 0 || list[len(list)-1] != f) {
				p.definers[h] = append(list, f)
			}
		}
	}
	parallel.Each(p.files, func(_ int, f *file) {
		flags := p.options.Flags(f.path)
		add := func(from string, include preprocess.Include) int32 {
			c := p.resolve(from, include, flags.IncludeDirs, p.listedAt)
			if c == nil {
				return -1
			}
			f.includes = append(f.includes, p.byPath[c.path])
			return int32(p.byPath[c.path].number)
		}
		for _, forced := range flags.ForcedIncludes {
			add(forced.From(), preprocess.Include{Name: forced.Name})
		}
		for _, include := range f.sketch.Includes {
			f.included = append(f.included, add(f.path, include.Include))
		}
	})
	for _, f := range p.files {
		for _, included := range f.includes {
			if f.standing != Lost {
				included.includers = append(included.includers, f)
			}
		}
	}
	p.findModelUsers()
	return p
}

// Size returns the number of files.
func (p *Project) Size() int { return len(p.files) }

// Skipped says why a file could not be read as source, or returns nil.
func (p *Project) Skipped(path string) *finding.Skip {
	if f := p.byPath[path]; f != nil {
		return f.skip
	}
	return &finding.Skip{Path: path, Reason: "not among the project's files", Fault: true}
}

func closureOf(f *file) map[*file]bool {
	closure := map[*file]bool{f: true}
	for queue := []*file{f}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].includes {
			if !closure[next] {
				closure[next], queue = true, append(queue, next)
			}
		}
	}
	return closure
}

// Home is a file as seen from the one unit in which its own functions are analysed, whoever else includes it.
type Home struct {
	Unit   *Unit
	Pieces []*Piece
}

// Home returns the file's home, which is empty if the file could not be read or is not part of the build.
func (p *Project) Home(path string) Home {
	if f := p.byPath[path]; f != nil {
		return f.home()
	}
	return Home{}
}

// findHome prefers, for a header, a device file of the same name, then any device file, then the nearest includer.
func (p *Project) findHome(f *file) Home {
	if f.skip != nil || f.standing == Lost {
		return Home{}
	}
	host, visited := f, map[*file]bool{f: true}
	for host == f && (!isCompiled(f.path) || len(f.includers) > 0) || !isCompiled(host.path) {
		candidates := slices.DeleteFunc(slices.Clone(host.includers), func(c *file) bool { return visited[c] })
		if len(candidates) == 0 {
			break
		}
		rank := func(c *file) int {
			return flag(stem(c.path) != stem(f.path))*4 + flag(!isCompiled(c.path))*2 + flag(!hasExtension(c.path, p.options.Dialect.DeviceExtensions...))
		}
		host = slices.MinFunc(candidates, func(a, b *file) int {
			return cmp.Or(rank(a)-rank(b), distance(f.path, a.path)-distance(f.path, b.path), a.number-b.number)
		})
		visited[host] = true
	}
	home := f.seenFrom(host)
	if len(home.Pieces) == 0 || home.isReplaced() {
		return f.seenFrom(f)
	}
	// A program that its tests include, with its main switched off, is still a program.
	if host != f && isCompiled(f.path) && f.sketch.Program && !home.definesMain() {
		if own := f.seenFrom(f); own.definesMain() {
			return own
		}
	}
	return home
}

func (f *file) seenFrom(host *file) Home {
	home := Home{Unit: host.unit()}
	for _, piece := range home.Unit.pieces {
		if piece.File.Path == f.path {
			home.Pieces = append(home.Pieces, piece)
		}
	}
	return home
}

func (h Home) definesMain() bool {
	return slices.ContainsFunc(h.Pieces, func(piece *Piece) bool {
		return slices.ContainsFunc(piece.Decls, func(d *Decl) bool { return d.Kind == skeleton.Function && d.Name.String() == "main" })
	})
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
