package syntax

import (
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func (l *lowerer) block(n node) *ir.Block {
	if n.exists() && n.blocks[n.nodes[n.index].first] != nil {
		return l.piecewise(n.blocks[n.nodes[n.index].first])
	}
	b := &ir.Block{Node: n.place()}
	for child := range n.children() {
		b.Stmts = l.appendStmt(b.Stmts, child)
	}
	return b
}

// appendStmt puts a label beside its statement, where a goto can find it.
func (l *lowerer) appendStmt(stmts []ir.Stmt, n node) []ir.Stmt {
	for n.kind() == "labeled_statement" && n.firstToken().Text != parallelMarker {
		stmts = append(stmts, &ir.Label{Node: n.field("label").place(), Name: n.firstToken().Text})
		n = n.lastChild()
	}
	if s := l.stmt(n); s != nil {
		stmts = append(stmts, s)
	}
	return stmts
}

var jumps = map[string]ir.JumpKind{
	"break_statement": ir.Break, "continue_statement": ir.Continue, "goto_statement": ir.Goto, "throw_statement": ir.Throw,
}

// stmt returns nil for a statement without effect.
func (l *lowerer) stmt(n node) ir.Stmt {
	at := n.place()
	switch kind := n.kind(); kind {
	case "compound_statement":
		return l.block(n)
	case "expression_statement":
		if x := n.firstChild(); x.exists() {
			return &ir.ExprStmt{Node: at, X: l.expr(x)}
		}
	case "declaration":
		return &ir.Declare{Node: at, Vars: l.variables(n)}
	case "type_definition":
		if vars := l.variables(n); len(vars) > 0 {
			return &ir.Alias{Node: at, Name: vars[0].Name, Type: vars[0].Type}
		}
	case "alias_declaration":
		return &ir.Alias{Node: at, Name: n.field("name").firstToken().Text, Type: l.descriptor(n.field("type"))}
	case "if_statement":
		s := &ir.If{Node: at, Then: l.stmt(n.field("consequence")), Else: l.stmt(n.field("alternative").firstChild())}
		s.Init, s.Cond = l.condition(n.field("condition"))
		return s
	case "while_statement":
		return l.whileLoop(n)
	case "do_statement":
		return &ir.Loop{Node: at, Cond: l.expr(n.field("condition")), Body: l.stmt(n.field("body")), BodyFirst: true}
	case "for_statement":
		return &ir.Loop{
			Node: at, Init: l.stmtOrExpr(n.field("initializer")), Cond: l.optional(n.field("condition")),
			Step: l.optional(n.field("update")), Body: l.stmt(n.field("body")),
		}
	case "for_range_loop":
		v := &ir.Var{Node: n.field("declarator").place(), Type: l.baseType(n)}
		l.declarator(v, n.field("declarator"))
		return &ir.RangeLoop{Node: at, Var: v, Over: l.expr(n.field("right")), Body: l.stmt(n.field("body"))}
	case "switch_statement":
		return l.switchStmt(n)
	case "return_statement", "co_return_statement":
		return &ir.Return{Node: at, X: l.optional(n.firstChild())}
	case "break_statement", "continue_statement", "goto_statement", "throw_statement":
		return &ir.Jump{Node: at, Kind: jumps[kind], Label: n.field("label").firstToken().Text}
	case "labeled_statement":
		if n.firstToken().Text == parallelMarker {
			return &ir.Block{Node: at, Stmts: l.appendStmt(nil, n.lastChild()), Parallel: true}
		}
		return &ir.Block{Node: at, Stmts: l.appendStmt(nil, n)}
	case "try_statement":
		// A path that throws ends there, so the handlers are never entered.
		return l.stmt(n.field("body"))
	case "attributed_statement", "init_statement":
		return l.stmt(n.lastChild())
	case "case_statement":
		return &ir.Block{Node: at, Stmts: l.caseBody(n)}
	case "":
		if n.exists() {
			return &ir.ExprStmt{Node: at, X: l.lost(n)}
		}
	}
	return nil
}

func (l *lowerer) stmtOrExpr(n node) ir.Stmt {
	if !n.exists() || n.kind() == "declaration" {
		return l.stmt(n)
	}
	return &ir.ExprStmt{Node: n.place(), X: l.expr(n)}
}

func (l *lowerer) condition(clause node) (ir.Stmt, ir.Expr) {
	init, value := l.stmt(clause.field("initializer")), clause.field("value")
	if value.kind() != "declaration" {
		return init, l.expr(value)
	}
	vars := l.variables(value)
	if len(vars) == 0 {
		return init, &ir.Opaque{Node: value.place()}
	}
	return &ir.Declare{Node: value.place(), Vars: vars}, &ir.Name{Node: value.place(), Segment: ir.Segment{Name: vars[0].Name}}
}

func (l *lowerer) whileLoop(n node) ir.Stmt {
	loop := &ir.Loop{Node: n.place(), Body: l.stmt(n.field("body"))}
	declaration, cond := l.condition(n.field("condition"))
	if declaration == nil {
		loop.Cond = cond
		return loop
	}
	leave := &ir.Jump{Node: loop.Node, Kind: ir.Break}
	loop.Body = &ir.If{Node: loop.Node, Init: declaration, Cond: cond, Then: loop.Body, Else: leave}
	return loop
}

func (l *lowerer) switchStmt(n node) ir.Stmt {
	s := &ir.Switch{Node: n.place()}
	s.Init, s.On = l.condition(n.field("condition"))
	for c := range n.field("body").children() {
		if c.kind() == "case_statement" {
			s.Cases = append(s.Cases, ir.Case{Value: l.optional(c.field("value")), Stmts: l.caseBody(c)})
		} else if last := len(s.Cases) - 1; last >= 0 {
			s.Cases[last].Stmts = l.appendStmt(s.Cases[last].Stmts, c)
		}
	}
	return s
}

func (l *lowerer) caseBody(n node) []ir.Stmt {
	var stmts []ir.Stmt
	for child := range n.children() {
		if child.fieldName() != "value" {
			stmts = l.appendStmt(stmts, child)
		}
	}
	return stmts
}
