package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/lint"
	"github.com/cudalint/cudalint/internal/ui/report"
)

func (run *lintRun) fixFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&run.fix, "fix", false, "apply the checked fixes, and report what remains")
	cmd.Flags().BoolVar(&run.diff, "diff", false, "show what --fix would change, instead of the report")
	cmd.MarkFlagsMutuallyExclusive("fix", "diff", "write-baseline")
	cmd.MarkFlagsMutuallyExclusive("diff", "format")
}

// mend is a run with --fix or --diff.
func (run *lintRun) mend(options lint.Options, progress *progress) error {
	writable := savedfile.Writable
	if run.diff {
		writable = func(string) error { return nil } // a diff is of use for a read-only checkout too
	}
	fixed, err := lint.Fix(options, writable)
	progress.clear()
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(fixed.Refused)) {
		run.tell(discover.Relative(run.Dir, path) + ": not fixed: " + fixed.Refused[path].Error())
	}
	if run.diff {
		return run.showDiff(fixed)
	}
	if changed, err := fixed.Changes.Save(); err != nil {
		for _, path := range changed {
			run.tell(discover.Relative(run.Dir, path) + ": fixed")
		}
		return fmt.Errorf("%w; %d of %d files were changed", err, len(changed), len(fixed.Changes))
	}
	err = run.report(fixed.Remaining)
	run.tell("applied " + report.FixCount(fixed))
	return err
}

func (run *lintRun) showDiff(fixed *lint.Fixed) error {
	diff := fixed.Changes.Diff(run.Dir)
	if (run.output == "" || run.output == "-") && isTerminal(run.Stdout) {
		diff = forTerminal(diff)
	}
	err := run.emit(run.output, []byte(diff))
	run.tell(fmt.Sprintf("--fix would apply %s, and leave:", report.FixCount(fixed)))
	run.summarize(fixed.Remaining)
	switch {
	case fixed.Remaining.Faulted():
		run.exitCode = exitFault
	case fixed.Count > 0:
		run.exitCode = exitFindings
	}
	return err
}

// forTerminal spells out the control characters of a text, other than its tabs and line ends.
func forTerminal(text string) string {
	var shown strings.Builder
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, cell := range cells {
			cells[i] = printable.Escape(cell)
		}
		shown.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return shown.String()
}
