//go:build unix

package analyzer_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestNamedPipeIsNeverOpened(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"a.cu": "#include \"pipe.h\"\n" + witness})
	testtool.Must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.h"), 0o644))
	expectSurvival(t, dir, "not a regular file")
}

func TestUnreadableFileIsAFault(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("skipped: root can read every file")
	}
	dir := testtool.Project(t, testtool.Files{"a.cu": witness, "secret.cu": ""})
	testtool.Must(t, os.Chmod(filepath.Join(dir, "secret.cu"), 0))
	report, err := analyzer.Run(analyzer.Options{Dir: dir})
	testtool.Must(t, err)
	if len(report.Findings) == 0 || report.Complete() || report.Skips[0].Path != "secret.cu" || !strings.Contains(report.Skips[0].Reason, "permission denied") {
		t.Errorf("got %+v", report)
	}
}
