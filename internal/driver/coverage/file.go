package coverage

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
	"github.com/cudalint/cudalint/internal/driver/outline"
)

// File is a source that is reported on.
type File struct {
	Source  *source.File
	Pieces  []*index.Piece // its text as the build reads it
	BackEnd buildconfig.BackEnd
	Lost    buildconfig.Role // OtherBackEnd or OtherPlatform if the build leaves it out
}

// List returns a file's operations. Those that the build reads have no gap yet, which Judge then decides.
func List(f File) []Operation {
	switch f.Lost {
	case buildconfig.OtherBackEnd:
		return allOf(f.Source, Gap{Cause: OtherBackEnd})
	case buildconfig.OtherPlatform:
		return allOf(f.Source, Gap{Cause: OtherPlatform})
	}
	operations := f.read()
	if MayHold(f.Source.Text) {
		operations = append(operations, f.unread(operations)...)
	}
	slices.SortStableFunc(operations, func(a, b Operation) int { return int(a.At.Start - b.At.Start) })
	return operations
}

// ListUnread returns the operations in a file of a kind that is not analysed.
func ListUnread(file *source.File) []Operation {
	extension := strings.ToLower(filepath.Ext(file.Path))
	if extension == ".mu" || extension == ".muh" {
		return allOf(file, Gap{Cause: OtherBackEnd})
	}
	return allOf(file, Gap{Cause: UnreadFile, Subject: extension})
}

func allOf(file *source.File, gap Gap) []Operation {
	if !MayHold(file.Text) {
		return nil
	}
	operations := File{Source: file, BackEnd: buildconfig.CUDA}.unread(nil)
	for i := range operations {
		operations[i].Gap = gap
	}
	return operations
}

func (f File) operation(w written) Operation {
	return Operation{Class: w.class, At: source.Span{File: f.Source, Start: w.at.Start, End: w.at.End()}, end: w.end}
}

// read returns the operations in the expanded text, one for each place and class. A macro may repeat its argument,
// or dispatch to a hundred instances of one launch, and a file may be included twice.
func (f File) read() []Operation {
	type key struct {
		start int32
		class interp.CallClass
	}
	var operations []Operation
	counted := map[key]bool{}
	for _, piece := range f.Pieces {
		functions := functionsOf(piece)
		for _, w := range operationsIn(piece.Tokens) {
			if counted[key{w.at.Start, w.class}] {
				continue
			}
			counted[key{w.at.Start, w.class}] = true
			o := f.operation(w)
			if o.decl = functions.at(w.at.Start); o.decl != nil {
				o.Function = o.decl.Title()
			}
			switch {
			case strings.HasPrefix(w.at.Text.String(), musa):
				o.Gap.Cause = OtherBackEnd
			case o.decl != nil && !o.decl.RunsOnHost():
				o.Gap.Cause = DeviceCode
			}
			operations = append(operations, o)
		}
	}
	return operations
}

// functions is those of a piece, in order.
type functions []*index.Decl

func functionsOf(piece *index.Piece) functions {
	var found functions
	for _, d := range piece.Decls {
		if d.Kind == skeleton.Function {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b *index.Decl) int { return int(a.Span().End - b.Span().End) })
	return found
}

func (fs functions) at(offset int32) *index.Decl {
	i := sort.Search(len(fs), func(i int) bool { return fs[i].Span().End > offset })
	if i < len(fs) && fs[i].Span().Start <= offset {
		return fs[i]
	}
	return nil
}

// unread returns the operations that are written, but that preprocessing takes away.
func (f File) unread(read []Operation) []Operation {
	stream := token.Lex(f.Source.Text)
	isRead := map[int32]bool{}
	for _, o := range read {
		isRead[o.At.Start] = true
	}
	missing := slices.DeleteFunc(operationsIn(stream.Tokens), func(w written) bool { return isRead[w.at.Start] })
	if len(missing) == 0 {
		return nil
	}
	active := f.activeOffsets()
	anyActive := func(start, end int32) bool {
		i, _ := slices.BinarySearch(active, start)
		return i < len(active) && active[i] < end
	}
	arms := &solver{
		backEnd: f.BackEnd, arms: armsOf(stream.Directives, len(f.Source.Text)), known: map[*arm]need{},
		taken: func(a *arm) bool { return anyActive(a.start, a.end) },
	}
	names := outline.Scan(f.Source)
	var operations []Operation
	for _, w := range missing {
		n, untaken := arms.at(w.at.Start)
		// A name that is still there has been made another's by a macro.
		if n.never || !untaken && anyActive(w.at.Start, w.at.End()) {
			continue
		}
		o := f.operation(w)
		o.Function, o.Gap.Cause = names.FunctionName(w.at.Start), Macro
		switch {
		case !untaken:
			o.Gap.Detail, o.Gap.Line = "the macro around this call drops or renames it", o.At.Line()
		case weights[n.cause] > weights[Macro]:
			o.Gap.Cause = n.cause
		default:
			o.Gap.Subject = strings.Join(n.flags, " ")
		}
		operations = append(operations, o)
	}
	return operations
}

func (f File) activeOffsets() []int32 {
	var offsets []int32
	for _, piece := range f.Pieces {
		for _, t := range piece.Tokens {
			offsets = append(offsets, t.Start)
		}
		for _, use := range piece.Uses {
			offsets = append(offsets, use.Offset)
		}
	}
	slices.Sort(offsets)
	return offsets
}
