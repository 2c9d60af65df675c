package rulepage_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/ui/rulepage"
	"github.com/cudalint/cudalint/rules"
)

var update = flag.Bool("update", false, "rewrite docs/rules")

func TestPagesAreCurrent(t *testing.T) {
	dir := filepath.Join("..", "..", "..", "docs", "rules")
	pages := testtool.Files{"README.md": rulepage.Index()}
	for _, r := range rules.All() {
		pages[r.ID+".md"] = rulepage.Markdown(r)
	}
	if *update {
		testtool.Must(t, os.RemoveAll(dir))
		pages.Write(t, dir)
	}
	for name, want := range pages {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("docs/rules/%s is stale: run go test ./internal/ui/rulepage -update", name)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > len(pages) {
		t.Error("docs/rules has a page without a rule: run go test ./internal/ui/rulepage -update")
	}
}
