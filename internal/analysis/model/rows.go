package model

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func spelling(n *ir.Name) string {
	if len(n.Scope) == 0 {
		return n.Name.String()
	}
	var text strings.Builder
	for _, s := range n.Scope {
		text.WriteString(s.Name.String() + "::")
	}
	return text.String() + n.Name.String()
}

// rowsFor returns the rows for a call. Unless loosely is set, only those that outrank the project's own definitions.
func (m *Runtime) rowsFor(n *ir.Name, loosely bool) []*cudaapi.Call {
	written := spelling(n)
	if rows := m.modelsFor(written, n.Name); rows != nil {
		return rows
	}
	rows := cudaapi.Lookup(written)
	if loosely {
		if len(rows) == 0 {
			rows = cudaapi.LookupSuffix(written)
		}
		return rows
	}
	if len(rows) > 0 && (!rows[0].Has(cudaapi.Library) && !strings.Contains(rows[0].Name, "*") || rows[0].Effect == cudaapi.Clock ||
		rows[0].Has(cudaapi.Outranks) || len(n.Scope) > 0 && sema.LibraryNamespaces[n.Scope[0].Name]) {
		return rows
	}
	return nil
}

func (m *Runtime) modelsFor(written string, last name.ID) []*cudaapi.Call {
	if len(m.wrappers.byName) == 0 {
		return nil
	}
	if rows := m.wrappers.byName[written]; rows != nil {
		return rows
	}
	if rows := m.wrappers.byName[last.String()]; rows != nil {
		return rows
	}
	return m.wrappers.byLastName[last]
}

// withoutAlias spells a static call through an alias of a library's class, such as Clock::now, as the tables do.
func (m *Runtime) withoutAlias(n *ir.Name) *ir.Name {
	if len(n.Scope) == 0 || sema.LibraryNamespaces[n.Scope[0].Name] {
		return n
	}
	class := m.LookupType(n.Scope)
	if class == nil || class.Kind != sema.Unknown || class.Name == 0 {
		return n
	}
	return &ir.Name{Node: n.Node, Scope: []ir.Segment{{Name: class.Name}}, Segment: n.Segment}
}

// Wrappers is the project's own functions that its settings describe.
type Wrappers struct {
	byName     map[string][]*cudaapi.Call
	byLastName map[name.ID][]*cudaapi.Call // for a call that is written without the namespace
}

func NewWrappers(calls []cudaapi.Call) *Wrappers {
	w := &Wrappers{byName: map[string][]*cudaapi.Call{}, byLastName: map[name.ID][]*cudaapi.Call{}}
	for i := range calls {
		call := &calls[i]
		last := name.Of(call.Name[strings.LastIndex(call.Name, ":")+1:])
		w.byName[call.Name], w.byLastName[last] = append(w.byName[call.Name], call), append(w.byLastName[last], call)
	}
	return w
}

// LastNames returns the wrappers' names without their namespaces.
func (w *Wrappers) LastNames() name.Set {
	names := name.Set{}
	for id := range w.byLastName {
		names[id] = true
	}
	return names
}

// Describes reports whether the tables know a function. Unless loosely is set, they must outrank the project's own definitions.
func (m *Runtime) Describes(n *ir.Name, loosely bool) bool { return len(m.rowsFor(n, loosely)) > 0 }

// CallDescribed calls a function that the tables know.
func (m *Runtime) CallDescribed(n *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	return m.callRows(m.rowsFor(n, true), n.Name, args, s)
}

// Intercept makes a call whose model outranks whatever the project declares. isMember says that the current class has that name.
func (m *Runtime) Intercept(n *ir.Name, isMember bool, s interp.Site) (heap.Value, bool) {
	if len(n.Scope) == 1 && n.Scope[0].Name == intrinsicSpace && intrinsics[n.Name] != nil {
		return intrinsics[n.Name](m, intrinsicCall{s, m.Arguments(s.Expr.Args)}), true
	}
	if rows := m.rowsFor(n, false); rows != nil && (!isMember || len(n.Scope) > 0 || n.Global || m.modelsFor(spelling(n), n.Name) != nil) {
		return m.callRows(rows, n.Name, m.Arguments(s.Expr.Args), s), true
	}
	builtin := builtins[n.Name]
	if builtin == nil || (len(n.Scope) == 0 || !sema.LibraryNamespaces[n.Scope[0].Name]) && n.Name != minName && n.Name != maxName {
		return nil, false
	}
	if v := builtin(m, n, m.Arguments(s.Expr.Args), s); v != nil {
		return v, true
	}
	return m.Unknown(), true
}

// InterceptMethod calls a method that the settings describe.
func (m *Runtime) InterceptMethod(object heap.Place, id name.ID, args []heap.Value, s interp.Site) (heap.Value, bool) {
	if len(m.wrappers.byName) == 0 || object.Type == nil {
		return nil, false
	}
	method := object.Type.Name.String() + "::" + id.String()
	rows := slices.DeleteFunc(slices.Clone(m.wrappers.byLastName[id]), func(row *cudaapi.Call) bool { return !strings.HasSuffix("::"+row.Name, "::"+method) })
	if len(rows) == 0 {
		return nil, false
	}
	return m.callRows(rows, id, args, s), true
}

// CallUndeclared calls a function whose declaration is not in sight.
func (m *Runtime) CallUndeclared(n *ir.Name, args []heap.Value, s interp.Site) heap.Value {
	if builtin := builtins[n.Name]; builtin != nil {
		if v := builtin(m, n, args, s); v != nil {
			return v
		}
	}
	if len(n.Scope) > 0 && n.Scope[0].Name == stdName && m.Device == nil && !m.Describes(n, true) {
		defer m.forgetRanges(args)
	}
	return m.CallFunction(&sema.Function{Name: m.withoutAlias(n), Args: m.TemplateArgs(n.Args)}, nil, args, s)
}

var stdName = name.Of("std")
