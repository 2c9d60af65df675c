package flow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// partial is a callable with some of its arguments, as std::bind makes.
type partial struct {
	target value
	args   []value
	open   bool // a later call adds its arguments to these
}

// placeholder stands for the argument with this index in a later call of a partial.
type placeholder int

// tied is the variables that std::tie hands to an assignment.
type tied struct{ targets []value }

func (*partial) isValue()    {}
func (placeholder) isValue() {}
func (*tied) isValue()       {}

func tie(_ *machine, _ *ir.Name, args []value, _ site) value { return &tied{args} }

func bind(m *machine, _ *ir.Name, args []value, s site) value {
	if len(args) == 0 {
		return nil
	}
	held := make([]value, len(args))
	for i, arg := range args {
		if held[i] = arg; !s.spells(i, referenceLike) {
			held[i] = m.load(arg, s)
		}
		if p, ok := arg.(place); ok && m.unnamed[p.block.label] == p.block && strings.HasPrefix(p.block.label.String(), "_") {
			if n, err := strconv.Atoi(p.block.label.String()[1:]); err == nil && n > 0 {
				held[i] = placeholder(n - 1)
			}
		}
	}
	return &partial{target: held[0], args: held[1:]}
}

var referenceLike = regexp.MustCompile(`^c?ref$`)

func bindFront(m *machine, n *ir.Name, args []value, s site) value {
	bound := bind(m, n, args, s)
	if p, ok := bound.(*partial); ok {
		p.open = true
	}
	return bound
}

func (m *machine) callPartial(p *partial, given []value, s site) value {
	args := slices.Clone(p.args)
	for i, arg := range args {
		if n, ok := arg.(placeholder); ok && int(n) < len(given) {
			args[i] = given[n]
		}
	}
	if p.open {
		args = append(args, given...)
	}
	return m.callWithObject(p.target, args, s)
}

// forEach runs std::for_each as the loop that it is. One that can only read numbers is left to its table row.
func (m *machine) forEach(c *apiCall) bool {
	if c.Name != "std::for_each" || len(c.args) != 3 || c.call == nil {
		return false
	}
	first, ok := c.args[0].(pointer)
	if f, isLambda := c.args[2].(*closure); !ok || first.typ.isNumber() && (!isLambda || len(f.code.Params) != 1 || f.code.Params[0].Type.Kind != ir.Reference) {
		return false
	}
	count := m.number(m.arithmetic("-", c.args[1], first)).Term
	m.countedLoop(&ir.ExprStmt{Node: c.Node, X: c.call}, count, func(i linear.Term) {
		m.callValue(c.args[2], []value{place(m.advance(first, i))}, c.site)
	})
	return true
}

// holdsCallable reports whether an object keeps a lambda or function, as a scope guard does.
func holdsCallable(cell *block) bool {
	switch cell.val.(type) {
	case *closure, *partial, *function:
		return true
	}
	return slices.ContainsFunc(cell.children, func(field *block) bool { return field.isField && holdsCallable(field) })
}

// forgetRanges allows for a standard algorithm that has no row, and may have moved the elements that it was given.
func (m *machine) forgetRanges(args []value) {
	for _, arg := range args {
		if p, ok := arg.(pointer); ok && (p.block.contained || p.block.isArray) && len(p.block.children) < mostCellsCopied {
			m.forgetElements(p)
		}
	}
}
