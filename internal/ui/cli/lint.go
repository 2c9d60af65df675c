package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/base/version"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/lint"
	"github.com/cudalint/cudalint/internal/ui/report"
)

const lintHelp = `cudalint finds missing waits, stream races and lost copy overlap in CUDA host code.
It needs no build, no toolkit and no GPU.

Each PATH is a file or folder to report on (default: .). Its whole project is read as
context: the nearest folder at or above it that has .cudalint.toml or .git.

Exit codes: 0 nothing to fail on; 1 findings; 2 bad usage, a bad path or an internal fault.`

const lintExamples = `  cudalint src                                  lint a folder
  cudalint -DUSE_NCCL -Iinclude train.cu        pass macros and include paths as to nvcc
  cudalint --diff src                           show the fixes; --fix applies them
  cudalint --format sarif -o cudalint.sarif     write a report for code scanning
  cudalint --write-baseline baseline.json       accept today's findings,
  cudalint --baseline baseline.json             then report only new ones`

// lintRun is the root command with its flags.
type lintRun struct {
	*Command
	options       *lint.Options
	format        report.Format
	output        string
	colour        colourMode
	writeBaseline string
	stats         bool
	fix, diff     bool
}

func (c *Command) lintCommand() *cobra.Command {
	run := &lintRun{Command: c, format: report.Text}
	cmd := &cobra.Command{
		Use:     "cudalint [flags] [PATH...]",
		Long:    lintHelp,
		Example: lintExamples,
		Version: version.String(),
		Args:    cobra.ArbitraryArgs,
		RunE:    func(_ *cobra.Command, paths []string) error { return run.lint(paths) },
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveDefault
		},
	}
	cmd.SetVersionTemplate("cudalint {{.Version}}\n")
	addFlag(cmd, "format", "", "the report's `FORMAT`: text (default), json, sarif, github or gitlab",
		config.Store(&run.format, report.ParseFormat), report.FormatNames()...)
	cmd.Flags().StringVarP(&run.output, "output", "o", "", "write the report to `FILE`")
	addFlag(cmd, "color", "", "`WHEN` to use colour: auto (default), always or never", config.Store(&run.colour, parseColourMode), colourModes...)
	cmd.Flags().BoolVar(&run.stats, "stats", false, "list what was not checked, by file and function, and what was assumed")
	run.options = c.projectFlags(cmd)
	c.selectionFlags(cmd, &run.options.Settings)
	addFlag(cmd, "write-baseline", "", "record the findings in `FILE` instead of reporting them", config.Store(&run.writeBaseline, config.Dir(c.Dir).Path))
	addFlag(cmd, "fail-on", "", "the lowest shown `LEVEL` that exits 1: error, warning (default), note or never",
		config.Store(&run.options.Settings.FailOn, config.ParseFailOn), config.FailOnNames...)
	run.fixFlags(cmd)
	return cmd
}

func (run *lintRun) lint(paths []string) error {
	options := *run.options
	if runtime.GOOS == "windows" {
		paths = expandWildcards(run.Dir, paths)
	}
	options.Paths = paths
	if err := run.checkOutput(run.output, append([]string{options.Settings.CompileCommands}, paths...)...); err != nil {
		return err
	}
	if run.writeBaseline != "" {
		if discover.IsCode(run.writeBaseline) {
			return fmt.Errorf("%s: this is a source file's name; --write-baseline needs the name of a file to write", run.writeBaseline)
		}
		old, err := baseline.LoadToRewrite(run.writeBaseline)
		if err != nil {
			return err
		}
		options.Rewriting = &lint.Rewriting{Path: run.writeBaseline, Old: old}
	}
	progress := newProgress(run.Stderr)
	options.Progress = progress.update
	if run.fix || run.diff {
		return run.mend(options, progress)
	}
	options.NoFixes = run.writeBaseline != ""
	result, err := lint.Run(options)
	progress.clear()
	if err != nil {
		return err
	}
	if run.writeBaseline != "" {
		return run.saveBaseline(result)
	}
	return run.report(result)
}

// expandWildcards does what cmd and PowerShell leave to the program. A pattern that matches nothing stays as it is.
func expandWildcards(dir string, paths []string) (expanded []string) {
	for _, path := range paths {
		var matches []string
		if strings.ContainsAny(path, "*?") {
			matches, _ = filepath.Glob(strings.ReplaceAll(discover.Absolute(dir, path), "[", "[[]"))
		}
		if len(matches) == 0 {
			matches = []string{path}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

func (run *lintRun) report(result *lint.Result) error {
	var destination io.Writer
	if cmp.Or(run.output, "-") == "-" {
		destination = run.Stdout
	}
	document, err := run.format(result, run.colour.palette(destination))
	if err != nil {
		return err
	}
	err = run.emit(run.output, document.Text)
	if document.Warning != "" {
		run.tell(document.Warning)
	}
	run.summarize(result)
	switch {
	case result.Faulted():
		run.exitCode = exitFault
	case result.Failed:
		run.exitCode = exitFindings
	}
	return err
}

func (run *lintRun) summarize(result *lint.Result) {
	if run.stats {
		fmt.Fprint(run.Stderr, report.Stats(result))
	}
	fmt.Fprint(run.Stderr, report.Summary(result, run.colour.palette(run.Stderr)))
}

// saveBaseline keeps the old file after a fault, since the new one would lack findings.
func (run *lintRun) saveBaseline(result *lint.Result) error {
	run.summarize(result)
	if result.Faulted() {
		return fmt.Errorf("%s: not written, since the run is incomplete", run.writeBaseline)
	}
	if err := result.Accepted.Save(run.writeBaseline); err != nil {
		return err
	}
	run.tell("wrote the baseline " + discover.Relative(run.Dir, run.writeBaseline))
	return nil
}
