package preprocess

import (
	"math"
	"slices"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// MacroUse says that the code at an offset is partly written in another file.
type MacroUse struct {
	Offset int32
	File   *source.File
}

// expansion is a run of text with its macros expanded.
type expansion struct {
	tokens   []token.Token
	reads    []binding // every name that was looked up: the result holds wherever these are the same
	uses     []MacroUse
	overflow []int32 // the offsets of the uses that were past the limit, and are left unexpanded
	cost     int     // the tokens that were read or produced for its macros
}

type expander struct {
	macros *macroTable
	file   *source.File
	result *expansion
	read   map[name.ID]bool // nil if reads are not recorded
	active []*Macro
	depth  int
	budget int // for the current outermost use
	spent  int // before this run
}

// input is a stack of token lists: the text, and the expansions that are being rescanned.
type input struct {
	lists [][]token.Token
	e     *expander
}

func (in *input) peek() (token.Token, bool) {
	for top := len(in.lists) - 1; ; top-- {
		if len(in.lists[top]) > 0 {
			return in.lists[top][0], true
		}
		if top == 0 {
			return token.Token{}, false
		}
		in.lists, in.e.active = in.lists[:top], in.e.active[:len(in.e.active)-1]
	}
}

func (in *input) next() (token.Token, bool) {
	t, ok := in.peek()
	if ok {
		top := &in.lists[len(in.lists)-1]
		*top = (*top)[1:]
	}
	return t, ok
}

func (e *expander) lookup(id name.ID) *Macro {
	m := e.macros.get(id)
	if e.read != nil && !e.read[id] {
		e.read[id] = true
		e.result.reads = append(e.result.reads, binding{id, m})
	}
	return m
}

// run expands text. A use that grows past the limit is left as it was written.
func (e *expander) run(text []token.Token) {
	first := slices.IndexFunc(text, func(t token.Token) bool { return t.Kind == token.Ident && e.lookup(t.Text) != nil })
	if first < 0 {
		e.result.tokens = text
		return
	}
	out := append(make([]token.Token, 0, len(text)+len(text)/8), text[:first]...)
	for text = text[first:]; len(text) > 0; {
		if t := text[0]; t.Kind != token.Ident || e.lookup(t.Text) == nil {
			out, text = append(out, t), text[1:]
			continue
		}
		allowed := min(limit.MacroTokens, max(0, limit.UnitTokens-e.spent-e.result.cost))
		e.budget = allowed
		in, before := input{[][]token.Token{text}, e}, len(out)
		out = e.step(&in, out)
		for in.peek(); len(in.lists) > 1 && e.budget >= 0; in.peek() {
			out = e.step(&in, out)
		}
		e.result.cost += allowed - max(e.budget, 0)
		if e.budget < 0 {
			e.active = e.active[:0]
			e.result.overflow = append(e.result.overflow, text[0].Start)
			out = append(out[:before], text[:len(text)-len(in.lists[0])]...)
		}
		text = in.lists[0]
	}
	e.result.tokens = out
}

// step moves one token to out, or replaces the use of a macro that it starts.
func (e *expander) step(in *input, out []token.Token) []token.Token {
	t, _ := in.next()
	if t.Kind != token.Ident || t.Flags&token.Painted != 0 {
		return append(out, t)
	}
	m := e.lookup(t.Text)
	if m == nil {
		return append(out, t)
	}
	if slices.Contains(e.active, m) {
		t.Flags |= token.Painted
		return append(out, t)
	}
	var args [][]token.Token
	if m.function {
		if open, _ := in.peek(); open.Kind != '(' {
			return append(out, t)
		}
		var closer token.Token
		if args, closer = e.arguments(in, m); closer.Kind != ')' {
			// A missing parenthesis must not keep the statements after it from being expanded.
			e.budget -= len(args[0])
			in.lists, e.active = append(in.lists, args[0]), append(e.active, nil)
			return append(out, t)
		}
		t.Length = uint16(min(max(closer.End(), t.End())-t.Start, math.MaxUint16))
	}
	if use := (MacroUse{t.Start, m.file}); m.file != nil && m.file != e.file && m.function {
		if n := len(e.result.uses); n == 0 || e.result.uses[n-1] != use {
			e.result.uses = append(e.result.uses, use)
		}
	}
	if len(e.active)+e.depth > limit.Nesting {
		e.budget = -1
		return out
	}
	body := e.substitute(m, m.Body, args, make([][]token.Token, len(args)), t)
	if len(body) > 0 {
		const position = token.LineStart | token.Margin
		body[0].Flags = body[0].Flags&^position | t.Flags&position | token.Spaced
	}
	e.budget -= max(len(body), len(m.Body)) + len(m.params) + 1
	in.lists, e.active = append(in.lists, body), append(e.active, m)
	return out
}

// arguments reads a parenthesized list. If a block's end shows that it is never closed, it returns all it read.
func (e *expander) arguments(in *input, m *Macro) (args [][]token.Token, closer token.Token) {
	var all []token.Token
	var cuts []int
	for depth, braces := 0, 0; ; {
		t, ok := in.next()
		if !ok {
			return [][]token.Token{all}, token.Token{}
		}
		all = append(all, t)
		switch t.Kind {
		case '(':
			depth++
		case '{':
			braces++
		case '}':
			if braces--; braces < 0 {
				return [][]token.Token{all}, token.Token{}
			}
		case ',':
			if depth == 1 && (!m.variadic || len(cuts)+1 < len(m.params)) {
				cuts = append(cuts, len(all)-1)
			}
		case ')':
			if depth--; depth > 0 {
				continue
			}
			from := 1
			for _, cut := range append(cuts, len(all)-1) {
				args, from = append(args, all[from:cut]), cut+1
			}
			for len(args) < len(m.params) {
				args = append(args, nil)
			}
			return args, t
		}
	}
}

func (e *expander) expandArgument(arg []token.Token) []token.Token {
	e.depth++
	e.budget -= len(arg)
	in, out := input{[][]token.Token{arg}, e}, make([]token.Token, 0, len(arg))
	for _, more := in.peek(); more && e.budget >= 0; _, more = in.peek() {
		out = e.step(&in, out)
	}
	e.depth--
	return out
}

// substitute returns body with its parameters replaced. The body's own tokens take the place of use.
func (e *expander) substitute(m *Macro, body []token.Token, args, expanded [][]token.Token, use token.Token) []token.Token {
	out := make([]token.Token, 0, len(body))
	pasting, leftEmpty := false, false
	for i := 0; i < len(body) && len(out) <= e.budget; i++ {
		t := body[i]
		t.Start, t.Length, t.Flags = use.Start, use.Length, t.Flags&token.Spaced|token.FromMacro
		piece := []token.Token{t}
		switch p := m.param(t); {
		case t.Kind == token.Paste:
			pasting = true
			continue
		case t.Kind == '#' && m.param(token.At(body, i+1)) >= 0:
			piece[0], i = t.As(token.String, `""`), i+1
		case t.Text == vaOpt && m.variadic && token.At(body, i+1).Kind == '(':
			end := token.Closer(body, i+1)
			if end < 0 {
				end = len(body)
			}
			piece, e.budget = nil, e.budget-(end-i)
			if len(args[len(m.params)-1]) > 0 {
				piece = e.substitute(m, body[i+2:end], args, expanded, use)
			}
			i = end
		case p >= 0 && pasting && m.variadic && p == len(m.params)-1 && token.At(out, len(out)-1).Kind == ',':
			// The GNU form ", ## __VA_ARGS__" drops the comma when there is nothing to add.
			if piece, pasting = args[p], false; len(piece) == 0 {
				out = out[:len(out)-1]
			}
		case p >= 0 && (pasting || token.At(body, i+1).Kind == token.Paste):
			piece = args[p]
		case p >= 0:
			if expanded[p] == nil {
				expanded[p] = e.expandArgument(args[p])
			}
			piece = expanded[p]
		}
		empty := len(piece) == 0 && (!pasting || leftEmpty)
		if pasting && !leftEmpty && len(piece) > 0 && len(out) > 0 {
			out, piece = append(out[:len(out)-1], e.paste(out[len(out)-1], piece[0], use)...), piece[1:]
		}
		out, pasting, leftEmpty = append(out, piece...), false, empty
	}
	return out
}

func (e *expander) paste(left, right, use token.Token) []token.Token {
	text := left.Text.String() + right.Text.String()
	if e.budget -= len(text); e.budget < 0 {
		return nil
	}
	tokens := token.LexLine(text)
	for i := range tokens {
		tokens[i].Start, tokens[i].Length, tokens[i].Flags = use.Start, use.Length, token.Spaced|token.FromMacro
	}
	return tokens
}
