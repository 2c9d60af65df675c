package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/rules"
)

const (
	formatVersion = 1
	maxFileSize   = 1 << 20
)

// Load reads the configuration of the project at root. Without one, nothing is set.
func Load(root string) (Settings, error) {
	path := filepath.Join(root, discover.ConfigName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	}
	saved, err := savedfile.Read(path)
	if err != nil {
		return Settings{}, err
	}
	return Parse(path, saved)
}

// Parse reads the saved bytes of the configuration file at path.
func Parse(path string, saved []byte) (Settings, error) {
	if len(saved) > maxFileSize {
		return Settings{}, fmt.Errorf("%s: larger than the limit of %d MB", path, maxFileSize>>20)
	}
	text := savedfile.Text(saved)
	document := map[string]any{}
	if err := toml.Unmarshal(text, &document); err != nil {
		return Settings{}, syntaxError(path, text, err)
	}
	var first problem
	if version, ok := document["version"]; ok { // first, since a later format's keys are not misspellings
		checkVersion(value{version, "version", keyPath("").key("version"), &first})
	}
	settings := Dir(filepath.Dir(path)).settings(value{raw: document, problem: &first})
	if first.err != nil {
		return Settings{}, fmt.Errorf("%s:%d: %w", path, lineOf(text, first.at), first.err)
	}
	return settings, nil
}

// pastedCharacters are a no-break space and curly quotes, which look right in an editor.
const pastedCharacters = "\u00a0\u2018\u2019\u201c\u201d"

func syntaxError(path string, text []byte, err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		path = fmt.Sprintf("%s:%d", path, line)
		if lines := strings.Split(string(text), "\n"); line <= len(lines) && strings.ContainsAny(lines[line-1], pastedCharacters) {
			cause += "; the line has a no-break space or a curly quote"
		}
	}
	return fmt.Errorf("%s: not valid TOML: %s", path, cause)
}

func checkVersion(v value) {
	if version, ok := as[int64](v, "a whole number without quotes"); ok && version != formatVersion {
		v.check(fmt.Errorf("format version %d is not supported; this cudalint reads version %d", version, formatVersion))
	}
}

func (dir Dir) settings(document value) Settings {
	var s Settings
	known := dir.scopedReaders(&s.Scoped)
	maps.Copy(known, readers{
		"version":          func(value) {},
		"select":           func(v value) { s.Select = RuleSet{}; v.texts(s.Select.Add) },
		"level":            parsed(&s.Level, ParseLevel),
		"fail-on":          parsed(&s.FailOn, ParseFailOn),
		"exclude":          appended(&s.Exclude, dir.Pattern),
		"default-excludes": func(v value) { on, _ := as[bool](v, "true or false"); s.NoDefaultExcludes = !on },
		"cuda-version":     parsed(&s.CUDAVersion, ParseCUDAVersion),
		"compile-commands": parsed(&s.CompileCommands, dir.Path),
		"baseline":         parsed(&s.Baseline, dir.Path),
		"device":           parsed(&s.Device, dir.Device),
		"kernel-times":     func(v value) { s.KernelTimes = readKernelTimes(v) },
		"assume":           func(v value) { s.Assumed = readAssumed(v) },
		"override":         func(v value) { v.tables(func(t value) { s.Overrides = append(s.Overrides, dir.override(t)) }) },
		"models":           appended(&s.Models, dir.Path),
		"wrapper":          func(v value) { v.tables(func(t value) { s.Wrappers = append(s.Wrappers, readWrapper(t)) }) },
	})
	document.fields(known)
	return s
}

func (dir Dir) scopedReaders(s *Scoped) readers {
	return readers{
		"ignore":         func(v value) { v.texts(s.Ignore.Add) },
		"levels":         func(v value) { s.Levels = readLevels(v) },
		"defines":        appended(&s.Macros, ParseDefine),
		"undefines":      appended(&s.Macros, ParseUndefine),
		"include-paths":  appended(&s.IncludeDirs, dir.Path),
		"default-stream": parsed(&s.DefaultStream, ParseDefaultStream),
	}
}

func (dir Dir) override(table value) Override {
	var o Override
	known := dir.scopedReaders(&o.Scoped)
	known["paths"] = appended(&o.Paths, dir.Pattern)
	known["enable"] = func(v value) { v.texts(o.Enable.Add) }
	table.fields(known)
	if len(o.Paths) == 0 {
		table.check(errors.New(`an override needs "paths"`))
	}
	return o
}

// readLevels lets a rule's own entry win over its group's.
func readLevels(table value) map[string]finding.Level {
	levels := map[string]finding.Level{}
	table.entries(func(entry value) {
		var named RuleSet
		var level finding.Level
		entry.check(named.Add(entry.key))
		parsed(&level, ParseLevel)(entry)
		for id := range named {
			if levels[id] == 0 || rules.ByID(entry.key) != nil {
				levels[id] = level
			}
		}
	})
	return levels
}

func readKernelTimes(table value) map[string]time.Duration {
	times := map[string]time.Duration{}
	table.entries(func(entry value) {
		entry.text(func(text string) (err error) {
			times[entry.key], err = ParseKernelTime(text)
			return err
		})
	})
	return times
}
