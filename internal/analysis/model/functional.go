package model

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func tie(_ *Runtime, _ *ir.Name, args []heap.Value, _ interp.Site) heap.Value {
	return &interp.Tied{Targets: args}
}

func bind(m *Runtime, _ *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	if len(args) == 0 {
		return nil
	}
	held := make([]heap.Value, len(args))
	for i, arg := range args {
		if held[i] = arg; !s.Spells(i, referenceLike) {
			held[i] = m.Load(arg, s)
		}
		if p, ok := arg.(heap.Place); ok && m.Unnamed[p.Block.Label] == p.Block && strings.HasPrefix(p.Block.Label.String(), "_") {
			if n, err := strconv.Atoi(p.Block.Label.String()[1:]); err == nil && n > 0 {
				held[i] = interp.Placeholder(n - 1)
			}
		}
	}
	return &interp.Partial{Target: held[0], Args: held[1:]}
}

var referenceLike = regexp.MustCompile(`^c?ref$`)

func bindFront(m *Runtime, n *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	bound := bind(m, n, args, s)
	if p, ok := bound.(*interp.Partial); ok {
		p.Open = true
	}
	return bound
}

// forEach runs std::for_each as the loop that it is. One that can only read numbers is left to its table row.
func (m *Runtime) forEach(c *apiCall) bool {
	if c.Name != "std::for_each" || len(c.args) != 3 || c.Expr == nil {
		return false
	}
	first, ok := c.args[0].(heap.Pointer)
	if f, isLambda := c.args[2].(*interp.Closure); !ok || first.Type.IsNumber() && (!isLambda || len(f.Code.Params) != 1 || f.Code.Params[0].Type.Kind != ir.Reference) {
		return false
	}
	count := m.Number(m.Arithmetic("-", c.args[1], first)).Term
	m.CountedLoop(&ir.ExprStmt{Node: c.Node, X: c.Expr}, count, func(i linear.Term) {
		m.CallValue(c.args[2], []heap.Value{heap.Place(m.Advance(first, i))}, c.Site)
	})
	return true
}

// forgetRanges allows for a standard algorithm that has no row, and may have moved the elements that it was given.
func (m *Runtime) forgetRanges(args []heap.Value) {
	for _, arg := range args {
		if p, ok := arg.(heap.Pointer); ok && (p.Block.Contained || p.Block.IsArray) && len(p.Block.Children) < heap.MostCellsCopied {
			m.ForgetElements(p)
		}
	}
}
