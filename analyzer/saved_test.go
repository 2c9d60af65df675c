package analyzer_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// The race needs the header's macro, the launch, and a size read correctly: a smaller copy would be staged.
const (
	savedHeader = `#define DOWNLOAD(to, from) \
  cudaMemcpyAsync(to, from, 1048576, cudaMemcpyDeviceToHost, second)
`
	savedMain = `#include "util/copy.h"
__global__ void fill(int *out) { out[0] = 1; }
int main() {
  int *host, *device;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc(&device, 1048576);
  cudaMallocHost(&host, 1048576); // NOTE
  fill<<<1, 1, 0, first>>>(device);
  /* NOTE */ puts("text"); DOWNLOAD(host, device);
  /* NOTE */ return host[0];
}
`
)

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// placeOf counts lines and characters without the code under test.
func placeOf(text, code string) string {
	before, _, _ := strings.Cut(text, code)
	lines := lineEnd.Split(before, -1)
	return fmt.Sprintf("%d:%d", len(lines), utf8.RuneCountInString(lines[len(lines)-1])+1)
}

func expectBothRaces(t *testing.T, dir, path, text string) {
	t.Helper()
	var got []string
	for _, f := range run(t, analyzer.Options{Dir: dir, Select: []string{"stream-race", "host-read-before-sync"}}) {
		got = append(got, fmt.Sprintf("%s:%d:%d %s", f.Location.Path, f.Location.Start.Line, f.Location.Start.Column, f.Rule))
	}
	want := fmt.Sprintf("[%s:%s stream-race %[1]s:%[3]s host-read-before-sync]", path, placeOf(text, "DOWNLOAD"), placeOf(text, "return host"))
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	type changes []string // pairs of old and new text
	for name, form := range map[string]struct {
		changes  changes
		encoding string
		path     string
	}{
		"plain":                 {},
		"CRLF":                  {changes: changes{"\n", "\r\n"}},
		"CR":                    {changes: changes{"\n", "\r"}},
		"UTF-8":                 {changes: changes{"NOTE", "größe 大小 🙂"}},
		"BOM":                   {encoding: "UTF-8 with a mark"},
		"UTF-16":                {changes: changes{"\n", "\r\n", "NOTE", "大小 🙂"}, encoding: "UTF-16"},
		"UTF-16 big-endian":     {encoding: "UTF-16 big-endian"},
		"Latin-1":               {changes: changes{"NOTE", "Größe à côté"}, encoding: "Latin-1"},
		"GBK":                   {changes: changes{"NOTE", "复制数据到主机 誠", "text", `说\"誠`}, encoding: "GBK"},
		"Shift-JIS":             {changes: changes{"NOTE", "コピーの性能", "text", "結果の表"}, encoding: "Shift-JIS"}, // ends in the byte of a backslash
		"tabs":                  {changes: changes{"  ", "\t"}},
		"form feeds":            {changes: changes{"int main", "\fint main"}},
		"pasted spaces":         {changes: changes{"  ", "\u00a0\u3000", "int main", "\ufeffint\u00a0main"}},
		"end-of-file mark":      {changes: changes{"\n}\n", "\n}\n\x1a"}},
		"no final newline":      {changes: changes{"\n}\n", "\n}", "second)\n", "second)"}},
		"line splices":          {changes: changes{"cudaMallocHost", "cudaMalloc\\\nHost", "// NOTE", "// \\\n cudaFoo(", "text", "te\\\nxt"}},
		"spaces after a splice": {changes: changes{"\\\n", "\\ \t\r\n"}},
		"raw strings":           {changes: changes{`"text"`, "R\"x(\n#if 0\n\" )\" /* cudaDeviceSynchronize(); })x\""}},
		"format macros":         {changes: changes{`"text"`, `"%" PRIdPTR"(x"`}},
		"digit separators":      {changes: changes{"1048576", "1'048'576"}},
		"Visual Studio launch":  {changes: changes{"<<<", " << <", ">>>", " >> > "}},
		"spaced launch":         {changes: changes{"<<<", " < < < ", ">>>", " > > > "}},
		"one line":              {changes: changes{" // NOTE\n", " ", ";\n", ";", "{\n", "{", "}\n", "}"}},
		"no indentation":        {changes: changes{"\n  ", "\n"}},
		"backslash in include":  {changes: changes{"util/copy", `util\copy`}},
		"case in include":       {changes: changes{"util/copy.h", `.\Util\COPY.H`}},
		"spaced include":        {changes: changes{"#include ", " #  include/**/"}},
		"upper-case extension":  {path: "MAIN.CU"},
		"host extension":        {path: "main.CPP"},
		"odd path":              {path: "my prøject (1)/主 程序.cu"},
	} {
		t.Run(name, func(t *testing.T) {
			edit := strings.NewReplacer(form.changes...).Replace
			save := func(text string) string { return testtool.Saved(t, cmp.Or(form.encoding, "UTF-8"), edit(text)) }
			if form.path == "" {
				form.path = "main.cu"
			}
			dir := testtool.Project(t, testtool.Files{form.path: save(savedMain), "util/copy.h": save(savedHeader)})
			counted := edit(savedMain)
			if form.encoding == "GBK" || form.encoding == "Shift-JIS" {
				counted = save(savedMain) // nothing says which bytes make one character
			}
			expectBothRaces(t, dir, form.path, counted)
		})
	}
}

func TestUTF16WithoutItsMarkIsASkip(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"main.cu": testtool.Saved(t, "UTF-16", savedMain)[2:]})
	report, err := analyzer.Run(analyzer.Options{Dir: dir})
	if err != nil || len(report.Skips) != 1 || report.Skips[0].Path != "main.cu" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestLinksAndTheirLoopsChangeNothing(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"src/main.cu": savedMain, "common/copy.h": savedHeader})
	for link, target := range map[string]string{"src/util": "../common", "src/up": "..", "common/src": "../src", "alias.cu": "src/main.cu", "self": "self"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skipf("skipped: %v", err)
		}
	}
	expectBothRaces(t, dir, "src/main.cu", savedMain)
}

func TestSyntaxErrorCostsOnlyItsStatement(t *testing.T) {
	statements := []string{
		"int x = 1", "int x = 1\n  if (x) { x++; }", "f(1;", "f(1));", "f(1", "x[1;", "x];", "if (x { x++; }", "if x) x++;", "for (int i = 0; i < 2 { }",
		"if (x) {", "x++; }", "int x[] = {1, 2;", "CHECK(f(1);", "puts(\"text);", "x = 'a;", "@ $ `;", "k<<<1, 1>>(x);", "int int = ;", "else x++;",
		"case 1 x++;", "auto f = [&] { x = ; };", "return_ x y z;", "do x++;", "try { x++; }", "catch (...) {}",
	}
	declarations := []string{
		"int x = 1", "int x", "int x[3;", "int x[] = {1, 2;", "struct S { int x; }", "void f(int x;", "void f(int x {\n}", "void f() {\n  x++;",
		"void f() {\n  if (x) {\n}", "void f()\n  x++;\n}", "}", "using namespace std", "template <class T", "enum E { a, b }", "typedef int T",
	}
	for before, errors := range map[string][]string{"  fill<<<": statements, "int main": declarations} {
		for _, broken := range errors {
			t.Run(broken, func(t *testing.T) {
				if before[0] == ' ' {
					broken = "  " + broken
				}
				text := "#define CHECK(x) x\n" + strings.Replace(savedMain, before, broken+"\n"+before, 1)
				expectBothRaces(t, testtool.Project(t, testtool.Files{"main.cu": text, "util/copy.h": savedHeader}), "main.cu", text)
			})
		}
	}
}
