package heap

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// MostNameParts keeps the name of a cell deep in a linked structure short.
const MostNameParts = 6

// Path returns an expression for the cell, as the source could write it.
func (b *Block) Path() string { return strings.TrimPrefix(b.spell(0, true), "this->") }

// RegionName returns an expression for the whole region.
func (b *Block) RegionName() string { return strings.TrimPrefix(b.spell(0, false), "this->") }

func (b *Block) spell(depth int, asCell bool) string {
	var text string
	switch {
	case depth > MostNameParts:
		return "..."
	case b.IsField:
		separator := "."
		if region := b.Holder.Region(); region == b.Holder && !region.Variable && !region.IsField && len(region.Elements) == 0 {
			separator = "->"
		}
		if text = b.Holder.spell(depth+1, separator == "."); b.IsModelled() {
			return text // a model's fields are not the library's
		} else if !strings.HasPrefix(b.Label.String(), "$") {
			text = strings.TrimLeft(text+separator+b.Label.String(), ".->")
		}
	case b.Owner != nil:
		return b.Owner.spell(depth+1, false) + b.Index
	case b.Label != 0 || b.Holder == nil:
		text = b.Label.String()
	default:
		text = b.Holder.spell(depth+1, true)
	}
	if asCell && (b.IsArray || !b.Variable && b.Owner == nil && b.Holder != nil) {
		text += "[0]"
	}
	return text
}

// FrameOf returns the activation whose variable a cell's name starts with.
func (b *Block) FrameOf() *graph.Frame {
	for range MostNameParts {
		if b = b.Root(); b.Variable || b.Holder == nil {
			break
		}
		b = b.Holder
	}
	return b.Root().Scope
}

// IsModelled reports whether the cell is a field of a model's class.
func (b *Block) IsModelled() bool { return b.IsField && b.Decl != nil && b.Decl.Piece.Model != nil }

// HandleName is Path for a cell that holds a stream or event. One in a model's object has a name only if the model spells it.
func (b *Block) HandleName() string {
	if !b.Region().IsModelled() {
		return b.Path()
	}
	object := b.Region().Path()
	if object == "" || b != b.Region() {
		return ""
	}
	return strings.ReplaceAll(b.Decl.Piece.Model.Spellings[b.Label], "$", object)
}
