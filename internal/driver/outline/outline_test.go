package outline

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/source"
)

// Each text maps to the code of the statement that holds HERE.
var statements = map[string]string{
	"a(); b(x,\n  HERE /* ; */ , y); c();":       "b(x,HERE,y);",
	"void f() { HERE = ';'; }":                   "HERE=';';",
	"if (HERE) { a(); }":                         "if(HERE){",
	"#include <a.h>\r\nHERE();":                  "HERE();",
	"#define M a \\\n b\nHERE();":                "HERE();",
	"a(); f({1, 2}, dim3{3}, HERE);":             "f({1,2},dim3{3},HERE);",
	"run([&] { a(); HERE; });":                   "HERE;",
	"a(1'000); f(R\"x(; \" // )x\", HERE); b();": `f(R"x(;"//)x",HERE);`,
	"a(\"\\\";\"); // \\\n ;x\nHERE":             "HERE",
}

func TestStatement(t *testing.T) {
	for text, want := range statements {
		o := Scan(source.NewFile("a.cu", []byte(text)))
		at := int32(strings.Index(text, "HERE"))
		if got := o.Code(o.Statement(source.Span{Start: at, End: at + 4})); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFunction(t *testing.T) {
	for text, want := range map[string]string{
		"int g; void f() { if (a) { HERE; } } void h() { b; }":         "voidf(){ if(a){ HERE; } }",
		"namespace n { struct S { S() : x{1} { HERE; } void h(); }; }": "S():x{ 1} { HERE; }",
		"void f(int) { a; } void h() { b; } void f(char) { HERE; }":    "voidf(int){ a; } voidf(char){ HERE; }",
		"void f() { g([&]() mutable { a; }); HERE; }\n#define M {\nb;": "voidf(){ g([&]()mutable{a; } ); HERE; }",
	} {
		o := Scan(source.NewFile("a.cu", []byte(text)))
		var got []string
		for _, statement := range o.Function(int32(strings.Index(text, "HERE"))) {
			got = append(got, o.Code(statement))
		}
		if !strings.HasPrefix(strings.Join(got, " ")+" ", want+" ") || strings.Contains(strings.Join(got, " "), "b;") {
			t.Errorf("%q: got %q, want %s", text, got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for text := range statements {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		o := Scan(source.NewFile("a.cu", saved))
		for _, comment := range o.Comments {
			if code := o.Code(comment); code != "" || comment.Text()[0] != '/' {
				t.Errorf("comment %q has the code %q", comment.Text(), code)
			}
		}
	})
}
