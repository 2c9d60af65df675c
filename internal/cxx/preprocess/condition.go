package preprocess

import (
	"strings"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var (
	definedWord = name.Of("defined")
	builtIn     = name.SetOf("__FILE__", "__LINE__", "__DATE__", "__TIME__", "__COUNTER__", "__STDC__")
	trueWord    = name.Of("true")
	numbers     = map[bool]token.Token{false: token.LexLine("0")[0], true: token.LexLine("1")[0]}
	precedence  = map[string]int{
		"*": 10, "/": 10, "%": 10, "+": 9, "-": 9, "<<": 8, ">>": 8, "<": 7, ">": 7, "<=": 7, ">=": 7,
		"==": 6, "!=": 6, "&": 5, "^": 4, "|": 3, "&&": 2, "||": 1,
	}
)

// holds evaluates the expression of an #if.
func (w *walker) holds(f *File, d *directive) bool {
	var resolved []token.Token
	for i, tokens := 0, d.condition; i < len(tokens); i++ {
		if tokens[i].Text != definedWord {
			resolved = append(resolved, tokens[i])
			continue
		}
		operand := token.At(tokens, i+1)
		if i++; operand.Kind == '(' {
			operand, i = token.At(tokens, i+1), i+2
		}
		resolved = append(resolved, numbers[w.defined(operand.Text)])
	}
	e := expander{macros: w.macros, result: &expansion{}, spent: w.spent}
	e.run(resolved)
	w.account(f, e.result)
	p := conditionParser{tokens: e.result.tokens, walker: w}
	return p.conditional() != 0
}

func (w *walker) defined(id name.ID) bool {
	return w.macros.get(id) != nil || w.isAssumed(id) || builtIn[id]
}

type conditionParser struct {
	tokens []token.Token
	walker *walker
	depth  int
}

func (p *conditionParser) take() token.Token {
	t := token.At(p.tokens, 0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *conditionParser) conditional() int64 {
	value := p.binary(1)
	if token.At(p.tokens, 0).Kind != '?' || p.depth > limit.Nesting {
		return value
	}
	p.depth++
	defer func() { p.depth-- }()
	p.take()
	then := p.conditional()
	p.take()
	if otherwise := p.conditional(); value == 0 {
		return otherwise
	}
	return then
}

func (p *conditionParser) binary(lowest int) int64 {
	left := p.unary()
	for {
		op, width := token.At(p.tokens, 0).Text.String(), 1
		if op == ">" && token.At(p.tokens, 1).Kind == '>' {
			op, width = ">>", 2
		}
		if precedence[op] < lowest {
			return left
		}
		p.tokens = p.tokens[width:]
		left, _ = token.Fold(op, left, p.binary(precedence[op]+1))
	}
}

func (p *conditionParser) unary() int64 {
	if p.depth++; p.depth > limit.Nesting {
		p.tokens = nil
	}
	defer func() { p.depth-- }()
	switch t := p.take(); t.Kind {
	case '!':
		value, _ := token.Fold("==", p.unary(), 0)
		return value
	case '-':
		return -p.unary()
	case '+':
		return p.unary()
	case '~':
		return ^p.unary()
	case '(':
		defer p.take()
		return p.conditional()
	case token.Number:
		value, _ := t.Integer()
		return value
	case token.Ident:
		return p.identifier(t.Text)
	}
	return 0
}

func (p *conditionParser) identifier(id name.ID) int64 {
	set := id == trueWord || p.walker.isAssumed(id)
	if token.At(p.tokens, 0).Kind == '(' {
		// A macro's body may hold defined(X); anything else, such as __has_feature, is taken to be false.
		set = id == definedWord && p.walker.defined(token.At(p.tokens, 1).Text) || id == hasIncludeWord && comesWithToolkit(p.tokens[1:])
		if end := token.Closer(p.tokens, 0); end >= 0 {
			p.tokens = p.tokens[end+1:]
		} else {
			p.tokens = nil
		}
	}
	if set {
		return 1
	}
	return 0
}

var hasIncludeWord = name.Of("__has_include")

// comesWithToolkit reports whether tokens start with a header of CUDA or of the C++ library, as in <cuda.h> or <span>.
func comesWithToolkit(header []token.Token) bool {
	first := token.At(header, 1).Text.String()
	return token.At(header, 0).Kind == '<' && (token.At(header, 2).Kind == '>' || strings.HasPrefix(first, "cuda") || first == "thrust" || first == "cub")
}
