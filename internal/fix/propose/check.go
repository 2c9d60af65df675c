package propose

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
)

// checked turns calls into statements, in the check macro that the code there uses.
func (p *proposer) checked(at point, calls ...string) []string {
	check := p.checkAt(at)
	statements := make([]string, len(calls))
	for i, call := range calls {
		statements[i] = check.Statement(call)
	}
	return statements
}

// checkAt returns the nearest check that can be used at a point. A function without runtime calls borrows from those above it.
func (p *proposer) checkAt(at point) rewrite.Check {
	own := p.function(at.frame.Code)
	if len(own.checks) > 0 {
		return p.nearestCheck(own, at)
	}
	for _, d := range slices.Backward(own.decl.Piece.Decls) {
		if d.Kind != skeleton.Function || d.Span().Start > at.offset() || !d.RunsOnHost() {
			continue
		}
		if code, _ := d.Code(); code != nil && code != own.code {
			if check := p.nearestCheck(p.function(code), at); check.Name != "" {
				return check
			}
		}
	}
	return rewrite.Check{}
}

func (p *proposer) nearestCheck(from *function, at point) (nearest rewrite.Check) {
	distance := func(c rewrite.Check) int32 {
		return max(c.Use.Span().Start-at.offset(), at.offset()-c.Use.Span().Start)
	}
	checks := slices.DeleteFunc(slices.Clone(from.checks), func(c rewrite.Check) bool { return c.Name == "" })
	slices.SortStableFunc(checks, func(a, b rewrite.Check) int { return int(distance(a) - distance(b)) })
	if i := slices.IndexFunc(checks, func(c rewrite.Check) bool { return p.fits(c, from, at) }); i >= 0 {
		return checks[i]
	}
	return rewrite.Check{}
}

// fits reports whether a check that one function uses would compile at a point, and mean the same there.
func (p *proposer) fits(check rewrite.Check, from *function, at point) bool {
	to, use := p.function(at.frame.Code), check.Use.Span()
	if p.file(at.frame).Redefines(check.Name, min(use.Start, at.offset()), max(use.Start, at.offset())) {
		return false
	}
	for _, t := range check.Use.Expanded() {
		if t.Kind != token.Ident || t.Flags&token.FromMacro == 0 && !t.Is(check.Name) {
			continue
		}
		there := spell.Local(from.code, use.End, t.Text)
		switch {
		case t.Is("return"), t.Is("this"):
			if from != to {
				return false
			}
		case t.Is("goto"), t.Is("break"), t.Is("continue"):
			// Where it leads, and which declarations it passes, is known only after its use, in the same block.
			if from != to || at.next.Parent != check.Use.Parent || at.offset() < use.End {
				return false
			}
		case t.Is("throw"):
			if from != to && to.decl.Role == skeleton.Destructor {
				return false
			}
		case there != nil:
			if there != spell.Local(to.code, at.offset(), t.Text) || use.Contains(there.In(use.File)) {
				return false // it needs a variable that is not in scope, or declares one that would be there twice
			}
		case from.decl.ClassName() != to.decl.ClassName() && isMember(from.decl, t.Text):
			return false
		}
	}
	return true
}

// isMember reports whether a name is declared in the class or namespace of a function.
func isMember(function index.Found, id name.ID) bool {
	return function.ClassName() != 0 && slices.ContainsFunc(function.Unit.Lookup(id), func(d *index.Decl) bool {
		return d.ClassName() == function.ClassName() || d.Class != nil && function.IsMethod()
	})
}
