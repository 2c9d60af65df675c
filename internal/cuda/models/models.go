// Package models holds the headers that stand in for class libraries. docs/models.md says how one is written.
package models

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/name"
)

// Model is a C++ header whose bodies say what a library does, in terms of the runtime.
type Model struct {
	Path    string // absolute; no file has that of a built-in model
	Text    []byte // in UTF-8
	BuiltIn bool

	// Words bring the model into a translation unit: one of its files holds all the words of one entry.
	// Without any, the names that the model declares do.
	Words      [][]string
	Namespaces []name.ID          // they mean the same as the first, in which the model is written
	Methods    name.Set           // only its classes have them, so they tell the class of an object whose type is not known
	Spellings  map[name.ID]string // for a field, how users get at it, with $ for the object
}

const pragma = "#pragma cudalint "

// Parse reads a model's pragmas. Its C++ is parsed only where it is used.
func Parse(path string, text []byte) (*Model, error) {
	m := &Model{Path: path, Text: text, Methods: name.Set{}, Spellings: map[name.ID]string{}}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		rest, found := bytes.CutPrefix(bytes.TrimSpace(line), []byte(pragma))
		if !found {
			continue
		}
		rest, _, _ = bytes.Cut(rest, []byte("//"))
		if !m.apply(strings.Fields(string(rest))) {
			return nil, fmt.Errorf("%s:%d: expected `words`, `namespaces` or `methods` and some names, or `spell`, a field and an expression", path, number)
		}
	}
	return m, nil
}

func (m *Model) apply(fields []string) bool {
	if len(fields) < 2 {
		return false
	}
	operands := fields[1:]
	switch fields[0] {
	case "words":
		for _, entry := range operands {
			m.Words = append(m.Words, strings.Split(entry, "+"))
		}
	case "namespaces":
		for _, namespace := range operands {
			m.Namespaces = append(m.Namespaces, name.Of(namespace))
		}
	case "methods":
		for _, method := range operands {
			m.Methods[name.Of(method)] = true
		}
	case "spell":
		m.Spellings[name.Of(operands[0])] = strings.Join(operands[1:], " ")
		return len(operands) > 1
	default:
		return false
	}
	return true
}

// Canonical returns a scope as the model writes it.
func (m *Model) Canonical(scope []name.ID) []name.ID {
	if len(scope) == 0 || slices.Index(m.Namespaces, scope[0]) < 1 {
		return scope
	}
	return slices.Concat(m.Namespaces[:1], scope[1:])
}

// Intrinsics is the path of the header that every model sees.
var Intrinsics = builtInPath("headers/cudalint.h")

func builtInPath(file string) string { return filepath.FromSlash("/<cudalint>/" + file) }

//go:embed headers/*.h
var headers embed.FS

// BuiltIn returns the models that come with cudalint. They are embedded and tested, so a malformed one is a bug, and panics.
var BuiltIn = sync.OnceValue(func() []*Model {
	var all []*Model
	files, _ := fs.Glob(headers, "headers/*.h")
	for _, file := range files {
		text, _ := headers.ReadFile(file)
		model, err := Parse(builtInPath(file), text)
		if err != nil {
			panic(err)
		}
		model.BuiltIn, all = true, append(all, model)
	}
	return all
})
