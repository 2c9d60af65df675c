package syntax

import (
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var (
	castWords      = name.SetOf("static_cast", "reinterpret_cast", "const_cast", "dynamic_cast")
	operatorByWord = map[ir.Operator]ir.Operator{"and": "&&", "or": "||", "not": "!", "xor": "^", "bitand": "&", "bitor": "|", "not_eq": "!="}
)

func operator(t token.Token) ir.Operator {
	op := ir.Operator(t.Text.String())
	if t.Kind == token.Ident {
		return operatorByWord[op]
	}
	return op
}

func (l *lowerer) optional(n node) ir.Expr {
	if !n.exists() {
		return nil
	}
	return l.expr(n)
}

func (l *lowerer) expr(n node) ir.Expr {
	at := n.place()
	switch n.kind() {
	case "identifier", "this", "qualified_identifier", "template_function", "template_type", "type_identifier", "primitive_type":
		if path := l.path(n); len(path) > 0 {
			return &ir.Name{Node: at, Global: n.firstToken().Kind == token.Scope, Scope: path[:len(path)-1], Segment: path[len(path)-1]}
		}
	case "number_literal":
		if value, whole := token.At(n.text(), len(n.text())-1).Integer(); whole {
			if n.firstToken().Kind == '-' {
				value = -value
			}
			return &ir.Int{Node: at, Value: value}
		}
	case "true":
		return &ir.Int{Node: at, Value: 1}
	case "false", "null":
		return &ir.Int{Node: at}
	case "parenthesized_expression":
		return l.expr(n.firstChild())
	case "unary_expression", "pointer_expression":
		return &ir.Unary{Node: at, Op: operator(n.firstToken()), X: l.expr(n.field("argument"))}
	case "update_expression":
		x := n.field("argument")
		if first := n.firstToken(); first.Kind == token.Operator {
			return &ir.Unary{Node: at, Op: operator(first), X: l.expr(x)}
		}
		return &ir.Unary{Node: at, Op: operator(x.tokenAfter(0)), X: l.expr(x), Postfix: true}
	case "binary_expression", "comma_expression":
		left := n.field("left")
		op := operator(left.tokenAfter(0))
		if op == ">" && left.tokenAfter(1).Kind == '>' {
			op = ">>"
		}
		return &ir.Binary{Node: at, Op: op, X: l.expr(left), Y: l.expr(n.field("right"))}
	case "assignment_expression":
		left := n.field("left")
		op := strings.TrimSuffix(string(operator(left.tokenAfter(0))), "=")
		return &ir.Assign{Node: at, Op: ir.Operator(op), X: l.expr(left), Y: l.expr(n.field("right"))}
	case "conditional_expression":
		return &ir.Conditional{Node: at, Cond: l.expr(n.field("condition")), Then: l.expr(n.field("consequence")), Else: l.expr(n.field("alternative"))}
	case "call_expression":
		return l.call(n)
	case "field_expression":
		x := n.field("argument")
		if path := l.path(n.field("field")); len(path) > 0 {
			return &ir.Member{Node: at, X: l.expr(x), Arrow: x.tokenAfter(0).Kind == token.Arrow, Scope: path[:len(path)-1], Segment: path[len(path)-1]}
		}
	case "subscript_expression":
		return &ir.Index{Node: at, X: l.expr(n.field("argument")), At: l.expr(n.field("indices").firstChild())}
	case "cast_expression":
		return &ir.Cast{Node: at, Type: l.descriptor(n.field("type")), X: l.expr(n.field("value"))}
	case "sizeof_expression":
		if t := n.field("type"); t.exists() {
			return &ir.Sizeof{Node: at, Type: l.descriptor(t)}
		}
		return &ir.Sizeof{Node: at, X: l.expr(n.field("value"))}
	case "initializer_list":
		return l.list(n)
	case "compound_literal_expression":
		list, t := l.list(n.field("value")), n.field("type")
		if list.Node = at; t.kind() == "type_descriptor" {
			list.Type = l.descriptor(t)
		} else if !t.firstToken().Is(untypedMarker) {
			list.Type = l.specifier(t)
		}
		return list
	case "new_expression":
		return l.newExpr(n)
	case "delete_expression":
		return &ir.Delete{Node: at, X: l.expr(n.lastChild())}
	case "lambda_expression":
		return l.lambda(n)
	case "parameter_pack_expansion":
		return &ir.Spread{Node: at, X: l.expr(n.firstChild())}
	case "fold_expression":
		// What matters is that the operand is evaluated for each element of the pack; the result is left unknown.
		operands := &ir.List{Node: at}
		for _, operand := range []node{n.field("left"), n.field("right")} {
			if operand.exists() && !operand.firstToken().Is("...") {
				operands.Items = append(operands.Items, &ir.Spread{Node: at, X: l.expr(operand)})
			}
		}
		return &ir.Binary{Node: at, Op: ",", X: operands, Y: &ir.Opaque{Node: at}}
	case "compound_statement":
		return &ir.Opaque{Node: at, Mentions: mentions(n.text())}
	case "":
		if n.exists() {
			return l.lost(n)
		}
	}
	return &ir.Opaque{Node: at}
}

func mentions(tokens []token.Token) []name.ID {
	var names []name.ID
	for _, t := range tokens {
		if text := t.Text.String(); t.Kind == token.String && len(text) > 2 {
			names = append(names, name.Of(text[1:len(text)-1]))
		} else if t.Kind == token.Ident && !t.Is(unparsedMarker) {
			names = append(names, t.Text)
		}
	}
	return names
}

func (l *lowerer) lost(n node) ir.Expr {
	l.unparsed = append(l.unparsed, n.place())
	return &ir.Opaque{Node: n.place(), Unparsed: true, Mentions: mentions(n.text())}
}

func (l *lowerer) arguments(list node) []ir.Expr {
	args := []ir.Expr{}
	for arg := range list.children() {
		args = append(args, l.expr(arg))
	}
	return args
}

func (l *lowerer) call(n node) ir.Expr {
	callee := n.field("function")
	if callee.kind() == "identifier" {
		switch callee.firstToken().Text.String() {
		case unparsedMarker:
			return l.lost(n)
		case opaqueMarker:
			return &ir.Opaque{Node: n.place(), Mentions: mentions(n.text()[1:])}
		}
	}
	call := &ir.Call{Node: n.place(), Args: l.arguments(n.field("arguments"))}
	if config := callee.field("arguments"); callee.kind() == "call_expression" && token.At(config.text(), 1).Is(launchMarker) {
		call.Launch, callee = l.arguments(config)[1:], callee.field("function")
	}
	call.Func = l.expr(callee)
	if f, ok := call.Func.(*ir.Name); ok && castWords[f.Name] && len(f.Args) == 1 && f.Args[0].Type != nil && len(call.Args) == 1 {
		return &ir.Cast{Node: call.Node, Type: f.Args[0].Type, X: call.Args[0]}
	}
	return call
}

func (l *lowerer) list(n node) *ir.List {
	list := &ir.List{Node: n.place()}
	for item := range n.children() {
		if item.kind() == "initializer_pair" {
			list.Fields = append(list.Fields, make([]name.ID, len(list.Items)-len(list.Fields))...)
			list.Fields = append(list.Fields, token.At(item.text(), 1).Text)
			item = item.field("value")
		}
		list.Items = append(list.Items, l.expr(item))
	}
	return list
}

func (l *lowerer) newExpr(n node) ir.Expr {
	x := &ir.New{Node: n.place(), Type: l.specifier(n.field("type")), Count: l.optional(n.field("declarator").field("length"))}
	if path := x.Type.Path; len(path) == 1 && path[0].Name.String() == pointerMarker && len(path[0].Args) == 1 && path[0].Args[0].Type != nil {
		x.Type = path[0].Args[0].Type
	}
	x.Args, x.Placement = l.arguments(n.field("arguments")), l.arguments(n.field("placement"))
	return x
}

func (l *lowerer) lambda(n node) ir.Expr {
	f := &ir.Function{Node: n.place(), File: l.file, Body: l.block(n.field("body"))}
	l.parameters(f, n.field("declarator").field("parameters"))
	x := &ir.Lambda{Node: f.Node, Func: f, Names: ir.NamesIn(f.Body)}
	captures := n.field("captures").text()
	if len(captures) < 2 {
		return x
	}
	for _, part := range token.SplitCommas(captures[1 : len(captures)-1]) {
		c := ir.Capture{ByReference: token.At(part, 0).Kind == '&'}
		if c.ByReference {
			part = part[1:]
		}
		if token.At(part, 0).Kind != token.Ident {
			x.ByReference = x.ByReference || c.ByReference
			x.CopiesThis = x.CopiesThis || token.At(part, 0).Kind == '*'
			continue
		}
		if c.Name = part[0].Text; len(part) > 2 && part[1].Kind == '=' {
			c.Init = l.expression(part[2:])
		}
		x.Captures = append(x.Captures, c)
	}
	return x
}
