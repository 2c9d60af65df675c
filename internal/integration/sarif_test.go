package integration_test

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/sarif"
)

const multitool = "Sarif.Multitool"

// sampleLogs returns the log of a clean run, and one with every part that cudalint can write.
func sampleLogs(t *testing.T) (clean, full string) {
	t.Helper()
	write := func(report *result.Report) string {
		var log bytes.Buffer
		_, err := sarif.Write(&log, report)
		testtool.Must(t, err)
		return log.String()
	}
	project := newRepository(t, sample(t, "my src/größe 数据 #1 100%"))
	report, err := analyzer.Run(analyzer.Options{Dir: project.dir, Paths: []string{".", "no such file.cu"}, Level: result.Note})
	testtool.Must(t, err)
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Notes = append(f.Notes, "`buffer[i]` is `{0}`")
		f.Fix = &result.Fix{Title: "remove it", Edits: []result.Edit{{Location: f.Location}}}
	}
	full = write(report)
	for _, part := range []string{"relatedLocations", "codeFlows", "fixes", "toolExecutionNotifications", "my%20src/gr%C3%B6%C3%9Fe"} {
		if !strings.Contains(full, part) {
			t.Fatalf("the sample log has no %s", part)
		}
	}
	return write(&result.Report{}), full
}

func TestSARIFPassesSchema(t *testing.T) {
	// The multitool's package carries the 2.1.0 schema.
	binary, err := filepath.EvalSymlinks(testtool.Need(t, multitool))
	testtool.Must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(filepath.Dir(binary), "sarif-2.1.0.json"))
	testtool.Must(t, err)
	validate := func(log string) error {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(log))
		testtool.Must(t, err)
		return schema.Validate(document)
	}
	clean, full := sampleLogs(t)
	testtool.Must(t, validate(clean))
	testtool.Must(t, validate(full))
	if validate(strings.Replace(full, `"ruleId"`, `"ruleName"`, 1)) == nil {
		t.Error("the schema accepts an unknown key")
	}
}

func TestSARIFPassesMultitool(t *testing.T) {
	binary := testtool.Need(t, multitool)
	clean, full := sampleLogs(t)
	s := shell{T: t, env: []string{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}, dir: testtool.Project(t, testtool.Files{
		"rules.xml":   readFile(t, filepath.Join("testdata", "multitool.xml")),
		"clean.sarif": clean,
		"full.sarif":  full,
		"bad.sarif":   strings.ReplaceAll(full, `"uri": "`, `"uri": "ftp://example.com/`),
	})}
	// It exits 0 whatever it finds, so a bad log proves that GitHub's rules ran and that errors are seen.
	validate := func(logs ...string) string {
		return s.run(binary, append(append([]string{"validate"}, logs...), "--config", "rules.xml", "--rule-kind", "Sarif;Ghas")...)
	}
	problem := regexp.MustCompile(`\b(error [A-Z]+|warning (SARIF|GH|JSON))\d+`)
	if output := validate("clean.sarif", "full.sarif"); problem.MatchString(output) || !strings.Contains(output, "2 files scanned") {
		t.Errorf("the multitool objects:\n%s", output)
	}
	if output := validate("bad.sarif"); !strings.Contains(output, "error GH1005") {
		t.Errorf("the multitool passes a bad log:\n%s", output)
	}
}
