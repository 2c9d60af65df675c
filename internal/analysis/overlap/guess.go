package overlap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// What stands in for figures that the source does not give.
const (
	guessedSize          = 4 * MB
	guessedObject        = 64 * Bytes(1) // a structure, or a table whose length is fixed in the source
	guessedKernel Micros = 100           // at least
	guessedPlan   Micros = 1000          // a library call that names no operands, such as a network's inference, or a graph built elsewhere
)

// Guesses is what a schedule had to assume.
type Guesses struct {
	Kernels    []string      // those without a given time, in the order of first use
	KernelTime Micros        // what each of those is taken to last
	Plans      []string      // likewise, the calls that run many kernels
	Sizes      []*graph.Op   // the copies and sets of unknown size
	Memory     graph.Memory  // what host memory of unknown kind is taken for, if there is any
	Loops      []*graph.Loop // those with work, whose trip count is not known
	Branch     bool          // some work was left out, in the other arm of a branch
}

// LikelySize returns the size of a copy or set, or what stands in for it. It is no more than its buffers hold.
func LikelySize(op *graph.Op) Bytes {
	if size, known := SizeOf(op); known {
		return size
	}
	size := guessedSize
	if op.Single {
		size = guessedObject
	}
	for _, access := range op.Accesses {
		if whole, known := access.Buffer.Size.Value(); known && whole > 0 && access.Buffer.Parent == nil {
			size = min(size, Bytes(whole))
		} else if access.Buffer.PerDevice {
			size = guessedObject
		}
	}
	return size
}

// Sizeable reports whether an upload or download spends longer on the link than a launch and a wait take.
func (p *Profile) Sizeable(op *graph.Op) bool {
	return op.HostSide() != nil && p.transferTime(op, graph.Pinned) > p.Calls.LaunchAndWait
}

// maxNamed bounds the names in one clause.
const maxNamed = 3

func quoted(names []string) string {
	list := "`" + strings.Join(names[:min(len(names), maxNamed)], "`, `") + "`"
	if len(names) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	return list
}

// List puts each assumption in a clause.
func (g Guesses) List() []string {
	var list []string
	if len(g.Kernels) > 0 {
		list = append(list, fmt.Sprintf("%v for each run of %s (set it with `--kernel-time`)", g.KernelTime, quoted(g.Kernels)))
	}
	if len(g.Plans) > 0 {
		list = append(list, fmt.Sprintf("%v for each run of %s (set it with `--kernel-time`)", max(guessedPlan, g.KernelTime), quoted(g.Plans)))
	}
	if len(g.Sizes) > 0 {
		list = append(list, fmt.Sprintf("up to %v for each copy of unknown size", guessedSize))
	}
	if g.Memory != graph.UnknownMemory {
		list = append(list, fmt.Sprintf("%v host memory where its kind is unknown", g.Memory))
	}
	if len(g.Loops) > 0 {
		list = append(list, "a number of turns for each loop of unknown length")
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
		if step.demand > 0 && s.Profile.Sizeable(step.Op) {
			sum, count = sum+step.length*Micros(step.demand), count+1
		}
	}
	s.Guesses.KernelTime = guessedKernel
	if count > 0 {
		s.Guesses.KernelTime = max(guessedKernel, sum/count)
	}
	for _, step := range kernels {
		step.length, step.Guessed = s.Guesses.KernelTime, true
		names := &s.Guesses.Kernels
		if op := step.Op; op.Kind == graph.GraphLaunch || op.Library && len(op.Accesses) == 0 {
			step.length, names = max(guessedPlan, step.length), &s.Guesses.Plans
		}
		if !slices.Contains(*names, step.Op.Name) {
			*names = append(*names, step.Op.Name)
		}
	}
}
