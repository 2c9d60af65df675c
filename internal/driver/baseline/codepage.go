package baseline

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// FormerHashes returns what else the first release may have stored for a statement's code, given its text as saved:
// it converted these code pages to UTF-8 first. strip removes comments and white space.
func FormerHashes(saved string, strip func(string) string) []string {
	if utf8.ValidString(saved) {
		return nil
	}
	var hashes []string
	for _, page := range []encoding.Encoding{charmap.ISO8859_1, japanese.ShiftJIS, simplifiedchinese.GBK} {
		text, _ := page.NewDecoder().String(saved) // it replaces what it cannot read, and does not fail
		hashes = append(hashes, Hash(strip(text)))
	}
	return hashes
}
