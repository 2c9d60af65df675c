//go:build bench && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cudalint/cudalint/internal/driver/discover"
)

// corpus compares each project's CPU time with its floor and with the baseline's, and gives its peak memory.
func (b *bench) corpus() error {
	// All are linted before this process parses anything, which would raise the peak memory that they start with.
	for _, project := range b.projects {
		for _, binary := range b.binaries() {
			if _, err := b.whole(binary, project); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%-22s %6s %7s %8s %8s %8s %8s", "project", "files", "MB", "parse s", "lint s", "/ parse", "peak MB")
	b.endRow(" %10s %8s %10s", "baseline s", "peak MB", "/ baseline")
	row := func(name string, f floor, ours, theirs cost) {
		fmt.Printf("%-22s %6d %7.1f %8.2f %8.2f %8.2f %8.0f", name, f.files, f.megabytes, f.cpu, ours.cpu, ours.cpu/f.cpu, ours.megabytes)
		b.endRow(" %10.2f %8.0f %10.2f", theirs.cpu, theirs.megabytes, ours.cpu/theirs.cpu)
	}
	var all floor
	var ours, theirs cost
	for _, project := range b.projects {
		f, err := b.bestFloor(project)
		if err != nil {
			return err
		}
		own, other := b.wholes[[2]string{b.binary, project}], b.wholes[[2]string{b.baseline, project}]
		row(project, f, own, other)
		all, ours, theirs = floor{all.files + f.files, all.megabytes + f.megabytes, all.cpu + f.cpu}, ours.then(own), theirs.then(other)
	}
	row("all", all, ours, theirs)
	fmt.Printf("CPU against only parsing: %s\npeak MB: %s\n", atMost(ours.cpu/all.cpu, 2.5), atMost(ours.megabytes, 500))
	if b.baseline != "" {
		fmt.Printf("CPU against the baseline: %s\n", atMost(ours.cpu/theirs.cpu, 1.0/3))
	}
	return nil
}

// endRow adds the baseline's columns, if there is one.
func (b *bench) endRow(format string, columns ...any) {
	if b.baseline != "" {
		fmt.Printf(format, columns...)
	}
	fmt.Println()
}

// whole returns the cost of linting all of a project, which is measured once for all sections.
func (b *bench) whole(binary, project string) (cost, error) {
	key := [2]string{binary, project}
	if known, ok := b.wholes[key]; ok {
		return known, nil
	}
	c, err := b.measure(lint(binary, b.dir(project), ""))
	if err == nil {
		b.wholes[key] = c
	}
	return c, err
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

// evenlySpaced returns at most count of the items.
func evenlySpaced[T any](items []T, count int) []T {
	chosen := make([]T, min(max(count, 1), len(items)))
	for i := range chosen {
		chosen[i] = items[(2*i+1)*len(items)/(2*len(chosen))]
	}
	return chosen
}

// median is the upper one of an even number of values.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// cppcheckPatience ends cppcheck's work on one file, which can only make it seem faster.
const cppcheckPatience = 10 * time.Second

// cppcheck compares all of a project with cppcheck on its .cu files alone. That is estimated from the mean of a sample.
func (b *bench) cppcheck() error {
	fmt.Printf("%-22s %12s %8s %10s %8s %10s\n", "project", "files", "cut off", "cppcheck s", "lint s", "/ cppcheck")
	var ours, theirs float64
	for _, project := range b.projects {
		files, err := cuFiles(b.dir(project))
		if err != nil {
			return err
		}
		sample, cpu, cutOff := evenlySpaced(files, b.sample), 0.0, 0
		for _, file := range sample {
			c, err := job{dir: b.dir(project), args: []string{"cppcheck", "--language=c++", "--enable=warning,performance", file}, patience: cppcheckPatience}.once()
			if err != nil {
				return err
			}
			if cpu += c.cpu * float64(len(files)) / float64(len(sample)); c.cutOff {
				cutOff++
			}
		}
		own, err := b.whole(b.binary, project)
		if err != nil {
			return err
		}
		fmt.Printf("%-22s %4d of %4d %8d %10.2f %8.2f %10.3f\n", project, len(sample), len(files), cutOff, cpu, own.cpu, own.cpu/cpu)
		ours, theirs = ours+own.cpu, theirs+cpu
	}
	fmt.Printf("CPU against cppcheck: %s\n", atMost(ours/theirs, 0.1))
	return nil
}

// shares is the CPU times of some small jobs in a project, beside that of linting all of it.
type shares struct {
	times []float64
	whole float64
}

const sharesHead = " %9s %7s %8s %7s"

func (s shares) median() float64 { return median(s.times) / s.whole }

func (s shares) String() string {
	worst := slices.Max(s.times)
	return fmt.Sprintf(" %9.3f %7.3f %8.3f %7.3f", median(s.times), s.median(), worst, worst/s.whole)
}

// printShares prints a row for each project, and how the projects' medians stand to a target.
func (b *bench) printShares(of map[string]map[string]shares, target float64) {
	fmt.Printf("%-22s %5s"+sharesHead, "project", "runs", "median s", "share", "worst s", "share")
	b.endRow("   baseline:"+sharesHead, "median s", "share", "worst s", "share")
	var medians []float64
	for _, project := range b.projects {
		ours := of[b.binary][project]
		if len(ours.times) == 0 {
			continue
		}
		fmt.Printf("%-22s %5d%v", project, len(ours.times), ours)
		b.endRow("            %v", of[b.baseline][project])
		medians = append(medians, ours.median())
	}
	if medians != nil {
		fmt.Printf("the median project's share: %s\nthe worst project's: %s\n", atMost(median(medians), target), atMost(slices.Max(medians), target))
	}
}

// oneFile lints evenly spaced files alone, as a commit hook does.
func (b *bench) oneFile() error {
	alone := map[string]map[string]shares{b.binary: {}, b.baseline: {}}
	for _, project := range b.projects {
		dir, files, err := b.rootedFiles(project)
		if err != nil {
			return err
		}
		for _, binary := range b.binaries() {
			whole, err := b.whole(binary, project)
			if err != nil {
				return err
			}
			s := shares{whole: whole.cpu}
			for _, file := range evenlySpaced(files, b.sample) {
				c, err := b.measure(lint(binary, dir, file))
				if err != nil {
					return err
				}
				s.times = append(s.times, c.cpu)
			}
			alone[binary][project] = s
		}
	}
	b.printShares(alone, 0.25)
	return nil
}

// rootedFiles returns a project's .cu files, in a folder that marks its root, without which a file alone would have no context.
func (b *bench) rootedFiles(project string) (dir string, files []string, err error) {
	if dir = b.dir(project); discover.Root(dir) != dir {
		dir = filepath.Join(b.scratch, project)
	}
	if discover.Root(dir) != dir {
		if err := os.CopyFS(dir, os.DirFS(b.dir(project))); err != nil {
			return "", nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, discover.ConfigName), nil, 0o644); err != nil {
			return "", nil, err
		}
	}
	files, err = cuFiles(dir)
	return dir, files, err
}

func (b *bench) cores() error {
	var one, two float64
	var differing []string
	for _, project := range b.projects {
		var costs [2]cost
		for i := range costs {
			var err error
			if costs[i], err = b.measure(lint(b.binary, b.dir(project), "", fmt.Sprint("GOMAXPROCS=", i+1))); err != nil {
				return err
			}
		}
		if costs[0].output != costs[1].output {
			differing = append(differing, project)
		}
		fmt.Printf("%-22s %7.2f s on one, %7.2f s on two: %.2f\n", project, costs[0].wall, costs[1].wall, costs[0].wall/costs[1].wall)
		one, two = one+costs[0].wall, two+costs[1].wall
	}
	if fmt.Printf("speed-up: %s\n", atLeast(one/two, 1.6)); differing != nil {
		return fmt.Errorf("the output on two cores differs from that on one in %q", differing)
	}
	fmt.Println("the output is the same on one core as on two")
	return nil
}
