package propose_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

var update = flag.Bool("update", false, "rewrite the expected diffs")

// TestCases fixes the project in each archive of testdata, and compares the outcome with the archive's file "diff".
// A line of it, "FUNCTION: left: RULE", is a finding of that rule for which no fix is offered.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	testtool.Must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			testtool.Must(t, err)
			files, want := testtool.Files{}, &archive.Files[len(archive.Files)-1]
			for _, f := range archive.Files[:len(archive.Files)-1] {
				files[f.Name] = string(f.Data)
			}
			dir := testtool.Project(t, files)
			fixed := mend(t, dir)
			got := describe(fixed, dir)
			if *update {
				want.Data = []byte(got)
				testtool.Must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
			if got != string(want.Data) {
				t.Errorf("got\n%s\nwant\n%s", got, want.Data)
			}
			_, err = fixed.Changes.Save()
			testtool.Must(t, err)
			if again := mend(t, dir); again.Count > 0 {
				t.Errorf("a second run changes\n%s", again.Changes.Diff(dir))
			}
		})
	}
}

func mend(t *testing.T, dir string) *lint.Fixed {
	t.Helper()
	fixed, err := lint.Fix(lint.Options{Dir: dir}, savedfile.Writable)
	testtool.Must(t, err)
	if len(fixed.Remaining.Skips) > 0 {
		t.Fatal(fixed.Remaining.Skips)
	}
	return fixed
}

func describe(fixed *lint.Fixed, dir string) string {
	text := fixed.Changes.Diff(dir)
	for _, f := range fixed.Remaining.Findings {
		text += f.Function + ": left: " + f.Rule + "\n"
	}
	return text
}

// An ordinary run bounds its checks, and says how many it left out.
func TestCostlyChecksAreCounted(t *testing.T) {
	const races = 300
	source := "void race(float *d, cudaStream_t s) {\n  float *h;\n  cudaMallocHost(&h, 4);\n" +
		strings.Repeat("  cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s);\n  printf(\"%f\", h[0]);\n", races) + "}\n"
	options := lint.Options{Dir: testtool.Project(t, testtool.Files{"a.cu": source}), Settings: config.Settings{Level: finding.Error}}
	result, err := lint.Run(options)
	testtool.Must(t, err)
	offered := len(slices.DeleteFunc(slices.Clone(result.Findings), func(f lint.Finding) bool { return f.Fix == nil }))
	if left := result.Summary.Unchecked; offered == 0 || left == 0 || offered+left != races {
		t.Errorf("%d fixes offered and %d unchecked, of %d", offered, left, len(result.Findings))
	}
}
