package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/rules"
)

// Never is the FailOn level that no finding reaches.
const Never = finding.Error + 1

// The words that the parsers accept. Levels are in rising order.
var (
	LevelNames         = []string{"note", "warning", "error"}
	FailOnNames        = append(slices.Clip(LevelNames), "never")
	DefaultStreamNames = []string{string(Legacy), string(PerThread)}
)

// ParseLevel reads note, warning or error.
func ParseLevel(text string) (finding.Level, error) { return parseLevel(text, LevelNames) }

// ParseFailOn reads a level, or never.
func ParseFailOn(text string) (finding.Level, error) { return parseLevel(text, FailOnNames) }

func parseLevel(text string, names []string) (finding.Level, error) {
	if i := slices.Index(names, text); i >= 0 {
		return finding.Note + finding.Level(i), nil
	}
	return 0, suggest.Unknown("level", text, names)
}

// DefaultStream is what stream 0 means.
type DefaultStream string

// The values of nvcc's --default-stream.
const (
	Legacy    DefaultStream = "legacy"
	PerThread DefaultStream = "per-thread"
)

// ParseDefaultStream reads legacy or per-thread.
func ParseDefaultStream(text string) (DefaultStream, error) {
	if !slices.Contains(DefaultStreamNames, text) {
		return "", suggest.Unknown("default stream", text, DefaultStreamNames)
	}
	return DefaultStream(text), nil
}

var cudaVersionForm = regexp.MustCompile(`^([1-9]\d?)(?:\.(\d\d?)(?:\.\d+)?)?$`)

// ParseCUDAVersion reads 12, 12.4 or 12.4.1.
func ParseCUDAVersion(text string) (cudaapi.Version, error) {
	parts := cudaVersionForm.FindStringSubmatch(text)
	if parts == nil {
		return cudaapi.Version{}, fmt.Errorf("%q is not a CUDA version such as 12.4", text)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2]) // 0 if left out
	return cudaapi.Version{Major: major, Minor: minor}, nil
}

// ParseKernelTime reads a positive time with its unit.
func ParseKernelTime(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a time such as 625us or 1.5ms", text)
	}
	return duration, nil
}

var macroForm = regexp.MustCompile(`^[\pL_$][\pL\d_$]*(\([^()]*\))?$`)

// ParseDefine reads NAME or NAME=VALUE, as -D does.
func ParseDefine(text string) (preprocess.MacroFlag, error) {
	name, value, hasValue := strings.Cut(text, "=")
	if !macroForm.MatchString(name) {
		return preprocess.MacroFlag{}, fmt.Errorf("%q is not a macro's name", name)
	}
	if !hasValue {
		value = "1"
	}
	return preprocess.MacroFlag{Name: name, Value: value}, nil
}

// ParseUndefine reads a name, as -U does.
func ParseUndefine(text string) (preprocess.MacroFlag, error) {
	if !macroForm.MatchString(text) {
		return preprocess.MacroFlag{}, fmt.Errorf("%q is not a macro's name", text)
	}
	return preprocess.MacroFlag{Name: text, Undefine: true}, nil
}

// Store returns a function that parses a setting and keeps it.
func Store[T any](into *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*into, err = parse(text)
		return err
	}
}

// Append returns a function that parses one element of a setting and adds it.
func Append[S ~[]T, T any](into *S, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		element, err := parse(text)
		*into = append(*into, element)
		return err
	}
}

// RuleSet holds rule IDs.
type RuleSet map[string]bool

// RuleNames returns the groups, then the rule IDs.
func RuleNames() []string {
	var groups, ids []string
	for _, r := range rules.All() {
		groups, ids = append(groups, string(r.Group)), append(ids, r.ID)
	}
	slices.Sort(groups)
	return append(slices.Compact(groups), ids...)
}

// Add adds a rule, or every rule of a group.
func (s *RuleSet) Add(name string) error {
	if !slices.Contains(RuleNames(), name) {
		return suggest.Unknown("rule", name, RuleNames())
	}
	if *s == nil {
		*s = RuleSet{}
	}
	for _, r := range rules.All() {
		if r.ID == name || string(r.Group) == name {
			(*s)[r.ID] = true
		}
	}
	return nil
}
