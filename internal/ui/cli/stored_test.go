package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

// What users stored must open in every later release. The first release wrote the baseline in testdata/first-release, and
// gave the counts below for that folder's configuration, device profile and suppression comments. Never update those files.
func TestFilesOfTheFirstReleaseOpen(t *testing.T) {
	dir := testtool.Project(t, nil)
	testtool.Must(t, os.CopyFS(dir, os.DirFS("testdata/first-release")))
	run := func(args ...string) []byte {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if code := (&Command{Stdout: &stdout, Stderr: &stderr, Dir: dir}).Main(args); code != exitClean {
			t.Fatalf("%v: exit %d\n%s%s", args, code, &stdout, &stderr)
		}
		return stdout.Bytes()
	}
	expectAllAccepted := func(when string) {
		t.Helper()
		var report result.Report
		testtool.Must(t, json.Unmarshal(run("--format", "json"), &report))
		if s := report.Summary; len(report.Findings)+len(report.Skips)+s.Stale > 0 || s.Baselined != 8 || s.Suppressed != 6 || s.Excluded != 1 {
			t.Errorf("%s: got %+v", when, report)
		}
	}
	expectAllAccepted("as stored")
	run("--write-baseline", "baseline.json", "legacy")
	expectAllAccepted("with a part written anew")
	run("--write-baseline", "baseline.json")
	expectAllAccepted("written anew")

	drawn := string(run("timeline", "--format", "json", filepath.Join("legacy", "streams.cu")))
	if !strings.Contains(drawn, `"device": "Workstation card`) || !strings.Contains(drawn, "625") {
		t.Errorf("the device profile or the kernel's time is not used:\n%s", drawn)
	}
}
