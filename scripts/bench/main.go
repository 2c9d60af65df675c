//go:build bench && unix

// Command bench measures cudalint beside its floor, cppcheck and an earlier binary, and prints each ratio with its target:
//
//	go run -tags bench ./scripts/bench [flags] [CORPUS]
//
// CORPUS is a folder with one folder for each project. Only the scaling section runs without it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// section is one part of the report.
type section struct {
	name        string
	needsCorpus bool
	run         func(*bench) error
}

// A child starts with its parent's peak memory, so the sections that report memory come first.
var sections = []section{
	{"scaling", false, (*bench).scaling},
	{"corpus", true, (*bench).corpus},
	{"cppcheck", true, (*bench).cppcheck},
	{"file", true, (*bench).oneFile},
	{"edit", true, (*bench).edit},
	{"cores", true, (*bench).cores},
}

// bench is one run of the command.
type bench struct {
	binary, scratch string
	baseline        string // empty if there is none
	corpusDir       string
	projects        []string
	repeats, sample int
	edits           int

	wholes map[[2]string]cost // by binary and project
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := bench{wholes: map[[2]string]cost{}}
	only := flag.String("sections", "scaling,corpus,cppcheck,file,edit,cores", "the sections to run")
	projects := flag.String("projects", "", "the projects to measure (default: all)")
	flag.StringVar(&b.binary, "cudalint", "", "the binary to measure (default: built from this checkout)")
	flag.StringVar(&b.baseline, "baseline", "", "another binary to measure side by side")
	flag.IntVar(&b.repeats, "repeats", 3, "runs of each command, of which the best counts")
	flag.IntVar(&b.sample, "sample", 15, "files of a project that are linted alone, and given to cppcheck")
	flag.IntVar(&b.edits, "edits", 5, "files of a project that are edited in the language server")
	flag.Parse()
	chosen, err := choose(strings.Split(*only, ","))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(chosen, func(s section) bool { return s.needsCorpus }) {
		if err := b.findProjects(flag.Arg(0), *projects); err != nil {
			return err
		}
	}
	if b.scratch, err = os.MkdirTemp("", "cudalint-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.build(); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s, best of %d\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.repeats)
	for _, s := range chosen {
		fmt.Printf("\n== %s\n", s.name)
		if failure := s.run(&b); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failure))
		}
	}
	return err
}

func choose(names []string) ([]section, error) {
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return nil, fmt.Errorf("no section is named %q", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !slices.Contains(names, s.name) }), nil
}

func (b *bench) findProjects(corpus, names string) (err error) {
	if corpus == "" {
		return errors.New("name the corpus folder, or pass -sections scaling")
	}
	if b.corpusDir, err = filepath.Abs(corpus); err != nil {
		return err
	}
	if names != "" {
		b.projects = strings.Split(names, ",")
		return nil
	}
	entries, err := os.ReadDir(b.corpusDir)
	for _, entry := range entries {
		if entry.IsDir() {
			b.projects = append(b.projects, entry.Name())
		}
	}
	return err
}

func (b *bench) build() (err error) {
	if b.baseline != "" {
		if b.baseline, err = filepath.Abs(b.baseline); err != nil {
			return err
		}
	}
	if b.binary != "" {
		b.binary, err = filepath.Abs(b.binary)
		return err
	}
	b.binary = filepath.Join(b.scratch, "cudalint")
	if output, err := exec.Command("go", "build", "-o", b.binary, "github.com/cudalint/cudalint/cmd/cudalint").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

func (b *bench) dir(project string) string { return filepath.Join(b.corpusDir, project) }

func (b *bench) binaries() []string {
	if b.baseline == "" {
		return []string{b.binary}
	}
	return []string{b.binary, b.baseline}
}
