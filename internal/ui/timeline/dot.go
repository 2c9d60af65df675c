package timeline

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

var dotFills = map[Kind]string{Upload: "#cfe3fb", Kernel: "#cdeed6", Download: "#ecd6f7", OnDevice: "#cdeff0", Wait: "#f8ebc6"}

// dotEscaper keeps source text from ending a string, or from being read as an escape or an entity.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotString quotes lines of text.
func dotString(lines ...string) string {
	for i, line := range lines {
		lines[i] = dotEscaper.Replace(line)
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}

// WriteDOT writes the work, the host's waits and their dependencies for Graphviz, with a cluster for each stream.
func (t *Timeline) WriteDOT(w io.Writer) error {
	var dot bytes.Buffer
	fmt.Fprintf(&dot, "digraph timeline {\n  label=%s;\n", dotString(fmt.Sprintf("%s on %s: %v", t.Function, t.Device, t.Total)))
	dot.WriteString("  labelloc=t;\n  newrank=true;\n  node [shape=box, style=filled];\n")
	t.writeCluster(&dot, 0, "host", func(s *Step) bool { return s.Kind == Wait })
	for i, stream := range t.Streams {
		t.writeCluster(&dot, i+1, stream, func(s *Step) bool { return s.Stream == stream })
	}
	for i, s := range t.Steps {
		for _, d := range s.After {
			width := 1
			if s.Critical && s.Cause != nil && s.Cause.Step == d.Step {
				width = 3
			}
			fmt.Fprintf(&dot, "  s%d -> s%d [label=%s, penwidth=%d];\n", d.Step, i, dotString(d.Why), width)
		}
	}
	dot.WriteString("}\n")
	_, err := dot.WriteTo(w)
	return err
}

func (t *Timeline) writeCluster(dot *bytes.Buffer, number int, title string, holds func(*Step) bool) {
	fmt.Fprintf(dot, "  subgraph cluster_%d {\n    label=%s;\n", number, dotString(title))
	for i := range t.Steps {
		s := &t.Steps[i]
		if !holds(s) {
			continue
		}
		lines, border := []string{s.Label, fmt.Sprintf("%v, %v", s.Place, s.Length())}, "black"
		for _, f := range s.Findings {
			lines, border = append(lines, "["+t.Findings[f].Rule+"]"), "red"
		}
		fmt.Fprintf(dot, "    s%d [label=%s, fillcolor=%q, color=%s];\n",
			i, dotString(lines...), dotFills[s.Kind], border)
	}
	dot.WriteString("  }\n")
}
