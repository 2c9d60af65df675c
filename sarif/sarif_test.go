package sarif

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/rules"
)

func written(t *testing.T, l limits, report *result.Report) (run *sarif.Run, omitted int, log []byte) {
	t.Helper()
	var out bytes.Buffer
	omitted, err := l.write(&out, report)
	testtool.Must(t, err)
	decoded, err := sarif.FromBytes(out.Bytes())
	testtool.Must(t, err)
	return decoded.Runs[0], omitted, out.Bytes()
}

func TestResult(t *testing.T) {
	at := result.Location{Path: "a:b/ü #1.cu", Start: result.Position{Line: 2, Column: 3, UTF16Column: 4}, Label: "`h[i]` is written"}
	run, _, _ := written(t, gitHubLimits, &result.Report{Findings: []result.Finding{{
		Rule: "stream-race", Level: result.Warning, Message: "kernel `f[a](1){}` races", Location: at, Related: []result.Location{at, at},
		Remedy: "wait", Fix: &result.Fix{Title: "wait", Edits: []result.Edit{{Location: at, Text: "a"}, {Location: at, Text: "b"}}},
	}}})
	r := run.Results[0]
	place := r.Locations[0].PhysicalLocation
	for _, c := range [][2]any{
		{*r.Message.Text, "Kernel `f\\[a\\](1){{}}` races.\nSee [`h\\[i\\]` is written](1).\nSee [`h\\[i\\]` is written](2).\nRemedy: wait."},
		{*place.ArtifactLocation.URI, "a%3Ab/%C3%BC%20%231.cu"},
		{*place.Region.StartColumn, 4},
		{*r.Level, "warning"},
		{run.Tool.Driver.Rules[*r.RuleIndex].ID, "stream-race"},
		{*r.RelatedLocations[1].Id, uint(2)},
		{*r.Fixes[0].ArtifactChanges[0].Replacements[1].InsertedContent.Text, "b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLimitsCutTheLeastSerious(t *testing.T) {
	report := &result.Report{}
	for range 1000 {
		report.Findings = append(report.Findings, result.Finding{Level: result.Note, Message: rand.Text() + rand.Text()})
	}
	report.Findings = append(report.Findings, result.Finding{Level: result.Error})
	_, _, whole := written(t, gitHubLimits, report)
	for _, l := range []limits{{10, 1e9}, {1e9, gzippedSize(whole) - 10_000}} {
		run, omitted, log := written(t, l, report)
		if omitted == 0 || len(run.Results) != 1001-omitted || len(run.Results) > l.results || gzippedSize(log) > l.gzippedBytes || *run.Results[0].Level != "error" {
			t.Errorf("%+v: %d results in %d bytes, %d omitted", l, len(run.Results), gzippedSize(log), omitted)
		}
		if text := *run.Invocations[0].ToolExecutionNotifications[0].Message.Text; !strings.Contains(text, "left out") {
			t.Errorf("the notification is %q", text)
		}
	}
}

func TestFaultMakesTheRunUnsuccessful(t *testing.T) {
	for _, fault := range []bool{false, true} {
		run, _, _ := written(t, gitHubLimits, &result.Report{Skips: []result.Skip{{Path: "a.cu", Line: 7, Reason: "why", Fault: fault}}})
		invocation := run.Invocations[0]
		if *invocation.ExecutionSuccessful == fault || *invocation.ToolExecutionNotifications[0].Locations[0].PhysicalLocation.Region.StartLine != 7 || run.Results == nil {
			t.Errorf("fault %v: got %+v", fault, invocation)
		}
	}
}

func TestRuleTextsFitGitHub(t *testing.T) {
	for _, r := range rules.All() {
		if r.Summary == "" || r.What == "" || len(r.Summary) > 1024 || len(r.What) > 1024 || categories[r.Group] == "" {
			t.Errorf("%s needs a category, and a summary and description of 1 to 1,024 characters", r.ID)
		}
	}
}
