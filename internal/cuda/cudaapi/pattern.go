package cudaapi

import (
	"slices"
	"strings"
)

// spelling lets the byte scan and the interpreter share code without copying names.
type spelling interface{ string | []byte }

// headLength is the number of bytes that a pattern must spell out before its first star.
const headLength = 4

// pattern is a name in which a star stands for any text.
type pattern struct {
	name   string
	pieces []string // the text around the stars
	rows   []*Call
}

// literalLength ranks patterns: the one that spells out most of a name wins.
func (p *pattern) literalLength() int { return len(p.name) - len(p.pieces) + 1 }

// patternSet groups patterns by their heads, so that most names miss in one map access.
// Each group is sorted best first.
type patternSet map[string][]*pattern

func (s patternSet) add(name string, row *Call) {
	head := name[:headLength]
	group := s[head]
	if i := slices.IndexFunc(group, func(p *pattern) bool { return p.name == name }); i >= 0 {
		group[i].rows = append(group[i].rows, row)
		return
	}
	added := &pattern{name, strings.Split(name, "*"), []*Call{row}}
	at := len(group)
	for at > 0 && group[at-1].literalLength() < added.literalLength() {
		at--
	}
	s[head] = slices.Insert(group, at, added)
}

// bestMatch returns the rows of the best pattern that matches name.
func bestMatch[S spelling](s patternSet, name S) []*Call {
	if len(name) < headLength {
		return nil
	}
	for _, p := range s[string(name[:headLength])] {
		if matches(p.pieces, name) {
			return p.rows
		}
	}
	return nil
}

func matches[S spelling](pieces []string, name S) bool {
	first, last := pieces[0], pieces[len(pieces)-1]
	if len(name) < len(first)+len(last) || !startsWith(name, first) || !startsWith(name[len(name)-len(last):], last) {
		return false
	}
	name = name[len(first) : len(name)-len(last)]
	for _, piece := range pieces[1 : len(pieces)-1] {
		for !startsWith(name, piece) {
			if len(name) == 0 {
				return false
			}
			name = name[1:]
		}
		name = name[len(piece):]
	}
	return true
}

func startsWith[S spelling](name S, prefix string) bool {
	return len(name) >= len(prefix) && string(name[:len(prefix)]) == prefix
}
