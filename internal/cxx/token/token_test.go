package token

import (
	"fmt"
	"strings"
	"testing"
)

func spell(tokens []Token) string {
	var words []string
	for _, t := range tokens {
		words = append(words, t.Text.String())
	}
	return strings.Join(words, " ")
}

func TestLex(t *testing.T) {
	for text, want := range map[string]string{
		"a->b::c<<=d>>e...":                    "a -> b :: c <<= d > > e ...",
		"a/*\n*/b // c \\\r\n d\re":            "a b e",
		"cuda\\\nFree":                         "cudaFree",
		"1'000u+1e-3f+0xe+1":                   "1000u + 1e-3f + 0xe + 1",
		`'a' '\n' L'\''`:                       "97 10 39",
		`u8"a\"b" x`:                           `"" x`,
		"R\"x( )\" \n)x\" y":                   `"" y`,
		`PRIdPTR"(" a ")"`:                     `PRIdPTR "" a ""`,
		"\"open\nnext":                         `"" next`,
		"a /* open":                            "a",
		"größe\u00a0=\u30001\u200b;\ufeff@`\\": "größe = 1 ;",
	} {
		if got := spell(Lex([]byte(text)).Tokens); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestDirectivesAndFlags(t *testing.T) {
	s := Lex([]byte("a # b\n /**/ # define X \\\n 1\nc\n d"))
	if len(s.Directives) != 1 || spell(s.Directives[0].Tokens) != "define X 1" || s.Directives[0].Before != 3 {
		t.Fatalf("got %+v", s.Directives)
	}
	if c, d := s.Tokens[3], s.Tokens[4]; c.Flags != Spaced|LineStart|Margin || d.Flags != Spaced|LineStart {
		t.Errorf("got %+v and %+v", c, d)
	}
}

func TestOnlyTheNumbersOfALongListAreDropped(t *testing.T) {
	got := spell(LexLine("{" + strings.Repeat("-1.5f, ", 10_000) + "-x, 2}"))
	if len(got) > 20*keptNumbers || !strings.HasSuffix(got, ", - x , 2 }") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-20:])
	}
}

func TestInteger(t *testing.T) {
	for text, want := range map[string]string{"0x1Fu": "31", "010": "8", "0b11": "3", "1'024ULL": "1024", "1e6": "1000000", "0.5f": "", "1e30": ""} {
		got := ""
		if n, whole := LexLine(text)[0].Integer(); whole {
			got = fmt.Sprint(n)
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestSplitCommas(t *testing.T) {
	for text, want := range map[string]int{"": 0, "f(a, b), {c, d}, e[0, 1]": 3, "map<a, pair<b, c>> m, n": 2, "a < b, c": 2, "f(a, b": 2} {
		if got := len(SplitCommas(LexLine(text))); got != want {
			t.Errorf("%q has %d parts, want %d", text, got, want)
		}
	}
}

func TestOpensLaunch(t *testing.T) {
	for text, want := range map[string]int{"k<<<1": 2, "k << <1": 2, "k < < < 1": 3, "k << 1": 0, "operator<< <T>": 0} {
		if got := OpensLaunch(LexLine(text), 1); got != want {
			t.Errorf("%q gives %d, want %d", text, got, want)
		}
	}
}
