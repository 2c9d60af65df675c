package preprocess

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var toolchain = Toolchain{
	Macros:         []MacroFlag{{Name: "NDEBUG"}, {Name: "CUDART_VERSION", Value: "12040"}},
	OffloadMacros:  []MacroFlag{{Name: "__CUDACC__", Value: "1"}},
	DeviceMacros:   []MacroFlag{{Name: "__CUDA_ARCH__", Value: "900"}},
	HostExtensions: []string{".cpp"},
	PerThreadMacro: name.Of("CUDA_API_PER_THREAD_DEFAULT_STREAM"),
	Ships:          func(header string) bool { return header == "cuda" },
}

// folder is a set of files that include each other by name.
type folder map[string]*File

func newFolder(texts map[string]string) folder {
	f := folder{}
	for path, text := range texts {
		f[path] = NewFile(source.NewFile(path, []byte(text)))
	}
	return f
}

func (f folder) Resolve(_ string, include Include, _ []string) *File { return f[include.Name] }

func (f folder) unit(main string, flags Flags) *Unit {
	return (&Preprocessor{Toolchain: toolchain}).Unit(f, f[main], flags)
}

func spell(u *Unit) string {
	var words []string
	for _, piece := range u.Pieces {
		for _, t := range piece.Tokens {
			words = append(words, t.Text.String())
		}
	}
	return strings.Join(words, " ")
}

var headers = map[string]string{
	"once.h": "#pragma once\nonce", "guarded.h": "#ifndef G\n#define G\nguarded\n#endif", "list.h": "X(a) X(b)",
}

var expansions = map[string]string{
	"#define A B\n#define B 1\nA\n#undef B\nA":                        "1 B",
	"#define A A B\n#define B A\nA":                                   "A A",
	"#define F(x) x + F(x)\nF(F(1)) F":                                "1 + F ( 1 ) + F ( 1 + F ( 1 ) ) F",
	"#define F (x) x\nF(1)":                                           "( x ) x ( 1 )",
	"#define F(x) [x]\n#define G F\nG((a, b))":                        "[ ( a , b ) ]",
	"#define C(a, b) a##b\n#define N 1\nC(N, 2) C(, N) C(a,)":         "N2 1 a",
	"#define S(x) #x\nS(a b)":                                         `""`,
	"#define V(f, ...) f(0, ##__VA_ARGS__)\nV(a) V(b, 1, 2)":          "a ( 0 ) b ( 0 , 1 , 2 )",
	"#define V(...) f(0 __VA_OPT__(,) __VA_ARGS__)\nV() V(1)":         "f ( 0 ) f ( 0 , 1 )",
	"#define V(rest...) rest\nV(a, b)":                                "a , b",
	"#define F(x) x\nF(a\n#if 0\nb\n#endif\nc)":                       "a c",
	"#define F(x) x\n{ F(a(); F(b); }":                                "{ F ( a ( ) ; b ; }",
	"#if 0\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#else\nd\n#endif": "c",
	"#endif\n#else\na\n#if 1\nb\n#endif":                              "a b",
	"#define A\n#ifndef A\na\n#elifdef A\nb\n#endif":                  "b",
	"#pragma omp parallel for\nfor":                                   ParallelMarker + " for",
	"#include \"once.h\"\n#include <once.h>\n#include <gone.h>a":      "once",
	"#define H \"guarded.h\"\n#include H\n#include H\n#include":       "guarded",
	"#define X(n) n,\nenum {\n#include \"list.h\"\n}":                 "enum { a , b , }",
}

func withMain(text string) folder {
	f := newFolder(headers)
	f["main.cu"] = NewFile(source.NewFile("main.cu", []byte(text)))
	return f
}

func TestExpansion(t *testing.T) {
	for text, want := range expansions {
		if u := withMain(text).unit("main.cu", Flags{}); spell(u) != want || len(u.Skips) > 0 {
			t.Errorf("%q\n gives %s %v\n  want %s", text, spell(u), u.Skips, want)
		}
	}
}

func TestConditions(t *testing.T) {
	flags := Flags{Macros: []MacroFlag{{Name: "TWICE(x)", Value: "(2 * x)"}, {Name: "NDEBUG", Undefine: true}}}
	for condition, want := range map[string]bool{
		"1 + 2 * 3 == 7": true, "8 - 4 - 2 == 2": true, "1 << 4 >> 2 == 4": true, "0 ? 1 : 0 ? 1 : 0": false, "-1 < 0 && ~0": true,
		"defined TWICE && TWICE(2) == 4": true, "defined(NDEBUG)": false, "not defined(A) and (0 or 1)": true, "'a' == 97": true,
		"CUDART_VERSION == 12040 && __CUDACC__": true, "defined(__CUDA_ARCH__)": false, "__has_include(<a.h>) || 1": true, "1 / 0": false, "": false, "(": false,
	} {
		if got := spell(withMain("#if "+condition+"\nyes\n#endif").unit("main.cu", flags)) == "yes"; got != want {
			t.Errorf("#if %s is %v", condition, got)
		}
	}
}

func TestAssumedMacroIsSeenByConditionsAloneAndYieldsToTheText(t *testing.T) {
	flags := Flags{Assumed: map[name.ID]int64{name.Of("GPU"): 2}}
	for text, want := range map[string]string{
		"#if defined(GPU) && GPU == 2\nGPU\n#endif":   "GPU",
		"#undef GPU\n#ifdef GPU\na\n#endif":           "",
		"#define GPU 0\n#if GPU\na\n#else\nb\n#endif": "b",
	} {
		if got := spell(withMain(text).unit("main.cu", flags)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestDevicePass(t *testing.T) {
	f := withMain("#if __CUDA_ARCH__ >= 800\ndevice\n#else\nhost\n#endif")
	host, device := f.unit("main.cu", Flags{}), f.unit("main.cu", Flags{DevicePass: true})
	if spell(host) != "host" || !host.TestsPass || spell(device) != "device" || withMain("#if A\n#endif").unit("main.cu", Flags{}).TestsPass {
		t.Errorf("got %s and %s", spell(host), spell(device))
	}
}

func TestForcedHeaders(t *testing.T) {
	f := newFolder(map[string]string{"a.h": "#define A 1\na", "b.h": "#define B 2\nb", "main.cu": "A B"})
	flags := Flags{ForcedIncludes: []Forced{{Name: "a.h", MacrosOnly: true}, {Name: "gone.h"}, {Name: "b.h"}}}
	if got := spell(f.unit("main.cu", flags)); got != "b 1 2" {
		t.Errorf("got %s", got)
	}
}

func TestTemplateLeavesOutWhatTheBuildFillsIn(t *testing.T) {
	f := newFolder(map[string]string{"config.h.in": "#define A @A@\n#undef B\n#cmakedefine C\n#define D 4\n#if A && B\nA D\n#endif"})
	if got := spell(f.unit("config.h.in", Flags{Assumed: map[name.ID]int64{name.Of("A"): 1, name.Of("B"): 1}})); got != "A 4" {
		t.Errorf("got %s", got)
	}
	for path, want := range map[string]string{"d/a.h.in": "d/a.h", "a.in.hpp": "a.hpp", "a.h.cmake": "a.h", "a.inl": "", "a.cmake.in": ""} {
		if got := Generated(path); got != want {
			t.Errorf("%s generates %q", path, got)
		}
	}
}

func TestBodyTakesThePlaceOfTheUseAndArgumentsKeepTheirs(t *testing.T) {
	piece := withMain("#define F(x) a x\nF(b)").unit("main.cu", Flags{}).Pieces[0]
	for i, want := range []string{"F(b)", "b"} {
		if at := piece.Tokens[i]; string(piece.File.Text[at.Start:at.End()]) != want || (at.Flags&token.FromMacro != 0) != (i == 0) {
			t.Errorf("token %d is %+v, want the place of %s", i, at, want)
		}
	}
}

func TestHeaderIsSharedUnlessAMacroThatItReadsDiffers(t *testing.T) {
	f := newFolder(map[string]string{
		"h": "T v;", "a.cu": "#include <h>", "b.cu": "#define U int\n#include <h>", "c.cu": "#define T int\n#include <h>",
	})
	a, b, c := f.unit("a.cu", Flags{}), f.unit("b.cu", Flags{}), f.unit("c.cu", Flags{})
	if a.Pieces[0] != b.Pieces[0] || spell(a) != "T v ;" || spell(c) != "int v ;" {
		t.Errorf("got %s, %s and %s", spell(a), spell(b), spell(c))
	}
}

func TestPerThreadMacroComesTooLateUnderNvcc(t *testing.T) {
	const text = "#define CUDA_API_PER_THREAD_DEFAULT_STREAM"
	f := newFolder(map[string]string{"a.cu": text, "a.cpp": text})
	if f.unit("a.cu", Flags{}).PerThreadStream || !f.unit("a.cpp", Flags{}).PerThreadStream {
		t.Error("only the host compiler should honour the macro")
	}
}

// Whatever the input, tokens stay within their files, and a unit from the caches equals a fresh one.
func FuzzUnit(f *testing.F) {
	for text := range expansions {
		f.Add(text, "#ifdef A\n#define F(x) x##x\n#endif\nF(A)")
	}
	f.Fuzz(func(t *testing.T, main, header string) {
		texts := map[string]string{"main.cu": "#include <h>\n" + main + "\n#include <h>", "h": header, "list.h": headers["list.h"]}
		files, flags := newFolder(texts), Flags{Macros: []MacroFlag{{Name: "A", Value: "1"}}}
		for _, piece := range files.unit("main.cu", flags).Pieces {
			for _, at := range piece.Tokens {
				if at.Start < 0 || int(at.End()) > len(piece.File.Text) {
					t.Fatalf("%+v lies outside %s", at, piece.File.Path)
				}
			}
		}
		if cached, fresh := spell(files.unit("main.cu", Flags{})), spell(newFolder(texts).unit("main.cu", Flags{})); cached != fresh {
			t.Errorf("after another unit: %s\nalone: %s", cached, fresh)
		}
	})
}
