package suppress

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/outline"
)

// Each case has a stream-race at RACE. The rule wrong-device did not run.
var cases = []struct {
	text     string
	silenced bool
	unused   string
}{
	{"RACE; // cudalint: ignore[stream-race] why", true, ""},
	{"// cudalint:ignore[sync]\r\nRACE;", true, ""},
	{"// cudalint: ignore[stream-race] a reason\n// of two lines\nf(a,\n  RACE);", true, ""},
	{"f(RACE,\n  b); /* cudalint: ignore[stream-race] */", true, ""},
	{"for (;;) { // cudalint: ignore[stream-race]\n  RACE;", true, ""},
	{"RACE;\n\n// cudalint: ignore-file[stream-race]", true, ""},
	{"RACE; // cudalint: ignore[removed-api, stream-race]", true, "`removed-api` silences nothing"},
	{"RACE; // cudalint: ignore[wrong-device]", false, ""},
	{"a(); // cudalint: ignore[stream-race]\nRACE;", false, "`stream-race` silences nothing"},
	{"/* cudalint: ignore[stream-race] */ a();\nRACE;", false, "`stream-race` silences nothing"},
	{"// cudalint: ignore[stream-race]\n\nRACE;", false, "`stream-race` silences nothing"},
	{"RACE; // cudalint: ignore[steam-race]", false, `did you mean "stream-race"?`},
	{"RACE; // cudalint: ignore", false, "write `cudalint: ignore[rule]`"},
	{"RACE; // cudalint: ignore-next-line[stream-race]", false, "write `cudalint: ignore[rule]`"},
	{`RACE; puts("// cudalint: ignore[stream-race]");`, false, ""},
	{"RACE; // NOLINT(bugprone-x, cudalint-stream-race)", true, ""},
	{"// NOLINTNEXTLINE(cudalint-*)\nRACE;", true, ""},
	{"// NOLINT(cudalint-stream-race)\nRACE;", false, "silences nothing"},
	{"RACE; // NOLINT, not for cudalint", false, ""},
	{"RACE; // NOLINT(*) cudalint", false, ""},
	{"// NOLINTBEGIN(cudalint-sync)\na();\nRACE;\n// NOLINTEND(cudalint-sync)", true, ""},
	{"// NOLINTBEGIN(cudalint-sync)\nRACE;", false, "has no `NOLINTEND`"},
	{"RACE;\n// NOLINTEND(cudalint-sync)", false, "has no `NOLINTBEGIN`"},
}

func TestComments(t *testing.T) {
	for _, c := range cases {
		file := source.NewFile("a.cu", []byte(c.text))
		at := int32(strings.Index(c.text, "RACE"))
		comments := Parse(outline.Scan(file))
		silenced := comments.Silences(&finding.Finding{Rule: "stream-race", At: finding.Place{Span: source.Span{File: file, Start: at, End: at + 4}}})
		unused := ""
		for _, f := range comments.Unused(func(rule string) bool { return rule != "wrong-device" }) {
			unused += f.Message
		}
		if silenced != c.silenced || !strings.Contains(unused, c.unused) || (unused == "") != (c.unused == "") {
			t.Errorf("%q: silenced %v and %q, want %v and %q", c.text, silenced, unused, c.silenced, c.unused)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		for _, unused := range Parse(outline.Scan(source.NewFile("a.cu", saved))).Unused(func(string) bool { return true }) {
			if unused.At.Span.Text() == "" {
				t.Errorf("%q points at nothing", unused.Message)
			}
		}
	})
}
