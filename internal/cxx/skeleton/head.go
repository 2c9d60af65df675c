package skeleton

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// head is what a declaration shows before its body, initializer or semicolon. Its fields are token indexes, or -1.
type head struct {
	end        int
	params     int // the parenthesis that opens a function's parameters
	operator   int
	inits      int // the colon of an initializer list
	arrow      int // of a trailing return type
	typeKey    int // class, struct, union or enum
	restart    int // where the declaration really starts, after macros from a missing header
	assigns    bool
	specifiers Specifiers
}

var (
	attributeWords = name.SetOf("__attribute__", "__declspec", "alignas", "__align__", "__launch_bounds__", "__cluster_dims__",
		"decltype", "noexcept", "throw", "requires", "explicit", "_Pragma", "__pragma", "__maxnreg__", "typeof", "__typeof__")
	specifierWords = name.Keyed(map[string]Specifiers{
		"__global__": Global, "__device__": Device, "__constant__": Device, "__host__": Host, "__managed__": Managed,
		"static": Static, "virtual": Virtual, "override": Virtual, "extern": Extern,
	})
	operatorWord = name.Of("operator")
)

func readHead(tokens []token.Token) head {
	h := head{params: -1, operator: -1, inits: -1, arrow: -1, typeKey: -1}
	for ; h.end < len(tokens); h.end++ {
		i := h.end
		switch t := tokens[i]; t.Kind {
		case ';':
			return h
		case '=':
			h.assigns = true
			return h
		case '{':
			if before := token.At(tokens, i-1).Kind; h.inits < 0 || before != token.Ident && before != '>' {
				return h
			}
			h.end = closer(tokens, i)
		case '}':
			h.restart = i + 1
			return h
		case '[':
			h.end = max(i, token.Closer(tokens, i))
			h.noteNoReturn(tokens[i:h.end])
		case '<':
			if token.At(tokens, i-1).Kind == token.Ident {
				h.end = max(i, token.AngleCloser(tokens, i))
			}
		case '(':
			h.parenthesis(tokens)
		case ':':
			if h.params >= 0 && h.inits < 0 && !h.definesType(tokens) {
				h.inits = i
			}
		case token.Arrow:
			h.arrow = i
		case token.Ident:
			if h.word(tokens); h.restart > 0 {
				return h
			}
		}
	}
	h.end = len(tokens)
	return h
}

func (h *head) noteNoReturn(attribute []token.Token) {
	if slices.ContainsFunc(attribute, func(t token.Token) bool { return strings.Contains(t.Text.String(), "noreturn") }) {
		h.specifiers |= NoReturn
	}
}

func (h *head) word(tokens []token.Token) {
	i, t := h.end, tokens[h.end]
	h.specifiers |= specifierWords[t.Text]
	switch {
	case i > 0 && startKeys[t.Text] && tokens[i-1].Kind != token.Scope,
		i > 0 && accessWords[t.Text] && token.At(tokens, i+1).Kind == ':',
		i > 0 && t.Is("extern") && token.At(tokens, i+1).Kind == token.String:
		h.restart = i
	case typeKeys[t.Text] && (h.typeKey < 0 || !tokens[h.typeKey].Is("enum")):
		h.typeKey = i
	case h.params >= 0 && t.Is("const") && h.inits < 0 && h.arrow < 0:
		h.specifiers |= Const
	case t.Text == operatorWord:
		open := i + 1
		if token.At(tokens, open).Kind == '(' {
			open++
		}
		for open < len(tokens) && tokens[open].Kind != '(' && tokens[open].Kind != ';' {
			open++
		}
		if h.end = open - 1; token.At(tokens, open).Kind == '(' {
			h.operator, h.params, h.end = i, open, closer(tokens, open)
		}
	}
}

// parenthesis takes a group for the parameters unless it belongs to an attribute, or to a macro after better ones.
func (h *head) parenthesis(tokens []token.Token) {
	open, before := h.end, token.At(tokens, h.end-1)
	if h.end = closer(tokens, open); h.end == len(tokens) {
		h.end = open
		return
	}
	switch {
	case h.inits >= 0 || h.arrow >= 0 || h.operator >= 0:
	case attributeWords[before.Text]:
		h.noteNoReturn(tokens[open:h.end])
	case before.Kind != token.Ident && before.Kind != '>', token.At(tokens, open+1).Kind == '*':
	case h.params < 0, !token.LooksLikeMacro(before.Text), token.LooksLikeMacro(tokens[h.params-1].Text):
		h.params = open
	}
}

// definesType tells "struct ALIGN(8) S {" from "struct S f() {".
func (h *head) definesType(tokens []token.Token) bool {
	return h.typeKey >= 0 && (h.params < h.typeKey || h.params == h.typeKey+2)
}

func (h *head) isPrototype(tokens []token.Token) bool {
	if h.params < 0 || tokens[0].Is("typedef") {
		return false
	}
	first := token.At(tokens, h.params+1).Kind
	return first != token.Number && first != token.String
}

// qualifiers returns the names in A::B<T>:: before the token at i, and the index at which they start.
func qualifiers(tokens []token.Token, i int) ([]name.ID, int) {
	var names []name.ID
	for token.At(tokens, i-1).Kind == token.Scope {
		at := beforeTemplateArgs(tokens, i-2)
		if token.At(tokens, at).Kind != token.Ident {
			i--
			break
		}
		names, i = append(names, tokens[at].Text), at
	}
	slices.Reverse(names)
	return names, i
}

// beforeTemplateArgs steps back over <...> if that ends at i.
func beforeTemplateArgs(tokens []token.Token, i int) int {
	for depth := 0; i >= 0; i-- {
		switch {
		case tokens[i].Kind == '>':
			depth++
		case depth == 0:
			return i
		case tokens[i].Kind == '<':
			depth--
		}
	}
	return -1
}

func (s *splitter) function(d *Decl, h head, in scope) {
	tokens := d.Tokens
	paramsEnd, at := closer(tokens, h.params), h.operator
	if at < 0 {
		if at = beforeTemplateArgs(tokens, h.params-1); at < 0 || paramsEnd == len(tokens) {
			return
		}
		if at+2 < h.params {
			d.Specialization = tokens[at+2 : h.params-1]
		}
	}
	d.Name, d.Start, d.Specifiers, d.Params = tokens[at].Text, tokens[at].Start, h.specifiers, tokens[h.params+1:max(paramsEnd, h.params+1)]
	if token.At(tokens, at-1).Kind == '~' {
		d.Role, at = Destructor, at-1
	}
	var start int
	d.Scope, start = qualifiers(tokens, at)
	d.Result = tokens[:start]
	if h.arrow >= 0 && h.inits < 0 {
		d.Result = tokens[h.arrow+1 : h.end]
	}
	if h.inits >= 0 {
		d.Inits = tokens[h.inits+1 : h.end]
	}
	if h.operator >= 0 {
		nameOperator(d, tokens[h.operator+1:h.params])
	}
	if slices.ContainsFunc(d.Result, func(t token.Token) bool { return t.Is("friend") }) && in.class != nil {
		in = scope{path: in.class.Scope}
	}
	if token.At(tokens, at-1).Kind == token.Scope && token.At(tokens, at-2).Kind == '>' {
		if class := beforeTemplateArgs(tokens, at-2); class >= 0 {
			d.OwnerArguments = tokens[class+2 : at-2]
		}
	}
	// In "template <class T> void C<T>::f()", the one list belongs to the class.
	if d.OwnerTemplate == nil && len(d.Scope) > 0 && token.At(tokens, at-2).Kind == '>' {
		d.OwnerTemplate, d.Template = d.Template, nil
	}
	s.add(d, in)
	if d.Role == Ordinary && len(d.Scope) > 0 && d.Scope[len(d.Scope)-1] == d.Name && (in.class != nil || start < at) {
		d.Role = Constructor
	}
}

// longestOperator is the number of tokens in new[].
const longestOperator = 3

func nameOperator(d *Decl, symbol []token.Token) {
	if first := token.At(symbol, 0); first.Kind == token.Ident && !first.Is("new") && !first.Is("delete") {
		d.Role, d.Name, d.Result = Conversion, name.Of(ConversionName), symbol
		return
	}
	spelled := "operator"
	for _, t := range symbol[:min(len(symbol), longestOperator)] {
		spelled += t.Text.String()
	}
	d.Role, d.Name = Operator, name.Of(spelled)
}
