package report

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

func at(file *source.File, text, label string) finding.Place {
	start := strings.Index(string(file.Text), text)
	return finding.Place{Span: source.Span{File: file, Start: int32(start), End: int32(start + len(text))}, Label: label}
}

func render(t *testing.T, format Format, f finding.Finding) string {
	t.Helper()
	f.Rule, f.Level = "rule", finding.Error
	document, err := format(&lint.Result{Findings: []lint.Finding{{Finding: f, Fingerprint: "ab:1"}}}, Plain)
	testtool.Must(t, err)
	return filepath.ToSlash(string(document.Text))
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func race() finding.Finding {
	main := source.NewFile("a,b.cu", []byte("start(h);\r\na();\r\nb();\r\n\tputs(\"数据\"); use(h[0]);\r\nc();\r\nfinish(h,\r\n  1);\r\n"))
	helper := source.NewFile("lib/h.cu", []byte("copy(h);"))
	insertion := at(main, "\tputs", "").Span
	insertion.End = insertion.Start
	return finding.Finding{
		Message: "`h` is read 100% too early",
		At:      at(main, "h[0]", "read"),
		Related: []finding.Place{at(helper, "copy(h)", "written"), at(main, "start(h)", "started"), at(main, "finish(h,\r\n  1)", "too late")},
		Path:    []finding.Place{at(main, "a()", "`a` is called"), at(helper, "copy(h)", "queued")},
		Notes:   []string{"nothing waits"},
		Remedy:  "wait",
		Fix: &finding.Fix{Title: "insert a wait", Edits: []finding.Edit{
			{Span: insertion, Text: "\twait();\r\n"}, {Span: at(helper, "copy", "").Span, Text: "move"},
		}},
	}
}

func TestText(t *testing.T) {
	same(t, render(t, Text, race()), "a,b.cu:4:18: error: `h` is read 100% too early [rule]"+`
   |
 1 | start(h);
   | -------- started
...
 4 |     puts("数据"); use(h[0]);
   |                       ^^^^ read
 5 | c();
 6 | finish(h,
   | --------- too late
   |
  --> lib/h.cu:1:1
   |
 1 | copy(h);
   | ------- written
   |
   = path:
       1. `+"`a`"+` is called (a,b.cu:2:1)
       2. queued (lib/h.cu:1:1)
   = note: nothing waits
   = help: wait
   = fix: insert a wait
 4 +     wait();
  --> lib/h.cu
 1 - copy(h);
 1 + move(h);

`)
}

func TestLongLineIsCutAroundEachMark(t *testing.T) {
	filler := strings.Repeat("é();", 100_000)
	file := source.NewFile("a.cu", []byte(filler+"FIRST"+filler+"SECOND"+filler))
	second := at(file, "SECOND", "")
	text := render(t, Text, finding.Finding{At: second, Related: []finding.Place{at(file, "FIRST", "")},
		Fix: &finding.Fix{Title: "x", Edits: []finding.Edit{{Span: second.Span, Text: "THIRD"}}}})
	lines := strings.Split(text, "\n")
	column := func(line int, mark string) int {
		before, _, _ := strings.Cut(lines[line], mark)
		return cells(before)
	}
	if len(text) > 2000 || column(2, "FIRST") != column(3, "-----") || column(4, "SECOND") != column(5, "^^^^^^") || strings.Contains(text, `\x`) {
		t.Errorf("got:\n%.3000s", text)
	}
}

func TestAnnotation(t *testing.T) {
	f := race()
	f.Related = f.Related[:1]
	same(t, render(t, gitHub, f), "::error file=a%2Cb.cu,line=4,endLine=4,col=18,endColumn=22,title=cudalint%3A rule::"+
		"`h` is read 100%25 too early%0Alib/h.cu:1: written%0Anote: nothing waits%0Ahelp: wait\n")
	same(t, render(t, gitHub, finding.Finding{Message: "m", At: race().Related[2]}), "::error file=a%2Cb.cu,line=6,endLine=7,title=cudalint%3A rule::m\n")
}

func TestCodeQuality(t *testing.T) {
	same(t, strings.Join(strings.Fields(render(t, gitLab, finding.Finding{Message: "m", At: race().At})), ""),
		`[{"description":"m","check_name":"rule","fingerprint":"ab:1","severity":"critical","location":{"path":"a,b.cu","lines":{"begin":4}}}]`)
}

func TestControlCharactersAreNeverRaw(t *testing.T) {
	const controls = "\x1b\x07\x7f\u009b\u202e\u2066\u2028"
	place := at(source.NewFile("a\n"+controls+".cu", []byte("x /*"+controls+"*/")), "x", controls)
	f := finding.Finding{Message: controls, At: place, Related: []finding.Place{place}, Notes: []string{controls}, Remedy: controls,
		Fix: &finding.Fix{Title: controls, Edits: []finding.Edit{{Span: place.Span, Text: controls}}}}
	outputs := map[string]string{"summary": Summary(&lint.Result{Skips: []finding.Skip{{Path: controls, Reason: controls}}}, Plain)}
	for name, format := range formats {
		outputs[name] = render(t, format, f)
	}
	for name, output := range outputs {
		if strings.ContainsAny(output, controls) || strings.Contains(output, "a\n") {
			t.Errorf("%s: %q", name, output)
		}
	}
	var decoded struct{ Findings []struct{ Message string } }
	testtool.Must(t, json.Unmarshal([]byte(outputs["json"]), &decoded))
	same(t, decoded.Findings[0].Message, controls)
}

func TestSummary(t *testing.T) {
	r := &lint.Result{
		Findings: []lint.Finding{{Finding: finding.Finding{Level: finding.Warning}}, {Finding: finding.Finding{Level: finding.Warning}}},
		Skips:    []finding.Skip{{Path: "a.cu", Line: 3, Reason: "too deep"}, {Path: "b.cu", Reason: "unreadable", Fault: true}},
	}
	r.Summary.Files, r.Summary.Hidden = 1, 4
	same(t, Summary(r, Plain), "cudalint: skipped: a.cu:3: too deep\ncudalint: failed: b.cu: unreadable\n"+
		"cudalint: checked 0 of 0 copies, launches and waits\ncudalint: 2 warnings in 1 file (4 hidden by --level, 2 skipped)\n")
}
