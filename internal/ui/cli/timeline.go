package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/driver/lint"
	"github.com/cudalint/cudalint/internal/ui/report"
	"github.com/cudalint/cudalint/internal/ui/timeline"
	"github.com/cudalint/cudalint/rules"
)

const timelineHelp = `timeline predicts when each copy and kernel of a function runs on a device's engines,
as written and with the remedies of its findings. It draws main, or else the function in
FILE that queues the most work.`

const timelineExamples = `  cudalint timeline pipeline.cu --kernel-time blur=625us
  cudalint timeline pipeline.cu --format html -o timeline.html`

const textTimeline = "text"

// timelineWriters holds the formats other than text, which alone depends on the terminal.
var timelineWriters = map[string]func(*timeline.Timeline, io.Writer) error{
	"html":     (*timeline.Timeline).WriteHTML,
	"json":     (*timeline.Timeline).WriteJSON,
	"perfetto": (*timeline.Timeline).WritePerfetto,
	"dot":      (*timeline.Timeline).WriteDOT,
}

var timelineFormats = append([]string{textTimeline}, slices.Sorted(maps.Keys(timelineWriters))...)

func parseTimelineFormat(text string) (string, error) {
	if !slices.Contains(timelineFormats, text) {
		return "", suggest.Unknown("format", text, timelineFormats)
	}
	return text, nil
}

func parseLine(text string) (int, error) {
	line, err := strconv.Atoi(text)
	if err != nil || line < 1 {
		return 0, errors.New("write a line's number, from 1")
	}
	return line, nil
}

// timelineRun is the timeline command with its flags.
type timelineRun struct {
	*Command
	options        *lint.Options
	function       engine.Choice
	format, output string
	colour         colourMode
}

func (c *Command) timelineCommand() *cobra.Command {
	run := &timelineRun{Command: c, format: textTimeline}
	cmd := &cobra.Command{
		Use:     "timeline [flags] FILE",
		Short:   "Draw a function's copies and kernels on a device's engines",
		Long:    timelineHelp,
		Example: timelineExamples,
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return run.draw(args[0]) },
	}
	cmd.Flags().StringVar(&run.function.Name, "function", "", "draw the function `NAME`")
	addFlag(cmd, "line", "", "draw the function that holds line `N`", config.Store(&run.function.Line, parseLine))
	cmd.MarkFlagsMutuallyExclusive("function", "line")
	addFlag(cmd, "format", "", "the drawing's `FORMAT`: text (default), html, json, perfetto or dot",
		config.Store(&run.format, parseTimelineFormat), timelineFormats...)
	cmd.Flags().StringVarP(&run.output, "output", "o", "", "write the drawing to `FILE`")
	addFlag(cmd, "color", "", "`WHEN` to use colour: auto (default), always or never", config.Store(&run.colour, parseColourMode), colourModes...)
	run.options = c.projectFlags(cmd)
	c.selectionFlags(cmd, &run.options.Settings)
	return cmd
}

func (run *timelineRun) draw(file string) error {
	if info, err := os.Stat(discover.Absolute(run.Dir, file)); err == nil && info.IsDir() {
		return fmt.Errorf("%s: timeline takes one source file, not a folder", file)
	}
	options := *run.options
	options.Paths = []string{file}
	plan, err := lint.Resolve(options)
	if err != nil {
		return err
	}
	if len(plan.Projects) == 0 {
		return fmt.Errorf("%s: the configuration excludes this file", file)
	}
	project := plan.Projects[0]
	opened := engine.Open(project.Engine)
	graphs, err := opened.Graphs(project.Targets[0], run.function)
	if err != nil {
		return err
	}
	g, err := run.choose(file, graphs)
	if err != nil {
		return err
	}
	run.checkKernelNames(g)

	in := timeline.Input{
		Graph: g, Written: project.Engine.Model.Schedule(g),
		ShowPath: func(path string) string { return filepath.ToSlash(discover.Relative(run.Dir, path)) },
	}
	for _, f := range plan.Lint(func(p *lint.Project) engine.Result { return opened.Lint(p.Targets) }).Findings {
		in.Findings = append(in.Findings, f.Finding)
	}
	applyRemedies(&in, project.Engine)
	return run.write(timeline.New(in))
}

// applyRemedies schedules the graph again, with the remedy of each finding that the model can follow.
func applyRemedies(in *timeline.Input, options engine.Options) {
	changes := map[*graph.Op]overlap.Change{}
	in.Applied = map[int]bool{}
	for _, r := range rules.Check(in.Graph, options.Model, options.Root).Reports {
		i := slices.IndexFunc(in.Findings, func(f finding.Finding) bool { return f.Rule == r.Rule && f.At.Span == r.At.Span })
		if i >= 0 && r.AddChanges(in.Graph, changes) {
			in.Applied[i] = true
		}
	}
	if len(changes) > 0 {
		in.Remedied = options.Model.Try(in.Graph, overlap.Variant{End: len(in.Graph.Ops), Changes: changes})
	}
}

func workIn(g *graph.Graph) (count int) {
	for _, op := range g.Ops {
		if op.Captured == nil && overlap.EngineOf(op) != overlap.NoEngine {
			count++
		}
	}
	return count
}

// choose returns the graph to draw, and names the others that could be.
func (run *timelineRun) choose(file string, graphs []*graph.Graph) (*graph.Graph, error) {
	graphs = slices.DeleteFunc(graphs, func(g *graph.Graph) bool { return workIn(g) == 0 })
	slices.SortStableFunc(graphs, func(a, b *graph.Graph) int { return cmp.Compare(a.Root.Code.Start, b.Root.Code.Start) })
	if len(graphs) == 0 {
		if run.function.Line > 0 {
			file += ":" + strconv.Itoa(run.function.Line)
		}
		return nil, fmt.Errorf("%s: found no copy or kernel to draw", strings.TrimSuffix(file+": "+run.function.Name, ": "))
	}
	chosen := slices.MaxFunc(graphs, func(a, b *graph.Graph) int { return cmp.Compare(workIn(a), workIn(b)) })
	if i := slices.IndexFunc(graphs, func(g *graph.Graph) bool { return g.Program }); i >= 0 {
		chosen = graphs[i]
	}
	var others []string
	for _, g := range graphs {
		if name := g.Root.Function; name != chosen.Root.Function && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		run.tell(fmt.Sprintf("drawing %s; --function chooses among %s", chosen.Root.Function, strings.Join(others, ", ")))
	}
	return chosen, nil
}

// checkKernelNames points out a --kernel-time that has no effect, which is most likely misspelt.
func (run *timelineRun) checkKernelNames(g *graph.Graph) {
	var known []string
	for _, op := range g.Ops {
		if op.Kind == graph.Kernel || op.Kind == graph.GraphLaunch {
			known = append(known, overlap.KernelNames(op.Name)...)
		}
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, name := range slices.Sorted(maps.Keys(run.options.Settings.KernelTimes)) {
		if !slices.Contains(known, name) {
			run.tell("--kernel-time: " + suggest.Unknown("kernel", name, known).Error())
		}
	}
}

// defaultWidth is the width of text that does not go to a terminal.
const defaultWidth = 100

func (run *timelineRun) write(t *timeline.Timeline) error {
	write := timelineWriters[run.format]
	if run.format == textTimeline {
		var destination io.Writer
		if cmp.Or(run.output, "-") == "-" {
			destination = run.Stdout
		}
		terminal := timeline.Terminal{Width: defaultWidth, Colour: run.colour.palette(destination) == report.Coloured}
		if file, ok := destination.(*os.File); ok {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				terminal.Width = width
			}
		}
		write = func(t *timeline.Timeline, w io.Writer) error { return t.WriteText(w, terminal) }
	}
	var drawing bytes.Buffer
	if err := write(t, &drawing); err != nil {
		return err
	}
	return run.emit(run.output, drawing.Bytes())
}
