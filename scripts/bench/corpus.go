//go:build bench && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudalint/cudalint/internal/driver/discover"
)

// corpus compares each project's CPU time with its floor, and gives its peak memory.
func (b *bench) corpus() error {
	const row = "%-28s %6v %7.1f %9.2f %9.2f %7.2f %8.0f\n"
	fmt.Printf("%-28s %6s %7s %9s %9s %7s %8s\n", "project", "files", "MB", "parse s", "lint s", "ratio", "peak MB")
	var all floor
	var cpu, peak float64
	var lints []cost
	// All are linted before this process parses anything, which would raise the peak memory that they start with.
	for _, project := range b.projects {
		c, err := b.measure(b.lint(b.dir(project), ""))
		if err != nil {
			return err
		}
		lints = append(lints, c)
	}
	for i, project := range b.projects {
		f, err := b.bestFloor(project)
		if err != nil {
			return err
		}
		c := lints[i]
		fmt.Printf(row, project, f.files, f.megabytes, f.cpu, c.cpu, c.cpu/f.cpu, c.megabytes)
		all, cpu, peak = floor{all.files + f.files, all.megabytes + f.megabytes, all.cpu + f.cpu}, cpu+c.cpu, max(peak, c.megabytes)
	}
	fmt.Printf(row, "all", all.files, all.megabytes, all.cpu, cpu, cpu/all.cpu, peak)
	fmt.Printf("CPU against only parsing: %s\npeak MB: %s\n", atMost(cpu/all.cpu, 2.5), atMost(peak, 500))
	return nil
}

func (b *bench) bestFloor(project string) (floor, error) {
	best, err := parseOnly(b.dir(project))
	for i := 1; i < b.repeats && err == nil; i++ {
		var f floor
		f, err = parseOnly(b.dir(project))
		best.cpu = min(best.cpu, f.cpu)
	}
	return best, err
}

func cuFiles(dir string) ([]string, error) {
	paths, err := sources(dir)
	if paths = slices.DeleteFunc(paths, func(path string) bool { return extension(path) != ".cu" }); err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s has no .cu file", dir)
	}
	return paths, err
}

func (b *bench) cppcheck() error {
	for _, project := range b.among("code-samples", "cuda-training-series") {
		files, err := cuFiles(b.dir(project))
		if err != nil {
			return err
		}
		theirs, err := b.measure(job{dir: b.dir(project), args: append([]string{"cppcheck", "--language=c++", "--enable=warning,performance"}, files...)})
		if err != nil {
			return err
		}
		ours, err := b.measure(b.lint(b.dir(project), ""))
		if err != nil {
			return err
		}
		fmt.Printf("%s: %.3f s of CPU against cppcheck's %.3f s: %s\n", project, ours.cpu, theirs.cpu, atMost(ours.cpu/theirs.cpu, 0.1))
	}
	return nil
}

// oneFile lints evenly spaced files alone, as a commit hook does.
func (b *bench) oneFile() error {
	for _, project := range b.among("cuda-samples", "llama.cpp") {
		dir, err := b.rooted(project)
		if err != nil {
			return err
		}
		files, err := cuFiles(dir)
		if err != nil {
			return err
		}
		whole, err := b.measure(b.lint(dir, ""))
		if err != nil {
			return err
		}
		var walls, cpus []float64
		slowest := ""
		count := min(max(b.sample, 1), len(files))
		for i := range count {
			file := files[(2*i+1)*len(files)/(2*count)]
			c, err := b.measure(b.lint(dir, file))
			if err != nil {
				return err
			}
			if walls, cpus = append(walls, c.wall), append(cpus, c.cpu); c.wall == slices.Max(walls) {
				slowest = discover.Relative(dir, file)
			}
		}
		fmt.Printf("%s, %d of %d files; the slowest is %s\n", project, count, len(files), slowest)
		printShares("wall", walls, whole.wall)
		printShares("CPU", cpus, whole.cpu)
	}
	return nil
}

// rooted returns the project in a folder that marks its root, without which a file alone would have no context.
func (b *bench) rooted(project string) (string, error) {
	if dir := b.dir(project); discover.Root(dir) == dir {
		return dir, nil
	}
	dir := filepath.Join(b.scratch, project)
	if err := os.CopyFS(dir, os.DirFS(b.dir(project))); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, discover.ConfigName), nil, 0o644)
}

func printShares(clock string, times []float64, whole float64) {
	slices.Sort(times)
	median, worst := times[len(times)/2], times[len(times)-1]
	fmt.Printf("  %-4s whole %.3f s; median %.3f s: %s; worst %.3f s: %s\n", clock, whole, median, atMost(median/whole, 0.2), worst, atMost(worst/whole, 0.2))
}

func (b *bench) cores() error {
	var one, two float64
	for _, project := range b.projects {
		var costs [2]cost
		for i := range costs {
			var err error
			if costs[i], err = b.measure(b.lint(b.dir(project), "", fmt.Sprint("GOMAXPROCS=", i+1))); err != nil {
				return err
			}
		}
		if costs[0].output != costs[1].output {
			return fmt.Errorf("%s: the output on two cores differs from that on one", project)
		}
		fmt.Printf("%-28s %7.2f s on one, %7.2f s on two: %.2f\n", project, costs[0].wall, costs[1].wall, costs[0].wall/costs[1].wall)
		one, two = one+costs[0].wall, two+costs[1].wall
	}
	fmt.Printf("speed-up, with identical output: %s\n", atLeast(one/two, 1.6))
	return nil
}
