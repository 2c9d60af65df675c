package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/driver/compdb"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// setter is a flag that hands each of its values to a function, in command-line order.
type setter func(string) error

func (s setter) Set(text string) error { return s(text) }
func (setter) String() string          { return "" }
func (setter) Type() string            { return "string" }

// addFlag declares a flag. A backquoted word in usage names its value; choices are offered by shell completion.
func addFlag(cmd *cobra.Command, name, short, usage string, set setter, choices ...string) {
	cmd.Flags().VarP(set, name, short, usage)
	if choices != nil {
		// This fails only for a flag that is missing or registered twice.
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

// commaSeparated lets a flag take a list, as nvcc's do.
func commaSeparated(set setter) setter {
	return func(list string) error {
		items := compdb.SplitList(list)
		if len(items) == 0 {
			return errors.New("the value is empty")
		}
		for _, item := range items {
			if err := set(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

// projectFlags declares the flags that say how code is read and on what device it runs.
// The options that it returns are filled in as the flags are parsed.
func (c *Command) projectFlags(cmd *cobra.Command) *lint.Options {
	options := &lint.Options{Dir: c.Dir}
	s, dir := &options.Settings, config.Dir(c.Dir)
	cmd.Flags().SortFlags = false
	addFlag(cmd, "define", "D", "define a macro, as `NAME[=VALUE]`", commaSeparated(config.Append(&s.Macros, config.ParseDefine)))
	addFlag(cmd, "undefine", "U", "undefine the macro `NAME`", commaSeparated(config.Append(&s.Macros, config.ParseUndefine)))
	addFlag(cmd, "include-path", "I", "look for headers in `DIR`", commaSeparated(config.Append(&s.IncludeDirs, dir.Path)))
	addFlag(cmd, "compile-commands", "p", "read compiler flags from `PATH`, a compile_commands.json or its folder", config.Store(&s.CompileCommands, dir.Path))
	addFlag(cmd, "default-stream", "", "the `MODE` of stream 0: legacy (default) or per-thread",
		config.Store(&s.DefaultStream, config.ParseDefaultStream), config.DefaultStreamNames...)
	addFlag(cmd, "cuda-version", "", "assume toolkit version `N.M` (default 13.0)", config.Store(&s.CUDAVersion, config.ParseCUDAVersion))
	addFlag(cmd, "device", "", "estimate times for the device profile `NAME|FILE`", config.Store(&s.Device, dir.Device))
	addFlag(cmd, "kernel-time", "", "how long a kernel runs, as `NAME=625us`", commaSeparated(func(text string) (err error) {
		name, duration, ok := strings.Cut(text, "=")
		if !ok || name == "" {
			return errors.New("write NAME=TIME, such as blur=625us")
		}
		if s.KernelTimes == nil {
			s.KernelTimes = map[string]time.Duration{}
		}
		s.KernelTimes[name], err = config.ParseKernelTime(duration)
		return err
	}))
	addFlag(cmd, "assume", "", "give a variable that is otherwise unknown a value, as `NAME=VALUE`", commaSeparated(s.Assume))
	return options
}

// selectionFlags declares the flags that choose which findings are reported.
func (c *Command) selectionFlags(cmd *cobra.Command, s *config.Settings) {
	dir := config.Dir(c.Dir)
	addFlag(cmd, "level", "", "the lowest `LEVEL` shown: error, warning (default) or note", config.Store(&s.Level, config.ParseLevel), config.LevelNames...)
	addFlag(cmd, "select", "", "report only these `RULES` or groups, comma separated", commaSeparated(s.Select.Add), config.RuleNames()...)
	addFlag(cmd, "ignore", "", "do not report these `RULES` or groups", commaSeparated(s.Ignore.Add), config.RuleNames()...)
	addFlag(cmd, "exclude", "", "do not report on paths that match `GLOB`", dir.Exclude(s))
	cmd.Flags().BoolVar(&s.NoDefaultExcludes, "no-default-excludes", false, "report on vendored and build folders too")
	addFlag(cmd, "baseline", "", "report only findings that are not in `FILE`", config.Store(&s.Baseline, dir.Path))
}
