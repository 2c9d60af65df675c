package report

import (
	"strings"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

var gitLabSeverities = map[result.Level]string{result.Error: "critical", result.Warning: "minor", result.Note: "info"}

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// gitLab writes a Code Quality report.
func gitLab(r *lint.Result, _ Palette) (Document, error) {
	issues := []gitLabIssue{}
	for _, f := range r.Report().Findings {
		issue := gitLabIssue{
			Description: strings.Join(describe(&f), "; "),
			CheckName:   f.Rule,
			Fingerprint: f.Fingerprint,
			Severity:    gitLabSeverities[f.Level],
		}
		issue.Location.Path, issue.Location.Lines.Begin = f.Location.Path, f.Location.Start.Line
		issues = append(issues, issue)
	}
	text, err := printable.JSON(issues)
	return Document{Text: text}, err
}
