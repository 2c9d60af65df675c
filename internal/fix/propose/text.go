package propose

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/reach"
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
	f, file := &function{code: code, decl: p.texts.Project.Holder(p.unit, code)}, p.texts.open(code.File)
	// The device has no such calls as a fix writes.
	if f.decl.Decl != nil && !f.decl.Has(skeleton.Device) && seesRuntime(file, code.End) {
		f.body = file.Body(f.decl.Body, code.Body.Start)
	}
	if f.body != nil {
		f.checks = f.body.Checks()
	}
	p.functions[code] = f
	return f
}

// queuesNothing reports whether a stretch of a function's text is shown to leave the device alone.
func (p *proposer) queuesNothing(frame *graph.Frame, start, end int32) bool {
	return p.reach.In(frame.Code, start, end) == reach.HostOnly
}

// seesRuntime reports whether the runtime's calls are known to be declared at an offset of a file.
func seesRuntime(file *rewrite.File, offset int32) bool {
	return file.UsesRuntime(offset) || slices.Contains([]string{".cu", ".cuh", ".hip"}, strings.ToLower(filepath.Ext(file.Path)))
}
