//go:build unix

package discover

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func names(dir string, paths []string) string {
	var relative []string
	for _, path := range paths {
		relative = append(relative, Relative(dir, path))
	}
	return strings.Join(relative, " ")
}

func TestGitignoreAgreesWithGit(t *testing.T) {
	git := testtool.Need(t, "git")
	files := testtool.Files{
		".gitignore":     "# c.cu\r\n*.gen.cu\r\n!keep.gen.cu\r\n/top.cu\r\nout/\r\ndocs/**\r\n!docs/a.cu\r\n**/deep/*.cu\r\n{a,b}.cu\r\n\\#x.cu\r\nlog[0-9].cu  \r\n!out/a.cu\r\n",
		"sub/.gitignore": "!sub.gen.cu\nlocal/x.cu\n",
	}
	for name := range strings.FieldsSeq(`a.cu c.cu x.gen.cu keep.gen.cu top.cu sub/top.cu out/a.cu sub/out/a.cu docs/a.cu docs/b.cu
		p/deep/a.cu p/deep/q/a.cu {a,b}.cu #x.cu log1.cu logs.cu sub/sub.gen.cu sub/x.gen.cu sub/local/x.cu local/x.cu private.cu`) {
		files[name] = ""
	}
	dir := testtool.Project(t, files)
	testtool.Must(t, exec.Command(git, "init", "-q", dir).Run())
	testtool.Files{".git/info/exclude": "private.cu\n"}.Write(t, dir)
	for _, start := range []string{".", "sub"} {
		listing, err := exec.Command(git, "-C", dir, "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard", start+"/*.cu").Output()
		testtool.Must(t, err)
		tree := NewTree(nil)
		tree.Walk(filepath.Join(dir, start))
		if got, want := names(dir, tree.Files()), strings.Join(strings.Fields(string(listing)), " "); got != want {
			t.Errorf("from %s:\n got %s\nwant %s", start, got, want)
		}
	}
}

func TestWalk(t *testing.T) {
	top := testtool.Project(t, testtool.Files{
		"p/src/A.CU": "", "p/src/notes.txt": "", "p/common/b.Hpp": "", "p/other/c.c": "", "p/build/d.cu": "",
		"p/nested/.cudalint.toml": "", "outside/e.cu": "", "neighbour/f.cu": "",
	})
	root := filepath.Join(top, "p")
	for link, target := range map[string]string{
		"p/src/common": "../common", "p/common/far": "../../outside", "outside/back": "../p/src", "p/src/up": "../..",
		"p/src/twin.cu": "A.CU", "p/src/self.cu": "self.cu", "p/src/gone.cu": "nowhere",
	} {
		testtool.Must(t, os.Symlink(target, filepath.Join(top, link)))
	}
	testtool.Must(t, syscall.Mkfifo(filepath.Join(root, "src", "pipe.cu"), 0o600))
	tree := NewTree(BuildFolders(root))
	tree.Walk(root)
	src := tree.Under(filepath.Join(root, "src"), nil)
	var skipped []string
	for _, skip := range src.Skips {
		skipped = append(skipped, skip.Path)
	}
	for _, c := range [][2]string{
		{names(root, tree.Files()), "../outside/e.cu common/b.Hpp other/c.c src/A.CU"},
		{names(root, src.Files), "../outside/e.cu common/b.Hpp src/A.CU"},
		{names(root, slices.Sorted(slices.Values(skipped))), "src/gone.cu src/pipe.cu src/self.cu"},
		{names(root, tree.Under(root, nil).Roots), "nested"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestUnreadableFolderIsAFault(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("skipped: root can read everything")
	}
	dir := testtool.Project(t, nil)
	testtool.Must(t, os.Mkdir(filepath.Join(dir, "locked"), 0))
	tree := NewTree(nil)
	tree.Walk(dir)
	if skips := tree.Under(dir, nil).Skips; len(skips) != 1 || !skips[0].Fault || skips[0].Reason != "permission denied" {
		t.Errorf("got %+v", skips)
	}
}
