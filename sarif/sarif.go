// Package sarif writes a report as SARIF 2.1.0, in the form that GitHub code scanning shows best.
package sarif

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"slices"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/version"
)

const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// limits bounds a log.
type limits struct{ results, gzippedBytes int }

// GitHub rejects larger uploads. The margin in size is for the fingerprints that its action adds.
var gitHubLimits = limits{results: 25_000, gzippedBytes: 9_000_000}

// Write writes the report as one run. If GitHub would reject it for its size, the least serious
// findings are left out; Write returns how many, and the log has a notification that says so.
func Write(w io.Writer, report *result.Report) (omitted int, err error) {
	return gitHubLimits.write(w, report)
}

func (l limits) write(w io.Writer, report *result.Report) (omitted int, err error) {
	for keep := min(len(report.Findings), l.results); ; keep = keep * 3 / 4 {
		document, err := printable.JSON(newLog(report, keep))
		if err != nil {
			return 0, err
		}
		if keep == 0 || len(document) <= l.gzippedBytes || gzippedSize(document) <= l.gzippedBytes {
			_, err = w.Write(document)
			return len(report.Findings) - keep, err
		}
	}
}

func gzippedSize(document []byte) int {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(document) // a Buffer does not fail
	_ = packer.Close()
	return packed.Len()
}

func newLog(report *result.Report, keep int) *sarif.Report {
	run := &sarif.Run{
		Tool: sarif.Tool{Driver: &sarif.ToolComponent{
			Name:           "cudalint",
			Version:        new(cmp.Or(report.ToolVersion, version.String())),
			InformationURI: new(version.Home),
			Rules:          ruleDescriptors(),
		}},
		ColumnKind:  "utf16CodeUnits",
		Results:     []*sarif.Result{},
		Invocations: []*sarif.Invocation{invocation(report, len(report.Findings)-keep)},
	}
	if coverage := report.Summary.Coverage; coverage != nil {
		run.Properties = sarif.Properties{"coverage": coverage}
	}
	for _, f := range mostSerious(report.Findings, keep) {
		run.Results = append(run.Results, newResult(&f, run.Tool.Driver.Rules))
	}
	return &sarif.Report{Version: string(sarif.Version210), Schema: schema, Runs: []*sarif.Run{run}}
}

var bySeriousness = []result.Level{result.Error, result.Warning, result.Note}

func mostSerious(findings []result.Finding, keep int) []result.Finding {
	if keep == len(findings) {
		return findings
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b result.Finding) int {
		return slices.Index(bySeriousness, a.Level) - slices.Index(bySeriousness, b.Level)
	})[:keep]
}

func invocation(report *result.Report, omitted int) *sarif.Invocation {
	var notifications []*sarif.Notification
	for _, skip := range report.Skips {
		n := &sarif.Notification{Level: "warning", Message: message("Skipped: " + sentenceEnd(skip.Reason))}
		if skip.Fault {
			n.Level = "error"
		}
		if skip.Path != "" {
			at := &sarif.PhysicalLocation{ArtifactLocation: artifact(skip.Path)}
			if skip.Line > 0 {
				at.Region = &sarif.Region{StartLine: &skip.Line}
			}
			n.Locations = []*sarif.Location{{PhysicalLocation: at}}
		}
		notifications = append(notifications, n)
	}
	if omitted > 0 {
		text := fmt.Sprintf("The %d least serious of %d findings were left out, to stay within GitHub's limits.", omitted, len(report.Findings))
		notifications = append(notifications, &sarif.Notification{Level: "warning", Message: message(text)})
	}
	return &sarif.Invocation{ExecutionSuccessful: new(report.Complete()), ToolExecutionNotifications: notifications}
}
