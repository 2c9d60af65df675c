//go:build bench && unix

package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/cpp"

	"github.com/cudalint/cudalint/internal/driver/discover"
)

var namesCUDACall = regexp.MustCompile(`\bcuda[A-Z]\w*\s*\(`)

// sources returns the paths of the source files under dir, sorted.
func sources(dir string) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && discover.IsSource(path) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// floor is the cost of only parsing a project's CUDA-related files, as they are saved.
type floor struct {
	files          int
	megabytes, cpu float64
}

// parseOnly leaves reading and choosing the files out of the time.
func parseOnly(dir string) (floor, error) {
	var f floor
	paths, err := sources(dir)
	if err != nil {
		return f, err
	}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(cpp.GetLanguage())
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return f, err
		}
		if extension(path) != ".cu" && extension(path) != ".cuh" && !namesCUDACall.Match(text) {
			continue
		}
		start := cpuSpent()
		tree, err := parser.ParseCtx(context.Background(), nil, text)
		if err != nil {
			return f, err
		}
		tree.Close()
		f = floor{f.files + 1, f.megabytes + float64(len(text))/1e6, f.cpu + (cpuSpent() - start).Seconds()}
	}
	return f, nil
}

func cpuSpent() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
