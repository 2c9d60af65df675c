package cli

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestExpandWildcards(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"[x]/a.cu": "", "[x]/b.cu": "", "[x]/c.h": ""})
	want := []string{filepath.Join(dir, "[x]", "a.cu"), filepath.Join(dir, "[x]", "b.cu"), "*.hip", "[x]"}
	if got := expandWildcards(dir, []string{"[x]/*.cu", "*.hip", "[x]"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
