package propose

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
)

// Texts is a project's code as it is written. It lexes each file once, and is safe for concurrent use.
type Texts struct {
	Project *index.Project
	files   parallel.Memo[*source.File, *rewrite.File]
}

func (t *Texts) open(file *source.File) *rewrite.File {
	return t.files.Get(file, func() *rewrite.File { return rewrite.Open(file) })
}

// function is the text of a function or lambda.
type function struct {
	code   *ir.Function
	decl   index.Found        // for a lambda, the function around it
	body   *rewrite.Statement // nil if it cannot be edited
	checks []rewrite.Check    // of its runtime calls
}

func (p *proposer) file(frame *graph.Frame) *rewrite.File { return p.texts.open(frame.Code.File) }

// body returns a function's statements, or nil if they cannot be edited.
func (p *proposer) body(frame *graph.Frame) *rewrite.Statement { return p.function(frame.Code).body }

func (p *proposer) function(code *ir.Function) *function {
	if f := p.functions[code]; f != nil {
		return f
	}
	f, file := &function{code: code, decl: p.declarationOf(code)}, p.texts.open(code.File)
	if f.decl.Decl != nil && seesRuntime(file, code.End) {
		f.body = file.Body(f.decl.Body, code.Body.Start)
	}
	if f.body != nil {
		f.checks = f.body.Checks()
	}
	p.functions[code] = f
	return f
}

// declarationOf finds the function that holds some code, as the root's unit expands it if that has it.
func (p *proposer) declarationOf(code *ir.Function) index.Found {
	in := func(unit *index.Unit, pieces []*index.Piece) index.Found {
		for _, piece := range pieces {
			if piece.File != code.File {
				continue
			}
			for _, d := range piece.Decls {
				if d.Kind == skeleton.Function && d.Span().Contains(code.Body.In(code.File)) {
					return index.Found{Decl: d, Unit: unit}
				}
			}
		}
		return index.Found{}
	}
	if code.Body == nil {
		return index.Found{}
	}
	if found := in(p.unit, p.unit.Pieces()); found.Decl != nil {
		return found
	}
	home := p.texts.Project.Home(code.File.Path)
	return in(home.Unit, home.Pieces)
}

// seesRuntime reports whether the runtime's calls are known to be declared at an offset of a file.
func seesRuntime(file *rewrite.File, offset int32) bool {
	return file.UsesRuntime(offset) || slices.Contains([]string{".cu", ".cuh"}, strings.ToLower(filepath.Ext(file.Path)))
}
