package skeleton

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

func split(text string) []*Decl {
	file := source.NewFile("a.cu", []byte(text))
	return Split(file, token.Lex(file.Text).Tokens).Decls
}

var (
	kindWords = map[Kind]string{Function: "func", Prototype: "proto", Class: "class", Variable: "var", Alias: "alias", Enumerator: "enum", NamespaceAlias: "namespace"}
	roleMarks = map[Role]string{Constructor: "+", Destructor: "~"}
)

func describe(decls []*Decl) string {
	var all []string
	for _, d := range decls {
		path := ""
		for _, id := range d.Scope {
			path += id.String() + "::"
		}
		all = append(all, kindWords[d.Kind]+" "+path+roleMarks[d.Role]+d.Name.String())
	}
	return strings.Join(all, ", ")
}

func TestDeclarations(t *testing.T) {
	for text, want := range map[string]string{
		"int f(int); int g() { return f(1); }":                               "proto f, func g",
		"int a = f(1), *b[2], (*c)(int), d(3);":                              "var a, var b, var c, var d",
		"namespace a::b { inline namespace v1 { int x; } } namespace c = a;": "var a::b::x, namespace c",
		`extern "C" { void f() {} } extern "C" void g();`:                    "func f, proto g",
		"struct S : B<int, 2> { S() : a{1}, b(2) {} ~S(); int a; };":         "class S, func S::+S, proto S::~S, var S::a",
		"class API S final { public: friend void f() {} } s;":                "class S, func f, var s",
		"template <class T> S<T>::S() {} void n::S::f() const {}":            "func S::+S, func n::S::f",
		"struct S { int operator()(int); operator int *() {} };":             "class S, proto S::operator(), func S::operator T",
		"void *operator new[](size_t) {}":                                    "func operatornew[]",
		"typedef struct { int a; } T; using U = T; typedef int V;":           "class T, var T::a, alias U, alias V",
		"enum class E : int { a, b = 4 };":                                   "enum E::a, enum E::b",
		"__global__ void __launch_bounds__(64) k(int *p) {}":                 "func k",
		"auto f() noexcept(true) -> decltype(g(1)) {}":                       "func f",
		"MACRO(x) void f() {} BEGIN namespace n { int a; }":                  "func f, var n::a",
		"void f() { struct Local { int a; }; }":                              "func f, class Local, var Local::a",
		"template void f<int>(int); static_assert(f(1)); struct S;":          "",
		"struct S {\n}\ns;": "class S, var s",

		// An error stays within its declaration.
		"int a = 1\nvoid f() {}":                                "var a, func f",
		"int a[] = {1;\nvoid f() {}":                            "var a, func f",
		"struct S {}\nvoid f() {}":                              "class S, func f",
		"void f() {\n  if (a) {\n}\nvoid g() {\n}":              "func f, func g",
		"void f() {\n  a();\ntemplate <class T>\nvoid g() {\n}": "func f, func g",
		"void f() {\n  a(); }\n  int b;\n}\nvoid g() {\n}":      "func f, func g",
	} {
		if got := describe(split(text)); got != want {
			t.Errorf("%q\n gives %s\n  want %s", text, got, want)
		}
	}
}

func TestWhereAFunctionRuns(t *testing.T) {
	for specifiers, want := range map[string]bool{"static": true, "__global__": false, "__device__": false, "__host__ __device__": true} {
		if got := split(specifiers + " void f() {}")[0].RunsOnHost(); got != want {
			t.Errorf("%s runs on the host: %v", specifiers, got)
		}
	}
}

func TestNameInALongListKeepsItsOwnType(t *testing.T) {
	got := ""
	for _, t := range split("const T<int *> *const a, b, c, d, e, f, g, h, &i = b;")[8].Tokens {
		got += t.Text.String() + " "
	}
	if want := "const T < int * > & i = b "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
