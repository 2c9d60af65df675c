package lsp

import (
	"flag"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"golang.org/x/tools/txtar"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

var (
	editCount = flag.Int("edits", 6, "random edits of each case")
	editSeed  = flag.Uint64("seed", 1, "of the random edits")
)

// TestRandomEditsLeaveWhatAFreshRunFinds edits each of the rules' cases, with all of its files open.
func TestRandomEditsLeaveWhatAFreshRunFinds(t *testing.T) {
	cases := os.DirFS(filepath.Join("..", "..", "..", "testdata"))
	common, err := fs.ReadFile(cases, "common.cuh")
	testtool.Must(t, err)
	names, err := fs.Glob(cases, "*/*.[ct][ux]*")
	if testtool.Must(t, err); len(names) == 0 {
		t.Fatal("testdata holds no cases")
	}
	for _, name := range names {
		text, err := fs.ReadFile(cases, name)
		testtool.Must(t, err)
		files := testtool.Files{".git": "", "common.cuh": string(common)}
		archive := txtar.Parse(text)
		if filepath.Ext(name) == ".cu" {
			archive.Files = []txtar.File{{Name: filepath.Base(name), Data: text}}
		}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hash := fnv.New64()
			hash.Write([]byte(name))
			editAtRandom(t, files, rand.New(rand.NewPCG(*editSeed, hash.Sum64())))
		})
	}
}

func editAtRandom(t *testing.T, files testtool.Files, random *rand.Rand) {
	dir := testtool.Project(t, files)
	maps.DeleteFunc(files, func(name, _ string) bool { return !discover.IsSource(name) })
	open := func() *workspace {
		w := newWorkspace(lint.Options{Dir: dir, Settings: config.Settings{Level: finding.Note}})
		for name, text := range files {
			w.set(uri.File(filepath.Join(dir, name)), 1, text)
		}
		return w
	}
	edited := open()
	edited.analyse()
	// A file is chosen as often as it has lines.
	var chances []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		chances = append(chances, slices.Repeat([]string{name}, 1+strings.Count(files[name], "\n"))...)
	}
	for range *editCount {
		for range 1 + random.IntN(2) {
			name := chances[random.IntN(len(chances))]
			var what string
			files[name], what = editOneLine(files[name], random)
			t.Logf("%s:%s", name, what)
			edited.set(uri.File(filepath.Join(dir, name)), 1, files[name])
		}
		got, want := shown(t, edited.analyse()), shown(t, open().analyse())
		if !slices.Equal(got, want) {
			t.Fatalf("only after the edits:\n%s\nonly in a fresh run:\n%s", without(got, want), without(want, got))
		}
	}
}

// editOneLine mostly picks an indented statement, whose change the server can take in by itself.
func editOneLine(text string, random *rand.Rand) (edited, what string) {
	lines := strings.Split(text, "\n")
	pick := func() (i int) {
		for range 8 {
			if i = random.IntN(len(lines)); strings.HasPrefix(lines[i], " ") && strings.Contains(lines[i], ";") {
				break
			}
		}
		return i
	}
	i := pick()
	was, column := lines[i], random.IntN(len(lines[i])+1)
	versions := []string{
		"", "", was + "\n" + was, was + "\n" + lines[pick()], lines[max(i-1, 0)] + "\n" + was,
		"\n  // A remark.\n" + was, "  " + was + " ", was[:column] + " " + was[column:],
		was + "\n  cudaDeviceSynchronize();", strings.Replace(was, "Async", "", 1), strings.Replace(was, "cudaMallocHost", "cudaMalloc", 1),
	}
	lines[i] = versions[random.IntN(len(versions))]
	return strings.Join(lines, "\n"), fmt.Sprintf("%d: %q", i+1, lines[i])
}

// shown lists what the editor would be sent, and the texts that the findings point into.
func shown(t *testing.T, state *snapshot) []string {
	all := slices.Clone(state.problems)
	for _, d := range state.documents {
		for _, f := range state.findings[d.path] {
			sent, err := protocol.Marshal(state.diagnostic(f.Finding))
			testtool.Must(t, err)
			all = append(all, fmt.Sprintf("%s %s, in a text of %d bytes", d.path, sent, len(f.At.Span.File.Text)))
		}
		for _, skip := range state.skips[d.path] {
			all = append(all, fmt.Sprint(skip))
		}
	}
	return all
}

func without(all, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(others, s) }), "\n")
}
