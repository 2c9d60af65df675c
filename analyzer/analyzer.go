// Package analyzer lints CUDA host code: options in, findings out. It gives what the cudalint command gives.
package analyzer

import (
	"cmp"
	"errors"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// Options has the meaning of the command's flags, and likewise overrides a project's .cudalint.toml.
// The zero value lints the working directory.
type Options struct {
	Dir   string   // where relative paths start; the working directory if empty
	Paths []string // the files and folders to report on; their whole projects are context

	// Overlay holds contents to use in place of what is saved, by path. Such a file need not exist.
	Overlay map[string][]byte

	Level          result.Level // the lowest level reported
	Select, Ignore []string     // rule IDs or groups
	Exclude        []string     // globs
	Baseline       string

	CUDAVersion     string   // such as "12.4"
	Defines         []string // NAME or NAME=VALUE
	IncludeDirs     []string
	CompileCommands string
	DefaultStream   string // "legacy" or "per-thread"
}

// Run lints the paths. It fails on bad options or settings, or if no path can be used. Whatever
// else it could not analyse is in the report's Skips; see [result.Report.Complete].
// It is safe for concurrent use.
func Run(options Options) (*result.Report, error) {
	dir, err := lint.WorkingDir(options.Dir)
	if err != nil {
		return nil, err
	}
	settings, err := options.settings(config.Dir(dir))
	if err != nil {
		return nil, err
	}
	found, err := lint.Run(lint.Options{Dir: dir, Paths: options.Paths, Overlay: options.Overlay, Settings: settings})
	if err != nil {
		return nil, err
	}
	return found.Report(), nil
}

func (o *Options) settings(dir config.Dir) (config.Settings, error) {
	var s config.Settings
	err := errors.Join(
		set(&s.Level, string(o.Level), config.ParseLevel),
		set(&s.Baseline, o.Baseline, dir.Path),
		set(&s.CUDAVersion, o.CUDAVersion, config.ParseCUDAVersion),
		set(&s.CompileCommands, o.CompileCommands, dir.Path),
		set(&s.DefaultStream, o.DefaultStream, config.ParseDefaultStream),
		each(o.Select, s.Select.Add),
		each(o.Ignore, s.Ignore.Add),
		each(o.Exclude, dir.Exclude(&s)),
		each(o.Defines, config.Append(&s.Macros, config.ParseDefine)),
		each(o.IncludeDirs, config.Append(&s.IncludeDirs, dir.Path)),
	)
	return s, err
}

func set[T any](into *T, text string, parse func(string) (T, error)) error {
	if text == "" {
		return nil
	}
	return config.Store(into, parse)(text)
}

func each(texts []string, use func(string) error) (err error) {
	for _, text := range texts {
		err = cmp.Or(err, use(text))
	}
	return err
}
