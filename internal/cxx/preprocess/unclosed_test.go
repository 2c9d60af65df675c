package preprocess

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatIsNeverClosedIsASkip(t *testing.T) {
	for text, want := range map[string]struct{ read, skip string }{
		"a\n/* b\nc":                       {"a", "2: the rest of the file is not read: this comment"},
		"a /*/":                            {"a", "1: the rest of the file is not read: this comment"},
		"#if 1\na\n#define B /* b\n#endif": {"a", "3: the rest of the file is not read: this comment"},
		"a\n\nR\"x(b)\"\nc":                {`a ""`, "3: the rest of the file is not read: this raw string"},
		"a\n#ifdef B\nb\n#if 1\n#endif\nc": {"a", "2: this `#ifdef` has no `#endif`"},
		"#if 0\na\n#elif 1\nb\n#else\nc":   {"b", "5: this `#else` has no `#endif`"},
		"#if 1\na\n#endif /* b */":         {"a", ""},
		"a // b /* c":                      {"a", ""},
		"R\"x(/* a)x\"":                    {`""`, ""},
	} {
		u, skips := withMain(text).unit("main.cu", Flags{}), ""
		for _, skip := range u.Skips {
			skips += fmt.Sprintf("%d: %s\n", skip.Line, skip.Reason)
		}
		if spell(u) != want.read || !strings.HasPrefix(skips, want.skip) || len(u.Skips) != min(1, len(want.skip)) {
			t.Errorf("%q gives %s with %q, want %+v", text, spell(u), skips, want)
		}
	}
}
