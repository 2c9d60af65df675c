package preprocess

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var (
	definedWord = name.Of("defined")
	builtIn     = name.SetOf("__FILE__", "__LINE__", "__DATE__", "__TIME__", "__COUNTER__", "__STDC__", "__has_include")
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
	return w.Evaluate(e.result.tokens, w.value) != 0
}

func (w *walker) defined(id name.ID) bool {
	_, defined := w.value(id)
	return defined
}

// value is asked after expansion, when a name that is still a macro counts as 0.
func (w *walker) value(id name.ID) (value int64, defined bool) {
	w.unit.TestsPass = w.unit.TestsPass || slices.ContainsFunc(w.DeviceMacros, func(m MacroFlag) bool { return m.Name == id.String() })
	if w.macros.stated(id) {
		return 0, w.macros.get(id) != nil
	}
	value, defined = w.flags.Assumed[id]
	return value, defined || builtIn[id]
}

// LexCondition returns the tokens of what follows #if.
func LexCondition(text string) []token.Token {
	tokens := token.LexLine(text)
	replaceOperatorWords(tokens)
	return tokens
}

// Values gives the number that a macro stands for, and whether it is defined.
type Values func(name.ID) (value int64, defined bool)

// Evaluate returns the value of a condition.
func (t *Toolchain) Evaluate(condition []token.Token, values Values) int64 {
	p := conditionParser{tokens: condition, values: values, ships: t.Ships}
	return p.conditional()
}

type conditionParser struct {
	tokens []token.Token
	values Values
	ships  func(string) bool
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
	var arguments []token.Token
	switch end := len(p.tokens); {
	case token.At(p.tokens, 0).Kind == '(':
		if closer := token.Closer(p.tokens, 0); closer >= 0 {
			end = closer + 1
		}
		arguments, p.tokens = p.tokens[1:end], p.tokens[end:]
	case id == definedWord:
		arguments = []token.Token{p.take()}
	case id == trueWord:
		return 1
	default:
		value, _ := p.values(id)
		return value
	}
	// Any other call, such as __has_feature, is taken to be false.
	holds := id == hasIncludeWord && p.isInstalled(arguments)
	if id == definedWord {
		_, holds = p.values(token.At(arguments, 0).Text)
	}
	if holds {
		return 1
	}
	return 0
}

var hasIncludeWord = name.Of("__has_include")

// isInstalled reports whether tokens start with a header of the toolchain or of the C++ library, as in <span>.
func (p *conditionParser) isInstalled(header []token.Token) bool {
	return token.At(header, 0).Kind == '<' && (token.At(header, 2).Kind == '>' || p.ships != nil && p.ships(token.At(header, 1).Text.String()))
}
