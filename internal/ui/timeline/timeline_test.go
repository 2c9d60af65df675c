package timeline

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

// awkward is source text that means something to HTML, DOT or a terminal.
const awkward = `</script><img src=x> "quoted" \N &lt; ` + "\x1b[2J"

// sample draws the first turns of a loop that uploads in one stream, computes in another behind an event, and waits.
func sample(turns int, trips int64) *Timeline { return New(sampleInput(turns, trips)) }

// remedied draws the same without the waits, too.
func remedied(turns int) *Timeline {
	in := sampleInput(turns, int64(turns))
	v := overlap.Variant{End: len(in.Graph.Ops), Without: (*graph.Op).IsSync}
	in.Remedied, in.Applied = sampleModel.Try(in.Graph, v), map[int]bool{0: true}
	return New(in)
}

var sampleModel = overlap.Model{KernelTimes: map[string]time.Duration{"work": 430 * time.Microsecond}}

func sampleInput(turns int, trips int64) Input {
	file := source.NewFile("/project/a.cu", []byte("for (;;)\nupload(); // "+awkward+"\nwork();\nwait();\n"))
	line := func(n int) source.Span {
		return source.Span{File: file, Start: int32(file.LineStart(n)), End: int32(file.LineStart(n + 1))}
	}
	root := &graph.Frame{Function: "main"}
	copies := &graph.Stream{Variable: graph.Variable{Name: "copies"}, Kind: graph.Blocking}
	kernels := &graph.Stream{Variable: graph.Variable{Name: awkward}, Kind: graph.Blocking}
	accesses := []graph.Access{
		{Buffer: &graph.Buffer{}, Memory: graph.DeviceMemory},
		{Buffer: &graph.Buffer{Variable: graph.Variable{Name: "frames"}}, Memory: graph.Pinned},
	}
	loop, event := &graph.Loop{Site: line(1), Trips: trips}, &graph.Event{}
	var ops []*graph.Op
	for i := range turns {
		turn := &graph.Turn{Loop: loop, Number: int64(i), First: len(ops)}
		for _, op := range []graph.Op{
			{Kind: graph.Copy, Name: "cudaMemcpyAsync", Site: line(2), Stream: copies, Direction: graph.HostToDevice,
				Bytes: graph.SizeOf(linear.Of(16 << 20)), Accesses: accesses},
			{Kind: graph.Record, Site: line(2), Stream: copies, Event: event},
			{Kind: graph.StreamWait, Site: line(3), Stream: kernels, Event: event},
			{Kind: graph.Kernel, Name: "work", Site: line(3), Stream: kernels},
			{Kind: graph.DeviceSync, Name: "cudaDeviceSynchronize", Site: line(4)},
		} {
			op.Frame, op.Turn = root, turn
			ops = append(ops, &op)
		}
		turn.End, loop.Turns = len(ops), append(loop.Turns, turn)
	}
	g := graph.Build(root, true, ops, cond.NewSpace())
	findings := []finding.Finding{
		{Rule: "sync-in-loop", Level: finding.Warning, Message: awkward, Remedy: "call `wait` once", At: finding.Place{Span: line(4)}},
		{Rule: "removed-api", Level: finding.Warning, At: finding.Place{Span: line(1)}},
	}
	showPath := func(path string) string { return strings.TrimPrefix(path, "/project/") }
	return Input{Graph: g, Written: sampleModel.Schedule(g), Findings: findings, ShowPath: showPath}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(out.String(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		t.Errorf("a control character is written raw:\n%q", out.String())
	}
	return out.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestText(t *testing.T) {
	text := written(t, func(w io.Writer) error { return sample(2, 2).WriteText(w, Terminal{Width: 48}) })
	wantAll(t, text, "UUUUU·····UUUUU·····", "·····KKKKK·····KKKKK", "upload: the host is held in cudaDeviceSynchronize (a.cu:4)", "[sync-in-loop]")
}

func TestTextShrinksTheTurnsThatAreNotDrawn(t *testing.T) {
	text := written(t, func(w io.Writer) error { return sample(2, 1e6).WriteText(w, Terminal{Width: 74}) })
	wantAll(t, text, "KKKKKKKKKK~~~~~~ ", "999998 more turns of the loop at a.cu:1")
}

func TestTextDrawsTheRemediedScheduleAtTheSameScale(t *testing.T) {
	text := written(t, func(w io.Writer) error { return remedied(2).WriteText(w, Terminal{Width: 48}) })
	wantAll(t, text, "UUUUU·····UUUUU·····", "With the remedies: 1.31 ms, 33% faster", "UUUUUUUUUU·····     ", "remedy drawn: call `wait` once")
}

func TestJSON(t *testing.T) {
	var got Timeline
	if err := json.Unmarshal([]byte(written(t, sample(2, 2).WriteJSON)), &got); err != nil {
		t.Fatal(err)
	}
	if got.Total < 1730 || got.Total > 1770 || len(got.Findings) != 1 {
		t.Errorf("the total is %v, with findings %v", got.Total, got.Findings)
	}
	for _, step := range got.Steps {
		if step.Kind == Kernel && (!step.Critical || step.Cause.Why != "event" || got.Steps[step.Cause.Step].Kind != Upload) {
			t.Errorf("the kernel is not behind its upload: %+v", step)
		}
	}
}

func TestPerfetto(t *testing.T) {
	var trace struct {
		Events []traceEvent `json:"traceEvents"`
	}
	if err := json.Unmarshal([]byte(written(t, sample(2, 2).WritePerfetto)), &trace); err != nil {
		t.Fatal(err)
	}
	phases, kernels := map[string]int{}, 0
	for _, e := range trace.Events {
		phases[e.Phase]++
		if e.Name == "work" && e.Category == string(Kernel) && e.Duration == 430 {
			kernels++
		}
	}
	if kernels != 4 || phases["s"] == 0 || phases["s"] != phases["f"] {
		t.Errorf("%d kernel slices, want two on each of two tracks; phases %v", kernels, phases)
	}
}

func TestDOT(t *testing.T) {
	wantAll(t, written(t, sample(2, 2).WriteDOT), `label="</script><img src=x> \"quoted\" \\N &amp;lt; \\x1b[2J";`, `[label="event", penwidth=3]`)
}
