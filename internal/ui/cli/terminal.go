package cli

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/ui/report"
)

// isTerminal reports whether w shows escape sequences as they are meant.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	// The old Windows console sets neither variable, and prints the sequences as text.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && !oldConsole
}

type colourMode string

const (
	autoColour   = "auto"
	alwaysColour = "always"
	neverColour  = "never"
)

var colourModes = []string{autoColour, alwaysColour, neverColour}

func parseColourMode(text string) (colourMode, error) {
	if !slices.Contains(colourModes, text) {
		return "", suggest.Unknown("choice", text, colourModes)
	}
	return colourMode(text), nil
}

func (m colourMode) palette(w io.Writer) report.Palette {
	if m == alwaysColour || m != neverColour && os.Getenv("NO_COLOR") == "" && isTerminal(w) {
		return report.Coloured
	}
	return report.Plain
}

const (
	progressDelay    = time.Second // a shorter run shows nothing
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// progress keeps one line up to date on a terminal.
type progress struct {
	terminal io.Writer // nil if there is none
	due      time.Time
	shown    bool
}

func newProgress(w io.Writer) *progress {
	if !isTerminal(w) {
		w = nil
	}
	return &progress{terminal: w, due: time.Now().Add(progressDelay)}
}

func (p *progress) update(done, total int) {
	if p.terminal == nil || time.Now().Before(p.due) {
		return
	}
	p.due, p.shown = time.Now().Add(progressInterval), true
	fmt.Fprintf(p.terminal, "%scudalint: analysing %d/%d", clearLine, done, total)
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, clearLine)
	}
}
