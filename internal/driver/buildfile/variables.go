package buildfile

import (
	"slices"
	"strings"
)

// word is an item of a list, and whether the wanted build is sure to have it there.
type word struct {
	text string
	sure bool
}

// unknown stands for text that only running the build would tell.
var unknown = word{text: "?"}

func (w word) limit(reach Reach) Reach {
	if w.sure {
		return reach
	}
	return Optional
}

// variables holds lists by name. A list is never changed in place, so a shallow copy is a scope of its own.
type variables map[string][]word

// assign sets a variable in a branch that the build takes, may take, or does not take.
func (v variables) assign(name string, words []word, taken Truth) {
	switch taken {
	case Yes:
		v[name] = distinct(words)
	case Maybe:
		either := []word{unknown}
		for _, w := range slices.Concat(v[name], words) {
			either = append(either, word{w.text, slices.Contains(v[name], word{w.text, true}) && slices.Contains(words, word{w.text, true})})
		}
		v[name] = distinct(either)
	case No:
	}
}

// mostWords and longestWord bound a variable, which could otherwise double with each line.
const mostWords, longestWord = 256, 256

func distinct(words []word) []word {
	kept := []word{}
	for _, w := range words {
		if len(kept) == mostWords {
			return append(kept, unknown)
		}
		if !slices.Contains(kept, w) {
			kept = append(kept, w)
		}
	}
	return kept
}

func join(words []word) (text string, sure bool) {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " "), !slices.ContainsFunc(words, func(w word) bool { return !w.sure })
}

// expand splits text into words and replaces each ${NAME} or $(NAME). A reference that is a word by itself gives a list.
func expand(text string, lookUp func(name string) []word) []word {
	var words []word
	for _, field := range fields(text) {
		if name, end := reference(field); end == len(field) {
			words = append(words, lookUp(name)...)
			continue
		}
		var built strings.Builder
		sure := true
		for len(field) > 0 && built.Len() <= longestWord {
			name, end := reference(field)
			if end < 0 {
				built.WriteByte(field[0])
				field = field[1:]
				continue
			}
			value, known := join(lookUp(name))
			built.WriteString(value)
			field, sure = field[end:], sure && known
		}
		words = append(words, word{built.String(), sure && field == ""})
	}
	return words
}

// reference returns the name in the reference that text starts with, and its end or -1.
func reference(text string) (name string, end int) {
	if !strings.HasPrefix(text, "${") && !strings.HasPrefix(text, "$(") {
		return "", -1
	}
	depth := 0
	for i := 1; i < len(text); i++ {
		if depth += nesting(text[i]); depth == 0 {
			return text[2:i], i + 1
		}
	}
	return text[2:], len(text)
}

func nesting(c byte) int {
	switch c {
	case '(', '{':
		return 1
	case ')', '}':
		return -1
	}
	return 0
}

// fields splits at spaces, semicolons, commas and quotes outside brackets.
func fields(text string) []string {
	depth := 0
	return strings.FieldsFunc(text, func(r rune) bool {
		if r < 0x80 {
			depth = max(0, depth+nesting(byte(r)))
		}
		return depth == 0 && strings.ContainsRune(" \t\n;,\"'\\", r)
	})
}

// branches follows nested if, else and endif.
type branches struct {
	outer Truth // whether the file itself is read
	open  []branch
}

type branch struct {
	taken   Truth // the outer conditions included
	earlier Truth // whether an arm of this group has been taken
}

func (b *branches) taken() Truth {
	if len(b.open) == 0 {
		return b.outer
	}
	return b.open[len(b.open)-1].taken
}

func (b *branches) start(condition Truth) {
	b.open = append(b.open, branch{min(b.taken(), condition), condition})
}

func (b *branches) next(condition Truth) {
	if len(b.open) > 0 {
		earlier := b.open[len(b.open)-1].earlier
		b.end()
		b.open = append(b.open, branch{min(b.taken(), -earlier, condition), max(earlier, condition)})
	}
}

func (b *branches) end() { b.open = b.open[:max(0, len(b.open)-1)] }

func (b *branches) limit(reach Reach) Reach { return word{sure: b.taken() == Yes}.limit(reach) }
