package source

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is the way in which a file was saved.
type Encoding uint8

// The encodings that Decode tells apart.
const (
	UTF8 Encoding = iota
	UTF8WithBOM
	UTF16LEWithBOM
	UTF16BEWithBOM
	UTF16LE
	UTF16BE
	ShiftJIS
	GBK
	Latin1
)

var codecs = [...]struct {
	bom   string
	codec encoding.Encoding // nil for UTF-8
}{
	UTF8:           {},
	UTF8WithBOM:    {bom: "\xef\xbb\xbf"},
	UTF16LEWithBOM: {"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	UTF16BEWithBOM: {"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	UTF16LE:        {codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	UTF16BE:        {codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	ShiftJIS:       {codec: japanese.ShiftJIS},
	GBK:            {codec: simplifiedchinese.GBK},
	Latin1:         {codec: charmap.ISO8859_1},
}

// Decode returns saved text as UTF-8 without a byte order mark, and the encoding that it was in.
func Decode(saved []byte) ([]byte, Encoding) {
	e := detect(saved)
	return e.decode(saved), e
}

// Encode is the reverse of Decode.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if codec := codecs[e].codec; codec != nil {
		var err error
		if text, err = codec.NewEncoder().Bytes(text); err != nil {
			return nil, fmt.Errorf("text does not fit the file's encoding: %w", err)
		}
	}
	return append([]byte(codecs[e].bom), text...), nil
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

func (e Encoding) decode(saved []byte) []byte {
	saved = saved[len(codecs[e].bom):]
	if codecs[e].codec == nil {
		return saved
	}
	// These decoders replace what they cannot read; they do not fail.
	text, _ := codecs[e].codec.NewDecoder().Bytes(saved)
	return text
}

func detect(saved []byte) Encoding {
	for _, e := range []Encoding{UTF8WithBOM, UTF16LEWithBOM, UTF16BEWithBOM} {
		if bytes.HasPrefix(saved, []byte(codecs[e].bom)) {
			return e
		}
	}
	if e, ok := detectBareUTF16(saved); ok {
		return e
	}
	if utf8.Valid(saved) {
		return UTF8
	}
	return detectLegacy(saved)
}

// detectBareUTF16 relies on source code being mostly ASCII, so that every other byte is zero.
func detectBareUTF16(saved []byte) (Encoding, bool) {
	head := saved[:min(len(saved), 512)]
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1]*4 > len(head) && zeros[0]*8 < zeros[1]:
		return UTF16LE, true
	case zeros[0]*4 > len(head) && zeros[1]*8 < zeros[0]:
		return UTF16BE, true
	}
	return UTF8, false
}

// detectLegacy picks a double-byte encoding when the text reads cleanly in it. That matters beyond
// columns: the second byte of such a character can be a backslash, which would splice two lines.
func detectLegacy(saved []byte) Encoding {
	high, paired, latinLetters := 0, 0, 0
	for i, c := range saved {
		if c < 0x80 {
			continue
		}
		high++
		if c >= 0xa0 {
			latinLetters++
		}
		if i > 0 && saved[i-1] >= 0x80 || i+1 < len(saved) && saved[i+1] >= 0x80 {
			paired++
		}
	}
	if latinLetters == high && paired*3 < high*2 {
		return Latin1
	}
	for _, e := range []Encoding{ShiftJIS, GBK} {
		if readsCleanly(e.decode(saved)) {
			return e
		}
	}
	return Latin1
}

// readsCleanly rejects half-width katakana too, which is what GBK text looks like when read as Shift-JIS.
func readsCleanly(text []byte) bool {
	wide, halfWidth := 0, 0
	for _, r := range string(text) {
		switch {
		case r == utf8.RuneError:
			return false
		case r >= 0xff61 && r <= 0xff9f:
			halfWidth++
		case r >= 0x80:
			wide++
		}
	}
	return halfWidth <= wide/2
}
