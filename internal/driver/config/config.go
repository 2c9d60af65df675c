// Package config holds a project's settings and reads them from .cudalint.toml.
// Settings are data: none of them makes cudalint run a program.
package config

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// Settings comes from a configuration file or a command line. A zero field is unset; paths are absolute.
type Settings struct {
	Select            RuleSet
	Scoped                          // for every file
	Overrides         []Override    // later ones win
	Level, FailOn     finding.Level // the lowest level shown, and the lowest that fails
	Exclude           discover.Patterns
	ExcludeInRoot     []string // valid globs that start at each project's root, which flags cannot know
	NoDefaultExcludes bool
	CUDAVersion       cudaapi.Version
	CompileCommands   string
	Baseline          string
	Device            string // a profile's name, or its path
	KernelTimes       map[string]time.Duration
	Assumed           map[string]int64
	Wrappers          []cudaapi.Call
	Models            []string
}

// Scoped is the settings that can differ from file to file.
type Scoped struct {
	Ignore        RuleSet
	Levels        map[string]finding.Level // by rule ID
	Macros        []preprocess.MacroFlag
	IncludeDirs   []string
	DefaultStream DefaultStream
}

// Override changes settings for some paths.
type Override struct {
	Paths  discover.Patterns
	Enable RuleSet
	Scoped
}

var defaultCUDAVersion = cudaapi.Version{Major: 13}

// Effective is a configuration file under a command line, with defaults for what both leave unset.
type Effective struct {
	Level, FailOn   finding.Level
	Exclude         discover.Patterns
	Prune           discover.Patterns // the excluded folders that are not even context
	CUDAVersion     cudaapi.Version
	CompileCommands string
	Baseline        string
	Device          string
	KernelTimes     map[string]time.Duration
	Assumed         map[string]int64
	Wrappers        []cudaapi.Call
	Models          []string

	file, flags Settings
}

// Combine returns the settings of the project at root. Flags win over the file, and lists add up.
func Combine(root string, file, flags Settings) *Effective {
	e := &Effective{
		Level:           cmp.Or(flags.Level, file.Level, finding.Warning),
		FailOn:          cmp.Or(flags.FailOn, file.FailOn, finding.Warning),
		Exclude:         slices.Concat(flags.Exclude, file.Exclude),
		CUDAVersion:     cmp.Or(flags.CUDAVersion, file.CUDAVersion, defaultCUDAVersion),
		CompileCommands: cmp.Or(flags.CompileCommands, file.CompileCommands),
		Baseline:        cmp.Or(flags.Baseline, file.Baseline),
		Device:          cmp.Or(flags.Device, file.Device),
		KernelTimes:     map[string]time.Duration{},
		Assumed:         map[string]int64{},
		Wrappers:        file.Wrappers,
		Models:          file.Models,
		file:            file,
		flags:           flags,
	}
	for _, glob := range flags.ExcludeInRoot {
		pattern, _ := Dir(root).Pattern(glob)
		e.Exclude = append(e.Exclude, pattern)
	}
	maps.Copy(e.KernelTimes, file.KernelTimes)
	maps.Copy(e.KernelTimes, flags.KernelTimes)
	maps.Copy(e.Assumed, file.Assumed)
	maps.Copy(e.Assumed, flags.Assumed)
	if !flags.NoDefaultExcludes && !file.NoDefaultExcludes {
		e.Prune = discover.BuildFolders(root)
		e.Exclude = slices.Concat(e.Exclude, e.Prune, discover.VendoredFolders(root))
	}
	return e
}

// overridesFor returns the overrides that cover a file, in the order in which they apply.
func (e *Effective) overridesFor(path string) []Override {
	var covering []Override
	for _, o := range e.file.Overrides {
		if o.Paths.Covering(path, false) != nil {
			covering = append(covering, o)
		}
	}
	return covering
}

// Enabled reports whether a rule's findings in a file are wanted.
func (e *Effective) Enabled(rule, path string) bool {
	if e.flags.Ignore[rule] || e.flags.Select != nil && !e.flags.Select[rule] {
		return false
	}
	enabled := e.flags.Select[rule] || (e.file.Select == nil || e.file.Select[rule]) && !e.file.Ignore[rule]
	for _, o := range e.overridesFor(path) {
		enabled = (enabled || o.Enable[rule]) && !o.Ignore[rule]
	}
	return enabled
}

// LevelOf returns the level at which a finding is reported.
func (e *Effective) LevelOf(f *finding.Finding) finding.Level {
	level := cmp.Or(e.file.Levels[f.Rule], f.Level)
	for _, o := range e.overridesFor(f.At.Span.File.Path) {
		level = cmp.Or(o.Levels[f.Rule], level)
	}
	return level
}

// perThreadMacro is the other way to ask nvcc for per-thread default streams.
const perThreadMacro = "CUDA_API_PER_THREAD_DEFAULT_STREAM"

// CompilerFlags lays the settings for a file over the flags that its build uses.
func (e *Effective) CompilerFlags(path string, built preprocess.Flags) preprocess.Flags {
	scopes := []Scoped{{Macros: built.Macros}, e.file.Scoped}
	for _, o := range e.overridesFor(path) {
		scopes = append(scopes, o.Scoped)
	}
	flags := built
	flags.Macros = nil
	for _, scope := range append(scopes, e.flags.Scoped) {
		flags.IncludeDirs = slices.Concat(scope.IncludeDirs, flags.IncludeDirs)
		for _, macro := range scope.Macros {
			flags.Macros = append(flags.Macros, macro)
			if macro.Name == perThreadMacro {
				flags.PerThreadStream = !macro.Undefine
			}
		}
		switch scope.DefaultStream {
		case PerThread:
			flags.PerThreadStream = true
		case Legacy:
			flags.PerThreadStream = false
			flags.Macros = append(flags.Macros, preprocess.MacroFlag{Name: perThreadMacro, Undefine: true})
		}
	}
	return flags
}
