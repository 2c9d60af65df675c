//go:build bench && unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// cost is what one command took. Times are in seconds.
type cost struct {
	cpu, wall, megabytes float64
	output               [sha256.Size]byte
	cutOff               bool
}

// then returns the cost of two commands, one after the other.
func (c cost) then(next cost) cost {
	return cost{cpu: c.cpu + next.cpu, wall: c.wall + next.wall, megabytes: max(c.megabytes, next.megabytes)}
}

// job is a command to measure.
type job struct {
	dir  string
	env  []string
	args []string

	complete bool          // nothing may be skipped
	patience time.Duration // after which it is ended; 0 to wait for it
}

func (j job) once() (cost, error) {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(j.patience, math.MaxInt64))
	defer cancel()
	cmd := exec.CommandContext(ctx, j.args[0], j.args[1:]...)
	cmd.Dir, cmd.Env = j.dir, append(os.Environ(), j.env...)
	stdout := sha256.New()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return cost{}, fmt.Errorf("%s in %s: %w\n%s", j.args[0], j.dir, err, &stderr)
	}
	c := cost{wall: time.Since(start).Seconds(), cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), cutOff: ctx.Err() != nil}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.megabytes = float64(usage.Maxrss) * residentUnit() / 1e6
	}
	if j.complete && bytes.Contains(stderr.Bytes(), []byte("skipped:")) {
		return c, fmt.Errorf("a generated program is past a limit, which would flatter it:\n%s", &stderr)
	}
	stdout.Write(stderr.Bytes())
	stdout.Sum(c.output[:0])
	return c, nil
}

// residentUnit is the number of bytes in which the system counts peak memory.
func residentUnit() float64 {
	if runtime.GOOS == "darwin" {
		return 1
	}
	return 1024
}

// measure keeps the least times, since noise only adds to them, and the greatest memory.
func (b *bench) measure(j job) (cost, error) {
	best, err := j.once()
	for i := 1; i < b.repeats && err == nil; i++ {
		var c cost
		if c, err = j.once(); err == nil && c.output != best.output && j.args[0] == b.binary {
			err = fmt.Errorf("two runs in %s differ in their output", j.dir)
		}
		best.cpu, best.wall, best.megabytes = min(best.cpu, c.cpu), min(best.wall, c.wall), max(best.megabytes, c.megabytes)
	}
	return best, err
}

// lint is the job of linting a path, or with none, all of dir.
func lint(binary, dir, path string, env ...string) job {
	return job{dir: dir, env: env, args: []string{binary, "--fail-on", "never", cmp.Or(path, ".")}}
}

func atMost(figure, target float64) string {
	return fmt.Sprintf("%.3g (at most %.3g: %s)", figure, target, verdicts[figure <= target])
}

func atLeast(figure, target float64) string {
	return fmt.Sprintf("%.3g (at least %g: %s)", figure, target, verdicts[figure >= target])
}

var verdicts = map[bool]string{true: "met", false: "MISSED"}
