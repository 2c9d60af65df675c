package syntax

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// lowerer turns the nodes of one declaration into IR.
type lowerer struct {
	file     *source.File
	unparsed []ir.Node
	stumbled bool // see piecewise
}

var (
	signatureOpen  = token.LexLine("void f(")
	signatureClose = token.LexLine(")")
	aliasOpen      = token.LexLine("using t =")
	returnOpen     = token.LexLine("return")
	semicolon      = token.LexLine(";")
)

// Signature parses all of a function but its body and initializers.
func Signature(d *skeleton.Decl) *ir.Function {
	span := d.Span()
	f := &ir.Function{Node: ir.Node{Start: span.Start, End: span.End}, File: d.File}
	if exceeded(d.Params) != "" {
		f.Variadic = true
		return f
	}
	l := lowerer{file: d.File}
	params := normalize(d.Params)
	if !l.parseParameters(f, params) {
		// One parameter that does not parse must not shift the others.
		for _, part := range token.SplitCommas(params) {
			if !l.parseParameters(f, part) {
				f.Params = append(f.Params, salvageParameter(part))
			}
		}
	}
	if d.Role != skeleton.Constructor && d.Role != skeleton.Destructor {
		f.Result = Type(d.File, resultType(d.Result))
	}
	return f
}

func (l *lowerer) parseParameters(f *ir.Function, params []token.Token) bool {
	if len(params) == 0 {
		return true
	}
	t := parse(slices.Concat(signatureOpen, params, signatureClose, emptyBlock))
	if !t.failed {
		l.parameters(f, t.root().firstChild().field("declarator").field("parameters"))
	}
	return !t.failed
}

func salvageParameter(tokens []token.Token) *ir.Var {
	v := &ir.Var{Type: &ir.Type{Kind: ir.Auto}}
	for _, t := range tokens {
		if t.Kind == '=' {
			v.Init = &ir.Opaque{}
			break
		}
		if t.Kind == token.Ident {
			v.Name = t.Text
		}
	}
	return v
}

// resultType drops the storage classes, and the macros from missing headers, before a result type.
func resultType(tokens []token.Token) []token.Token {
	tokens = slices.DeleteFunc(normalize(tokens), func(t token.Token) bool { return t.Is("static") || t.Is("extern") })
	for len(tokens) > 1 && token.LooksLikeMacro(tokens[0].Text) && tokens[0].Kind == token.Ident {
		switch {
		case tokens[1].Kind == '(':
			tokens = tokens[max(1, token.Closer(tokens, 1))+1:]
		case tokens[1].Kind == token.Ident && !tokens[1].Is("const"):
			tokens = tokens[1:]
		default:
			return tokens
		}
	}
	return tokens
}

// Function parses the body of a function whose signature is known. The error names a limit that it is past.
func Function(d *skeleton.Decl, signature *ir.Function) (*ir.Function, error) {
	body := normalize(d.Body)
	if reason := cmp.Or(exceeded(body), exceeded(d.Inits)); reason != "" {
		return nil, errors.New(reason)
	}
	f, l := *signature, lowerer{file: d.File}
	if l.stumbled = token.Closer(body, 0) != len(body)-1; !l.stumbled {
		f.Body = l.piecewise(body)
	}
	if l.stumbled {
		block := parseWhole(body)
		if block.kind() != "compound_statement" {
			return nil, errors.New("its syntax errors could not be confined to statements")
		}
		l = lowerer{file: d.File}
		f.Body = l.block(block)
	}
	for _, init := range token.SplitCommas(normalize(d.Inits)) {
		if initializer, ok := l.initializer(init); ok {
			f.Initializers = append(f.Initializers, initializer)
		}
	}
	f.Unparsed = l.unparsed
	return &f, nil
}

// parseWhole parses a body in one piece, and repairs it if need be.
func parseWhole(body []token.Token) node {
	t := parseStatements(body)
	if t.failed {
		inner := body[1:]
		if last := len(inner) - 1; last >= 0 && inner[last].Kind == '}' {
			inner = inner[:last]
		}
		inner, end := repair(inner), spelled(body[len(body)-1], "}")
		if t = parseStatements(body[:1], inner, end); t.failed {
			// Each statement parses now, so a part is missing between them. Only a do takes all that follows with it.
			t = parseStatements(body[:1], slices.DeleteFunc(inner, func(t token.Token) bool { return t.Is("do") }), end)
		}
	}
	return statementOf(t)
}

func statementOf(t *tree) node { return t.root().firstChild().field("body").lastChild() }

func (l *lowerer) initializer(tokens []token.Token) (ir.Initializer, bool) {
	var init ir.Initializer
	for i := 0; i < len(tokens)-1; i++ {
		switch t := tokens[i]; t.Kind {
		case token.Ident:
			init.Name = t.Text
		case '<':
			i = max(i, token.AngleCloser(tokens, i))
		case '(', '{':
			init.Node = rangeOf(tokens)
			last := tokens[len(tokens)-1]
			if inner := tokens[i+1 : len(tokens)-1]; len(inner) > 0 {
				call, ok := l.expression(slices.Concat(spelled(t, "f("), inner, spelled(last, ")"))).(*ir.Call)
				if !ok {
					call = &ir.Call{Args: []ir.Expr{&ir.Opaque{Node: init.Node}}}
				}
				init.Args = call.Args
			}
			return init, true
		}
	}
	return init, false
}

func (l *lowerer) expression(tokens []token.Token) ir.Expr {
	if exceeded(tokens) == "" {
		if t := parseStatements(returnOpen, tokens, semicolon); !t.failed {
			return l.expr(statementOf(t).firstChild())
		}
	}
	return nil
}

// Expr parses an expression, or returns nil.
func Expr(file *source.File, tokens []token.Token) ir.Expr {
	return (&lowerer{file: file}).expression(normalize(tokens))
}

// Type parses a type, or returns nil.
func Type(file *source.File, tokens []token.Token) *ir.Type {
	if len(tokens) == 1 && tokens[0].Kind == token.Ident && !tokens[0].Is("auto") {
		return &ir.Type{Path: []ir.Segment{{Name: tokens[0].Text}}}
	}
	if len(tokens) == 0 || exceeded(tokens) != "" {
		return nil
	}
	t := parseStatements(aliasOpen, normalize(tokens), semicolon)
	if t.failed {
		return nil
	}
	return (&lowerer{file: file}).descriptor(statementOf(t).field("type"))
}

// Variable parses a variable, field or alias. An alias has only a Type. It returns nil on a syntax error.
func Variable(d *skeleton.Decl) *ir.Var {
	tokens := normalize(d.Tokens)
	if colon := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Kind == ':' || t.Kind == '=' }); colon > 0 && tokens[colon].Kind == ':' {
		tokens = tokens[:colon] // a bit field
	}
	if exceeded(tokens) != "" {
		return nil
	}
	t := parseStatements(tokens, semicolon)
	if t.failed {
		if t = parseStatements(resultType(tokens), semicolon); t.failed {
			return nil
		}
	}
	l := lowerer{file: d.File}
	if definition := statementOf(t); definition.kind() == "type_definition" {
		for _, v := range l.variables(definition) {
			if v.Name == d.Name {
				return &ir.Var{Name: v.Name, Type: v.Type}
			}
		}
	}
	switch s := l.stmt(statementOf(t)).(type) {
	case *ir.Alias:
		return &ir.Var{Name: s.Name, Type: s.Type}
	case *ir.Declare:
		for _, v := range s.Vars {
			if v.Name == d.Name {
				return v
			}
		}
	}
	return nil
}

func rangeOf(tokens []token.Token) ir.Node {
	if len(tokens) == 0 {
		return ir.Node{}
	}
	first, last := tokens[0], tokens[len(tokens)-1]
	return ir.Node{Start: min(first.Start, last.Start), End: max(first.End(), last.End())}
}

func (n node) place() ir.Node { return rangeOf(n.text()) }
