package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// mostAfterLabel bounds the statements that are searched for a jump back to a label.
const mostAfterLabel = 64

// gotoLoop returns those of the statements after a label that a goto back to it repeats.
// It returns none if they also break from or continue a loop around them.
func gotoLoop(label *ir.Label, after []ir.Stmt) []ir.Stmt {
	end := 0
	for i, s := range after[:min(len(after), mostAfterLabel)] {
		if _, isLabel := s.(*ir.Label); isLabel || leavesOuterLoop(s) {
			break
		}
		ir.Walk(s, func(t ir.Tree) bool {
			if jump, ok := t.(*ir.Jump); ok && jump.Kind == ir.Goto && jump.Label == label.Name {
				end = i + 1
			}
			return true
		})
	}
	return after[:end]
}

func leavesOuterLoop(s ir.Stmt) (leaves bool) {
	ir.Walk(s, func(t ir.Tree) bool {
		switch t := t.(type) {
		case *ir.Loop, *ir.RangeLoop:
			return false
		case *ir.Jump:
			leaves = leaves || t.Kind == ir.Break || t.Kind == ir.Continue
		}
		return true
	})
	return leaves
}

// repeat runs the statements after a label as an endless loop, which the paths that do not jump back leave.
func (m *Machine) repeat(label *ir.Label, body []ir.Stmt) {
	f := m.Frame
	whole := &ir.Block{Node: ir.Node{Start: label.Start, End: body[len(body)-1].Range().End}, Stmts: body}
	m.runLoop(&LoopRun{
		Node: whole, changed: m.changedBy(whole), bodyFirst: true,
		test: func() test { return test{} },
		step: func() {},
		body: func() {
			m.execAll(body)
			f.breaks, m.Guard = m.gather(f.breaks, f.breakable), cond.False
			m.exec(label)
		},
	})
}
