package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cudalint/cudalint/internal/base/suggest"
)

// problem is the first thing found wrong in a document.
type problem struct {
	at  keyPath
	err error
}

// value is a decoded TOML value with its place, so that errors can give the line and the key.
type value struct {
	raw     any
	key     string
	path    keyPath
	problem *problem
}

// check records err, if it is the document's first.
func (v value) check(err error) {
	if err != nil && v.problem.err == nil {
		*v.problem = problem{v.path, err}
	}
}

func as[T any](v value, kind string) (T, bool) {
	typed, ok := v.raw.(T)
	if !ok {
		v.check(fmt.Errorf("%q needs %s", v.key, kind))
	}
	return typed, ok
}

// text hands a string to use, and records its error.
func (v value) text(use func(string) error) {
	text, ok := as[string](v, "a string in quotes")
	switch {
	case strings.ContainsRune(text, utf8.RuneError):
		v.check(fmt.Errorf("%q has a character that is not UTF-8; save the file as UTF-8", v.key))
	case ok:
		v.check(use(text))
	}
}

func (v value) elements(use func(value), kind string) {
	list, _ := as[[]any](v, kind)
	for i, raw := range list {
		use(value{raw, v.key, v.path.index(i), v.problem})
	}
}

// texts is text for each element of a list.
func (v value) texts(use func(string) error) {
	v.elements(func(element value) { element.text(use) }, `a list, such as ["a", "b"]`)
}

// tables visits each table of an array of tables.
func (v value) tables(use func(value)) {
	v.elements(use, fmt.Sprintf("double brackets: [[%s]]", v.key))
}

// entries visits a table in the order of its keys.
func (v value) entries(use func(value)) {
	table, _ := as[map[string]any](v, "a table")
	for _, key := range slices.Sorted(maps.Keys(table)) {
		use(value{table[key], key, v.path.key(key), v.problem})
	}
}

// readers says how to read each key that a table may have.
type readers map[string]func(value)

// fields reads a table, in which any other key is an error.
func (v value) fields(known readers) {
	v.entries(func(entry value) {
		if read := known[entry.key]; read != nil {
			read(entry)
		} else {
			entry.check(suggest.Unknown("key", entry.key, slices.Sorted(maps.Keys(known))))
		}
	})
}

// parsed returns a reader that stores what parse makes of a string.
func parsed[T any](into *T, parse func(string) (T, error)) func(value) {
	return func(v value) { v.text(Store(into, parse)) }
}

// appended returns a reader that adds what parse makes of each string in a list.
func appended[S ~[]T, T any](into *S, parse func(string) (T, error)) func(value) {
	return func(v value) { v.texts(Append(into, parse)) }
}
