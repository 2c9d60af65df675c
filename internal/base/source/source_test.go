package source

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestEveryByteSurvivesDecodingAndEncoding(t *testing.T) {
	for encoding, comment := range map[string]string{
		"UTF-8": "größe 🙂", "UTF-8 with a mark": "größe", "UTF-16": "大小 🙂", "UTF-16 big-endian": "大小",
		"Shift-JIS": "コピーの性能", "GBK": "复制数据到主机", "Latin-1": "Größe à côté",
	} {
		want := "int size; // " + comment + "\r\nint next;\n"
		saved := testtool.Saved(t, encoding, want)
		if !strings.HasPrefix(encoding, "UTF") {
			want = saved
		}
		text, mark := Decode([]byte(saved))
		if again, err := mark.Encode(text); string(text) != want || IsBinary(text) || string(again) != saved || err != nil {
			t.Errorf("%s is read as %q and written as %q, %v", encoding, text, again, err)
		}
	}
}

func TestIsBinary(t *testing.T) {
	for text, want := range map[string]bool{"": false, "int a;\x1a": false, "\x1b[0m\f\t\v\r\n": false, "\x7fELF\x02\x01\x01\x00\x00\x00": true, strings.Repeat("\x00", 99): true} {
		if IsBinary([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestPositions(t *testing.T) {
	const text = "a\r\nb\rc\n\té🙂d"
	file := NewFile("a.cu", []byte(text))
	for letter, want := range map[string]Position{"a": {1, 1, 1}, "b": {2, 1, 1}, "c": {3, 1, 1}, "d": {4, 4, 5}} {
		if got := file.Position(strings.Index(text, letter)); got != want {
			t.Errorf("%s is at %v, want %v", letter, got, want)
		}
	}
	if got := file.Position(len(text) + 9); got != (Position{4, 5, 6}) {
		t.Errorf("past the end is %v", got)
	}
	if file.LineCount() != 4 || string(file.Line(1)) != "a" || string(file.Line(4)) != "\té🙂d" {
		t.Errorf("%d lines, from %q to %q", file.LineCount(), file.Line(1), file.Line(4))
	}
}
