package verify_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/syntax"
	"github.com/cudalint/cudalint/internal/fix/patch"
	"github.com/cudalint/cudalint/internal/fix/verify"
)

const macros = "#define ON(c) if (c)\n#define EACH(i) for (int i = 0; i < 9; i++)\n#define OPEN(c) if (c) fail()\n"

func parse(t *testing.T, text string) *ir.Function {
	t.Helper()
	file := source.NewFile("a.cu", []byte(text))
	piece := new(preprocess.Preprocessor).Unit(nil, preprocess.NewFile(file), preprocess.Flags{}).Pieces[0]
	function := skeleton.Split(file, piece.Tokens).Decls[0]
	code, err := syntax.Function(function, syntax.Signature(function))
	testtool.Must(t, err)
	return code
}

func TestStatementsKeepTheirPlace(t *testing.T) {
	// What stands between « and » is inserted.
	for body, keeps := range map[string]bool{
		"a(); «w(); »x();":                        true,
		"ON(c) «{ w(); »x();« }» y();":            true,
		"ON(c) «w(); »x();":                       false,
		"EACH(i) «w(); »x();":                     false,
		"if (c) a(); else «w(); »x();":            false,
		"if (c) «OPEN(w()); else »x();":           false,
		"run([&] { while (c) «w(); »x(); });":     false,
		"\n#pragma omp parallel\n«w(); »x();":     false,
		"«int e; »a(); «int e; »x();":             false,
		"switch (c) { case 1: «w(); »x(); y(); }": true,
	} {
		var old, edited string
		var insertions []finding.Edit
		for i, part := range strings.FieldsFunc(macros+"void f() { "+body+" }", func(r rune) bool { return r == '«' || r == '»' }) {
			if edited += part; i%2 == 0 {
				old += part
			} else {
				insertions = append(insertions, finding.Edit{Span: source.Span{Start: int32(len(old)), End: int32(len(old))}, Text: part})
			}
		}
		was := parse(t, old)
		for i := range insertions {
			insertions[i].Span.File = was.File
		}
		if got := verify.KeepsStructure(was, parse(t, edited), patch.NewLayout([]*finding.Fix{{Edits: insertions}})); got != keeps {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
