package flow

import (
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// noteStored lets a cell name the buffer or handle that it is the first to hold.
func (m *machine) noteStored(cell *block, v value) {
	root := cell.root()
	for c := cell; c != nil && m.turn != nil; c = c.holderOrOwner() {
		if c.index != "" && root.id <= m.blocksBeforeLoop {
			m.stored++
		}
	}
	if root.scope == nil || !root.variable || cell != root || root.isArray {
		m.effects++
	}
	for held := root; held != nil; held = held.holder {
		if held = held.root(); held.decl != nil {
			m.tracked[held.label] = true
		}
		if held.variable || held.holder == nil || held.holder.id >= held.id {
			break
		}
	}
	// A name from a function that has returned means nothing to the reader.
	rename := func(owner *graph.Frame, unnamed bool) bool {
		return unnamed || owner != nil && !m.frame.graph.Within(owner)
	}
	alternatives(v, func(v value) {
		switch v := v.(type) {
		case pointer:
			if b := v.block; !b.variable && b.owner == nil && b.label == 0 && b != root &&
				(b.holder == nil || rename(b.holder.root().scope, false) || b.holder.root().temporary) {
				if b.holder = cell; b.buffer != nil {
					b.buffer.Name, b.buffer.Owner = b.regionName(), b.frameOf()
				}
			}
		case stream:
			// One that is made on first use, and stored under an unknown key, may be the one that any other key finds.
			v.Opaque = v.Opaque || cell.index == unknownIndex && cell.region().contained && m.guard != cond.True
			if v.Fresh && rename(v.Owner, v.Name == "") {
				v.Name, v.Owner = cell.path(), cell.frameOf()
			}
		case event:
			if v.Made.Valid() && rename(v.Owner, v.Name == "") {
				v.Name, v.Owner = cell.path(), cell.frameOf()
			}
		}
	})
}

// mostNameParts keeps the name of a cell deep in a linked structure short.
const mostNameParts = 6

// path returns an expression for the cell, as the source could write it.
func (b *block) path() string { return strings.TrimPrefix(b.spell(0, true), "this->") }

// regionName returns an expression for the whole region.
func (b *block) regionName() string { return strings.TrimPrefix(b.spell(0, false), "this->") }

func (b *block) spell(depth int, asCell bool) string {
	var text string
	switch {
	case depth > mostNameParts:
		return "..."
	case b.isField:
		separator := "."
		if region := b.holder.region(); region == b.holder && !region.variable && !region.isField && len(region.elements) == 0 {
			separator = "->"
		}
		if text = b.holder.spell(depth+1, separator == "."); !strings.HasPrefix(b.label.String(), "$") {
			text = strings.TrimLeft(text+separator+b.label.String(), ".->")
		}
	case b.owner != nil:
		return b.owner.spell(depth+1, false) + b.index
	case b.label != 0 || b.holder == nil:
		text = b.label.String()
	default:
		text = b.holder.spell(depth+1, true)
	}
	if asCell && (b.isArray || !b.variable && b.owner == nil && b.holder != nil) {
		text += "[0]"
	}
	return text
}

// frameOf returns the activation whose variable a cell's name starts with.
func (b *block) frameOf() *graph.Frame {
	for range mostNameParts {
		if b = b.root(); b.variable || b.holder == nil {
			break
		}
		b = b.holder
	}
	return b.root().scope
}
