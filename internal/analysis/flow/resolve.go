package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Where the interpreter meets sema: its values as types and template arguments, and back.

// callee is a definition that a call reaches, with the object that it is called on.
type callee struct {
	definition
	this   *place
	rivals []index.Found // where no single definition could be picked: all that fit
}

func (m *machine) resolveType(t *ir.Type) *typ {
	return m.withLengths(m.sema.resolveType(&m.frame.scope, t), t)
}

// withLengths gives an array whose length is no known constant the value that its expression has here.
func (m *machine) withLengths(t *typ, written *ir.Type) *typ {
	if !t.is(arrayKind) || written.Kind != ir.Array {
		return t
	}
	array := *t
	array.elem = m.withLengths(t.elem, written.Elem)
	if t.length != nil && t.length.symbol != 0 {
		array.length = m.asLength(m.number(m.eval(written.Expr)).Term)
	}
	return &array
}

func (m *machine) lookupType(path []ir.Segment) *typ { return m.sema.lookupType(&m.frame.scope, path) }

func (m *machine) templateArgs(args []ir.TemplateArg) []argument {
	return m.sema.templateArgs(&m.frame.scope, args)
}

// localNamed implements sema's view of a function's body.
func (f *frame) localNamed(id name.ID) (argument, bool) {
	v := f.local(id)
	if p, ok := v.(place); ok && p.offset.IsZero() {
		v = f.machine.narrow(p.block.val, f.machine.guard)
		if v == nil {
			return constArg{symbol: id}, true
		}
	}
	switch v := v.(type) {
	case nil:
		return nil, false
	case argument:
		return v, true
	case integer:
		return f.machine.asConstArg(v, id), true
	}
	return constArg{symbol: id}, true
}

// typeOfExpr returns the type of an expression that can be evaluated without effect.
func (f *frame) typeOfExpr(x ir.Expr) *typ {
	m, pure := f.machine, true
	ir.Walk(x, func(t ir.Tree) bool {
		_, calls := t.(*ir.Call)
		_, assigns := t.(*ir.Assign)
		pure = pure && !calls && !assigns
		return pure
	})
	if !pure {
		return nil
	}
	emitted := len(m.ops)
	t := m.typeOf(m.eval(x))
	if !slices.ContainsFunc(m.ops[emitted:], func(op *graph.Op) bool { return op.Frame != m.frame.graph }) {
		m.ops = m.ops[:emitted] // what it names is not read
	}
	return t
}

// definitionsOf finds the bodies behind a function's name.
func (m *machine) definitionsOf(f *function, class *typ) []definition {
	if len(f.candidates) > 0 {
		return m.sema.definitionsOf(m.frame.at.Unit, f.candidates, class)
	}
	if len(m.rowsFor(f.name, true)) > 0 || len(f.name.Scope) > 0 && libraryNamespaces[f.name.Scope[0].Name] {
		return nil
	}
	return m.sema.undeclared(m.frame.at.Unit, f.name)
}

func (m *machine) methods(declared []index.Found, class *typ) []definition {
	return m.sema.definitionsOf(m.frame.at.Unit, declared, class)
}

// pick resolves overloads. If it fails because several fit, the result holds them as rivals.
// Of several in one file that differ only in their types, it takes the first.
func (m *machine) pick(candidates []definition, explicit []argument, args []value) (callee, bool) {
	if len(candidates) == 0 {
		return callee{}, false
	}
	var few [8]passed
	given := few[:0]
	for _, arg := range args {
		given = append(given, m.describeArgument(arg))
	}
	best, fits := m.sema.best(candidates, call{m.frame.at.Unit, explicit, given, m.kernel != nil && !m.kernel.onHost})
	if len(best) == 0 {
		return callee{}, false
	}
	differs := func(c definition) bool {
		return c.File != best[0].File || mentionsWait(c.Decl) != mentionsWait(best[0].Decl) ||
			!slices.EqualFunc(c.OwnerArguments, best[0].OwnerArguments, func(a, b token.Token) bool { return a.Text == b.Text })
	}
	target := callee{definition: best[0]}
	if fits && !slices.ContainsFunc(best[1:], differs) {
		return target, true
	}
	for _, c := range best {
		target.rivals = append(target.rivals, c.Found)
	}
	return target, false
}

func (m *machine) describeArgument(arg value) passed {
	given := passed{typ: m.typeOf(arg)}
	switch arg := arg.(type) {
	case integer:
		given.value, given.literal = arg.Value()
		given.enum = arg.enum
	case *closure:
		given.callable = true
	case *list:
		given.braces = true
	case place:
		given.object = m.isObject(arg)
		given.temporary = given.object && m.node(arg).temporary
	}
	return given
}
