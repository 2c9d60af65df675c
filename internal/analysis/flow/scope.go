package flow

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// frame is one activation of a function, or the context in which a declaration's parts are evaluated.
type frame struct {
	graph *graph.Frame
	scope
	machine  *machine
	borrowed bool // the code belongs to a declaration, and its operations are put at the caller's place
	place    ir.Node
	given    value // its stream parameter
	this     *place
	outer    *frame // of a lambda: where it was written
	captured bool   // a lambda was written in it, so it may outlive its activation
	starved  bool   // one of its calls was not followed, for lack of effort
	hops     int    // the calls between files that lead here
	caller   *frame

	captures map[name.ID]value // of a lambda
	vars     variables
	objects  []place // the locals whose lives end with the open scopes
	temps    []place

	result           *typ
	returned         value
	returnedIf       cond.Cond
	breaks           cond.Cond
	continues        cond.Cond
	jumps            int       // counts returns, breaks, continues and gotos
	entry, breakable cond.Cond // the guard on entry to the function, and to the innermost loop or switch
	gotos            map[name.ID]cond.Cond
}

func (f *frame) file() *source.File {
	if f.graph.Code != nil {
		return f.graph.Code.File
	}
	return f.at.File
}

func (f *frame) bind(id name.ID, v value) { f.vars.bind(id, v) }

// local returns the variable, capture or local alias of a name, or nil.
func (f *frame) local(id name.ID) value {
	for ; f != nil; f = f.outer {
		if v := f.vars.lookup(id); v != nil {
			return v
		}
		if v := f.captures[id]; v != nil {
			return v
		}
	}
	return nil
}

// lookup returns what a name means within the current function, as a local or a template parameter.
func (m *machine) lookup(id name.ID) (value, bool) {
	if v := m.frame.local(id); v != nil {
		return v, true
	}
	if arg := m.frame.bindings.lookup(id); arg != nil {
		return m.valueOf(arg), true
	}
	return nil, false
}

// frameIn returns an empty frame, which goes back through dropFrame.
func (m *machine) frameIn(in scope) *frame {
	f := m.newFrame()
	f.scope, f.machine = in, m
	f.locals = f
	return f
}

// within evaluates part of a declaration where it was written.
func (m *machine) within(in scope, evaluate func()) {
	caller, f := m.frame, m.frameIn(in)
	f.borrowed, f.caller, f.graph, f.hops, f.place = true, caller, caller.graph, caller.hops, caller.place
	m.frame = f
	evaluate()
	m.frame, caller.temps = caller, append(caller.temps, f.temps...)
	m.dropFrame(f)
}

var thisName = name.Of("this")

// lookupValue returns what a name denotes, or nil if it is declared nowhere in sight.
func (m *machine) lookupValue(n *ir.Name) value {
	if len(n.Scope) == 0 && !n.Global {
		if v, ok := m.lookup(n.Name); ok {
			return v
		}
		if n.Name == thisName && m.frame.this != nil {
			return pointer(*m.frame.this)
		}
		if m.kernel != nil {
			if v := m.kernel.builtins[n.Name]; v != nil {
				return v
			}
		}
	}
	if c, ok := cudaapi.Constant(n.Name.String()); ok {
		m.noteStatusUse(n.Name)
		return integer{Term: constant(c).Term, written: literalIf(n.Name.String() == "NULL")}
	}
	found, owner := m.sema.lookupName(&m.frame.scope, n)
	if len(found) == 0 {
		if trait := m.sema.trait(&m.frame.scope, n); trait != nil {
			return m.valueOf(trait)
		}
		return m.libraryValue(n)
	}
	d := found[len(found)-1]
	switch d.Kind {
	case skeleton.Variable:
		if owner != nil && !d.Has(skeleton.Static) && m.frame.this != nil {
			return m.field(*m.frame.this, d, owner)
		}
		if len(d.Template) > 0 {
			return m.numberOf(m.sema.constantOf(d, owner, m.templateArgs(n.Args)))
		}
		return m.global(found, owner)
	case skeleton.Enumerator:
		return m.numberOf(m.sema.constantOf(d, owner, nil))
	case skeleton.Function, skeleton.Prototype:
		return &function{candidates: found, args: m.templateArgs(n.Args), name: n}
	}
	return nil
}

func literalIf(literal bool) graph.StreamChoice {
	if literal {
		return graph.LiteralZero
	}
	return graph.Chosen
}

func (m *machine) namesAPI(n *ir.Name) bool {
	return strings.HasPrefix(n.Name.String(), "cu") && len(m.rowsFor(n, false)) > 0
}

func (m *machine) name(n *ir.Name) value {
	if v := m.lookupValue(n); v != nil {
		return v
	}
	if m.namesAPI(n) {
		return &function{name: n}
	}
	// A variable from a missing header or an elided declaration. It may be a constant, which no call changes.
	if m.unnamed[n.Name] == nil {
		b := m.newRegion(n.Name, entryState)
		b.variable = true
		m.unnamed[n.Name] = b
	}
	return place{block: m.unnamed[n.Name]}
}
