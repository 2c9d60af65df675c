package verify

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/fix/patch"
)

// KeepsStructure reports whether each statement of a function that the edits leave is still under the same
// arm of the same branch or loop, and whether they declare no name that its block has already.
func KeepsStructure(old, edited *ir.Function, layout patch.Layout) bool {
	was, now := outlineOf(old), outlineOf(edited)
	remaining := map[position]int{}
	for _, p := range now.positions {
		remaining[p]++
	}
	for _, p := range was.positions {
		start, kept := layout.Moved(ir.Node{Start: p.start}.In(old.File))
		control, controlKept := layout.Moved(ir.Node{Start: p.control}.In(old.File))
		if !kept || !controlKept {
			continue
		}
		moved := position{start, control, p.arm}
		if remaining[moved]--; remaining[moved] < 0 {
			return false
		}
	}
	return now.redeclared <= was.redeclared
}

// position is a statement's place in the control structure. Braces alone make no difference to it.
type position struct {
	start   int32
	control int32 // the start of the innermost branch, loop or function around it
	arm     int
}

type outline struct {
	positions  []position
	redeclared int
}

func outlineOf(code *ir.Function) *outline {
	o := &outline{}
	o.add(code.Body, code.Body.Start, 0)
	return o
}

func (o *outline) add(s ir.Stmt, control int32, arm int) {
	if s == nil {
		return
	}
	start := s.Range().Start
	switch t := s.(type) {
	case *ir.Block:
		if t.Parallel {
			control, arm = start, 0
		}
		o.addAll(t.Stmts, control, arm)
		return
	case *ir.If:
		o.add(t.Then, start, 0)
		o.add(t.Else, start, 1)
	case *ir.Loop:
		o.add(t.Body, start, 0)
	case *ir.RangeLoop:
		o.add(t.Body, start, 0)
	case *ir.Switch:
		for i, c := range t.Cases {
			o.addAll(c.Stmts, start, i)
		}
	default:
		ir.Walk(s, func(tree ir.Tree) bool {
			lambda, found := tree.(*ir.Lambda)
			if found {
				o.add(lambda.Func.Body, lambda.Start, 0)
			}
			return !found
		})
	}
	o.positions = append(o.positions, position{start, control, arm})
}

func (o *outline) addAll(statements []ir.Stmt, control int32, arm int) {
	declared := name.Set{}
	for _, s := range statements {
		o.add(s, control, arm)
		declaration, _ := s.(*ir.Declare)
		if declaration == nil {
			continue
		}
		for _, v := range declaration.Vars {
			if declared[v.Name] {
				o.redeclared++
			}
			declared[v.Name] = true
		}
	}
}
