// Package printable keeps text from files and paths from steering a terminal.
package printable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafe covers C0 and C1 controls, and the characters that reorder or break lines.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells out control characters, line ends among them, and bytes that are not UTF-8.
func Escape(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && (r == utf8.RuneError || unsafe(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unsafe(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// escapeJSON escapes what encoding/json leaves raw. The document's value does not change.
func escapeJSON(document []byte) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(document)))
	for _, r := range string(document) {
		if r > '~' && unsafe(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}

// JSON returns value as an indented document that is safe to show.
func JSON(value any) ([]byte, error) {
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return escapeJSON(document.Bytes()), nil
}
