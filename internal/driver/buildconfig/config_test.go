package buildconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/driver/buildfile"
)

// open takes names and texts in turn. In a text, | is a line end and WORK a launch.
func open(t *testing.T, flags preprocess.Flags, files ...string) (view View, root string, sources []string) {
	root = t.TempDir()
	var builds []string
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		testtool.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testtool.Must(t, os.WriteFile(path, []byte(strings.NewReplacer("||", "||", "|", "\n", "WORK", "k<<<1, 1>>>();").Replace(files[i+1])), 0o600))
		if buildfile.Is(files[i]) {
			builds = append(builds, path)
		} else {
			sources = append(sources, path)
		}
	}
	slices.Sort(sources)
	slices.Sort(builds)
	p := NewProject(root, Dialect(cudaapi.Version{Major: 13}), func(string) preprocess.Flags { return flags }, builds)
	return Of(index.Open(index.Options{
		Files: WithTemplates(sources, builds), Dialect: p.Dialect, Flags: p.Stated, Choose: func(files []*sketch.File) index.Build { return p.Choose(files) },
	})), root, sources
}

func assumed(t *testing.T, flags preprocess.Flags, files ...string) string {
	view, root, sources := open(t, flags, files...)
	var words []string
	for _, choice := range view.Choices(sources) {
		if choice.Path != root {
			words = append(words, filepath.Base(choice.Path)+":")
		}
		if choice.BackEnd == HIP {
			words = append(words, "HIP")
		}
		if choice.PerThread != "" {
			words = append(words, "per-thread")
		}
		for _, m := range choice.Macros {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s=%d", m.Name, m.Value), "=1"))
		}
	}
	return strings.Join(words, " ")
}

func TestArms(t *testing.T) {
	for text, want := range map[string]string{
		"#ifdef A|WORK|#else|cpu();|#endif":                                      "A",
		"#ifndef A|cpu();|#else|WORK|#endif":                                     "A",
		"#ifdef A|WORK WORK|#else|WORK|#endif":                                   "",
		"#if defined(A)|cpu();|#elif defined(B) && C > 2|WORK|#endif":            "B C=3",
		"#if A || B|#if B|WORK|#endif|#endif":                                    "A B",
		"#ifdef A|#define B|#endif|#ifdef B|WORK|#endif":                         "A",
		"#define ON(x) x|#define B (A + 0)|#if B|WORK|#endif":                    "A",
		"#ifndef A|#define A 0|#endif|#if A|WORK|#endif":                         "",
		"#if KIND == KIND_X|cpu();|#elif KIND == KIND_Y|WORK|#endif":             "KIND_X",
		"#ifdef A|void f() { cudaSetDevice(0); }|#endif":                         "A",
		"#ifdef CHECKED|cudaDeviceSynchronize();|#endif":                         "",
		"#ifdef APP_USE_CUDA|cudaDeviceSynchronize();|#endif":                    "APP_USE_CUDA",
		"#ifdef MY_DEBUG|WORK|#endif|#ifdef _WIN32|WORK|#endif":                  "",
		"#ifdef USE_SYCL|#define A|#endif|#ifdef A|WORK|#endif":                  "",
		"#ifdef A|WORK|#endif|#if A && !B|#error B too|#endif":                   "A B",
		"#ifdef BIG_CHIP|WORK|#endif":                                            "BIG_CHIP",
		"#ifdef A|WORK|#endif|#ifdef A|#error no|#endif":                         "",
		"#ifdef A|int cudaMemcpy(void *) { return 1; }|#endif":                   "",
		"#ifndef A|int cudaFree(void *) { return 1; }|#else|#include <x>|#endif": "A",
		"#if 0|#ifdef A|WORK|#endif|#endif|// #ifdef B|WORK":                     "",
		"#define S(error) \\|#error|#if A && \\\r|B // C|WORK|#endif":            "A B",
	} {
		if got := assumed(t, preprocess.Flags{}, "a.cu", text); got != want {
			t.Errorf("%s\n assumes %q, want %q", text, got, want)
		}
	}
}

func TestProjects(t *testing.T) {
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"A", []string{"a.cu", "#ifdef A|WORK|#endif", "b.cc", "#ifndef A|void stub() {}|#endif"}},
		{"A", []string{"a.cc", "#ifdef A|#include \"k.cuh\"|#endif", "k.cuh", "WORK"}},
		{"B", []string{"a.cu", "#if A|WORK|#elif B|WORK|#endif", "setup.py", "['-DB']"}},
		{"per-thread N=8", []string{"a.cu", "#if N > 4|#endif|WORK", "Makefile", "NVCCFLAGS = -DN=8 -DDEBUG -DUNTESTED --default-stream=per-thread"}},
		{"", []string{"a.cu", "#if T|#endif|WORK", "test/t.cu", "", "test/CMakeLists.txt", "add_definitions(-DT)"}},
		{"A", []string{"a.cu", "#include <c.h>|#if B|WORK|#endif", "c.h.in", "#cmakedefine A|#ifdef A|#define B 1|#endif"}},
		{"x: A y:", []string{"x/Makefile", "", "x/a.cu", "int main() {|#if A|WORK|#endif|}", "y/Makefile", "", "y/a.cu", "int main() {|#if !A|WORK|#endif|}"}},
		{"a.cu: A", []string{"a.cu", "int main() {|#if A|WORK|#endif|}", "b.cu", "int main() {|#if !A|WORK|#endif|}"}},
		{"HIP USE_HIP", []string{"a.cc", "#if USE_CUDA|#elif USE_HIP|#endif|void f() { hipFree(0); }"}},
	} {
		if got := assumed(t, preprocess.Flags{}, c.files...); got != c.want {
			t.Errorf("%q\n assumes %q, want %q", c.files, got, c.want)
		}
	}
}

func TestStatedMacrosWin(t *testing.T) {
	const text = "#if A|WORK WORK|#elif B|WORK|#endif"
	for want, flags := range map[string]preprocess.Flags{"A": {}, "B": {Macros: []preprocess.MacroFlag{{Name: "A", Undefine: true}}}, "": {Complete: true}} {
		if got := assumed(t, flags, "a.cu", text); got != want {
			t.Errorf("with %+v: assumes %q, want %q", flags, got, want)
		}
	}
}

func TestTwinsLose(t *testing.T) {
	const cuda = "void f() { cudaFree(0); }"
	view, root, _ := open(t, preprocess.Flags{},
		"t/cuda/a.cc", cuda, "t/hip/in/a.cc", "", "b.cu", cuda, "b.hip", "", "b_sycl.cc", "", "os/linux.cc", "", "os/windows.cc", "",
		"alone/hip/a.cc", "", "x-cuda/a.cu", cuda, "x-hip/a.cc", "int main() {}", "b_vulkan.cc", cuda)
	for path, want := range map[string]Role{
		"t/hip/in/a.cc": OtherBackEnd, "b.hip": OtherBackEnd, "b_sycl.cc": OtherBackEnd, "os/windows.cc": OtherPlatform,
		"t/cuda/a.cc": Feature, "alone/hip/a.cc": Feature, "x-hip/a.cc": Feature, "b_vulkan.cc": Feature,
	} {
		if _, got := view.Place(filepath.Join(root, path)); got != want {
			t.Errorf("%s has role %d, want %d", path, got, want)
		}
	}
}
