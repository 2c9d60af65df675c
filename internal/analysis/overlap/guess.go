package overlap

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// What stands in for figures that the source does not give.
const (
	guessedSize          = 4 * MB
	guessedType          = 8 * Bytes(1)  // an element whose type is not known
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
	Judged     bool          // each of those has ManyTurns, rather than the few that were followed
	Samples    []graph.Sample
	Devices    int  // how many are used, if that is more than one and rests on a loop of unknown length
	Branch     bool // some work was left out, in the other arm of a branch
}

// LikelySize returns the size of a copy or set, or what stands in for it. It is no more than its buffers hold.
func LikelySize(op *graph.Op) Bytes {
	if size, known := SizeOf(op); known {
		return size
	}
	size := guessedSize
	if op.Single {
		size = guessedObject
	} else if op.Scale != nil && op.Scale.Fixed {
		size = Bytes(op.Bytes.Term.Const)
		for _, part := range op.Bytes.Term.Parts {
			size += Bytes(part.Times) * guessedType
		}
		size = max(size, guessedObject)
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
	list = append(list, g.sizes()...)
	if g.Memory != graph.UnknownMemory {
		list = append(list, fmt.Sprintf("%v host memory where its kind is unknown", g.Memory))
	}
	list = append(list, g.counts()...)
	if g.Branch {
		list = append(list, "the first arm with device work at each undecided branch (decide it with `--assume` or `-D`)")
	}
	return list
}

// setWith names the flags that replace an assumption about some variables.
func setWith(inputs []string) string {
	if len(inputs) == 0 {
		return ""
	}
	flags := make([]string, min(len(inputs), maxNamed))
	for i := range flags {
		flags[i] = "--assume " + inputs[i] + "=N"
	}
	return " (set it with `" + strings.Join(flags, " ") + "`)"
}

func addNew(list []string, more ...string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// sizes has a clause for each size that stands in for others, the largest first.
func (g Guesses) sizes() (list []string) {
	inputs := map[Bytes][]string{}
	for _, op := range g.Sizes {
		names := inputs[LikelySize(op)]
		if op.Scale != nil {
			names = addNew(names, op.Scale.Inputs...)
		}
		inputs[LikelySize(op)] = names
	}
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(inputs))) {
		list = append(list, fmt.Sprintf("%v for a copy of unknown size%s", size, setWith(inputs[size])))
	}
	return list
}

// counts has the clauses on turns, devices and the other counts that a run gave small values.
func (g Guesses) counts() (list []string) {
	var bounds []string
	for _, loop := range g.Loops {
		if bounds = addNew(bounds, loop.Inputs...); !g.Judged {
			turns := loop.Turns[len(loop.Turns)-1].Number + 1
			list = addNew(list, fmt.Sprintf("%d turns of the loop on line %d%s", turns, loop.Site.Line(), setWith(loop.Inputs)))
		}
	}
	if g.Judged && len(g.Loops) > 0 {
		return []string{fmt.Sprintf("%d turns of a loop of unknown length%s", ManyTurns, setWith(bounds))}
	}
	if g.Devices > 0 {
		list = append(list, fmt.Sprintf("%d devices, one for each turn of a loop of unknown length", g.Devices))
	}
	for _, sample := range g.Samples {
		if len(sample.Inputs) > 0 && len(addNew(slices.Clone(bounds), sample.Inputs...)) > len(bounds) {
			list = addNew(list, fmt.Sprintf("%d for a count that comes from %s%s", sample.Value, quoted(sample.Inputs), setWith(sample.Inputs)))
		}
	}
	return list
}

// guessCounts notes what the run assumed to get the operations at all.
func (s *Schedule) guessCounts(g *graph.Graph, v Variant) {
	if s.Guesses.Judged = v.Judging; v.Judging {
		return
	}
	s.Guesses.Samples = g.Samples
	devices := map[int]bool{}
	for _, step := range s.Steps {
		if step.IsWork() {
			devices[step.Device] = true
		}
	}
	changesDevice := func(loop *graph.Loop) bool {
		first, end := loop.Span()
		return len(loop.Turns) > 1 && slices.ContainsFunc(g.Ops[first:end], func(op *graph.Op) bool { return op.Device != g.Ops[first].Device && !op.Assumed })
	}
	if len(devices) > 1 && slices.ContainsFunc(s.Guesses.Loops, changesDevice) {
		s.Guesses.Devices = len(devices)
	}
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
