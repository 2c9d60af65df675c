package buildfile

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

func treeOf(files map[string]string) *Tree {
	wanted := func(option string) Truth { return map[string]Truth{"USE_CUDA": Yes, "WIN32": No}[option] }
	return NewTree(slices.Sorted(maps.Keys(files)), wanted, func(path string) ([]byte, error) {
		if files[path] == "unreadable" {
			return nil, fs.ErrPermission
		}
		return []byte(files[path]), nil
	})
}

// spell gives each macro's widest reach: a plain name is optional, * reaches the folder, and ** the project.
func spell(f *Folder) string {
	widest := map[string]Definition{}
	for _, d := range f.Definitions {
		if old, known := widest[d.Name]; !known || d.Reach > old.Reach {
			widest[d.Name] = d
		}
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(widest)) {
		d := widest[name]
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s%s=%s", strings.Repeat("*", int(d.Reach)), name, d.Value), "=1"))
	}
	return strings.Join(words, " ")
}

var cmakeTexts = map[string]string{
	"ADD_DEFINITIONS(-DA -DB=2) # add_definitions(-DC)\n#[[\nadd_definitions(-DD)\n]]":                                         "*A *B=2",
	"option(X \"text (more)\" ON)\nif(X)\nadd_compile_definitions(A)\nelse()\nadd_compile_definitions(B)\nendif()":             "*A B",
	"option(USE_CUDA \"\" OFF)\nif(USE_CUDA AND NOT (WIN32 OR 0))\nadd_definitions(-DA)\nendif()":                              "*A",
	"if(MPI_FOUND)\nadd_definitions(-DA)\nelse()\nadd_definitions(-DB)\nendif()":                                               "A B",
	"set(N 14 CACHE STRING \"\")\nadd_library(l a.cu)\ntarget_compile_definitions(l PUBLIC A=${N} PRIVATE B)":                  "**A=14 *B",
	"add_executable(a a.cu)\nadd_executable(b a.cu)\ntarget_compile_definitions(b PUBLIC A)":                                   "A",
	"set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} -DA\")\nset(CMAKE_CUDA_FLAGS_DEBUG -DB)":                                       "*A B",
	"list(APPEND o $<$<COMPILE_LANGUAGE:CUDA>:--default-stream per-thread> $<$<CONFIG:Debug>:-DA>)\nadd_compile_options(${o})": "*--default-stream A",
	"if(CMAKE_BUILD_TYPE STREQUAL \"Debug\")\nadd_definitions(-DA)\nelseif(ON)\nadd_definitions(-DB)\nendif()":                 "A *B",
	"set(d A)\nif(X)\nlist(APPEND d B)\nendif()\nadd_compile_definitions(${d})":                                                "*A B",
	"endif()\nelse()\nadd_definitions(-DA)\nif(":                                                                               "*A",
}

var makeTexts = map[string]string{
	"CFLAGS = -O2 -DA \\\r\n  -D B=2 # -DC\r\nall:\r\n\tcc -DD a.c":                         "*A *B=2 D",
	"USE_CUDA=0\nifeq ($(USE_CUDA), 1)\nCFLAGS += -DA\nelse\nCFLAGS += -DB\nendif":          "*A B",
	"N ?= 4\nN ?= 5\nDEFS = -DA=$(N)\nifdef FAST\nDEFS += -DB\nendif\nNVCCFLAGS := $(DEFS)": "*A=4 B",
	"ifneq ($(shell which x),)\nCXXFLAGS += -DA\nendif\nOTHER = -DB":                        "A B",
}

func TestLanguages(t *testing.T) {
	for path, texts := range map[string]map[string]string{
		"/p/CMakeLists.txt": cmakeTexts, "/p/Makefile": makeTexts,
		"/p/setup.py": {"define_macros += [('WITH_A', None)]\nargs = ['-DLEVEL=2']": "LEVEL=2 WITH_A"},
	} {
		for text, want := range texts {
			if got := spell(treeOf(map[string]string{path: text}).In("/p")); got != want {
				t.Errorf("%s\n gives %s\n  want %s", text, got, want)
			}
		}
	}
}

func TestModulesFoldersAndTemplates(t *testing.T) {
	tree := treeOf(map[string]string{
		"/p/CMakeLists.txt":     "project(p)\ninclude(cmake/Flags.cmake)\noption(FAST \"\" ON)\nset(TILE 32)\nadd_subdirectory(lib)\nif(WIN32)\nadd_subdirectory(gui)\nendif()",
		"/p/lib/CMakeLists.txt": "add_definitions(-DL)",
		"/p/gui/CMakeLists.txt": "add_definitions(-DG)",
		"/p/cmake/Flags.cmake":  "include(Flags)\nadd_definitions(-DA)",
		"/p/cmake/Unused.cmake": "add_definitions(-DB)",
		"/p/inc/config.h.in":    "#cmakedefine FAST\n#cmakedefine01 SLOW\n#define TILE @TILE@\n#define GPU @USE_CUDA@\n#define PLAIN 1",
		"/p/src/Makefile":       "unreadable",
	})
	for dir, want := range map[string]string{"/p": "*A", "/p/lib": "*L", "/p/gui": "G", "/p/cmake": "A B", "/p/inc": "**FAST **GPU SLOW **TILE=32"} {
		if got := spell(tree.In(dir)); got != want {
			t.Errorf("%s gives %s, want %s", dir, got, want)
		}
	}
	if !tree.In("/p").Standalone || tree.In("/p/inc").Standalone || len(tree.In("/p/src").Skips) != 1 {
		t.Error("the root alone starts a build, and an unreadable file is a skip")
	}
}

func FuzzRead(f *testing.F) {
	for _, texts := range []map[string]string{cmakeTexts, makeTexts} {
		for text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range treeOf(map[string]string{"/p/CMakeLists.txt": text, "/p/Makefile": text, "/p/a.h.in": text}).In("/p").Definitions {
			if !macroName.MatchString(d.Name) && d.Name != PerThreadStream {
				t.Errorf("%q is no macro's name", d.Name)
			}
		}
	})
}
