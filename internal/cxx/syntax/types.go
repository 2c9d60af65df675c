package syntax

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// path lowers a possibly qualified name.
func (l *lowerer) path(n node) []ir.Segment {
	switch n.kind() {
	case "qualified_identifier":
		var path []ir.Segment
		for ; n.kind() == "qualified_identifier"; n = n.field("name") {
			path = append(path, l.path(n.field("scope"))...)
		}
		return append(path, l.path(n)...)
	case "template_type", "template_function", "template_method":
		path := l.path(n.field("name"))
		if len(path) > 0 {
			path[len(path)-1].Args = l.templateArgs(n.field("arguments"))
		}
		return path
	case "dependent_name":
		return l.path(n.firstChild())
	case "operator_name", "destructor_name":
		spelled := ""
		for _, t := range n.text() {
			spelled += t.Text.String()
		}
		return []ir.Segment{{Name: name.Of(spelled)}}
	case "":
		return nil
	}
	return []ir.Segment{{Name: n.firstToken().Text}}
}

func (l *lowerer) templateArgs(list node) []ir.TemplateArg {
	args := []ir.TemplateArg{}
	for arg := range list.children() {
		if arg.kind() == "parameter_pack_expansion" {
			arg = arg.firstChild()
		}
		if arg.kind() == "type_descriptor" {
			args = append(args, ir.TemplateArg{Type: l.descriptor(arg)})
		} else {
			args = append(args, ir.TemplateArg{Expr: l.expr(arg)})
		}
	}
	return args
}

func namedType(id name.ID) *ir.Type { return &ir.Type{Path: []ir.Segment{{Name: id}}} }

func (l *lowerer) specifier(n node) *ir.Type {
	switch n.kind() {
	case "placeholder_type_specifier", "auto", "":
		return &ir.Type{Kind: ir.Auto}
	case "decltype":
		return &ir.Type{Kind: ir.Decltype, Expr: l.expr(n.firstChild())}
	case "sized_type_specifier":
		size := name.Of("int")
		for _, t := range n.text() {
			if t.Is("long") || t.Is("short") || t.Is("char") || t.Is("double") {
				size = t.Text
			}
		}
		return namedType(size)
	case "enum_specifier":
		return namedType(name.Of("int"))
	case "struct_specifier", "class_specifier", "union_specifier":
		if !n.field("name").exists() {
			return namedType(name.Of("unnamed"))
		}
		n = n.field("name")
	}
	return &ir.Type{Path: l.path(n)}
}

// baseType lowers the type of a declaration, parameter or type descriptor, before its declarator.
func (l *lowerer) baseType(n node) *ir.Type {
	t := l.specifier(n.field("type"))
	qualify(t, n)
	return t
}

func qualify(t *ir.Type, n node) {
	for child := range n.children() {
		if child.kind() == "type_qualifier" {
			t.Const = t.Const || child.firstToken().Is("const")
			t.Volatile = t.Volatile || child.firstToken().Is("volatile")
		}
	}
}

func (l *lowerer) descriptor(n node) *ir.Type {
	v := ir.Var{Type: l.baseType(n)}
	l.declarator(&v, n.field("declarator"))
	return v.Type
}

// declarator applies a declarator to v, whose type so far is the one before it.
func (l *lowerer) declarator(v *ir.Var, n node) {
	inner := n.field("declarator")
	switch n.kind() {
	case "":
		return
	case "pointer_declarator", "abstract_pointer_declarator", "pointer_type_declarator":
		v.Type = &ir.Type{Kind: ir.Pointer, Elem: v.Type}
		qualify(v.Type, n)
	case "reference_declarator", "abstract_reference_declarator":
		v.Type, inner = &ir.Type{Kind: ir.Reference, Elem: v.Type}, n.firstChild()
	case "array_declarator", "abstract_array_declarator":
		v.Type = &ir.Type{Kind: ir.Array, Elem: v.Type, Expr: l.optional(n.field("size"))}
	case "parenthesized_declarator", "abstract_parenthesized_declarator", "attributed_declarator":
		inner = n.firstChild()
	case "variadic_declarator":
		v.Pack, inner = true, n.firstChild()
	case "function_declarator", "abstract_function_declarator":
		v.Type = &ir.Type{Kind: ir.Auto}
	case "init_declarator":
		if value := n.field("value"); value.kind() == "argument_list" {
			v.Args = l.arguments(value)
		} else {
			v.Init = l.expr(value)
		}
	case "structured_binding_declarator":
		for child := range n.children() {
			v.Bindings = append(v.Bindings, child.firstToken().Text)
		}
		return
	default:
		if path := l.path(n); len(path) > 0 {
			v.Name = path[len(path)-1].Name
		}
		return
	}
	l.declarator(v, inner)
}

func (l *lowerer) parameters(f *ir.Function, list node) {
	for p := range list.children() {
		v := &ir.Var{Node: p.place(), Type: l.baseType(p), Init: l.optional(p.field("default_value"))}
		l.declarator(v, p.field("declarator"))
		if len(p.text()) != 1 || !p.firstToken().Is("void") {
			f.Params = append(f.Params, v)
		}
	}
	text := list.text()
	f.Variadic = f.Variadic || token.At(text, len(text)-2).Kind == token.Ellipsis
}

// variables lowers a declaration.
func (l *lowerer) variables(n node) []*ir.Var {
	var vars []*ir.Var
	base, storage, value := l.baseType(n), ir.Automatic, n.field("value")
	for child := range n.children() {
		if child.kind() == "storage_class_specifier" && storage != ir.SharedMemory {
			storage = storages[child.firstToken().Text]
		}
		if child.fieldName() != "declarator" {
			continue
		}
		v := &ir.Var{Node: child.place(), Type: base, Storage: storage, Init: l.optional(value)}
		if child.kind() == "function_declarator" && child.field("declarator").kind() == "identifier" {
			// The grammar takes T x(y) for a function; in a body it is nearly always a variable.
			if v.Args = l.parametersAsArguments(child.field("parameters")); len(v.Args) == 0 {
				continue
			}
			child = child.field("declarator")
		}
		l.declarator(v, child)
		vars = append(vars, v)
	}
	return vars
}

var storages = name.Keyed(map[string]ir.Storage{"static": ir.Static, "extern": ir.Extern, "register": ir.SharedMemory})

// parametersAsArguments reads a parameter list again as the arguments of a call. It returns nil if they are none.
func (l *lowerer) parametersAsArguments(list node) []ir.Expr {
	call, ok := l.expression(append(spelled(list.firstToken(), "f"), list.text()...)).(*ir.Call)
	if !ok {
		return nil
	}
	return call.Args
}
