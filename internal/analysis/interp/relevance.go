package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (m *Machine) CarriesMemory(args []heap.Value) (carries bool) {
	for _, arg := range args {
		m.Reachable(arg, heap.MostReach-1, func(v heap.Value) {
			switch v := v.(type) {
			case heap.Pointer:
				carries = carries || v.Block.Root().Memory != graph.Pageable || !v.Block.Root().Contained
			case heap.Stream, heap.Event, *heap.Handle, *Closure:
				carries = true
			}
		})
		carries = carries || m.TypeOf(arg).Is(sema.Pointer) || m.TypeOf(arg).Is(sema.Stream)
	}
	return carries
}

func (m *Machine) IsTracked(v heap.Value, depth int) (tracked bool) {
	m.Reachable(v, depth, func(v heap.Value) {
		switch v := v.(type) {
		case heap.Integer:
			info := m.InfoOf(v)
			tracked = tracked || info != nil && info.Object != nil && info.Object.IsExposed()
		case heap.Pointer:
			tracked = tracked || v.Block.IsExposed()
		case heap.Place:
			tracked = tracked || v.Block.IsExposed()
		case heap.Stream, heap.Event, *Closure:
			tracked = true
		}
	})
	return tracked
}

// Which calls are worth following.

// SmallFunction is the number of tokens up to which a function is always followed: accessors and wrappers.
const SmallFunction = 120

// isWorthEnding reports whether a destructor that cannot reach CUDA may still restore a handle or a flag, or stop a timer.
func (m *Machine) isWorthEnding(destructor Callee, object heap.Place) bool {
	const emptyBody = 2
	return len(destructor.Body) > emptyBody && len(destructor.Body) <= SmallFunction &&
		(m.Effort() < LavishSteps || m.IsTracked(object, heap.MostReach-1) || destructor.IsTelling())
}

func (c Callee) IsTelling() bool {
	return slices.ContainsFunc(c.Mentions(), func(id name.ID) bool { return tellingWords[id] })
}

// tellingWords show that a function reads a clock or ends a path.
var tellingWords = name.SetOf("now", "clock", "gettimeofday", "clock_gettime", "omp_get_wtime", "MPI_Wtime", "QueryPerformanceCounter", "exit", "abort")

var Allocators = name.SetOf("malloc", "calloc", "new", "aligned_alloc", "posix_memalign")
