package compdb

import (
	"path"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/config"
)

// meaning is what an option does with its value.
type meaning uint8

const (
	define meaning = iota
	undefine
	includeDir
	systemIncludeDir
	forcedInclude
	forcedMacros
	precompiled
	optionsFile
	hostOptions
	preprocessorOptions
	defaultStream
	language
	irrelevant // listed so that its value is not taken for an option
)

// option takes its value after a space or "=", and if joins is set also directly.
type option struct {
	name    string
	meaning meaning
	joins   bool
}

var commonOptions = []option{
	{"-D", define, true}, {"--define-macro", define, false},
	{"-U", undefine, true}, {"--undefine-macro", undefine, false},
	{"-I", includeDir, true}, {"--include-path", includeDir, false}, {"--include-directory", includeDir, false},
	{"-iquote", includeDir, true},
	{"-isystem", systemIncludeDir, true}, {"--system-include", systemIncludeDir, false}, {"-idirafter", systemIncludeDir, true},
	{"-include-pch", precompiled, false}, {"-include", forcedInclude, true}, {"--include", forcedInclude, false}, {"--pre-include", forcedInclude, false},
	{"-imacros", forcedMacros, true}, {"--imacros", forcedMacros, false}, {"-Wp,", preprocessorOptions, true},
	{"@", optionsFile, true}, {"--options-file", optionsFile, false}, {"-optf", optionsFile, false},
	{"-Xcompiler", hostOptions, false}, {"--compiler-options", hostOptions, false},
	{"--default-stream", defaultStream, false}, {"-default-stream", defaultStream, false}, {"-fgpu-default-stream", defaultStream, false},
	{"-x", language, true}, {"--x", language, false},
	{"-o", irrelevant, false}, {"-Xptxas", irrelevant, false}, {"-Xlinker", irrelevant, false}, {"-Xcudafe", irrelevant, false},
}

// Elsewhere these would be absolute paths.
var msvcOptions = append([]option{
	{"/D", define, true}, {"/U", undefine, true}, {"/I", includeDir, true}, {"/FI", forcedInclude, true}, {"-FI", forcedInclude, true},
	{"/external:I", systemIncludeDir, true}, {"-external:I", systemIncludeDir, true},
}, commonOptions...)

// command gathers the flags of one entry.
type command struct {
	*loader
	dir        string
	options    []option
	nvcc       bool
	opened     map[string]bool // options files, each of which is read once, so that they cannot loop
	flags      preprocess.Flags
	systemDirs []string
	macroFiles []preprocess.Forced // read before the forced includes
}

func (l *loader) flags(dir string, arguments []string) preprocess.Flags {
	c := command{loader: l, dir: dir, options: commonOptions, opened: map[string]bool{}}
	// A launcher such as ccache may come before the compiler.
	for _, program := range arguments[:min(len(arguments), 2)] {
		switch strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe") {
		case "nvcc":
			c.nvcc = true
		case "cl", "clang-cl":
			c.options = msvcOptions
		}
	}
	c.scan(arguments[1:])
	c.flags.IncludeDirs = append(c.flags.IncludeDirs, c.systemDirs...)
	c.flags.ForcedIncludes = slices.Concat(c.macroFiles, c.flags.ForcedIncludes)
	return c.flags
}

// passers each hand the next argument to a stage that reads the same options.
var passers = []string{"-Xclang", "-Xpreprocessor", "-Xarch_host"}

func (c *command) scan(arguments []string) {
	arguments = slices.DeleteFunc(slices.Clone(arguments), func(argument string) bool { return slices.Contains(passers, argument) })
	for i := 0; i < len(arguments); i++ {
		at := slices.IndexFunc(c.options, func(o option) bool {
			rest, ok := strings.CutPrefix(arguments[i], o.name)
			return ok && (o.joins || rest == "" || rest[0] == '=')
		})
		if at < 0 {
			continue
		}
		o := c.options[at]
		value := arguments[i][len(o.name):]
		if value == "" && i+1 < len(arguments) {
			i++
			value = arguments[i]
		}
		values := []string{strings.TrimPrefix(value, "=")}
		if o.meaning == hostOptions && c.nvcc {
			// An option and its value may be two items of the list.
			values = []string{strings.Join(SplitList(values[0]), " ")}
		} else if c.nvcc && o.meaning != preprocessorOptions {
			values = SplitList(values[0])
		}
		for _, value := range values {
			c.apply(o.meaning, value)
		}
	}
}

// apply leaves out a malformed macro, which the compiler would have rejected.
func (c *command) apply(m meaning, value string) {
	switch m {
	case define:
		if macro, err := config.ParseDefine(value); err == nil {
			c.flags.Macros = append(c.flags.Macros, macro)
		}
	case undefine:
		if macro, err := config.ParseUndefine(value); err == nil {
			c.flags.Macros = append(c.flags.Macros, macro)
		}
	case includeDir:
		c.flags.IncludeDirs = append(c.flags.IncludeDirs, c.resolve(c.dir, value))
	case systemIncludeDir:
		c.systemDirs = append(c.systemDirs, c.resolve(c.dir, value))
	case precompiled:
		// The header lies beside what it was compiled into.
		c.apply(forcedInclude, strings.TrimSuffix(value, path.Ext(value)))
	case forcedInclude:
		c.flags.ForcedIncludes = append(c.flags.ForcedIncludes, preprocess.Forced{Dir: c.dir, Name: value})
	case forcedMacros:
		c.macroFiles = append(c.macroFiles, preprocess.Forced{Dir: c.dir, Name: value, MacrosOnly: true})
	case preprocessorOptions:
		c.scan(strings.Split(value, ","))
	case optionsFile:
		if file := c.resolve(c.dir, value); !c.opened[file] {
			c.opened[file] = true
			c.scan(c.optionsFile(file))
		}
	case hostOptions:
		c.scan(strings.Fields(value))
	case defaultStream:
		c.flags.PerThreadStream = value == string(config.PerThread)
	case language:
		c.flags.CUDA = value == "cu" || value == "cuda"
	case irrelevant:
	}
}
