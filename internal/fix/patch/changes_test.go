package patch

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// prefixed saves a file, and adds to changes an edit that puts "w;" at its start.
func prefixed(t *testing.T, changes Changes, saved []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.cu")
	testtool.Must(t, os.WriteFile(path, saved, 0o700))
	edits := Edits{}
	edits.Add([]finding.Edit{{Span: source.Span{File: source.NewFile(path, saved)}, Text: "w;"}})
	_, err := changes.Apply(edits)
	testtool.Must(t, err)
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	saved, err := os.ReadFile(path)
	testtool.Must(t, err)
	return saved
}

func TestSaveKeepsEncodingAndMode(t *testing.T) {
	for encoding, text := range map[string]string{
		"UTF-8 with a mark": "x; // é\r\n", "UTF-16": "x; // é\n", "UTF-16 big-endian": "x; // 🙂\n",
		"Latin-1": "x; // café au lait\n", "Shift-JIS": "x; // 転送する表\n", "GBK": "x; // 复制数据\n",
	} {
		saved, want := []byte(testtool.Saved(t, encoding, text)), []byte(testtool.Saved(t, encoding, "w;"+text))
		changes := Changes{}
		path := prefixed(t, changes, saved)
		_, err := changes.Save()
		testtool.Must(t, err)
		info, err := os.Stat(path)
		testtool.Must(t, err)
		if got := read(t, path); !bytes.Equal(got, want) || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
			t.Errorf("%s: got %q with mode %v, want %q", encoding, got, info.Mode(), want)
		}
	}
}

func TestSaveWritesNothingIfAFileChanged(t *testing.T) {
	changes := Changes{}
	untouched, edited := prefixed(t, changes, []byte("x;")), prefixed(t, changes, []byte("y;"))
	testtool.Must(t, os.WriteFile(edited, []byte("z;"), 0o600))
	if _, err := changes.Save(); !errors.Is(err, errChanged) || string(read(t, untouched)) != "x;" || string(read(t, edited)) != "z;" {
		t.Errorf("got %v, with %q and %q", err, read(t, untouched), read(t, edited))
	}
}

func TestSaveRefusesToLoseBytes(t *testing.T) {
	changes := Changes{}
	prefixed(t, changes, []byte("\xff\xfex\x00\x00\xd8;\x00")) // half a surrogate pair
	if _, err := changes.Save(); !errors.Is(err, errLossy) {
		t.Errorf("got %v", err)
	}
}

func TestDiffNamesAFileSoThatItsEndIsFound(t *testing.T) {
	for name, want := range map[string]string{
		"a.cu": "--- a/a.cu\n", "é.cu": "--- a/é.cu\n", "My Code/a.cu": "--- a/My Code/a.cu\t\n",
		"a\tb.cu": `--- "a/a\011b.cu"` + "\n", `"a".cu`: `--- "a/\"a\".cu"` + "\n",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		changes := Changes{path: {source.NewFile(path, []byte("x;\n")), []byte("y;\n")}}
		if diff := changes.Diff(dir); !strings.HasPrefix(diff, want) {
			t.Errorf("got %q, want it to start with %q", diff, want)
		}
	}
}
