package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/printable"
)

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Speedup compares the remedied schedule, which must exist, with the one as written.
func (t *Timeline) Speedup() string { return overlap.Speedup(t.Total, t.Remedied.Total) }

func kindOf(step *overlap.Step) Kind {
	switch engine := overlap.EngineOf(step.Op); {
	case step.Waiting:
		return Wait
	case step.Engine == overlap.Host:
		return Call
	case engine == overlap.Upload:
		return Upload
	case engine == overlap.Download:
		return Download
	case step.Op.Kind == graph.Copy, step.Op.Kind == graph.Set:
		return OnDevice
	}
	return Kernel
}

func label(step *overlap.Step) string {
	name := cmp.Or(step.Op.Name, "kernel")
	switch kind := kindOf(step); {
	case kind == Upload || kind == Download:
		name = strings.TrimSpace(string(kind) + " " + step.Op.HostSide().Buffer.Name)
	case step.Op.Name == "" && !step.Op.Queued():
		name = "host code"
	case kind == Call && step.Op.Kind == graph.Kernel:
		name = "launch of " + name
	}
	return plain(name)
}

// plain makes text from the source safe to show.
func plain(text string) string { return printable.Escape(strings.ReplaceAll(text, "\t", " ")) }
