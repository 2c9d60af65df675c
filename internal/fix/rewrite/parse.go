package rewrite

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Body parses the block that opens at an offset, among tokens that the preprocessor made of the file.
// It returns nil if no brace is written there, as in a function that a macro defines, or after a syntax error.
func (f *File) Body(expanded []token.Token, offset int32) *Statement {
	open := slices.IndexFunc(expanded, func(t token.Token) bool { return t.Start == offset && t.Kind == '{' && !fromMacro(t) })
	if open < 0 || token.Closer(expanded, open) < 0 {
		return nil
	}
	p := parser{File: f, code: withoutAnnotations(expanded[open : token.Closer(expanded, open)+1])}
	return p.statement(0)
}

func fromMacro(t token.Token) bool { return t.Flags&token.FromMacro != 0 }

// withoutAnnotations drops pragmas and attributes. They then count as text that leads up to the next statement.
func withoutAnnotations(tokens []token.Token) []token.Token {
	kept := make([]token.Token, 0, len(tokens))
	for i := 0; i < len(tokens); i++ {
		switch t, next := tokens[i], token.At(tokens, i+1); {
		case t.Is(preprocess.ParallelMarker):
		case (t.Is("_Pragma") || t.Is("__pragma")) && next.Kind == '(':
			i = max(i, token.Closer(tokens, i+1))
		case t.Kind == '[' && next.Kind == '[':
			i = max(i, token.Closer(tokens, i))
		default:
			kept = append(kept, t)
		}
	}
	return kept
}

// parser finds the statements in preprocessed code.
type parser struct {
	*File
	code []token.Token
	at   int
}

func (p *parser) peek(ahead int) token.Token { return token.At(p.code, p.at+ahead) }

var kindByKeyword = map[string]Kind{"if": Branch, "switch": Branch, "try": Branch, "for": Loop, "while": Loop, "do": Loop}

func (p *parser) statement(depth int) *Statement {
	s, from, first := &Statement{}, p.at, p.peek(0)
	child := func() bool {
		c := p.statement(depth + 1)
		s.Children = append(s.Children, c)
		return c != nil
	}
	kind, controls := kindByKeyword[first.Text.String()]
	ok := true
	switch {
	case first.Kind == token.None || first.Is("else") || depth > limit.Nesting:
		return nil
	case first.Kind == '{':
		s.Kind = Block
		s.Children, ok = p.block(depth)
	case first.Is("do"):
		s.Kind, p.at = Loop, p.at+1
		ok = child() && p.skipThrough(';')
	case controls:
		s.Kind, p.at = kind, afterHead(p.code, p.at)
		for ok = child(); ok && first.Is("try") && p.peek(0).Is("catch"); ok = child() {
			p.at = afterHead(p.code, p.at)
		}
		if ok && first.Is("if") && p.peek(0).Is("else") {
			p.at++
			ok = child()
		}
	case first.Is("case") || first.Kind == token.Ident && p.peek(1).Kind == ':':
		s.Kind, ok = Label, p.skipThrough(':')
	case p.atBareMacro():
		p.at = afterHead(p.code, p.at)
		if next := p.peek(0); next.Kind == '}' || next.Is("else") || slices.ContainsFunc(p.code[from:p.at], usesCUDA) {
			break
		}
		// It may control what follows, or only stand before it: nothing goes between the two, not even a brace.
		if s.Kind, ok = Loop, child(); ok {
			s.Children[0].written = false
		}
		if ok && p.peek(0).Is("else") && s.Children[0].Kind == Block {
			p.at++
			ok = child()
		}
	default:
		ok = p.skipThrough(';')
	}
	if !ok {
		return nil
	}
	if fromMacro(p.peek(-1)) && p.peek(0).Kind == ';' && !fromMacro(p.peek(0)) {
		p.at++ // the semicolon after a macro that needs none
	}
	return p.finish(s, from, !controls && s.Kind == Loop || fromMacro(first))
}

// block reads the statements between braces. Those that one use of a macro makes become one.
func (p *parser) block(depth int) (statements []*Statement, ok bool) {
	var last int // where the last of them starts
	for p.at++; p.peek(0).Kind != '}'; {
		from := p.at
		s := p.statement(depth + 1)
		if s == nil {
			return nil, false
		}
		if n := len(statements); n > 0 && s.start < statements[n-1].end {
			statements[n-1] = p.finish(&Statement{Kind: Branch, Children: []*Statement{statements[n-1], s}}, last, true)
		} else {
			statements, last = append(statements, s), from
		}
	}
	p.at++
	return statements, true
}

// finish finds the text of a statement whose tokens have just been read.
func (p *parser) finish(s *Statement, from int, byMacro bool) *Statement {
	s.file, s.expanded = p.File, p.code[from:p.at]
	s.start, s.end = s.expanded[0].Start, s.expanded[0].End()
	for _, t := range s.expanded {
		s.start, s.end = min(s.start, t.Start), max(s.end, t.End())
	}
	s.floor = token.At(p.code, from-1).End()
	first := p.tokenFrom(s.start)
	s.written = s.floor <= s.start && (p.at == len(p.code) || p.peek(0).Start >= s.end) && p.token(first).Start == s.start
	if lead := p.leadIn(first, s.floor); s.written && from > 0 && lead < first {
		s.start = p.token(lead).Start
		s.written = balanced(p.tokens[lead:p.tokenFrom(s.end)])
	}
	editable := false
	for _, child := range s.Children {
		child.Parent = s
		if byMacro {
			child.each(func(below *Statement) { editable = editable || below.written })
		}
	}
	if byMacro && !editable {
		s.Kind, s.Children = Simple, nil
	}
	return s
}

// leadIn returns the first of the tokens before a statement that preprocessing left nothing of.
// They belong to it: a macro that is empty in this build may be a pragma or a condition in another.
func (f *File) leadIn(first int, floor int32) int {
	for ; first > 0; first-- {
		if before := f.token(first - 1); before.Start < floor || endsStatement(before) || f.hasDirective(before.End(), f.token(first).Start) {
			break
		}
	}
	return first
}

func endsStatement(t token.Token) bool {
	return t.Kind == ';' || t.Kind == '{' || t.Kind == '}' || t.Kind == ':'
}

func balanced(tokens []token.Token) bool {
	depth := 0
	for _, t := range tokens {
		switch t.Kind {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}

// afterHead returns the index after a word and the parentheses that follow it, if any do.
func afterHead(tokens []token.Token, word int) int {
	if token.At(tokens, word+1).Is("constexpr") {
		word++
	}
	if token.At(tokens, word+1).Kind == '(' {
		return max(word, token.Closer(tokens, word+1)) + 1
	}
	return word + 1
}

func usesCUDA(t token.Token) bool { return callsRuntime(t) || cudaapi.Signals([]byte(t.Text.String())) }

// atBareMacro reports whether a name or call stands without a semicolon, as only a macro from a missing header can.
func (p *parser) atBareMacro() bool {
	word, next := p.peek(0), token.At(p.code, afterHead(p.code, p.at))
	if word.Kind != token.Ident || word.Is("return") {
		return false
	}
	if p.peek(1).Kind == '(' {
		return next.Kind == '{' || next.Kind == '}' || next.Kind == token.Ident
	}
	_, controls := kindByKeyword[next.Text.String()]
	return controls || token.LooksLikeMacro(word.Text) && (next.Kind == '{' || next.Kind == '}' || next.Kind == token.Ident && next.Flags&token.LineStart != 0)
}

// skipThrough moves past the first token of a kind outside brackets, and reports whether there is one.
func (p *parser) skipThrough(kind token.Kind) bool {
	for ; p.at < len(p.code); p.at++ {
		switch p.code[p.at].Kind {
		case kind:
			p.at++
			return true
		case '(', '[', '{':
			if p.at = token.Closer(p.code, p.at); p.at < 0 {
				return false
			}
		case ')', ']', '}':
			return false
		}
	}
	return false
}
