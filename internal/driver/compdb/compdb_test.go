package compdb

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

var optionsFiles = map[string]string{
	"includes_CUDA.rsp": "\xef\xbb\xbf-I/p/inc -isystem \"/p/sys tem\"\r\n",
	"loop.rsp":          "-DONCE @loop.rsp",
}

func readOptions(path string) ([]byte, error) {
	if text, ok := optionsFiles[filepath.Base(path)]; ok {
		return []byte(text), nil
	}
	return nil, savedfile.Describe(path, fs.ErrNotExist)
}

func database(entry string) []byte {
	return fmt.Appendf(nil, `[{"directory": "/p/build", "file": "../a.cu", %s}]`, entry)
}

var entries = map[string]string{
	`"command": "/cuda/bin/nvcc -DA -DS=\\\"x\\\" --options-file t.dir/includes_CUDA.rsp -x cu -c ../a.cu -o -Dno"`: `{[{A 1 false} {S "x" false}] [/p/inc /p/sys tem] [] false true}`,
	`"command": "ccache nvcc -isystem=/s -Ia,../b -DL=1\\\\,2,M -U N --default-stream per-thread -include p.h"`:     `{[{L 1,2 false} {M 1 false} {N  true}] [/p/build/a /p/b /s] [{/p/build p.h false}] true false}`,
	`"command": "nvcc --define-macro=A=2 -Xcompiler=-fPIC,-DHOST --default-stream=legacy"`:                          `{[{A 2 false} {HOST 1 false}] [] [] false false}`,
	`"command": "g++ '-DL=1, 2' -DX=$(id) -I\"/a b\" /Users/a.cu @loop.rsp"`:                                        `{[{L 1, 2 false} {X $(id) false} {ONCE 1 false}] [/a b] [] false false}`,
	`"arguments": ["clang++", "-x", "cuda", "-fgpu-default-stream=per-thread", "-I", "a,b"]`:                        `{[] [/p/build/a,b] [] true true}`,
	`"command": "clang++ -Xclang -include -Xclang a.h -includeb.h -imacros c.h -Wp,-DA,-UB -include-pch d.h.pch"`:   `{[{A 1 false} {B  true}] [] [{/p/build c.h true} {/p/build a.h false} {/p/build b.h false} {/p/build d.h false}] false false}`,
	`"command": "nvcc -Xcompiler -include,a.h"`:                                                                     `{[] [] [{/p/build a.h false}] false false}`,
	`"arguments": ["C:\\VC\\cl.exe", "/DWIN32", "/I", "inc"]`:                                                       `{[{WIN32 1 false}] [/p/build/inc] [] false false}`,
}

func TestFlags(t *testing.T) {
	for entry, want := range entries {
		for _, encoding := range []source.Encoding{source.UTF8, source.UTF8WithBOM, source.UTF16LEWithBOM} {
			saved, _ := encoding.Encode(database(entry))
			db, err := parse("/p/db.json", saved, readOptions)
			testtool.Must(t, err)
			f := db.Units["/p/a.cu"]
			if got := fmt.Sprintf("{%v %v %v %v %v}", f.Macros, f.IncludeDirs, f.ForcedIncludes, f.PerThreadStream, f.CUDA); got != want || db.Skips != nil {
				t.Errorf("%s:\n got %s %v\nwant %s", entry, got, db.Skips, want)
			}
		}
	}
}

func TestMissingOptionsFileIsSkippedAloud(t *testing.T) {
	db, err := parse("/p/db.json", database(`"command": "nvcc --options-file gone.rsp -DA"`), readOptions)
	testtool.Must(t, err)
	if len(db.Units["/p/a.cu"].Macros) != 1 || len(db.Skips) != 1 || db.Skips[0].Path != "/p/build/gone.rsp" || db.Skips[0].Fault {
		t.Errorf("got %+v", db)
	}
}

func TestOnlyACUDABuildIsComplete(t *testing.T) {
	for other, want := range map[string]bool{"b.cu": true, "b.cc": false} {
		db, err := parse("/p/db.json", []byte(`[{"file": "a.cc", "command": "c++"}, {"file": "`+other+`", "command": "c++"}]`), readOptions)
		if err != nil || db.Units["/p/a.cc"].Complete != want {
			t.Errorf("with %s: got %+v, %v", other, db, err)
		}
	}
}

func TestFind(t *testing.T) {
	for files, want := range map[string]string{
		"a/@ build/@":                   "build",
		"out/build/x64/@ release/@":     "release",
		"out/build/x64/@":               "out/build/x64",
		"cpp/build/release/@":           "cpp/build/release",
		"tests/data/@ lib/@ lib/.git/x": "",
	} {
		root := t.TempDir()
		for file := range strings.FieldsSeq(strings.ReplaceAll(files, "@", fileName)) {
			testtool.Must(t, os.MkdirAll(filepath.Join(root, filepath.Dir(file)), 0o700))
			testtool.Must(t, os.WriteFile(filepath.Join(root, file), nil, 0o600))
		}
		if want != "" {
			want = filepath.Join(root, want, fileName)
		}
		if got := Find(root); got != want {
			t.Errorf("among %s: found %q", files, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{,":                      "db.json:2: not valid JSON",
		"{}":                         "db.json:1: a JSON object is not expected here",
		"[\n{\"arguments\": \"a\"}]": `db.json:2: a JSON string is not expected for "arguments"`,
		`[{"file": "a.cu"}]`:         `db.json: entry 1 needs`,
	} {
		if _, err := parse("db.json", []byte(text), readOptions); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for entry := range entries {
		f.Add(database(entry))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		db, _ := parse("/p/db.json", saved, readOptions)
		for file, flags := range db.Units {
			for _, path := range append(flags.IncludeDirs, file) {
				if !filepath.IsAbs(path) {
					t.Errorf("%q is not absolute", path)
				}
			}
		}
	})
}
