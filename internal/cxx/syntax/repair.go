package syntax

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var (
	functionOpen  = token.LexLine("void f() {;") // without the semicolon, a block could be taken for an initializer
	functionClose = token.LexLine("}")
	emptyBlock    = token.LexLine("{}")
)

func parseStatements(parts ...[]token.Token) *tree {
	return parse(slices.Concat(functionOpen, slices.Concat(parts...), functionClose))
}

// repairer tries statements one by one. Its budget of tokens keeps that linear where most lines are wrong.
type repairer struct{ budget int }

// The tokens that may be tried for each one in a body, and for any body.
const (
	triesPerToken = 8
	leastTries    = 20_000
)

func (r *repairer) parses(statement, end []token.Token) bool {
	if len(statement) > r.budget {
		return false
	}
	r.budget -= len(statement)
	return !parseStatements(statement, end).failed
}

// repair replaces each statement that does not parse by itself, so that an error costs only its own statement.
// tree-sitter's own recovery can swallow the statements around one.
func repair(tokens []token.Token) []token.Token {
	r := repairer{budget: leastTries + triesPerToken*len(tokens)}
	return r.statements(tokens)
}

func (r *repairer) statements(tokens []token.Token) []token.Token {
	var out []token.Token
	for len(tokens) > 0 {
		t, used := tokens[0], 1
		switch word := t.Text.String(); {
		case t.Kind == '{':
			used = token.Closer(tokens, 0) + 1
			inner := tokens[1:]
			if used > 0 {
				inner = tokens[1 : used-1]
			} else {
				used = len(tokens)
			}
			out = append(append(append(out, t), r.statements(inner)...), tokens[used-1].As('}', "}"))
		case t.Kind == '}':
		case word == "else", word == "do", word == "try", t.Kind == ';':
			out = append(out, t)
		case labelLength(tokens) > 0:
			used = labelLength(tokens)
			if out = append(out, tokens[:used]...); t.Text != parallelMarker {
				out = append(out, t.As(';', ";"))
			}
		case (word == "if" || word == "for" || word == "while" || word == "switch" || word == "catch") && token.At(tokens, 1).Kind == '(':
			var header []token.Token
			header, used = r.header(tokens)
			out = append(out, header...)
		default:
			var statement []token.Token
			statement, used = r.simple(tokens)
			out = append(out, statement...)
		}
		tokens = tokens[used:]
	}
	return out
}

// labelLength returns the number of tokens in the label that starts a statement, or 0.
func labelLength(tokens []token.Token) int {
	if !tokens[0].Is("case") {
		if tokens[0].Kind == token.Ident && token.At(tokens, 1).Kind == ':' {
			return 2
		}
		return 0
	}
	end := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Kind == ':' || t.Kind == ';' })
	if token.At(tokens, end).Kind != ':' {
		return 0
	}
	return end + 1
}

func (r *repairer) header(tokens []token.Token) (header []token.Token, used int) {
	if used = token.Closer(tokens, 1) + 1; used == 0 {
		used = unclosedHeaderEnd(tokens)
	}
	header = tokens[:used]
	if tokens[0].Is("catch") {
		return spelled(tokens[0], "catch (...)"), used
	}
	if r.parses(header, emptyBlock) {
		return header, used
	}
	word := tokens[0]
	if word.Is("for") {
		word = word.As(token.Ident, "while")
	}
	return slices.Concat([]token.Token{word, tokens[1]}, unparsed(header[1:]), spelled(header[used-1], ")")), used
}

func unclosedHeaderEnd(tokens []token.Token) int {
	semicolons := 0
	if tokens[0].Is("for") {
		semicolons = 2
	}
	for i, t := range tokens {
		if t.Kind == '{' || t.Kind == ';' && semicolons == 0 {
			return i
		}
		if t.Kind == ';' {
			semicolons--
		}
	}
	return len(tokens)
}

func unparsed(tokens []token.Token) []token.Token {
	return markerCall(unparsedMarker, tokens[0], tokens[len(tokens)-1], tokens)
}

// mostLinesTried bounds the search for the line that lacks its semicolon.
const mostLinesTried = 8

// longestTried is the length from which a statement is more likely many that lack semicolons, on which
// tree-sitter's recovery is slow. Its first lines are then tried before the whole.
const longestTried = 500

// startingWords can only start a statement, so that one before them has ended.
var startingWords = name.SetOf("if", "else", "for", "while", "do", "switch", "case", "return", "break", "continue", "goto", "try")

func (r *repairer) simple(tokens []token.Token) (statement []token.Token, used int) {
	var inner []token.Token // the statement, with the bodies of its lambdas repaired
	var lineStarts []int
	hasBody := false
	for ; used < len(tokens) && tokens[used].Kind != ';'; used++ {
		t := tokens[used]
		if used > 0 && startingWords[t.Text] {
			break
		}
		if used > 0 && t.Flags&token.LineStart != 0 && t.Kind == token.Ident && len(lineStarts) < mostLinesTried {
			lineStarts = append(lineStarts, used)
		}
		if inner = append(inner, t); t.Kind != '{' {
			continue
		}
		if end := token.Closer(tokens, used); end > 0 {
			body := tokens[used+1 : end]
			if slices.ContainsFunc(body, func(t token.Token) bool { return t.Kind == ';' }) {
				body, hasBody = r.statements(body), true
			}
			inner, used = append(append(inner, body...), tokens[end]), end
		}
	}
	written := tokens[:used]
	if token.At(tokens, used).Kind == ';' {
		used++
	}
	semicolon := spelled(tokens[used-1], ";")
	if (hasBody || len(written) <= longestTried) && r.parses(inner, semicolon) {
		return append(inner, semicolon...), used
	}
	for _, at := range lineStarts {
		if end := spelled(tokens[at-1], ";"); !hasBody && r.parses(written[:at], end) {
			return slices.Concat(written[:at], end), at
		}
	}
	if !hasBody && len(written) > longestTried && r.parses(written, semicolon) {
		return slices.Concat(written, semicolon), used
	}
	for _, at := range lineStarts {
		if !hasBody && r.parses(written[at:], semicolon) {
			written, used, semicolon = written[:at], at, spelled(tokens[at-1], ";")
			break
		}
	}
	lost := append(unparsed(written), semicolon...)
	if written[0].Is("return") {
		lost = slices.Insert(lost, 0, written[0])
	}
	return lost, used
}
