package cli

import (
	"io"
	"os"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestReportToNULDoesNotReachAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	testtool.Must(t, err)
	defer reader.Close()
	testtool.Must(t, (&Command{Dir: `C:\`, Stdout: writer}).emit("NUL", []byte("report")))
	testtool.Must(t, writer.Close())
	if text, _ := io.ReadAll(reader); len(text) > 0 {
		t.Errorf("standard output has %q", text)
	}
}
