package preprocess

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

type directiveKind uint8

const (
	otherDirective directiveKind = iota
	ifDirective
	elifDirective
	elseDirective
	endifDirective
	defineDirective
	undefDirective
	includeDirective
	onceDirective
	parallelDirective
)

type directive struct {
	token.Directive
	kind      directiveKind
	condition []token.Token // an #if's or #elif's, with the ifdef forms spelled out
	next      int           // the index of the group's next #elif, #else or #endif
	macro     *Macro
	nested    bool // an #include within a function, class or initializer, whose text belongs there
}

// File is a lexed source file, shared by every unit that includes it.
type File struct {
	Source *source.File

	length     int           // in tokens
	tokens     []token.Token // nil once the file has been expanded, until another expansion needs them
	directives []directive
	unclosed   []unclosed
	spliced    atomic.Bool // another file has included it within braces

	mu         sync.Mutex
	expansions map[string][]*expansion // by the runs of text that they cover
	pieces     []*Piece
}

// NewFile lexes a file.
func NewFile(src *source.File) *File {
	stream := token.Lex(src.Text)
	f := &File{Source: src, tokens: stream.Tokens, directives: make([]directive, len(stream.Directives))}
	if cap(f.tokens) > len(f.tokens)+len(f.tokens)/4 {
		f.tokens = slices.Clone(f.tokens)
	}
	var open []int
	template := Generated(src.Path) != ""
	for i, raw := range stream.Directives {
		d := &f.directives[i]
		*d = classify(src, raw)
		d.next = len(f.directives)
		if template && d.isFilledIn(src.Text) {
			d.kind, d.macro = otherDirective, nil
		}
		if d.kind >= elifDirective && d.kind <= endifDirective {
			if len(open) == 0 {
				d.kind = otherDirective
				continue
			}
			f.directives[open[len(open)-1]].next, open = i, open[:len(open)-1]
		}
		if d.kind >= ifDirective && d.kind <= elseDirective {
			open = append(open, i)
		}
	}
	f.unclosed = f.findUnclosed(stream, open)
	f.markNestedIncludes()
	f.length = len(f.tokens)
	return f
}

// Macros returns every macro that the file defines, under whatever condition.
func (f *File) Macros() []*Macro {
	var macros []*Macro
	for i := range f.directives {
		if m := f.directives[i].macro; m != nil {
			macros = append(macros, m)
		}
	}
	return macros
}

var (
	operatorWords = name.Keyed(map[string]token.Token{"and": token.LexLine("&&")[0], "or": token.LexLine("||")[0], "not": token.LexLine("!")[0]})
	ifDefined     = token.LexLine("defined")
	ifNotDefined  = token.LexLine("! defined")
)

func replaceOperatorWords(condition []token.Token) {
	for i, t := range condition {
		if symbol, spelledOut := operatorWords[t.Text]; spelledOut {
			condition[i].Kind, condition[i].Text = symbol.Kind, symbol.Text
		}
	}
}

func classify(src *source.File, raw token.Directive) directive {
	d := directive{Directive: raw}
	if len(raw.Tokens) == 0 {
		return d
	}
	word, rest := raw.Tokens[0].Text.String(), raw.Tokens[1:]
	switch word {
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef":
		d.kind, d.condition = ifDirective, rest
		replaceOperatorWords(rest)
		if word[0] == 'e' {
			d.kind = elifDirective
		}
		if strings.HasSuffix(word, "ndef") {
			d.condition = slices.Concat(ifNotDefined, rest[:min(1, len(rest))])
		} else if strings.HasSuffix(word, "def") {
			d.condition = slices.Concat(ifDefined, rest[:min(1, len(rest))])
		}
	case "else":
		d.kind = elseDirective
	case "endif":
		d.kind = endifDirective
	case "define":
		if d.macro = parseMacro(src, rest); d.macro != nil {
			d.kind = defineDirective
		}
	case "undef":
		d.kind = undefDirective
	case "include", "include_next", "import":
		d.kind = includeDirective
	case "pragma":
		if token.At(rest, 0).Is("once") {
			d.kind = onceDirective
		} else if token.At(rest, 0).Is("omp") && token.At(rest, 1).Is("parallel") {
			d.kind = parallelDirective
		}
	}
	return d
}

// markNestedIncludes finds the includes between braces other than those of a namespace or linkage block.
func (f *File) markNestedIncludes() {
	var braces []bool // true for a namespace's
	at, inNamespaceHead := 0, false
	for i := range f.directives {
		d := &f.directives[i]
		if d.kind != includeDirective {
			continue
		}
		for ; at < d.Before; at++ {
			switch t := f.tokens[at]; t.Kind {
			case '{':
				braces = append(braces, inNamespaceHead || token.At(f.tokens, at-1).Kind == token.String)
				inNamespaceHead = false
			case '}':
				braces = braces[:max(0, len(braces)-1)]
			case ';':
				inNamespaceHead = false
			case token.Ident:
				inNamespaceHead = inNamespaceHead || t.Is("namespace")
			}
		}
		d.nested = len(braces) > 0 && !braces[len(braces)-1]
	}
}
