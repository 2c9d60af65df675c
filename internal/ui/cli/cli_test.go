package cli

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cudalint/cudalint/internal/base/testtool"
)

// TestScripts runs testdata/script, where "cudalint CODE ARGS..." runs the command and expects that exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"cudalint": func(ts *testscript.TestScript, _ bool, args []string) {
				command := Command{Stdout: ts.Stdout(), Stderr: ts.Stderr(), Dir: ts.MkAbs(".")}
				if code := command.Main(args[1:]); strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit %d, want %s", code, args[0])
				}
			},
		},
	})
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: w.err}
}

func TestFailedOutput(t *testing.T) {
	dir := testtool.Project(t, testtool.Files{"a.cu": "// cudalint: ignore[stream-race]\n"})
	for _, c := range []struct {
		cause error
		code  int
		last  string
	}{
		{syscall.EPIPE, exitFindings, "1 warning in 1 file\n"},
		{syscall.ENOSPC, exitFault, "standard output: no space left on device\n"},
	} {
		var stderr bytes.Buffer
		command := Command{Stdout: failingWriter{c.cause}, Stderr: &stderr, Dir: dir}
		if code := command.Main(nil); code != c.code || !strings.HasSuffix(stderr.String(), c.last) {
			t.Errorf("%v: exit %d with %q", c.cause, code, &stderr)
		}
	}
}

func TestProgressShowsOnlyOnALongRunAtATerminal(t *testing.T) {
	var shown bytes.Buffer
	p := progress{terminal: &shown, due: time.Now().Add(time.Hour)}
	p.update(1, 9)
	p.clear()
	p.due = time.Time{}
	p.update(2, 9)
	p.clear()
	if want := clearLine + "cudalint: analysing 2/9" + clearLine; shown.String() != want || newProgress(io.Discard).terminal != nil {
		t.Errorf("got %q, want %q", &shown, want)
	}
}
