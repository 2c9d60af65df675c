package skeleton

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Skeleton is the declarations of one file, those in classes included.
type Skeleton struct {
	Decls   []*Decl
	TooDeep []int32 // the offsets of scopes that were skipped for their nesting
}

type splitter struct {
	Skeleton
	file       *source.File
	unbalanced bool
}

// scope is where declarations stand.
type scope struct {
	path       []name.ID
	class      *Decl
	specifiers Specifiers
	depth      int
}

func (s scope) enter(names ...name.ID) scope {
	s.path, s.depth = slices.Concat(s.path, names), s.depth+max(1, len(names))
	return s
}

// Split finds the declarations in the tokens of a file.
func Split(file *source.File, tokens []token.Token) Skeleton {
	depths := measureBrackets(tokens)
	if depths.deepest > deepestKept {
		tokens = flatten(tokens)
	}
	s := splitter{file: file, unbalanced: depths.unbalanced}
	s.declarations(tokens, scope{})
	return s.Skeleton
}

func (s *splitter) add(d *Decl, in scope) *Decl {
	d.File, d.Owner, d.Scope = s.file, in.class, slices.Concat(in.path, d.Scope)
	d.Specifiers |= in.specifiers
	s.Decls = append(s.Decls, d)
	if in.class != nil {
		in.class.Members = append(in.class.Members, d)
	}
	return d
}

// closer is token.Closer, except that an unclosed bracket ends with the list.
func closer(tokens []token.Token, open int) int {
	if end := token.Closer(tokens, open); end >= 0 {
		return end
	}
	return len(tokens)
}

func after(tokens []token.Token, i int) []token.Token { return tokens[min(i+1, len(tokens)):] }

// cutStatement returns the tokens up to a semicolon, and those after it. If it is missing, a function ends them.
func cutStatement(tokens []token.Token) (statement, rest []token.Token) {
	for i := 0; i < len(tokens); i++ {
		switch tokens[i].Kind {
		case '{':
			i = max(i, token.Closer(tokens, i))
		case ';':
			return tokens[:i], tokens[i+1:]
		case token.Ident:
			if i > 0 && startsFunction(tokens[i:]) {
				return tokens[:i], tokens[i:]
			}
		}
	}
	return tokens, nil
}

// longestHead bounds the look ahead for a function's opening brace.
const longestHead = 500

var statementKeys = name.SetOf("if", "else", "for", "while", "do", "switch", "case", "default", "try", "catch", "return")

// startsFunction reports whether a definition begins in the margin, which shows that what came before was left open.
func startsFunction(tokens []token.Token) bool {
	if first := tokens[0]; first.Flags&token.Margin == 0 || first.Kind != token.Ident || statementKeys[first.Text] {
		return false
	}
	tokens = tokens[:min(len(tokens), longestHead)]
	if tokens[0].Is("template") && token.At(tokens, 1).Kind == '<' {
		tokens = tokens[token.AngleCloser(tokens, 1)+1:]
	}
	h := readHead(tokens)
	return h.restart == 0 && h.params > 1 && token.At(tokens, h.end).Kind == '{' && !statementKeys[tokens[h.params-1].Text]
}

func (s *splitter) declarations(tokens []token.Token, in scope) {
	if in.depth > limit.Nesting && len(tokens) > 0 {
		s.TooDeep = append(s.TooDeep, tokens[0].Start)
		return
	}
	for len(tokens) > 0 {
		switch word := tokens[0].Text.String(); {
		case tokens[0].Kind != token.Ident && tokens[0].Kind != '~' && tokens[0].Kind != '[' && tokens[0].Kind != token.Scope:
			tokens = tokens[1:]
		case word == "namespace":
			tokens = s.namespace(tokens[1:], in, false)
		case word == "inline" && token.At(tokens, 1).Is("namespace"):
			tokens = s.namespace(tokens[2:], in, true)
		case word == "extern" && token.At(tokens, 1).Kind == token.String:
			if tokens = tokens[2:]; token.At(tokens, 0).Kind == '{' {
				end := closer(tokens, 0)
				s.declarations(tokens[1:end], in.enter())
				tokens = after(tokens, end)
			}
		case in.class != nil && token.At(tokens, 1).Kind == ':':
			if tokens, in.specifiers = tokens[2:], in.specifiers&^Private; word == "private" || word == "protected" {
				in.specifiers |= Private
			}
		case word == "static_assert":
			_, tokens = cutStatement(tokens)
		default:
			tokens = s.declaration(tokens, in)
		}
	}
}

func (s *splitter) namespace(tokens []token.Token, in scope, inline bool) []token.Token {
	var names []name.ID
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t.Kind {
		case token.Ident:
			if token.At(tokens, i+1).Kind == '(' {
				i = closer(tokens, i+1)
				continue
			}
			if token.At(tokens, i-1).Kind == token.Ident {
				// Of two names in a row, one is a visibility macro.
				if token.LooksLikeMacro(t.Text) {
					continue
				}
				names = names[:max(0, len(names)-1)]
			}
			names = append(names, t.Text)
		case '=', ';':
			value, rest := cutStatement(tokens[i:])
			if t.Kind == '=' && len(names) == 1 {
				s.add(&Decl{Kind: NamespaceAlias, Name: names[0], Start: t.Start, Tokens: value[1:]}, in)
			}
			return rest
		case '{':
			if inline {
				names = nil
			} else if len(names) == 0 {
				in.specifiers |= Static
			}
			end := closer(tokens, i)
			s.declarations(tokens[i+1:end], in.enter(names...))
			return after(tokens, end)
		}
	}
	return nil
}

func templateParams(tokens []token.Token) []TemplateParam {
	params := []TemplateParam{}
	for _, part := range token.SplitCommas(tokens) {
		var p TemplateParam
		for i := 0; i < len(part); i++ {
			switch t := part[i]; t.Kind {
			case '=':
				p.Default, i = part[i+1:], len(part)
			case '<':
				i = max(i, token.AngleCloser(part, i))
			case token.Ellipsis:
				p.Pack = true
			case token.Ident:
				if t.Is("typename") || t.Is("class") {
					p.IsType = true
				} else if i > 0 {
					p.Name = t.Text
				}
			}
		}
		params = append(params, p)
	}
	return params
}

var (
	typeKeys  = name.SetOf("class", "struct", "union", "enum")
	startKeys = name.SetOf("namespace", "template", "using", "typedef")
)

// declaration reads one declaration and returns the tokens after it.
func (s *splitter) declaration(tokens []token.Token, in scope) []token.Token {
	d := &Decl{}
	for token.At(tokens, 0).Is("template") {
		end := -1
		if token.At(tokens, 1).Kind == '<' {
			end = token.AngleCloser(tokens, 1)
		}
		if end < 0 {
			_, rest := cutStatement(tokens)
			return rest
		}
		d.OwnerTemplate, d.Template, tokens = d.Template, templateParams(tokens[2:end]), tokens[end+1:]
	}
	if token.At(tokens, 0).Is("using") {
		statement, rest := cutStatement(tokens)
		if token.At(statement, 2).Kind == '=' {
			d.Kind, d.Name, d.Start, d.Tokens = Alias, tokens[1].Text, tokens[1].Start, statement
			s.add(d, in)
		}
		return rest
	}
	h := readHead(tokens)
	switch {
	case h.restart > 0:
		return tokens[h.restart:]
	case h.typeKey >= 0 && token.At(tokens, h.end).Kind == '{' && !h.assigns && h.definesType(tokens):
		return s.typeDefinition(d, tokens, h, in)
	case h.params >= 0 && token.At(tokens, h.end).Kind == '{' && !h.assigns:
		end := s.bodyEnd(tokens, h.end)
		d.Kind, d.Tokens = Function, tokens[:min(end+1, len(tokens))]
		d.Body = d.Tokens[h.end:]
		s.function(d, h, in)
		s.localTypes(d.Body, in)
		return after(tokens, end)
	}
	tail, rest := cutStatement(tokens[h.end:])
	if d.Tokens = tokens[:h.end+len(tail)]; h.isPrototype(tokens) {
		d.Kind = Prototype
		s.function(d, h, in)
	} else if !token.At(tokens, 0).Is("friend") {
		s.variables(*d, h.specifiers, in)
	}
	return rest
}

// bodyEnd finds a function's closing brace. In a file whose braces do not match, one in the margin is trusted.
func (s *splitter) bodyEnd(tokens []token.Token, open int) int {
	end := closer(tokens, open)
	if !s.unbalanced {
		return end
	}
	oneLine := true
	for i := open; i < len(tokens); i++ {
		t := tokens[i]
		oneLine = oneLine && (i == open || t.Flags&token.LineStart == 0)
		if t.Flags&token.Margin != 0 && t.Kind == '}' {
			return i
		}
		if i > open && i < end && startsFunction(tokens[i:]) {
			return i - 1
		}
		if t.Flags&token.Margin != 0 && i > end || i == end && (oneLine || tokens[0].Flags&token.Margin == 0) {
			break
		}
	}
	return end
}

// localTypes declares the classes and enumerations that a function's body defines, as if they stood before it.
func (s *splitter) localTypes(body []token.Token, in scope) {
	for i := 0; i < len(body); i++ {
		next := token.At(body, i+2).Kind
		if body[i].Kind != token.Ident || next != '{' && next != ':' && token.At(body, i+1).Kind != '{' || !typeKeys[body[i].Text] {
			continue
		}
		open := slices.IndexFunc(body[i:], func(t token.Token) bool { return t.Kind == '{' })
		if open < 0 {
			return
		}
		end := min(closer(body, i+open)+1, len(body))
		s.declarations(body[i:end], scope{path: in.path, specifiers: Static, depth: in.depth + 1})
		i = end - 1
	}
}

func (s *splitter) typeDefinition(d *Decl, tokens []token.Token, h head, in scope) []token.Token {
	bodyEnd := closer(tokens, h.end)
	var declarators []token.Token
	next := after(tokens, bodyEnd)
	if !lacksSemicolon(next) {
		declarators, next = cutStatement(next)
	}
	d.Kind, d.Start, d.Tokens = Class, tokens[h.typeKey].Start, tokens[:min(bodyEnd+1, len(tokens))]
	readTypeName(d, tokens[h.typeKey+1:h.end])
	typedef := slices.ContainsFunc(tokens[:h.typeKey], func(t token.Token) bool { return t.Is("typedef") })
	anonymous := d.Name == 0
	if anonymous && typedef && token.At(declarators, 0).Kind == token.Ident {
		d.Name = declarators[0].Text
	} else if anonymous {
		d.Name = name.Of(fmt.Sprint("unnamed_", d.Start))
	}
	body, typeName := tokens[h.end+1:bodyEnd], tokens[h.typeKey].As(token.Ident, d.Name.String())
	switch {
	case tokens[h.typeKey].Is("enum"):
		s.enumerators(d, body, in)
		typeName = typeName.As(token.Ident, "int")
	case anonymous && len(declarators) == 0:
		in.depth++
		s.declarations(body, in)
	default:
		inner := in.enter(append(d.Scope, d.Name)...)
		inner.class, inner.specifiers = s.add(d, in), 0
		if tokens[h.typeKey].Is("class") {
			inner.specifiers = Private
		}
		s.declarations(body, inner)
	}
	if len(declarators) > 0 {
		s.variables(Decl{Tokens: slices.Concat(tokens[:h.typeKey], []token.Token{typeName}, declarators)}, h.specifiers, in)
	}
	return next
}

// lacksSemicolon reports whether another declaration follows at once on a class's closing brace.
func lacksSemicolon(rest []token.Token) bool {
	for i, t := range rest[:min(3, len(rest))] {
		if t.Kind == ';' {
			break
		}
		if typeKeys[t.Text] || t.Flags&token.Margin != 0 && token.At(rest, i+1).Kind != ';' {
			return true
		}
	}
	return false
}

// readTypeName reads what stands between class and its brace: macros, the name, template arguments and bases.
func readTypeName(d *Decl, tokens []token.Token) {
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t.Kind {
		case token.Ident:
			if token.At(tokens, i+1).Kind == '(' {
				i = closer(tokens, i+1)
			} else if !t.Is("final") && !typeKeys[t.Text] {
				d.Name = t.Text
			}
		case token.Scope:
			d.Scope = append(d.Scope, d.Name)
		case '[':
			i = closer(tokens, i)
		case '<':
			if end := token.AngleCloser(tokens, i); end > 0 {
				d.Specialization, i = tokens[i+1:end], end
			}
		case ':':
			for _, base := range token.SplitCommas(tokens[i+1:]) {
				d.Bases = append(d.Bases, slices.DeleteFunc(slices.Clone(base), func(t token.Token) bool { return accessWords[t.Text] }))
			}
			return
		}
	}
}

var accessWords = name.SetOf("public", "private", "protected", "virtual")

func (s *splitter) enumerators(enum *Decl, body []token.Token, in scope) {
	var value []token.Token
	steps := int64(0)
	for _, part := range token.SplitCommas(body) {
		if token.At(part, 0).Kind != token.Ident {
			continue
		}
		if token.At(part, 1).Kind == '=' {
			value, steps = part[2:], 0
		}
		s.add(&Decl{Kind: Enumerator, Name: part[0].Text, Scope: []name.ID{enum.Name}, Start: part[0].Start, Tokens: value, Steps: steps}, in)
		steps++
	}
}

// mostSharing is the number of names up to which each one holds the whole declaration, and parses it.
const mostSharing = 8

// baseType returns what the first name of a declaration shares with the others.
func baseType(first []token.Token) []token.Token {
	end := min(max(declaredName(first), 0), longestHead)
	for i := end - 1; i >= 0; i-- {
		if k := first[i].Kind; k == '*' || k == '&' || k == '(' {
			end = i
		} else if k != token.Ident {
			break
		}
	}
	return first[:end]
}

// variables declares each name in a declaration of variables, fields or typedefs.
func (s *splitter) variables(shared Decl, specifiers Specifiers, in scope) {
	shared.Kind, shared.Specifiers = Variable, specifiers
	if token.At(shared.Tokens, 0).Is("typedef") {
		shared.Kind = Alias
	}
	parts := token.SplitCommas(shared.Tokens)
	var base []token.Token
	if len(parts) > mostSharing {
		base = baseType(parts[0])
	}
	for n, part := range parts {
		at := declaredName(part)
		if at < 0 || n == 0 && (at == 0 || typeKeys[part[at-1].Text]) || shared.Kind == Alias && token.At(part, at-1).Text == part[at].Text {
			continue
		}
		d := shared
		switch {
		case len(parts) <= mostSharing:
		case n == 0:
			d.Tokens = part
		default:
			d.Tokens = slices.Concat(base, part)
		}
		d.Name, d.Start = part[at].Text, part[at].Start
		d.Scope, _ = qualifiers(part, at)
		s.add(&d, in)
	}
}

func declaredName(tokens []token.Token) int {
	at := -1
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t.Kind {
		case token.Ident:
			if attributeWords[t.Text] && token.At(tokens, i+1).Kind == '(' {
				i = closer(tokens, i+1)
			} else {
				at = i
			}
		case '<':
			i = max(i, token.AngleCloser(tokens, i))
		case '(':
			if token.At(tokens, i+1).Kind != '*' {
				return at
			}
		case '[':
			if token.At(tokens, i+1).Kind != '[' {
				return at
			}
			i = closer(tokens, i)
		case '=', '{', ':', ')':
			return at
		}
	}
	return at
}
