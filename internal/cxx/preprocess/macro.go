package preprocess

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Macro is one #define. It is parsed once, so two units have the same definition if they have the same pointer.
type Macro struct {
	Name name.ID
	Body []token.Token

	file     *source.File // nil for the command line
	params   []name.ID
	places   map[name.ID]int // of the parameters, plus one, if they are too many to search
	function bool
	variadic bool
}

var (
	vaArgs = name.Of("__VA_ARGS__")
	vaOpt  = name.Of("__VA_OPT__")
)

// parseMacro reads what follows #define, and returns nil if that is no definition.
func parseMacro(file *source.File, tokens []token.Token) *Macro {
	if token.At(tokens, 0).Kind != token.Ident {
		return nil
	}
	m := &Macro{Name: tokens[0].Text, Body: tokens[1:], file: file}
	if open := token.At(tokens, 1); open.Kind != '(' || open.Flags&token.Spaced != 0 {
		return m
	}
	end := token.Closer(tokens, 1)
	if end < 0 {
		return nil
	}
	m.function, m.Body = true, tokens[end+1:]
	for i := 2; i < end; i++ {
		switch tokens[i].Kind {
		case token.Ident:
			m.params = append(m.params, tokens[i].Text)
		case token.Ellipsis:
			m.variadic = true
			if tokens[i-1].Kind != token.Ident {
				m.params = append(m.params, vaArgs)
			}
		}
	}
	if len(m.params) > mostSearchedParams {
		m.places = map[name.ID]int{}
		for i, id := range m.params {
			m.places[id] = i + 1
		}
	}
	return m
}

const mostSearchedParams = 64

func (m *Macro) param(t token.Token) int {
	if t.Kind != token.Ident {
		return -1
	}
	if m.places != nil {
		return m.places[t.Text] - 1
	}
	return slices.Index(m.params, t.Text)
}

// macroTable holds the macros of one unit. It is indexed by name, and reused, because every identifier is looked up.
type macroTable struct {
	slots   []int32 // 0 for a name that nothing has set; else an index into entries, plus one
	entries []binding
}

// binding is a name and its macro, which is nil if the name is undefined.
type binding struct {
	name  name.ID
	macro *Macro
}

func (t *macroTable) get(id name.ID) *Macro {
	if !t.stated(id) {
		return nil
	}
	return t.entries[t.slots[id]-1].macro
}

// stated reports whether the name was ever defined or undefined.
func (t *macroTable) stated(id name.ID) bool { return int(id) < len(t.slots) && t.slots[id] != 0 }

func (t *macroTable) set(id name.ID, m *Macro) {
	if t.stated(id) {
		t.entries[t.slots[id]-1].macro = m
		return
	}
	if int(id) >= len(t.slots) {
		t.slots = append(t.slots, make([]int32, int(id)+1-len(t.slots)+len(t.slots)/2)...)
	}
	t.entries = append(t.entries, binding{id, m})
	t.slots[id] = int32(len(t.entries))
}

func (t *macroTable) reset() {
	for _, e := range t.entries {
		t.slots[e.name] = 0
	}
	clear(t.entries)
	t.entries = t.entries[:0]
}
