package syntax

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// The C++ grammar knows no CUDA, and fails on some C++. These names mark what was rewritten for it.
const (
	launchMarker   = "__cudalint_launch"   // k<<<c>>>(a) becomes k(marker, c)(a)
	opaqueMarker   = "__cudalint_opaque"   // a call that stands for code without effect on streams
	unparsedMarker = "__cudalint_unparsed" // a call that stands for a syntax error; its arguments are the names there
	pointerMarker  = "__cudalint_pointer"  // new T*[n] becomes new marker<T>[n]
)

type rewrite uint8

const (
	keep rewrite = iota
	drop
	dropWithArguments
	opaqueCall
	asConst
	asStatic
	asRegister // __shared__ becomes register, which is otherwise dropped
)

var (
	rewrites = name.Keyed(map[string]rewrite{
		"__global__": drop, "__device__": drop, "__host__": drop, "__constant__": drop, "__managed__": drop,
		"__forceinline__": drop, "__noinline__": drop, "__inline__": drop, "__inline": drop, "inline": drop,
		"__restrict__": drop, "__restrict": drop, "restrict": drop, "__grid_constant__": drop, "__extension__": drop,
		"CUDART_CB": drop, "CUDA_CB": drop, "register": drop, "typename": drop, "template": drop, "mutable": drop,
		"virtual": drop, "friend": drop, "consteval": drop, "constinit": drop, "override": drop,
		"__attribute__": dropWithArguments, "__declspec": dropWithArguments, "alignas": dropWithArguments,
		"__align__": dropWithArguments, "__launch_bounds__": dropWithArguments, "__cluster_dims__": dropWithArguments,
		"_Pragma": dropWithArguments, "__pragma": dropWithArguments, "noexcept": dropWithArguments, "explicit": dropWithArguments,
		"static_assert": opaqueCall, "typeid": opaqueCall, "alignof": opaqueCall, "__alignof__": opaqueCall,
		"offsetof": opaqueCall, "va_arg": opaqueCall, "asm": opaqueCall, "__asm__": opaqueCall, "__asm": opaqueCall,
		"constexpr": asConst, "thread_local": asStatic, "__thread": asStatic, "_Thread_local": asStatic, "__shared__": asRegister,
	})
	statementWords = name.SetOf("if", "else", "for", "while", "do", "switch", "case", "default", "return", "break",
		"continue", "goto", "try", "catch", "throw", "new", "delete", "decltype", "sizeof", "typeof", "__typeof__")
	primitiveWords = name.SetOf("void", "bool", "char", "short", "int", "long", "float", "double", "unsigned", "signed", "half", "uint")
	parallelMarker = name.Of(preprocess.ParallelMarker)
)

// longestList is the number of tokens from which a braced list of data is emptied.
const longestList = 1000

type normalizer struct {
	in, out []token.Token
	ends    map[int]bool // the tokens after which a semicolon is missing
}

// normalize rewrites tokens so that the grammar accepts them.
func normalize(tokens []token.Token) []token.Token {
	n := normalizer{in: tokens, out: make([]token.Token, 0, len(tokens)+8)}
	for i := 0; i < len(tokens); i++ {
		if i = n.rewrite(i); n.ends[i] {
			n.emit(tokens[i], ";")
		}
	}
	return n.out
}

// spelled returns the tokens of text, all in the place of at.
func spelled(at token.Token, text string) []token.Token {
	tokens := token.LexLine(text)
	for i := range tokens {
		tokens[i].Start, tokens[i].Length = at.Start, at.Length
	}
	return tokens
}

func (n *normalizer) emit(at token.Token, text string) { n.out = append(n.out, spelled(at, text)...) }

func (n *normalizer) last() token.Token { return token.At(n.out, len(n.out)-1) }

// rewrite handles the token at i, and returns the last one that it used.
func (n *normalizer) rewrite(i int) int {
	t, next := n.in[i], token.At(n.in, i+1)
	switch t.Kind {
	case token.Ident:
		return n.word(i)
	case token.String:
		if next.Kind == token.Ident && next.Flags&token.Spaced == 0 && strings.HasPrefix(next.Text.String(), "_") && token.At(n.in, i+2).Kind == '=' {
			n.out = append(n.out, markerCall(opaqueMarker, t, next, nil)...) // "name"_a = value
			return i + 1
		}
		if n.last().Kind == token.String {
			return i
		}
	case token.Shift, '<':
		if end := n.launch(i); end > 0 {
			return end
		}
	case '[':
		if next.Kind == '[' {
			return max(i, token.Closer(n.in, i))
		}
	case '{':
		if end := dataListEnd(n.in, i); end > 0 {
			n.out = append(n.out, t, n.in[end])
			return end
		}
		if n.last().Kind == '=' && next.Kind == '}' && (i+2 == len(n.in) || token.At(n.in, i+2).Kind == ')' || token.At(n.in, i+2).Kind == ',') {
			n.emit(t, untypedMarker) // the grammar takes no bare list for a default argument
		}
	case '(':
		if end := n.statementExpression(i); end > 0 {
			return end
		}
		if n.endsFunctionPointer(i) {
			n.emit(t, "(void") // with nothing between them, the grammar sees a call
			return i
		}
		if n.isParenthesizedValue(i) {
			n.out = append(n.out, next)
			return i + 2
		}
	}
	n.out = append(n.out, t)
	return i
}

// untypedMarker stands for the type of a braced list that has none.
const untypedMarker = "__cudalint_untyped"

var beforeList = map[token.Kind]bool{'=': true, ']': true, '(': true, ',': true, '>': true, token.Ident: true}

func dataListEnd(tokens []token.Token, open int) int {
	if before := token.At(tokens, open-1); !beforeList[before.Kind] || statementWords[before.Text] && !before.Is("return") {
		return -1
	}
	depth := 0
	for i := open; i < len(tokens) && tokens[i].Kind != ';'; i++ {
		if tokens[i].Kind == '{' {
			depth++
		} else if tokens[i].Kind == '}' {
			if depth--; depth == 0 && i-open > longestList {
				return i
			} else if depth == 0 {
				break
			}
		}
	}
	return -1
}

// statementExpression rewrites the GNU form ({ a; b; }) as a lambda that is called at once and returns b.
func (n *normalizer) statementExpression(i int) int {
	if token.At(n.in, i+1).Kind != '{' {
		return -1
	}
	end := token.Closer(n.in, i+1)
	if token.At(n.in, end-1).Kind != ';' || token.At(n.in, end+1).Kind != ')' {
		return -1
	}
	block, last := normalize(n.in[i+1:end+1]), 1
	for j := 1; j < len(block)-2; j++ {
		if k := block[j].Kind; k == '(' || k == '{' {
			j = max(j, token.Closer(block, j))
		}
		if k := block[j].Kind; k == ';' || k == '}' {
			last = j + 1
		}
	}
	if first := token.At(block, last); last < len(block) && !statementWords[first.Text] && (first.Kind != token.Ident || token.At(block, last+1).Kind != token.Ident) {
		block = slices.Insert(block, last, first.As(token.Ident, "return"))
	}
	n.emit(n.in[i], "([&]")
	n.out = append(n.out, block...)
	n.emit(n.in[end+1], "())")
	return end + 1
}

// endsFunctionPointer spots the empty parameters of void (*f)() and void (*table[2])().
func (n *normalizer) endsFunctionPointer(i int) bool {
	if token.At(n.in, i+1).Kind != ')' || token.At(n.in, i-1).Kind != ')' {
		return false
	}
	at := i - 2
	for _, between := range []int{1, 2} {
		if token.At(n.in, i-2).Kind == ']' && token.At(n.in, i-2-between).Kind == '[' {
			at = i - 3 - between
		}
	}
	result := token.At(n.in, at-3)
	return token.At(n.in, at).Kind == token.Ident && token.At(n.in, at-1).Kind == '*' && token.At(n.in, at-2).Kind == '(' &&
		result.Kind == token.Ident && !statementWords[result.Text]
}

// isParenthesizedValue spots (a) * b, which macros produce and the grammar may take for a cast.
func (n *normalizer) isParenthesizedValue(i int) bool {
	inner, before := token.At(n.in, i+1), n.last()
	if inner.Kind != token.Ident || token.At(n.in, i+2).Kind != ')' || primitiveWords[inner.Text] {
		return false
	}
	if before.Kind == token.Ident && !before.Is("return") || before.Kind == ')' || before.Kind == '>' || before.Kind == ']' {
		return false
	}
	switch token.At(n.in, i+3).Kind {
	case '*', '-', '+':
		return !strings.HasSuffix(inner.Text.String(), "_t") && len(inner.Text.String()) > 0 && !inner.Is("T")
	case '&':
		return token.At(n.in, i+4).Flags&token.Spaced != 0
	case token.Shift:
		return true
	}
	return false
}

// afterString tells a macro that ends a joined string from a statement after a missing semicolon.
var afterString = map[token.Kind]bool{token.String: true, ',': true, ')': true, ';': true, '}': true}

func (n *normalizer) word(i int) int {
	t, next := n.in[i], token.At(n.in, i+1)
	switch rewrites[t.Text] {
	case drop:
		return i
	case dropWithArguments:
		if next.Kind == '(' {
			return max(i, token.Closer(n.in, i+1))
		}
		return i
	case opaqueCall:
		return n.opaque(i)
	case asStatic:
		n.emit(t, "static")
		return i
	case asConst:
		if !n.last().Is("if") {
			n.emit(t, "const")
		}
		return i
	case asRegister:
		n.emit(t, "register")
		return i
	}
	switch {
	case t.Text == parallelMarker:
		n.out = append(n.out, t, t.As(':', ":"))
		return i
	case n.last().Kind == token.String && (t.Flags&token.LineStart == 0 || afterString[next.Kind]), next.Kind == token.String && !statementWords[t.Text]:
		return i // "%" PRId64
	case t.Is("sizeof") && next.Kind == token.Ellipsis:
		return n.opaque(i)
	case t.Is("operator") && (n.last().Kind == '.' || n.last().Kind == token.Arrow):
		return n.operatorCall(i)
	case t.Is("case"):
		if end := caseRangeEnd(n.in, i); end > 0 {
			n.out = append(append(n.out, t), markerCall(opaqueMarker, next, n.in[end], nil)...)
			return end
		}
	case t.Is("new"):
		if end := n.newPointers(i); end > 0 {
			return end
		}
	case n.atStatementStart() && !statementWords[t.Text]:
		n.markMacroStatement(i)
	}
	n.out = append(n.out, t)
	return i
}

// longestCase bounds the search for the end of a label.
const longestCase = 32

// caseRangeEnd returns the last token of the range in the GNU label "case 1 ... 4:", or -1.
func caseRangeEnd(tokens []token.Token, i int) int {
	label := tokens[i:min(len(tokens), i+longestCase)]
	if label = label[:labelLength(label)]; !slices.ContainsFunc(label, func(t token.Token) bool { return t.Kind == token.Ellipsis }) {
		return -1
	}
	return i + len(label) - 2
}

// operatorCall rewrites x.operator[](i) as x[i], and any other operator that is called by name as a method.
func (n *normalizer) operatorCall(i int) int {
	open, spelling := i+1, "operator"
	for ; open <= i+2 && open < len(n.in) && (open == i+1 || n.in[open].Kind != '('); open++ {
		spelling += n.in[open].Text.String()
	}
	if spelling != "operator[]" || token.At(n.in, open).Kind != '(' || token.Closer(n.in, open) < 0 {
		n.out = append(n.out, n.in[i].As(token.Ident, spelling))
		return open - 1
	}
	access, end := n.last(), token.Closer(n.in, open)
	if n.out = n.out[:len(n.out)-1]; access.Kind == token.Arrow {
		n.emit(access, "[0]")
	}
	n.emit(n.in[open], "[")
	n.out = append(n.out, normalize(n.in[open+1:end])...)
	n.emit(n.in[end], "]")
	return end
}

func (n *normalizer) atStatementStart() bool {
	k := n.last().Kind
	return k == ';' || k == '{' || k == '}'
}

// markMacroStatement notices a macro from a missing header that is used as a statement, without a semicolon.
func (n *normalizer) markMacroStatement(i int) {
	end := i
	if token.At(n.in, i+1).Kind == '(' {
		end = token.Closer(n.in[:min(len(n.in), i+limit.StatementTokens)], i+1)
	} else if !token.LooksLikeMacro(n.in[i].Text) {
		return
	}
	next := token.At(n.in, end+1)
	call := end > i && (next.Kind == token.Ident || next.Kind == '{' && n.last().Kind != '{' || next.Kind == '{' && token.LooksLikeMacro(n.in[i].Text))
	if call || end == i && next.Kind == token.Ident && (statementWords[next.Text] || next.Flags&token.LineStart != 0) {
		if n.ends == nil {
			n.ends = map[int]bool{}
		}
		n.ends[end] = true
	}
}

// opaque replaces a construct by a call. That of an asm statement keeps the names, since it may use their memory.
func (n *normalizer) opaque(i int) int {
	open := i + 1
	for open < i+4 && token.At(n.in, open).Kind != '(' {
		open++
	}
	if token.At(n.in, open).Kind != '(' || token.Closer(n.in, open) < 0 {
		return i
	}
	end := token.Closer(n.in, open)
	inside := n.in[open:end]
	if !strings.Contains(n.in[i].Text.String(), "asm") {
		inside = nil
	}
	n.out = append(n.out, markerCall(opaqueMarker, n.in[i], n.in[end], inside)...)
	return end
}

// mostMentions bounds the names that stand for one piece of code.
const mostMentions = 200

func markerCall(marker string, first, last token.Token, inside []token.Token) []token.Token {
	call := spelled(first, marker+"(0")
	for i, t := range inside {
		if len(call) > mostMentions {
			break
		}
		// A string hides the name from the grammar, to which it may be a keyword.
		if t.Kind == token.Ident {
			call = append(call, t.As(',', ","), t.As(token.String, `"`+t.Text.String()+`"`))
		} else if token.OpensLaunch(inside, i) > 0 {
			call = append(call, t.As(',', ","), t.As(token.String, `"<<<"`))
		}
	}
	return append(call, last.As(')', ")"))
}

func (n *normalizer) newPointers(i int) int {
	end := i + 1
	for k := token.At(n.in, end).Kind; k == token.Ident || k == token.Scope || k == '<'; k = token.At(n.in, end).Kind {
		if n.in[end].Is("new") {
			return -1
		}
		if k == '<' {
			end = max(end, token.AngleCloser(n.in, end))
		}
		end++
	}
	stars := end
	for token.At(n.in, stars).Kind == '*' {
		stars++
	}
	if stars == end || token.At(n.in, stars).Kind != '[' {
		return -1
	}
	n.emit(n.in[i], "new "+pointerMarker+"<")
	n.out = append(n.out, normalize(n.in[i+1:stars])...)
	n.emit(n.in[stars-1], ">")
	return stars - 1
}

func (n *normalizer) launch(i int) int {
	width := token.OpensLaunch(n.in, i)
	if width == 0 {
		return -1
	}
	for j := i + width; j < min(len(n.in), i+longestList) && n.in[j].Kind != ';'; j++ {
		if n.in[j].Kind == '>' && token.At(n.in, j+1).Kind == '>' && token.At(n.in, j+2).Kind == '>' && token.At(n.in, j+3).Kind == '(' {
			n.emit(n.in[i], "("+launchMarker+",")
			n.out = append(n.out, normalize(n.in[i+width:j])...)
			n.emit(n.in[j+2], ")")
			return j + 2
		}
	}
	return -1
}
