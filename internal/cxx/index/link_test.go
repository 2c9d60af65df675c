package index

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cudalint/cudalint/internal/base/name"
)

// The programs are more than any list that is simply walked.
func TestEachProgramIsLinkedWithItsOwnHelper(t *testing.T) {
	const programs = 3 * fewFiles
	for layout, header := range map[string]string{"own header": "util.h", "shared header": "../../shared.h", "no header": "gone.h"} {
		options := plainOptions()
		options.Dialect.Provides = func(string) bool { return false }
		options.Overlay["/shared.h"] = []byte("void step();")
		for i := range programs {
			options.Overlay[fmt.Sprintf("/p/%d/util.h", i)] = []byte("void step();")
			options.Overlay[fmt.Sprintf("/p/%d/util.cu", i)] = fmt.Appendf(nil, "#include %q\nvoid step() {}", header)
			options.Overlay[fmt.Sprintf("/p/%d/main.cu", i)] = fmt.Appendf(nil, "#include %q\nint main() { step(); }", header)
		}
		options.Files = slices.Sorted(maps.Keys(options.Overlay))
		p := Open(options)
		for i := range programs {
			main := fmt.Sprintf("/p/%d/main.cu", i)
			found := p.Home(main).Unit.Elsewhere(name.Of("step"), nil)
			if len(found) != 1 || filepath.Dir(found[0].File.Path) != filepath.Dir(main) {
				t.Fatalf("%s: %s is given %d definitions, or another's", layout, main, len(found))
			}
			if users := p.usersOf(found[0].Decl); len(users) != 1 || users[0].File.Path != main {
				t.Fatalf("%s: the helper of %s has %d callers, or another", layout, main, len(users))
			}
		}
	}
}
