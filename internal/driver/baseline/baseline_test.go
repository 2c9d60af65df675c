package baseline

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestRoundTripInAnyEncoding(t *testing.T) {
	old := Identify("removed-api", "b.cu", "", "x;")
	want := Baseline{old: {{Identity: old, Count: 2}}}
	want.Add(&Occurrence{Identity: Identify("stream-race", "größe/a.cu", "f", "k();"), Ends: []string{"e"}, Statements: []string{"a", "k", "k"}, Index: 2})
	path := filepath.Join(t.TempDir(), "b.json")
	testtool.Must(t, want.Save(path))
	text, err := os.ReadFile(path)
	testtool.Must(t, err)
	for _, encoding := range []source.Encoding{source.UTF8, source.UTF8WithBOM, source.UTF16LEWithBOM} {
		saved, _ := encoding.Encode([]byte(strings.ReplaceAll(string(text), "\n", "\r\n")))
		if got, err := parse(path, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("encoding %q: got %v, %v", encoding, got, err)
		}
	}
}

// Baselines and open alerts hold these values, so a change to them needs a new format version.
func TestFingerprintIsStable(t *testing.T) {
	if got := Identify("stream-race", "a.cu", "f", "k();").Fingerprint(2); got != "dfe216496e49f880:2" {
		t.Errorf("got %s", got)
	}
}

var mistakes = map[string]string{
	`{"version": 2, "findings": {}}`:   "b.json: format version 2 is not supported",
	`{"findings": []}`:                 "b.json: not a baseline",
	`{"version": "2.1.0"}`:             `b.json:1: a JSON string is not expected for "version"`,
	"{\n<<<<<<< HEAD":                  "b.json:2: not valid JSON",
	`{"version": 1, "findings": [{}]}`: "b.json: finding 1 needs",
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		if _, err := parse("b.json", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"version": 1, "findings": [{"path": "a.cu", "rule": "r", "statement": "00", "count": 1}]}`))
	for text := range mistakes {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		if b, err := parse("b.json", saved); (b == nil) == (err == nil) {
			t.Errorf("got %v and %v, want one of them", b, err)
		}
	})
}
