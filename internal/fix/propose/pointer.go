package propose

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/reach"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// pointerUses is what a function does with a pointer, apart from using the memory.
type pointerUses struct {
	stores   int // of other than null
	releases []source.Span
}

// accountant explains the mentions of one pointer in one function.
type accountant struct {
	*proposer
	pointerUses
	decl      index.Found
	code      *ir.Function
	pointer   *ir.Var
	explained map[*ir.Name]bool
	callers   []*ir.Var // the pointers that were handed down to become this one
}

// usesOf reports whether every mention of a pointer is accounted for: it sets or releases the pointer, uses the memory,
// tests it, or lends it to a function that does no more than use the memory. That must hold for the text of every build.
func (p *proposer) usesOf(decl index.Found, code *ir.Function, pointer *ir.Var, callers ...*ir.Var) (pointerUses, bool) {
	a := accountant{proposer: p, decl: decl, code: code, pointer: pointer, explained: map[*ir.Name]bool{}, callers: append(callers, pointer)}
	if _, null := pointer.Init.(*ir.Int); pointer.Init != nil && !null {
		a.stores++
	}
	accounted, read := true, map[int32]bool{}
	ir.Walk(code.Body, func(tree ir.Tree) bool {
		switch t := tree.(type) {
		case *ir.Name:
			read[t.Start] = true
			accounted = accounted && (t.Name != pointer.Name || a.explained[t] || spell.Local(code, t.Start, t.Name) != pointer)
		case *ir.Member:
			read[t.End-int32(len(t.Name.String()))], a.explained[a.itself(t.X)] = true, true
		case *ir.Sizeof:
			for _, offset := range p.texts.open(code.File).MentionsIn(pointer.Name.String(), t.Start, t.End) {
				read[offset] = true
			}
		case *ir.Var:
			a.declares(t, read)
		case *ir.Lambda:
			accounted = accounted && p.texts.open(code.File).MentionsIn(pointer.Name.String(), t.Start, t.End) == nil
		default:
			a.explain(tree)
		}
		return true
	})
	// What the tree lacks is in an arm of an #if that is not taken, in a handler, or in a macro that drops it.
	unread := slices.ContainsFunc(p.texts.open(code.File).MentionsIn(pointer.Name.String(), code.Body.Start, code.End), func(offset int32) bool { return !read[offset] })
	return a.pointerUses, accounted && !unread
}

// declares marks the name in a declaration as read.
func (a *accountant) declares(v *ir.Var, read map[int32]bool) {
	if mentions := a.texts.open(a.code.File).MentionsIn(v.Name.String(), v.Start, v.End); v.Name == a.pointer.Name && mentions != nil {
		read[mentions[0]] = true
	}
}

// itself returns the mention that an expression is, through any casts, or nil.
func (a *accountant) itself(x ir.Expr) *ir.Name {
	switch t := x.(type) {
	case *ir.Cast:
		return a.itself(t.X)
	case *ir.Name:
		if t.Name == a.pointer.Name && spell.Local(a.code, t.Start, t.Name) == a.pointer {
			return t
		}
	}
	return nil
}

// into returns the mention that an expression is an address from, as h + 1 and &h[1] are from h, or nil.
func (a *accountant) into(x ir.Expr) *ir.Name {
	switch t := x.(type) {
	case *ir.Cast:
		return a.into(t.X)
	case *ir.Binary:
		if t.Op == "+" || t.Op == "-" {
			return a.into(t.X)
		}
	case *ir.Unary:
		if element, ok := t.X.(*ir.Index); ok && t.Op == "&" {
			return a.into(element.X)
		}
	}
	return a.itself(x)
}

// explain marks the mentions that a node uses harmlessly. It sees a node before those below it.
func (a *accountant) explain(tree ir.Tree) {
	allow := func(mentions ...*ir.Name) {
		for _, n := range mentions {
			if _, judged := a.explained[n]; !judged {
				a.explained[n] = true
			}
		}
	}
	switch t := tree.(type) {
	case *ir.Index:
		allow(a.into(t.X))
	case *ir.Unary:
		if n := a.into(t); t.Op == "&" && !a.explained[n] {
			a.explained[n] = false // an element's address goes where it was not lent
		} else if t.Op == "*" || t.Op == "!" {
			allow(a.into(t.X))
		}
	case *ir.Binary:
		if slices.Contains([]ir.Operator{"==", "!=", "&&", "||"}, t.Op) {
			allow(a.into(t.X), a.into(t.Y))
		}
	case *ir.If:
		allow(a.itself(t.Cond))
	case *ir.Conditional:
		allow(a.itself(t.Cond))
	case *ir.Assign:
		if _, null := t.Y.(*ir.Int); a.itself(t.X) != nil && (!null || t.Op != "") {
			a.stores++
		}
		allow(a.itself(t.X))
	case *ir.Delete:
		a.release(t, a.itself(t.X))
	case *ir.Call:
		for i, arg := range t.Args {
			if n := a.into(arg); n != nil && reach.RowOf(t) != nil && reach.RowOf(t).Name == "free" {
				a.release(t, a.itself(arg))
			} else if n != nil && a.borrows(t, i) {
				allow(n)
			}
		}
	}
}

func (a *accountant) release(by ir.Expr, mention *ir.Name) {
	if mention != nil {
		a.releases, a.explained[mention] = append(a.releases, by.Range().In(a.code.File)), true
	}
}

// borrowing lists the effects of calls that neither keep a pointer nor depend on how its memory was allocated.
var borrowing = []cudaapi.Effect{cudaapi.None, cudaapi.HostCall, cudaapi.Copy, cudaapi.Set, cudaapi.Work}

// borrows reports whether a call does no more than use the memory that an argument points to.
func (a *accountant) borrows(call *ir.Call, position int) bool {
	if row := reach.RowOf(call); row != nil {
		return slices.Contains(borrowing, row.Effect)
	}
	callee, named := call.Func.(*ir.Name)
	if !named || spell.Local(a.code, callee.Start, callee.Name) != nil {
		return false
	}
	if callee.Name.String() == "assert" {
		return true
	}
	definitions, complete := reach.Definitions(a.decl.Unit, callee.Name)
	return complete && len(definitions) > 0 && !slices.ContainsFunc(definitions, func(d index.Found) bool {
		code, _ := d.Code()
		if code == nil || d.Role == skeleton.Constructor || position >= len(code.Params) || slices.Contains(a.callers, code.Params[position]) {
			return true
		}
		uses, accounted := a.usesOf(d, code, code.Params[position], a.callers...)
		return !accounted || uses.stores > 0 || len(uses.releases) > 0
	})
}
