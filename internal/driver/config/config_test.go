package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
)

var root, _ = filepath.Abs("/project")

const full = `version = 1 # größe
select = ["sync", "api"]
ignore = ["unawaited-copy"]
level = "note"
fail-on = "never"
exclude = ["generated", 'old\*.cu']
cuda-version = "12.4"
defines = ["A", "B=2"]
include-paths = ["include"]
device = "h100"

[kernel-times]
blur = "625us"

[levels]
sync = "warning"
stream-race = "note"

[[override]]
paths = ["tests/"]
enable = ["unawaited-copy"]
ignore = ["api"]
undefines = ["A"]
include-paths = ["tests"]
default-stream = "per-thread"
levels = { stream-race = "error" }
`

func parse(t *testing.T, text string) Settings {
	t.Helper()
	settings, err := Parse(filepath.Join(root, "c.toml"), []byte(text))
	testtool.Must(t, err)
	return settings
}

func in(name string) string { return filepath.Join(root, name) }

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestFile(t *testing.T) {
	e := Combine(root, parse(t, full), Settings{})
	same(t, "levels", []finding.Level{e.Level, e.FailOn}, []finding.Level{finding.Note, Never})
	same(t, "version", e.CUDAVersion, cudaapi.Version{Major: 12, Minor: 4})
	same(t, "device", e.Device, "h100")
	same(t, "times", e.KernelTimes, map[string]time.Duration{"blur": 625 * time.Microsecond})
	for path, want := range map[string]bool{"a/generated/x.cu": true, "old/x.cu": true, "a/old/x.cu": false, "a/vendor/x.cu": true, "x.cu": false} {
		same(t, "excluded "+path, e.Exclude.Covering(in(path), false) != nil, want)
	}
	for rule, want := range map[string][2]bool{
		"stream-race": {true, true}, "unawaited-copy": {false, true}, "removed-api": {true, false}, "staged-copy-race": {false, false},
	} {
		same(t, "enabled "+rule, [2]bool{e.Enabled(rule, in("x.cu")), e.Enabled(rule, in("tests/x.cu"))}, want)
	}
	levelOf := func(rule, path string) string {
		return e.LevelOf(&finding.Finding{Rule: rule, Level: finding.Error, At: finding.Place{Span: source.Span{File: &source.File{Path: in(path)}}}}).String()
	}
	same(t, "levels of findings",
		[]string{levelOf("stream-race", "x.cu"), levelOf("stream-race", "tests/x.cu"), levelOf("free-in-flight", "x.cu"), levelOf("wrong-device", "x.cu")},
		[]string{"note", "error", "warning", "error"})
}

func TestFlagsWinOverFile(t *testing.T) {
	flags := Settings{Select: RuleSet{"unawaited-copy": true}, Level: finding.Error, Scoped: Scoped{
		Macros: []preprocess.MacroFlag{{Name: "C"}}, IncludeDirs: []string{in("flag")},
	}}
	e := Combine(root, parse(t, full), flags)
	same(t, "level", e.Level, finding.Error)
	same(t, "selected", []bool{e.Enabled("unawaited-copy", in("x.cu")), e.Enabled("stream-race", in("x.cu"))}, []bool{true, false})
	built := preprocess.Flags{Macros: []preprocess.MacroFlag{{Name: "BUILD"}}, IncludeDirs: []string{in("built")}, CUDA: true}
	same(t, "compiler flags", e.CompilerFlags(in("tests/x.cu"), built), preprocess.Flags{
		Macros:          []preprocess.MacroFlag{{Name: "BUILD"}, {Name: "A", Value: "1"}, {Name: "B", Value: "2"}, {Name: "A", Undefine: true}, {Name: "C"}},
		IncludeDirs:     []string{in("flag"), in("tests"), in("include"), in("built")},
		PerThreadStream: true, CUDA: true,
	})
}

func TestExcludeFlag(t *testing.T) {
	for glob, want := range map[string]bool{
		"gen": true, "src/gen": true, "../project/src/*/a.cu": true, in("src/gen"): true, ".": true, "gen/a.cu": false, in("gen"): false,
	} {
		var flags Settings
		testtool.Must(t, Dir(in("../elsewhere")).Exclude(&flags)(glob))
		same(t, glob, Combine(root, Settings{}, flags).Exclude.Covering(in("src/gen/a.cu"), false) != nil, want)
	}
}

func TestPerThreadMacro(t *testing.T) {
	built := preprocess.Flags{Macros: []preprocess.MacroFlag{{Name: perThreadMacro}}}
	same(t, "from the macro", Combine(root, Settings{}, Settings{}).CompilerFlags(in("x.cu"), built).PerThreadStream, true)
	legacy := Combine(root, Settings{}, Settings{Scoped: Scoped{DefaultStream: Legacy}}).CompilerFlags(in("x.cu"), built)
	same(t, "overridden", legacy.PerThreadStream || !legacy.Macros[len(legacy.Macros)-1].Undefine, false)
}

func TestSavedForms(t *testing.T) {
	want := parse(t, full)
	for encoding, comment := range map[string]string{
		"UTF-8 with a mark": "größe", "UTF-16": "größe", "UTF-16 big-endian": "größe", "Latin-1": "größe", "GBK": "大小", "Shift-JIS": "性能",
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			saved := testtool.Saved(t, encoding, strings.NewReplacer("\n", lineEnd, "größe", comment).Replace(full))
			same(t, fmt.Sprintf("%s with %q", encoding, lineEnd), parse(t, saved), want)
		}
	}
}

func TestValueInACodePageIsNotGuessed(t *testing.T) {
	_, err := Parse("c.toml", []byte(testtool.Saved(t, "Latin-1", "# größe\nexclude = ['größe']")))
	same(t, "the error", fmt.Sprint(err), `c.toml:2: "exclude" has a character that is not UTF-8; save the file as UTF-8`)
}

func TestWrappers(t *testing.T) {
	for keys, want := range map[string]string{
		`does = "sync-stream", stream = 2`:                             "sync-stream [] [_ stream ...]",
		`does = "allocate-pinned", bytes = 1`:                          "alloc [pinned returns] [bytes ...]",
		`does = "allocate-device", result = 1, bytes = 2`:              "alloc [device] [out bytes ...]",
		`does = "copy", to = 2, from = 1`:                              "copy [blocks] [src dst ...]",
		`does = "device-work", reads = [1, 2], writes = 2, stream = 3`: "work [library] [r rw stream ...]",
	} {
		call := parse(t, `wrapper = [{ name = "gpu::f", `+keys+` }]`).Wrappers[0]
		same(t, keys, fmt.Sprint(call.Name, " ", call.Effect, " ", call.Traits, " ", call.Params), "gpu::f "+want)
	}
}

var mistakes = map[string]string{
	"version = '1'": `1: "version" needs a whole number`,
	"\nselct = []":  `2: unknown key "selct"; did you mean "select"?`,
	"ignore = [\n  'sync',\n  'stream-rac',\n]":                       `3: unknown rule "stream-rac"; did you mean "stream-race"?`,
	"[levels]\nsync = 'note'\nremoved = 'note'":                       `3: unknown rule "removed"; did you mean "removed-api"?`,
	"[levels]\nsync = 'warn'":                                         `2: unknown level "warn"; did you mean "warning"?`,
	"[[override]]\npaths = ['a']\n[[override]]\npaths = ['b']\nx = 1": `5: unknown key "x"`,
	"[[override]]\npaths = ['a']\n[override.levels]\nsync = 'off'":    `4: unknown level "off"`,
	"[[override]]\npaths = ['a']\n\n[[override]]\nignore = ['sync']":  `4: an override needs "paths"`,
	"[override]\npaths = ['a']":                                       `1: "override" needs double brackets`,
	"\nexclude = 'a'":                                                 `2: "exclude" needs a list`,
	"exclude = ['a[']":                                                `1: "a[" is not a valid glob`,
	"cuda-version = 12.4":                                             `1: "cuda-version" needs a string in quotes`,
	"defines = ['-DX']":                                               `1: "-DX" is not a macro's name`,
	"kernel-times.blur = '625'":                                       `1: "625" is not a time`,
	"future = 1\nversion = 2":                                         `2: format version 2 is not supported`,
	"level = 'note'\nselect = [":                                      `2: not valid TOML`,
	"level = 'note'\nlevel = 'note'":                                  `2: not valid TOML`,
	"\n[[wrapper]]\nname = 'f'\ndoes = 'sync-stream'":                 `2: this wrapper needs "stream"`,
	"[[wrapper]]\nname = 'f'\ndoes = 'sync-steam'":                    `3: unknown behaviour "sync-steam"; did you mean "sync-stream"?`,
	"[[wrapper]]\nname = 'f'\ndoes = 'exit'\nstream = 1":              `4: "stream" does not go with does = "exit"`,
	"[[wrapper]]\nname = 'f'\ndoes = 'sync-stream'\nstream = 0":       `4: "stream" needs an argument's position`,
	"[[wrapper]]\nname = 'f'\ndoes = 'copy'\nfrom = 1\nto = 1":        `5: argument 1 is given two meanings`,
	"[[wrapper]]\nname = 'f()'\ndoes = 'exit'":                        `2: "f()" is not a function's name`,
}

func TestMistakesGiveLineAndCause(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Parse("c.toml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "c.toml:"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestPastedCharacterIsNamed(t *testing.T) {
	if _, err := Parse("c.toml", []byte("level =\u00a0'note'")); err == nil || !strings.Contains(err.Error(), "no-break space") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(full))
	for text := range mistakes {
		f.Add([]byte(text))
	}
	namesFile := regexp.MustCompile(`c\.toml(:\d+)?: `)
	f.Fuzz(func(t *testing.T, saved []byte) {
		settings, err := Parse(in("c.toml"), saved)
		if err != nil && !namesFile.MatchString(err.Error()) {
			t.Errorf("the error does not name the file: %v", err)
		}
		Combine(root, settings, Settings{}).CompilerFlags(in("tests/x.cu"), preprocess.Flags{})
	})
}

func TestDocumentedExamplesAndBehaviours(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "configuration.md"))
	testtool.Must(t, err)
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(page, -1) {
		parse(t, string(example[1]))
	}
	for name := range behaviours {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("the page lacks %s", name)
		}
	}
}
