package index

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Dialect is all that the index is told about the platform that the code is written for.
type Dialect struct {
	preprocess.Toolchain
	Marks            func(word []byte) sketch.Marks
	Provides         func(function string) bool // whether the platform or the standard library has such a function
	DeviceExtensions []string                   // of the files that matter whatever they name
	StreamSetters    []string                   // the calls that give a library's handle its stream
	SystemHeaders    []string                   // never taken for a project's file of the same name in some other folder
}

// Standing says how a file fares against others that do its job on another back end or platform.
type Standing int8

// The standings.
const (
	Lost      Standing = iota - 1 // the build leaves it out
	Neutral                       // nothing is known
	Preferred                     // it is for the chosen back end
)

// Includes gives, for each include in the sketch of a file, the number of the file that it names, or -1.
type Includes func(file int) []int32

// Build is the one way in which a project is taken to be compiled. Files are numbered as their sketches were given.
type Build interface {
	Standing(file int) Standing
	// Flags adds what is assumed to the flags that are stated for a file.
	Flags(file int, includes Includes) preprocess.Flags
}

// Build returns what Options.Choose chose, with the includes that its methods need.
func (p *Project) Build() (Build, Includes) {
	return p.build, func(file int) []int32 { return p.files[file].included }
}

// chooseBuild keeps the build of an earlier version of the project, which may be nil, if no sketch has changed.
func (p *Project) chooseBuild(earlier *Project) {
	if earlier != nil && slices.EqualFunc(p.files, earlier.files, func(a, b *file) bool { return a.sketch.Equal(b.sketch) }) {
		p.build = earlier.build
	} else {
		p.build = p.options.Choose(p.sketches())
	}
	for i, f := range p.files {
		f.standing = p.build.Standing(i)
	}
}

func (p *Project) sketches() []*sketch.File {
	sketches := make([]*sketch.File, len(p.files))
	for i, f := range p.files {
		sketches[i] = f.sketch
	}
	return sketches
}

// preprocess reads a file for its unit, or with a nil unit, in the device pass.
func (p *Project) preprocess(f *file, unit *Unit) *preprocess.Unit {
	flags := p.flagsOf(f, unit == nil)
	text := p.preprocessor.Unit(loader{p}, f.load(), flags)
	if p.options.Revisable {
		p.readings.add(reading{f, flags, text, unit})
	}
	return text
}

func (p *Project) flagsOf(f *file, devicePass bool) preprocess.Flags {
	build, includes := p.Build()
	flags := build.Flags(f.number, includes)
	flags.DevicePass, flags.ForcedIncludes = devicePass, withModels(f, flags.ForcedIncludes)
	return flags
}

func (p *Project) pieceOf(text *preprocess.Piece) *Piece {
	c := p.contentAt(text.File.Path)
	return c.pieces.Get(text, func() *Piece { return newPiece(text, c) })
}

// OnDevice returns a function as the device pass reads it. Its names still resolve in f.Unit.
func (f Found) OnDevice() *Decl {
	if !f.Unit.testsPass || !f.mayDependOnMacros() {
		return f.Decl
	}
	for _, text := range f.Unit.main.device().Pieces {
		if text.File != f.File {
			continue
		}
		for _, d := range f.Unit.project.pieceOf(text).byName[f.Name] {
			if d.Place() == f.Place() && d.Kind == f.Kind && sameWords(d.Params, f.Params) {
				if sameWords(d.Body, f.Body) {
					return f.Decl
				}
				return d
			}
		}
	}
	return f.Decl
}

// mayDependOnMacros spares most units their second pass.
func (d *Decl) mayDependOnMacros() bool {
	span := d.Span()
	return slices.Contains(d.File.Text[span.Start:span.End], '#') || slices.ContainsFunc(d.Body, func(t token.Token) bool { return t.Flags&token.FromMacro != 0 })
}

func sameWords(a, b []token.Token) bool {
	return slices.EqualFunc(a, b, func(x, y token.Token) bool { return x.Text == y.Text })
}

// withoutStandIns drops each definition that another file, which the build prefers, gives too. They cannot be linked together.
func (p *Project) withoutStandIns(found []Found) []Found {
	rank := func(f Found) int {
		defining := p.byPath[f.File.Path]
		return int(defining.standing)*2 + flag(defining.signals)
	}
	return slices.DeleteFunc(slices.Clone(found), func(f Found) bool {
		return slices.ContainsFunc(found, func(other Found) bool { return rank(other) > rank(f) && sameFunction(f.Decl, other.Decl) })
	})
}

func sameFunction(a, b *Decl) bool {
	if !slices.Equal(a.Scope, b.Scope) || a.Role != b.Role || len(a.Template)+len(b.Template) > 0 ||
		!sameWords(a.Specialization, b.Specialization) || !sameWords(a.OwnerArguments, b.OwnerArguments) {
		return false
	}
	return slices.EqualFunc(token.SplitCommas(a.Params), token.SplitCommas(b.Params), func(x, y []token.Token) bool {
		// A stub often leaves its parameters unnamed.
		return sameWords(x, y) || sameWords(unnamed(x), y) || sameWords(x, unnamed(y))
	})
}

func unnamed(parameter []token.Token) []token.Token {
	if last := len(parameter) - 1; last > 0 && parameter[last].Kind == token.Ident {
		return parameter[:last]
	}
	return parameter
}

func (d *Dialect) signals(id name.ID) bool { return d.Marks([]byte(id.String()))&sketch.Call != 0 }
