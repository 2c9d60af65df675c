//go:build unix

package cli

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestReportTakesTheOldOnesPlaceWhole(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"report": "old"})
	reader, err := os.Open(filepath.Join(dir, "report"))
	testtool.Must(t, err)
	defer reader.Close()
	testtool.Must(t, (&Command{Dir: dir}).emit("report", []byte("new")))
	before, _ := io.ReadAll(reader)
	if after, _ := os.ReadFile(reader.Name()); string(before) != "old" || string(after) != "new" {
		t.Errorf("a reader that came first sees %q, and a later one %q", before, after)
	}
}

func TestReportIsAppendedToARedirectedStream(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"log": "old "})
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_APPEND, 0)
	testtool.Must(t, err)
	defer log.Close()
	testtool.Must(t, (&Command{Dir: dir, Stdout: log}).emit("log", []byte("new")))
	if got, _ := os.ReadFile(log.Name()); string(got) != "old new" {
		t.Errorf("got %q", got)
	}
}
