// Package kernel finds the memory that device code uses. It runs a kernel's body once, on its real arguments,
// with its thread indexes as ranging symbols.
package kernel

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

type kernelKey struct {
	decl      *index.Decl
	arguments string
}

// Runner runs device code for one root.
type Runner struct {
	*interp.Machine
	kernels map[kernelKey]*heap.DeviceRun
}

func New(m *interp.Machine) *Runner {
	return &Runner{Machine: m, kernels: map[kernelKey]*heap.DeviceRun{}}
}

// Finish returns the run's accesses as they are now, and makes the host's later ones count.
func (m *Runner) Finish(k *heap.DeviceRun) []graph.Access {
	accesses := slices.Clone(k.Accesses)
	for i := range accesses {
		if accesses[i].Mode == graph.Read|graph.Atomic {
			accesses[i].Mode = graph.Atomic // the read only seeds a compare-and-swap
		}
		m.MarkExposed(k.Blocks[i], accesses[i].Mode)
		accesses[i].Memory = m.MemoryOf(k.Blocks[i], accesses[i].Range)
	}
	return accesses
}

func (m *Runner) RunKernel(target interp.Callee, grid, threads [3]linear.Term, args []heap.Value, s interp.Site) *heap.DeviceRun {
	var key []byte
	for _, size := range slices.Concat(grid[:], threads[:]) {
		key = size.Append(key)
	}
	for _, param := range target.Template {
		key = m.appendIdentity(key, target.Bindings.Lookup(param.Name))
	}
	for _, arg := range args {
		m.Reachable(arg, heap.MostReach-2, func(v heap.Value) { key = m.appendIdentity(key, v) })
	}
	if known := m.kernels[kernelKey{target.Decl, string(key)}]; known != nil {
		return known
	}
	k := &heap.DeviceRun{}
	m.RunApart(k, func() {
		k.Builtins = map[name.ID]heap.Value{
			GridDimName: m.vector(grid, false), BlockDimName: m.vector(threads, false), name.Of("warpSize"): heap.Int(32),
			name.Of("blockIdx"): m.vector(grid, true), name.Of("threadIdx"): m.vector(threads, true),
		}
		m.Invoke(target, s, args)
	})
	m.kernels[kernelKey{target.Decl, string(key)}] = k
	return k
}

func (m *Runner) appendIdentity(key []byte, v heap.Value) []byte {
	switch v := v.(type) {
	case heap.Integer:
		return v.Append(append(key, 'i'))
	case heap.Pointer:
		return v.Offset.Append(binary.AppendVarint(append(key, 'p'), int64(v.Block.ID)))
	case heap.Place:
		return append(key, 'o')
	case sema.Arg:
		return sema.AppendKeys(key, []sema.Arg{v})
	case *interp.Closure:
		return binary.AppendVarint(append(key, 'c'), int64(v.Code.Start))
	}
	return append(key, '?')
}

// vector makes a built-in variable such as blockDim, or with ranges set, one such as threadIdx.
func (m *Runner) vector(sizes [3]linear.Term, ranges bool) heap.Value {
	b := m.NewVariable(0)
	for i, axis := range interp.Axes {
		v := heap.Integer{Term: sizes[i]}
		if n, ok := v.Value(); ranges && ok && n == 1 {
			v = heap.Int(0)
		} else if ranges {
			v.Term = m.NewRanging(graph.SizeOf(sizes[i]))
		}
		m.FieldOf(b, axis).Val = v
	}
	return heap.Place{Block: b}
}

// AccessesBySignature covers the buffers that a kernel's body was not seen to use: const means read, and the rest is unknown.
func (m *Runner) AccessesBySignature(target interp.Callee, k *heap.DeviceRun, args []heap.Value) []graph.Access {
	var accesses []graph.Access
	for i, arg := range args {
		mode := graph.Maybe
		if target.Instance != nil && i < len(target.Signature().Params) {
			if t := target.Signature().Params[i].Type; t.Kind == ir.Pointer && t.Elem.Const {
				mode = graph.Read
			}
		}
		if info := m.InfoOf(arg); info != nil && info.Origin != nil && m.Unnamed[info.Origin.Label] == info.Origin {
			arg, _ = m.ToPointer(arg, nil)
		}
		m.Reachable(arg, heap.MostReach-1, func(v heap.Value) {
			p, ok := v.(heap.Pointer)
			if ok && len(accesses) < heap.MostAccesses && (mode == graph.Maybe || !slices.Contains(k.Blocks, p.Block)) {
				a := m.Expose(p, graph.Size{}, mode)
				a.Shape = graph.Scattered
				if !slices.ContainsFunc(args, func(v heap.Value) bool { i, ok := v.(heap.Integer); return ok && i.Counted }) {
					a.Shape = graph.Sparse // no argument can be the offset of a chunk
				}
				accesses = append(accesses, a)
			}
		})
	}
	return accesses
}

// RunFunctor returns the accesses of a lambda or function object that a library calls with arguments of its own.
// first, unless it is nil, makes the first of them.
func (m *Runner) RunFunctor(f heap.Value, first func() heap.Value, s interp.Site) []graph.Access {
	if m.Learning {
		return nil
	}
	k := &heap.DeviceRun{}
	m.RunApart(k, func() {
		for _, count := range m.arities(f) {
			args := make([]heap.Value, count)
			for i := range args {
				args[i] = m.Unknown()
			}
			if first != nil && count > 0 {
				args[0] = first()
			}
			m.CallValue(f, args, s)
		}
	})
	return m.Finish(k)
}

func (m *Runner) arities(f heap.Value) []int {
	if c, ok := f.(*interp.Closure); ok {
		return []int{len(c.Code.Params)}
	}
	found, _ := m.Resolver.Member(m.TypeOf(f), heap.CallName)
	if len(found) == 0 {
		return nil
	}
	return []int{len(found[0].Signature().Params)}
}

// UnknownOnDevice handles the intrinsics, and any other call in device code that has no body.
func (m *Runner) UnknownOnDevice(id name.ID, args []heap.Value, s interp.Site) heap.Value {
	if m.sample(id, args, s) {
		return m.Unknown()
	}
	word, mode := id.String(), graph.Maybe
	switch {
	case strings.HasPrefix(word, "atomic"), strings.HasPrefix(word, "gpuAtomic"):
		mode = graph.Atomic
	case strings.HasPrefix(word, "__ld"):
		mode = graph.Read
	case strings.HasPrefix(word, "__st"):
		mode = graph.Write
	case len(args) == 0 && !strings.HasPrefix(word, "__"):
		m.Device.Waited = true // it may be another's wrapper of the wait in a dependent launch
	}
	for i, arg := range args {
		m.Each(m.Load(arg, s), func(v heap.Value) heap.Value {
			if p, ok := v.(heap.Pointer); ok && i == 0 && mode != graph.Maybe {
				m.Touch(heap.Place(p), mode, s)
			} else if ok && m.Guard != cond.False {
				m.Use(p, graph.Size{}, graph.Maybe, s, "")
			}
			m.ForgetTarget(v)
			return nil
		})
	}
	return m.Unknown()
}

var (
	GridDimName, BlockDimName = name.Of("gridDim"), name.Of("blockDim")
	ConfigStreams             = []name.ID{name.Of("stream"), name.Of("hStream")}
)
