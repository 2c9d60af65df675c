// Package index finds a project's definitions and callers, reading and parsing no more than it is asked about.
package index

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Options describes a project. Paths are absolute and clean.
type Options struct {
	Files   []string // sorted
	Version cudaapi.Version
	Flags   func(path string) preprocess.Flags // may be nil
	Overlay map[string][]byte
	Modeled name.Set // the functions that the configuration describes, which count as CUDA calls
}

// Project is a set of source files. It is safe for concurrent use.
type Project struct {
	options      Options
	preprocessor *preprocess.Preprocessor
	files        []*file
	byPath       map[string]*file
	byBase       map[string][]*file // by file name in lower case
	definers     map[wordHash][]*file
	unlisted     *parallel.Memo[string, *content]
	mentions     mentions
	subclasses   parallel.Memo[*Decl, []Found]
	units        atomic.Int64
}

// Open scans the files.
func Open(options Options) *Project {
	contents := make([]*content, len(options.Files))
	parallel.Each(options.Files, func(i int, path string) { contents[i] = newContent(path, options.Overlay[path]) })
	return link(options, contents, &parallel.Memo[string, *content]{}, &preprocess.Preprocessor{Version: options.Version})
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
		contents = append(contents, newContent(path, text))
	}
	slices.SortFunc(contents, func(a, b *content) int { return strings.Compare(a.path, b.path) })
	return link(p.options, contents, p.unlisted, p.preprocessor)
}

func link(options Options, contents []*content, unlisted *parallel.Memo[string, *content], preprocessor *preprocess.Preprocessor) *Project {
	p := &Project{
		options: options, preprocessor: preprocessor, unlisted: unlisted,
		byPath: map[string]*file{}, byBase: map[string][]*file{}, definers: map[wordHash][]*file{},
	}
	for i, c := range contents {
		f := &file{content: c, number: i}
		f.closure = sync.OnceValue(func() map[*file]bool { return closureOf(f) })
		f.unit = sync.OnceValue(func() *Unit { return p.newUnit(f) })
		f.home = sync.OnceValue(func() Home { return p.findHome(f) })
		base := strings.ToLower(filepath.Base(c.path))
		p.files, p.byPath[c.path], p.byBase[base] = append(p.files, f), f, append(p.byBase[base], f)
		for _, h := range c.defines {
			if list := p.definers[h]; len(list) == 0 || list[len(list)-1] != f {
				p.definers[h] = append(list, f)
			}
		}
	}
	parallel.Each(p.files, func(_ int, f *file) {
		dirs := p.flags(f.path).IncludeDirs
		for _, include := range f.summary.includes {
			if c := p.resolve(f.path, include, dirs, p.listedAt); c != nil {
				f.includes = append(f.includes, p.byPath[c.path])
			}
		}
	})
	for _, f := range p.files {
		for _, included := range f.includes {
			included.includers = append(included.includers, f)
		}
	}
	return p
}

func (p *Project) flags(path string) preprocess.Flags {
	if p.options.Flags == nil {
		return preprocess.Flags{}
	}
	return p.options.Flags(path)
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

// Home returns the file's home, which is empty if the file could not be read.
func (p *Project) Home(path string) Home {
	if f := p.byPath[path]; f != nil {
		return f.home()
	}
	return Home{}
}

// findHome prefers, for a header, a CUDA file of the same name, then any CUDA file, then the nearest includer.
func (p *Project) findHome(f *file) Home {
	if f.skip != nil {
		return Home{}
	}
	host, visited := f, map[*file]bool{f: true}
	for host == f && (!isCompiled(f.path) || len(f.includers) > 0) || !isCompiled(host.path) {
		candidates := slices.DeleteFunc(slices.Clone(host.includers), func(c *file) bool { return visited[c] })
		if len(candidates) == 0 {
			break
		}
		rank := func(c *file) int {
			return flag(stem(c.path) != stem(f.path))*4 + flag(!isCompiled(c.path))*2 + flag(!hasExtension(c.path, ".cu", ".cuh"))
		}
		host = slices.MinFunc(candidates, func(a, b *file) int {
			return cmp.Or(rank(a)-rank(b), distance(f.path, a.path)-distance(f.path, b.path), a.number-b.number)
		})
		visited[host] = true
	}
	home := f.seenFrom(host)
	if len(home.Pieces) == 0 {
		return f.seenFrom(f)
	}
	// A program that its tests include, with its main switched off, is still a program.
	if host != f && isCompiled(f.path) && f.program && !home.definesMain() {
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
