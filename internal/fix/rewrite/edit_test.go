package rewrite_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
)

func TestEditsFollowTheLayout(t *testing.T) {
	before := func(s *rewrite.Statement) []finding.Edit { return s.Before("w();") }
	after := func(s *rewrite.Statement) []finding.Edit { return s.After("w();") }
	remove := (*rewrite.Statement).Delete
	const refused = ""
	for name, c := range map[string]struct {
		edit       func(*rewrite.Statement) []finding.Edit // of the statement that holds x
		text, want string
	}{
		"tabs and CRLF":       {before, "{\r\n\tx();\r\n}", "{\r\n\tw();\r\n\tx();\r\n}"},
		"CR":                  {after, "{\r  x();\r}", "{\r  x();\r  w();\r}"},
		"one line":            {before, "{ a(); x(); }", "{ a(); w(); x(); }"},
		"block comment":       {before, "{\n a(); /* a */\n /* b\n  c */\n x();\n}", "{\n a(); /* a */\n w();\n /* b\n  c */\n x();\n}"},
		"comment of another":  {before, "{\n a(); /* a\n b */\n x();\n}", "{\n a(); /* a\n b */\n w();\n x();\n}"},
		"within an #if":       {before, "{\n#if A\n x();\n#endif\n}", "{\n#if A\n w();\n x();\n#endif\n}"},
		"after a label":       {before, "{ switch (k) {\n case a::b:\n  x();\n} }", "{ switch (k) {\n case a::b:\n  w();\n  x();\n} }"},
		"no semicolon":        {before, "{\n CHECK(a)\n x();\n}", "{\n CHECK(a)\n w();\n x();\n}"},
		"trailing comment":    {after, "{\n x(); // c\n}", "{\n x(); // c\n w();\n}"},
		"braces on the line":  {before, "{ if (c) x(); else y(); }", "{ if (c) { w(); x(); } else y(); }"},
		"braces after":        {after, "{\n for (;;)\n  x();\n}", "{\n for (;;) {\n  x();\n  w();\n }\n}"},
		"braces by the file":  {before, "{\n if (a)\n {\n }\n else\n  x();\n}", "{\n if (a)\n {\n }\n else\n {\n  w();\n  x();\n }\n}"},
		"braces across #if":   {before, "{\n if (a)\n#if A\n  x();\n#endif\n}", refused},
		"delete a line":       {remove, "{\n x(); // c\n y();\n}", "{\n y();\n}"},
		"delete part of one":  {remove, "{ a(); x(); y(); }", "{ a(); y(); }"},
		"delete an only body": {remove, "{ if (c) x(); y(); }", refused},
	} {
		file := source.NewFile("a.cu", []byte(c.text))
		edits := patch.Edits{}
		edits.Add(c.edit(rewrite.Open(file).Body(0).At(int32(strings.Index(c.text, "x()")))))
		contents, err := edits.Apply()
		testtool.Must(t, err)
		if got := string(contents["a.cu"]); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBrokenBodiesAreNotEdited(t *testing.T) {
	for _, text := range []string{"{", "{ if (", "{ do", "{ a(; }", "{ case }", "{ if (a) else }", "BODY", strings.Repeat("{", 1<<16)} {
		if rewrite.Open(source.NewFile("a.cu", []byte(text))).Body(0) != nil {
			t.Errorf("%.20q parses", text)
		}
	}
}
