package ir

import "github.com/cudalint/cudalint/internal/base/name"

// Tree is an expression or a statement.
type Tree interface{ Range() Node }

// Walk visits tree and, where visit returns true, everything below it, in source order.
func Walk(tree Tree, visit func(Tree) bool) {
	if tree == nil || !visit(tree) {
		return
	}
	switch t := tree.(type) {
	case *Unary:
		Walk(t.X, visit)
	case *Binary:
		walkAll(visit, t.X, t.Y)
	case *Assign:
		walkAll(visit, t.X, t.Y)
	case *Conditional:
		walkAll(visit, t.Cond, t.Then, t.Else)
	case *Call:
		Walk(t.Func, visit)
		walkAll(visit, t.Launch...)
		walkAll(visit, t.Args...)
	case *Member:
		Walk(t.X, visit)
	case *Index:
		walkAll(visit, t.X, t.At)
	case *Cast:
		Walk(t.X, visit)
	case *List:
		walkAll(visit, t.Items...)
	case *New:
		Walk(t.Count, visit)
		walkAll(visit, t.Placement...)
		walkAll(visit, t.Args...)
	case *Delete:
		Walk(t.X, visit)
	case *Spread:
		Walk(t.X, visit)
	case *Lambda:
		Walk(t.Func.Body, visit)
	case *Var:
		Walk(t.Init, visit)
		walkAll(visit, t.Args...)
	case *Block:
		walkAll(visit, t.Stmts...)
	case *ExprStmt:
		Walk(t.X, visit)
	case *Declare:
		walkAll(visit, t.Vars...)
	case *If:
		walkAll[Tree](visit, t.Init, t.Cond, t.Then, t.Else)
	case *Loop:
		walkAll[Tree](visit, t.Init, t.Cond, t.Step, t.Body)
	case *RangeLoop:
		walkAll[Tree](visit, t.Var, t.Over, t.Body)
	case *Switch:
		walkAll[Tree](visit, t.Init, t.On)
		for _, c := range t.Cases {
			walkAll(visit, c.Stmts...)
		}
	case *Return:
		Walk(t.X, visit)
	}
}

func walkAll[T Tree](visit func(Tree) bool, trees ...T) {
	for _, tree := range trees {
		Walk(tree, visit)
	}
}

// NamesIn returns the distinct unqualified names in a tree, in source order.
func NamesIn(tree Tree) (names []name.ID) {
	seen := name.Set{}
	add := func(id name.ID) {
		if !seen[id] {
			seen[id], names = true, append(names, id)
		}
	}
	Walk(tree, func(t Tree) bool {
		lambda, isLambda := t.(*Lambda)
		if n, ok := t.(*Name); ok && len(n.Scope) == 0 {
			add(n.Name)
		} else if isLambda {
			for _, id := range lambda.Names {
				add(id)
			}
		}
		return !isLambda
	})
	return names
}
