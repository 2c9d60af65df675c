package index

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Holder returns the function whose text holds some code, which for a lambda is the one around it.
// It is as a unit expands it, or else as its own file's does. Its Decl is nil if there is none.
func (p *Project) Holder(unit *Unit, code *ir.Function) Found {
	if code.Body == nil {
		return Found{}
	}
	in := func(unit *Unit, pieces []*Piece) Found {
		for _, piece := range pieces {
			if piece.File != code.File {
				continue
			}
			for _, d := range piece.Decls {
				if d.Kind == skeleton.Function && d.Span().Contains(code.Body.In(code.File)) {
					return Found{d, unit}
				}
			}
		}
		return Found{}
	}
	if found := in(unit, unit.Pieces()); found.Decl != nil {
		return found
	}
	home := p.Home(code.File.Path)
	return in(home.Unit, home.Pieces)
}

// ProgramMentions reports whether a name occurs in the unit, or in a file that shares a header of the project with it.
func (u *Unit) ProgramMentions(id name.ID) bool {
	return u.project.answer(question{topic: "program mentions", unit: u, name: id}, func() bool { return u.programMentions(id) })
}

func (u *Unit) programMentions(id name.ID) bool {
	own := u.main.closure()
	return slices.ContainsFunc(u.project.mentioning(id), func(f *file) bool {
		for included := range f.closure() {
			if own[included] {
				return true
			}
		}
		return false
	})
}
