package rules_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/ui/cli"
	"github.com/cudalint/cudalint/rules"
)

func TestPanicCostsOneFunctionAndEndsInExit2(t *testing.T) {
	rules.PanicIn(t, "doomed")
	dir := testtool.Project(t, testtool.Files{"a.cu": "\nvoid doomed(int *p) { cudaFree(p); }\n" + rules.ByID("host-read-before-sync").Bad})
	var output bytes.Buffer
	command := cli.Command{Stdout: &output, Stderr: &output, Dir: dir}
	code := command.Main(nil)
	findings, _, reported := strings.Cut(output.String(), "failed: a.cu:2: internal fault while analysing `doomed`: a bug")
	if code != 2 || !reported || !strings.Contains(findings, "[host-read-before-sync]") {
		t.Errorf("exit %d with:\n%s", code, &output)
	}
}
