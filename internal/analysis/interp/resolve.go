package interp

import (
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Where the interpreter meets sema: its values as types and template arguments, and back.

// Callee is a definition that a call reaches, with the object that it is called on.
type Callee struct {
	sema.Definition
	This   *heap.Place
	rivals []index.Found // where no single definition could be picked: all that fit
}

func (m *Machine) resolveType(t *ir.Type) *sema.Type {
	return m.withLengths(m.Resolver.ResolveType(&m.Frame.Scope, t), t)
}

// withLengths gives an array whose length is no known constant the value that its expression has here.
func (m *Machine) withLengths(t *sema.Type, written *ir.Type) *sema.Type {
	if !t.Is(sema.Array) || written.Kind != ir.Array {
		return t
	}
	array := *t
	array.Elem = m.withLengths(t.Elem, written.Elem)
	if t.Length != nil && t.Length.Symbol != 0 {
		array.Length = m.AsLength(m.Number(m.eval(written.Expr)).Term)
	}
	return &array
}

func (m *Machine) LookupType(path []ir.Segment) *sema.Type {
	return m.Resolver.LookupType(&m.Frame.Scope, path)
}

func (m *Machine) TemplateArgs(args []ir.TemplateArg) []sema.Arg {
	return m.Resolver.TemplateArgs(&m.Frame.Scope, args)
}

// LocalNamed implements sema's view of a function's body.
func (f *Frame) LocalNamed(id name.ID) (sema.Arg, bool) {
	v := f.local(id)
	if p, ok := v.(heap.Place); ok && p.Offset.IsZero() {
		v = f.machine.Narrow(p.Block.Val, f.machine.Guard)
		if v == nil {
			return sema.Constant{Symbol: id}, true
		}
	}
	switch v := v.(type) {
	case nil:
		return nil, false
	case sema.Arg:
		return v, true
	case heap.Integer:
		return f.machine.AsConstArg(v, id), true
	}
	return sema.Constant{Symbol: id}, true
}

// TypeOfExpr returns the type of an expression that can be evaluated without effect.
func (f *Frame) TypeOfExpr(x ir.Expr) *sema.Type {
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
	emitted := len(m.Ops)
	t := m.TypeOf(m.eval(x))
	if !slices.ContainsFunc(m.Ops[emitted:], func(op *graph.Op) bool { return op.Frame != m.Frame.Graph }) {
		m.Ops = m.Ops[:emitted] // what it names is not read
	}
	return t
}

// DefinitionsOf finds the bodies behind a function's name.
func (m *Machine) DefinitionsOf(f *sema.Function, class *sema.Type) []sema.Definition {
	if len(f.Candidates) > 0 {
		return m.Resolver.DefinitionsOf(m.Frame.At.Unit, f.Candidates, class)
	}
	if m.library.Describes(f.Name, true) || len(f.Name.Scope) > 0 && sema.LibraryNamespaces[f.Name.Scope[0].Name] {
		return nil
	}
	return m.Resolver.Undeclared(m.Frame.At.Unit, f.Name)
}

func (m *Machine) methods(declared []index.Found, class *sema.Type) []sema.Definition {
	return m.Resolver.DefinitionsOf(m.Frame.At.Unit, declared, class)
}

// Pick resolves overloads. If it fails because several fit, the result holds them as rivals.
// Of several in one file that differ only in their types, and of the alternatives for one build, it takes the first.
func (m *Machine) Pick(candidates []sema.Definition, explicit []sema.Arg, args []heap.Value) (Callee, bool) {
	if len(candidates) == 0 {
		return Callee{}, false
	}
	var few [8]sema.Passed
	given := few[:0]
	for _, arg := range args {
		given = append(given, m.describeArgument(arg))
	}
	best, fits := m.Resolver.Best(candidates, sema.Call{From: m.Frame.At.Unit, Explicit: explicit, Args: given, OnDevice: m.Device != nil && !m.Device.OnHost})
	if len(best) == 0 {
		return Callee{}, false
	}
	differs := func(c sema.Definition) bool {
		m.NoteRead(c.Decl)
		m.NoteRead(best[0].Decl)
		return c.File != best[0].File && !areAlternatives(c, best[0]) || MentionsWait(c.Decl) != MentionsWait(best[0].Decl) ||
			!slices.EqualFunc(c.OwnerArguments, best[0].OwnerArguments, func(a, b token.Token) bool { return a.Text == b.Text })
	}
	target := Callee{Definition: best[0]}
	if fits && !slices.ContainsFunc(best[1:], differs) {
		return target, true
	}
	for _, c := range best {
		target.rivals = append(target.rivals, c.Found)
	}
	return target, false
}

// areAlternatives reports whether two files define the very function that one prototype declares, so that a build links only one.
func areAlternatives(a, b sema.Definition) bool {
	return a.Defaults != nil && b.Defaults != nil && a.Defaults.Decl == b.Defaults.Decl && filepath.Dir(a.File.Path) == filepath.Dir(b.File.Path) &&
		!a.InProgram() && !b.InProgram() && slices.EqualFunc(a.Params, b.Params, func(x, y token.Token) bool { return x.Text == y.Text })
}

func (m *Machine) describeArgument(arg heap.Value) sema.Passed {
	given := sema.Passed{Type: m.TypeOf(arg)}
	switch arg := arg.(type) {
	case heap.Integer:
		given.Value, given.Literal = arg.Value()
		given.Enum = arg.Enum
	case *Closure:
		given.Callable = true
	case *heap.List:
		given.Braces = true
	case heap.Place:
		if cell := m.ExistingNode(arg); cell != nil && arg.Type.KindOrUnknown() == sema.Unknown {
			held, _ := m.Narrow(cell.Val, m.Guard).(heap.Integer)
			given.Enum = held.Enum
		}
		given.Object = m.IsObject(arg)
		given.Temporary = given.Object && m.Node(arg).Temporary
	}
	return given
}
