package source

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is the byte order mark that a file was saved with, which a fix must write again.
type Encoding string

// The encodings.
const (
	UTF8           Encoding = "" // or any code page: without a mark the bytes are left as they are, as a compiler leaves them
	UTF8WithBOM    Encoding = "\xef\xbb\xbf"
	UTF16LEWithBOM Encoding = "\xff\xfe"
	UTF16BEWithBOM Encoding = "\xfe\xff"
)

var utf16Orders = map[Encoding]unicode.Endianness{UTF16LEWithBOM: unicode.LittleEndian, UTF16BEWithBOM: unicode.BigEndian}

// Decode returns saved text without its byte order mark, and the mark. UTF-16 becomes UTF-8.
func Decode(saved []byte) ([]byte, Encoding) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), saved) // it replaces what it cannot read, and does not fail
	for _, mark := range []Encoding{UTF8WithBOM, UTF16LEWithBOM, UTF16BEWithBOM} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			return text, mark
		}
	}
	return text, UTF8
}

// Encode is the reverse of Decode.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if order, wide := utf16Orders[e]; wide {
		return unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
	}
	return append([]byte(e), text...), nil
}

// IsBinary reports whether decoded text cannot be source code.
func IsBinary(text []byte) bool {
	head := text[:min(len(text), 8192)]
	controls := 0
	for _, c := range head {
		if c == 0 || c < ' ' && (c < '\t' || c > '\r') && c != 0x1b {
			controls++
		}
	}
	return controls > 2 && controls*50 > len(head)
}
