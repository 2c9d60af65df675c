package testtool

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// Encodings are the ways in which editors save text, by name.
var Encodings = map[string]encoding.Encoding{
	"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
	"UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16 big-endian": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"Latin-1": charmap.Windows1252, "GBK": simplifiedchinese.GBK, "Shift-JIS": japanese.ShiftJIS,
}

// Saved returns text as it is saved in one of Encodings.
func Saved(t testing.TB, encoding, text string) string {
	t.Helper()
	saved, err := Encodings[encoding].NewEncoder().String(text)
	Must(t, err)
	return saved
}
