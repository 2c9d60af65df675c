// Package cli is the command line: commands, flags, streams and exit codes.
package cli

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFault    = 2
)

// Command is one run of cudalint.
type Command struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Dir            string // the working directory; the process's if empty

	exitCode int // for a command that has said all there is to say
}

// Main runs the command line, which is without the program's name, and returns the exit code.
func (c *Command) Main(args []string) (code int) {
	defer func() {
		if fault := recover(); fault != nil {
			c.complain(fmt.Errorf("internal fault: %v", fault))
			fmt.Fprintf(c.Stderr, "%s", debug.Stack())
			code = exitFault
		}
	}()
	if err := c.execute(args); err != nil {
		c.complain(err)
		return exitFault
	}
	return c.exitCode
}

func (c *Command) execute(args []string) (err error) {
	if c.Dir, err = lint.WorkingDir(c.Dir); err != nil {
		return err
	}
	c.exitCode = exitClean
	root := c.lintCommand()
	root.AddCommand(
		c.explainCommand(),
		c.timelineCommand(),
		c.calibrateCommand(),
		c.lspCommand(),
	)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(c.Stdin)
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	return root.Execute()
}

// complain prints an error, with one line for each of several.
func (c *Command) complain(err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range several.Unwrap() {
			c.complain(err)
		}
		return
	}
	// An error about a file starts with its path, which is shown as in findings.
	c.tell(strings.TrimPrefix(err.Error(), c.Dir+string(os.PathSeparator)))
}

// tell prints one line for the user, apart from the report.
func (c *Command) tell(text string) {
	fmt.Fprintf(c.Stderr, "cudalint: %s\n", printable.Escape(text))
}
