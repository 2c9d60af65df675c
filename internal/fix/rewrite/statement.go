package rewrite

import (
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Kind is the form of a statement.
type Kind uint8

// The forms.
const (
	Simple Kind = iota // an expression, a declaration, a jump, or whatever one use of a macro makes
	Label
	Block
	Branch // if, switch or try
	Loop   // also an undefined macro with a statement after it
)

// Statement is a statement of the preprocessed code, with the text that it was written as.
type Statement struct {
	Kind     Kind
	Parent   *Statement
	Children []*Statement

	file       *File
	expanded   []token.Token
	start, end int32
	floor      int32 // where the text of the preprocessed code before it ends
	written    bool  // its text is its own: no macro's use makes both a part of it and code beside it
}

// Span returns the statement's text.
func (s *Statement) Span() source.Span { return s.file.span(s.start, s.end) }

// Holds reports whether an offset lies in the statement.
func (s *Statement) Holds(offset int32) bool { return s.start <= offset && offset < s.end }

// Expanded returns the statement's tokens after preprocessing, which must not be changed.
func (s *Statement) Expanded() []token.Token { return s.expanded }

// StartsWith reports whether the preprocessed statement starts with some words.
func (s *Statement) StartsWith(words ...string) bool {
	return len(s.expanded) >= len(words) && slices.EqualFunc(s.expanded[:len(words)], words, token.Token.Is)
}

// Keeps reports whether a word is written in the statement, and is no macro.
func (s *Statement) Keeps(word string) bool {
	return slices.ContainsFunc(s.expanded, func(t token.Token) bool { return t.Is(word) && !fromMacro(t) })
}

// InBlock reports whether other statements can stand beside this one without new braces.
func (s *Statement) InBlock() bool { return s.written && s.Parent != nil && s.Parent.Kind == Block }

// Under reports whether a statement of some kind holds this one.
func (s *Statement) Under(kind Kind) bool {
	return s.Parent != nil && (s.Parent.Kind == kind || s.Parent.Under(kind))
}

// At returns the innermost statement with a text of its own that holds an offset: s itself if none below it does.
func (s *Statement) At(offset int32) *Statement {
	children := s.Children
	if s.Kind == Block {
		children = children[sort.Search(len(children), func(i int) bool { return children[i].end > offset }):]
		children = children[:min(1, len(children))]
	}
	for _, child := range children {
		if !child.Holds(offset) {
			continue
		}
		if inner := child.At(offset); inner.written {
			return inner
		}
	}
	return s
}

// Between returns the statements that stand between s and a later one, and whether the two are in one block.
func (s *Statement) Between(later *Statement) ([]*Statement, bool) {
	if !s.InBlock() || later.Parent != s.Parent || later.start <= s.start {
		return nil, false
	}
	return s.Parent.Children[s.place()+1 : later.place()], true
}

// Precedes reports whether another statement comes right after s, in every build.
func (s *Statement) Precedes(next *Statement) bool {
	return s.beside(1) == next && !s.file.hasDirective(s.end, next.start)
}

// place returns the index of a statement in its block.
func (s *Statement) place() int {
	return sort.Search(len(s.Parent.Children), func(i int) bool { return s.Parent.Children[i].start >= s.start })
}

// beside returns the statement that is some places after or before s in its block, or nil.
func (s *Statement) beside(places int) *Statement {
	if !s.InBlock() {
		return nil
	}
	if i := s.place() + places; 0 <= i && i < len(s.Parent.Children) {
		return s.Parent.Children[i]
	}
	return nil
}

// each visits s and the statements below it.
func (s *Statement) each(visit func(*Statement)) {
	visit(s)
	for _, child := range s.Children {
		child.each(visit)
	}
}
