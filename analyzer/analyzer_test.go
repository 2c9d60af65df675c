package analyzer_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/rules"
)

func run(t *testing.T, options analyzer.Options) []result.Finding {
	t.Helper()
	options.Level = result.Note
	report, err := analyzer.Run(options)
	testtool.Must(t, err)
	if len(report.Skips) > 0 {
		t.Fatalf("skipped: %+v", report.Skips)
	}
	return report.Findings
}

// A mended example may still draw advice from other rules, but no error.
func TestExamplesOnRulePages(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.ID, func(t *testing.T) {
			lint := func(text string) []result.Finding {
				return run(t, analyzer.Options{Dir: testtool.Project(t, testtool.Files{"example.cu": text})})
			}
			if l := rule.Library; l != nil {
				if found := lint(l.Bad); len(found) == 0 || found[0].Rule != rule.ID || found[0].Level != result.Warning {
					t.Errorf("the bad library gets no warning; got %+v", found)
				}
				if found := lint(l.Good); slices.ContainsFunc(found, func(f result.Finding) bool { return f.Rule == rule.ID || f.Level == result.Error }) {
					t.Errorf("the good library has %+v", found)
				}
			}
			if found := lint(rule.Bad); !slices.ContainsFunc(found, func(f result.Finding) bool { return f.Rule == rule.ID }) {
				t.Errorf("the bad example is not reported; got %+v", found)
			}
			for _, f := range lint(rule.Good) {
				if f.Rule == rule.ID || f.Level == result.Error {
					t.Errorf("the good example has, on line %d, %s: %s", f.Location.Start.Line, f.Rule, f.Message)
				}
			}
		})
	}
}

var project = testtool.Files{
	".cudalint.toml": "",
	"lib/io.h":       "void download(int *host, const int *device, cudaStream_t stream);\nvoid settle(int *count);\n",
	"lib/io.cu": `#include "io.h"
void download(int *host, const int *device, cudaStream_t stream) {
  cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream);
}`,
	"lib/settle.cu": `#include "io.h"
void settle(int *count) { cudaGetDeviceCount(count); }`,
	"app/main.cpp": `#include "../lib/io.h"
int main() {
  int *host, *device, count;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&device, 4);
  cudaMallocHost(&host, 4);
  download(host, device, stream);
  settle(&count);
  return host[0];
}`,
	"app/old.cu": "void drain() { cudaThreadSynchronize(); } // cudalint: ignore[stream-race]",
}

func TestFindingsDoNotDependOnTheBatch(t *testing.T) {
	dir := testtool.Project(t, project)
	lint := func(paths ...string) map[string]result.Finding {
		found := map[string]result.Finding{}
		for _, f := range run(t, analyzer.Options{Dir: dir, Paths: paths}) {
			found[f.Fingerprint] = f
		}
		return found
	}
	files := []string{"lib/io.h", "lib/io.cu", "lib/settle.cu", "app/main.cpp", "app/old.cu"}
	alone := map[string]map[string]result.Finding{}
	for _, file := range files {
		alone[file] = lint(file)
	}
	for _, file := range files[1:4] {
		if !strings.Contains(fmt.Sprint(alone[file]), "host-read-before-sync") {
			t.Errorf("the race runs through %s, which alone has %v", file, alone[file])
		}
	}
	check := func(paths, members []string) {
		want := map[string]result.Finding{}
		for _, file := range members {
			maps.Copy(want, alone[file])
		}
		if got := lint(paths...); !reflect.DeepEqual(got, want) {
			t.Errorf("%v:\n got %v\nwant %v", paths, got, want)
		}
	}
	for subset := 1; subset < 1<<len(files); subset++ {
		var batch []string
		for i, file := range files {
			if subset>>i&1 == 1 {
				batch = append(batch, file)
			}
		}
		check(batch, batch)
	}
	check([]string{"lib"}, files[:3])
	check([]string{"app"}, files[3:])
	check(nil, files)
}

func TestOverlayReplacesSavedText(t *testing.T) {
	mended := strings.Replace(project["lib/io.cu"], "\n}", "\n  cudaStreamSynchronize(stream);\n}", 1)
	options := analyzer.Options{Dir: testtool.Project(t, project), Select: []string{"sync"}, Overlay: map[string][]byte{"lib/io.cu": []byte(mended)}}
	if found := run(t, options); len(found) > 0 {
		t.Errorf("got %+v", found)
	}
}

func TestBadOptionIsNamed(t *testing.T) {
	if _, err := analyzer.Run(analyzer.Options{Ignore: []string{"stream-rac"}}); err == nil || !strings.Contains(err.Error(), `"stream-rac"`) {
		t.Errorf("got %v", err)
	}
}

func ExampleRun() {
	report, err := analyzer.Run(analyzer.Options{
		Paths:   []string{"unsaved.cu"},
		Overlay: map[string][]byte{"unsaved.cu": []byte("void drain() { cudaThreadSynchronize(); }")},
	})
	if err != nil {
		panic(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Location.Start.Line, f.Level, f.Rule)
	}
	// Output: 1 warning removed-api
}
