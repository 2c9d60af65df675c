package syntax

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

func declarations(text string) []*skeleton.Decl {
	file := source.NewFile("a.cu", []byte(text))
	return skeleton.Split(file, token.Lex(file.Text).Tokens).Decls
}

func lower(body string) (*ir.Function, error) {
	d := declarations("void f() {\n " + body + "\n}")[0]
	return Function(d, Signature(d))
}

var lowerings = map[string]string{
	"k<<<g, b, 0, s>>>(p);":                    "Call(k, p, g b 0 s)",
	"k[i]<<<1, n >> 1>>>();":                   "Call(Index(k, i), 1 Binary(>>, n, 1))",
	"k<T<int>> << <1, 2 >> > (p);":             "Call(Segment(k, Segment(T, int)), p, 1 2)",
	"a += (n) * -2;":                           "Assign(+, a, Binary(*, n, Unary(-, 2)))",
	"p = static_cast<T *>(q);":                 "Assign(p, Cast(Type(Kind=1, T), q))",
	"p = new T *[n];":                          "Assign(p, New(Type(Kind=1, T), n))",
	"T x(y), *z{};":                            "Var(x, T, y) Var(z, Type(Kind=1, T), List())",
	"auto [a, b] = g();":                       "Var(Type(Kind=4), Call(g), a b)",
	"p->operator[](i).g();":                    "Call(Member(Index(Index(p, 0), i), g))",
	"s.operator<<(a); s.operator()();":         "Call(Member(s, operator<<), a) Call(Member(s, operator()))",
	`g("%" PRId64 "x", "name"_a = v);`:         "Call(g, Opaque() Assign(Opaque(), v))",
	`asm volatile("" : "=r"(a)); typeid(T);`:   "Opaque(a) Opaque()",
	"UNROLL for (;;) break; TRACE(a) g();":     "UNROLL Loop(Jump()) Call(TRACE, a) Call(g)",
	"if constexpr (a) g(); else return;":       "If(a, Call(g), Return())",
	"if (int a = g()) h();":                    "If(Var(a, int, Call(g)), a, Call(h))",
	"for (auto &x : v) g(x);":                  "RangeLoop(Var(x, Type(Kind=2, Type(Kind=4))), v, Call(g, x))",
	"switch (a) { case 1: g(); default: ; }":   "Switch(a, Case(1, Call(g)) Case())",
	"g([&, n = 1] __device__ (T a) { h(); });": "Call(g, Lambda(Function(Var(a, T), Block(Call(h))), ByReference, Capture(n, 1), h))",
	"switch (a) { case 1 ... N: g(); }":        "Switch(a, Case(Opaque(), Call(g)))",
	"({ g(); a; }); b = ({ 1; });":             "Call(Lambda(Function(Block(Call(g) Return(a))), ByReference, g a)) Assign(b, Call(Lambda(Function(Block(Return(1))), ByReference)))",
	"try { g(); } catch (...) { h(); }":        "Block(Call(g))",

	// An error costs its own statement.
	"a = 1\n g();":            "Assign(a, 1) Call(g)",
	"a = \"b\"\n g();":        "Assign(a, Opaque()) Call(g)",
	"a = 1\n if (b) { g(); }": "Assign(a, 1) If(b, Block(Call(g)))",
	"h(p; g();":               "Opaque(Unparsed, h p) Call(g)",
	"h(p\n g();":              "Opaque(Unparsed, h p) Call(g)",
	"if (a + { g(); } h();":   "If(Opaque(Unparsed, a), Block(Call(g))) Call(h)",
	"h([] { a = ; g(); });":   "Call(h, Lambda(Function(Block(Opaque(Unparsed, a) Call(g))), g))",
	"return a +; g();":        "Return(Opaque(Unparsed, return a)) Call(g)",
}

func TestLowering(t *testing.T) {
	for body, want := range lowerings {
		f, err := lower(body)
		if err != nil {
			t.Errorf("%q: %v", body, err)
		} else if got := dump(f.Body.Stmts); got != want || len(f.Unparsed) != strings.Count(want, "Unparsed") {
			t.Errorf("%q\n gives %s, with %d lost\n  want %s", body, got, len(f.Unparsed), want)
		}
	}
}

func TestBadParameterDoesNotShiftTheOthers(t *testing.T) {
	got := dump(Signature(declarations("static API T *f(int a, IN OUT ? b, cudaStream_t s = 0, ...);")[0]))
	if want := "Function(Var(a, int) Var(b, Type(Kind=4)) Var(s, cudaStream_t, 0), Variadic, Type(Kind=1, T))"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestLimitsCountOneStatementAtATime(t *testing.T) {
	for text, over := range map[string]bool{
		"a;": false, "{}": false, "if (a) { b; }": false, "for (;;) a;": false, "case 1: break;": false,
		"a + ": true, "for (;;) ": true, "if (a) b; else ": true, "[] { a; }() + ": true, "T{} and ": true, "(": true,
	} {
		if reason := exceeded(token.LexLine(strings.Repeat(text, limit.StatementTokens))); (reason != "") != over {
			t.Errorf("%q repeated gives %q", text, reason)
		}
	}
}

// Whatever the input, every declaration lowers without a panic, to nodes within the file.
func FuzzLowering(f *testing.F) {
	for body := range lowerings {
		f.Add("void f(int *p, T &v) {\n " + body + "\n}")
	}
	f.Add("namespace n { template <class T = int, int N = 2> struct S : B<T> { S(int a) : a(a), b{1} {} operator T *() const; int a : 2, b[N]; }; }")
	f.Add("typedef struct { int a; } T; enum E { a = 1, b }; using U = T *; template <> auto S<int>::operator()(T...) -> int {}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range declarations(text) {
			switch d.Kind {
			case skeleton.Variable, skeleton.Alias:
				Variable(d)
			case skeleton.Enumerator:
				Expr(d.File, d.Tokens)
			case skeleton.Class:
				for _, base := range d.Bases {
					Type(d.File, base)
				}
			case skeleton.Prototype:
				Signature(d)
			case skeleton.Function:
				if code, err := Function(d, Signature(d)); err == nil {
					expectWithin(t, code.Body, d.File)
				}
			}
		}
	})
}

func expectWithin(t *testing.T, body *ir.Block, file *source.File) {
	t.Helper()
	ir.Walk(body, func(tree ir.Tree) bool {
		if at := tree.Range(); at.Start < 0 || at.End < at.Start || int(at.End) > len(file.Text) {
			t.Errorf("%s lies at %v", dump(tree), at)
		}
		return true
	})
}
