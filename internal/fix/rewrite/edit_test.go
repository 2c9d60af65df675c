package rewrite_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
)

// body parses the last block that opens at the start of a line.
func body(file *source.File) *rewrite.Statement {
	var expanded []token.Token
	for _, piece := range new(preprocess.Preprocessor).Unit(nil, preprocess.NewFile(file), preprocess.Flags{}).Pieces {
		expanded = piece.Tokens
	}
	return rewrite.Open(file).Body(expanded, int32(strings.LastIndex("\n"+string(file.Text), "\n{")))
}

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
		"within an #if":       {before, "{\n#if 1\n x();\n#endif\n}", "{\n#if 1\n w();\n x();\n#endif\n}"},
		"after a label":       {before, "{ switch (k) {\n case a::b:\n  x();\n} }", "{ switch (k) {\n case a::b:\n  w();\n  x();\n} }"},
		"no semicolon":        {before, "{\n CHECK(cudaFree(a))\n x();\n}", "{\n CHECK(cudaFree(a))\n w();\n x();\n}"},
		"trailing comment":    {after, "{\n x(); // c\n}", "{\n x(); // c\n w();\n}"},
		"braces on the line":  {before, "{ if (c) x(); else y(); }", "{ if (c) { w(); x(); } else y(); }"},
		"braces after":        {after, "{\n for (;;)\n  x();\n}", "{\n for (;;) {\n  x();\n  w();\n }\n}"},
		"braces by the file":  {before, "{\n if (a)\n {\n }\n else\n  x();\n}", "{\n if (a)\n {\n }\n else\n {\n  w();\n  x();\n }\n}"},
		"braces across #if":   {before, "{\n if (a)\n#if 1\n  x();\n#endif\n}", refused},
		"delete a line":       {remove, "{\n x(); // c\n y();\n}", "{\n y();\n}"},
		"delete part of one":  {remove, "{ a(); x(); y(); }", "{ a(); y(); }"},
		"delete an only body": {remove, "{ if (c) x(); y(); }", refused},

		"a macro that branches":     {before, "#define ON(c) if (c)\n{\n ON(a)\n  x();\n}", "#define ON(c) if (c)\n{\n ON(a) {\n  w();\n  x();\n }\n}"},
		"one that is empty here":    {before, "#define ON(c)\n{\n ON(a)\n  x();\n}", "#define ON(c)\n{\n w();\n ON(a)\n  x();\n}"},
		"one that is not defined":   {before, "{\n on_rank(0)\n  x();\n}", "{\n w();\n on_rank(0)\n  x();\n}"},
		"one without arguments":     {before, "{\n MASTER\n x();\n}", "{\n w();\n MASTER\n x();\n}"},
		"one that is a statement":   {before, "#define LOG(c) { c; }\n{\n LOG(a)\n x();\n}", "#define LOG(c) { c; }\n{\n LOG(a)\n w();\n x();\n}"},
		"one that is two":           {after, "#define T(c) a(); c\n{\n T(x());\n}", "#define T(c) a(); c\n{\n T(x());\n w();\n}"},
		"two under a branch":        {before, "#define T(c) a(); c\n{\n if (b)\n  T(x());\n}", "#define T(c) a(); c\n{\n w();\n if (b)\n  T(x());\n}"},
		"one that only forwards":    {before, "#define ID(c) c\n{\n ID(x());\n}", "#define ID(c) c\n{\n w();\n ID(x());\n}"},
		"a block in its argument":   {before, "#define T(c) do c while (0)\n{\n T({ a(); x(); });\n}", "#define T(c) do c while (0)\n{\n T({ a(); w(); x(); });\n}"},
		"macros that open, close":   {before, "#define B for (;;) {\n#define E }\n{\n B\n  x();\n E\n}", "#define B for (;;) {\n#define E }\n{\n B\n  w();\n  x();\n E\n}"},
		"a pragma, and a gap":       {before, "{\n // c\n#pragma omp atomic\n\n x();\n}", "{\n w();\n // c\n#pragma omp atomic\n\n x();\n}"},
		"a continued pragma":        {before, "{\n#pragma omp parallel \\\n if (a)\n x();\n}", "{\n w();\n#pragma omp parallel \\\n if (a)\n x();\n}"},
		"a pragma operator":         {before, "{\n _Pragma(\"omp single\")\n x();\n}", "{\n w();\n _Pragma(\"omp single\")\n x();\n}"},
		"a pragma that stands":      {before, "{\n#pragma omp barrier\n x();\n}", "{\n#pragma omp barrier\n w();\n x();\n}"},
		"a section":                 {before, "{\n a();\n#pragma omp section\n x();\n}", refused},
		"another build's pragma":    {before, "{\n#if 0\n#pragma omp single\n#endif\n x();\n}", "{\n w();\n#if 0\n#pragma omp single\n#endif\n x();\n}"},
		"another build's branch":    {before, "{\n#if 0\n if (a) b(); else\n#endif\n x();\n}", "{\n w();\n#if 0\n if (a) b(); else\n#endif\n x();\n}"},
		"another build's statement": {before, "{\n#if 0\n b();\n#endif\n x();\n}", "{\n#if 0\n b();\n#endif\n w();\n x();\n}"},
		"a pragma behind code":      {before, "{\n#if 1\n b();\n#pragma omp single\n#endif\n x();\n}", refused},
		"a head for each build":     {before, "{\n#if 1\n while (x()) {\n#else\n for (;;) {\n#endif\n }\n}", "{\n w();\n#if 1\n while (x()) {\n#else\n for (;;) {\n#endif\n }\n}"},
		"another build's else":      {after, "{\n if (x()) a();\n#if 0\n else b();\n#endif\n}", refused},
		"delete under a pragma":     {remove, "{\n#pragma omp master\n x();\n y();\n}", refused},
		"delete half a comment":     {remove, "{\n x(); // a\n      // b\n y();\n}", refused},
		"delete after a last label": {remove, "{\n done:\n x();\n}", refused},
		"delete with its comment":   {remove, "{\n a();\n\n // Wait for it.\n x();\n\n y();\n}", "{\n a();\n\n y();\n}"},
	} {
		file := source.NewFile("a.cu", []byte(c.text))
		edits := patch.Edits{}
		edits.Add(c.edit(body(file).At(int32(strings.Index(c.text, "x()")))))
		contents, err := edits.Apply()
		testtool.Must(t, err)
		if got := string(contents["a.cu"]); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBrokenBodiesAreNotEdited(t *testing.T) {
	for _, text := range []string{"{", "{ if (", "{ do", "{ a(; }", "{ case }", "{ if (a) else }", "BODY", strings.Repeat("{", 1<<16)} {
		if body(source.NewFile("a.cu", []byte(text))) != nil {
			t.Errorf("%.20q parses", text)
		}
	}
}
