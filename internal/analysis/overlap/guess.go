package overlap

import (
	"fmt"
	"slices"
	"strings"
)

// What stands in for figures that the source does not give.
const (
	guessedSize          = 4 * MB
	guessedKernel Micros = 100 // where there is no sizeable copy to compare with
)

// Guesses is what a schedule had to assume.
type Guesses struct {
	Kernels    []string // those without a given time, in the order of first use
	KernelTime Micros   // what each of those is taken to last
	Size       bool     // some copy's size is not known
	Memory     bool     // some copy's host memory is of unknown kind
	Trips      bool     // some loop's trip count is not known
	Branch     bool     // some work was left out, in the other arm of a branch
}

// maxKernelsNamed bounds the names in one sentence.
const maxKernelsNamed = 3

// List puts each assumption in a clause.
func (g Guesses) List() []string {
	var list []string
	if count := len(g.Kernels); count > 0 {
		names := "`" + strings.Join(g.Kernels[:min(count, maxKernelsNamed)], "`, `") + "`"
		if count > maxKernelsNamed {
			names += fmt.Sprintf(" and %d more", count-maxKernelsNamed)
		}
		list = append(list, fmt.Sprintf("%v for each run of %s (set it with `--kernel-time`)", g.KernelTime, names))
	}
	if g.Size {
		list = append(list, fmt.Sprintf("%v for each copy of unknown size", guessedSize))
	}
	if g.Memory {
		list = append(list, "pageable host memory where its kind is unknown")
	}
	if g.Trips {
		list = append(list, "only a few turns of each loop of unknown length")
	}
	if g.Branch {
		list = append(list, "the first arm with device work at each undecided branch")
	}
	return list
}

// guessKernels gives kernels without a time the mean length of the copies, which is where overlap matters most.
func (s *Schedule) guessKernels(kernels []*Step) {
	var sum, count Micros
	for _, step := range s.Steps {
		if step.demand > 0 && step.length > s.Profile.Calls.LaunchAndWait {
			sum, count = sum+step.length*Micros(step.demand), count+1
		}
	}
	s.Guesses.KernelTime = guessedKernel
	if count > 0 {
		s.Guesses.KernelTime = sum / count
	}
	for _, step := range kernels {
		step.length, step.Guessed = s.Guesses.KernelTime, true
		if !slices.Contains(s.Guesses.Kernels, step.Op.Name) {
			s.Guesses.Kernels = append(s.Guesses.Kernels, step.Op.Name)
		}
	}
}
