package index

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cudalint/cudalint/internal/base/name"
)

func TestMentioningAgreesBeforeAndAfterIndexing(t *testing.T) {
	const names = 3 * mostScans
	options := plainOptions("/1.h", "/2.h", "/3.h")
	for i, path := range options.Files {
		for n := 0; n < names; n += i + 1 {
			options.Overlay[path] = fmt.Appendf(options.Overlay[path], "w%d ", n)
		}
	}
	p := Open(options)
	for n := range names + 10 {
		want := slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return n >= names || n%(f.number+1) != 0 })
		if got := p.mentioning(name.Of(fmt.Sprint("w", n))); !slices.Equal(got, want) {
			t.Fatalf("w%d is in %d files, want %d", n, len(got), len(want))
		}
	}
}
