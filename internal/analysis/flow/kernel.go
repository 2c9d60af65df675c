package flow

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// A kernel is summarized by running its body once, on its real arguments, with its thread indexes as ranging symbols.

const (
	mostAccesses    = 64
	mostKernelSteps = 3000   // for one launch
	allKernelSteps  = 40_000 // for one root; later launches are judged by their signatures
)

// kernelRun collects the memory that device code, or a host callback, uses.
type kernelRun struct {
	accesses      []graph.Access
	blocks        []*block // of each access
	builtins      map[name.ID]value
	tests         []indexTest
	lastHostBlock int
	hostGuard     cond.Cond
	steps         int
	partial       bool
	onHost        bool
}

type kernelKey struct {
	decl      *index.Decl
	arguments string
}

// kernelTooLong ends a kernel's run, which keeps the accesses found so far.
type kernelTooLong struct{}

func (k *kernelRun) step() {
	if k.steps++; k.steps > mostKernelSteps {
		panic(kernelTooLong{})
	}
}

func (k *kernelRun) add(a graph.Access, b *block) {
	for i := range k.accesses {
		if old := &k.accesses[i]; old.Buffer == a.Buffer && old.Shape == a.Shape && old.Stride == a.Stride && old.LateStart == a.LateStart && old.Thinned == a.Thinned && old.Start.Equal(a.Start) &&
			old.Size.Known == a.Size.Known && old.Size.Term.Equal(a.Size.Term) && (old.Mode == graph.Maybe) == (a.Mode == graph.Maybe) {
			old.Mode |= a.Mode
			return
		}
	}
	if len(k.accesses) == mostAccesses {
		k.partial = true
		return
	}
	k.accesses, k.blocks = append(k.accesses, a), append(k.blocks, b)
}

// collect runs code whose accesses belong to one queued operation.
func (m *machine) collect(k *kernelRun, run func()) {
	saved := *m
	k.lastHostBlock, m.kernel = m.blocks, k
	// Device code starts afresh, so that its conditions stay light and its summary holds wherever it is launched.
	k.hostGuard, m.guard, m.alive, m.queries = m.guard, cond.True, cond.True, 0
	m.active, m.looping = map[*index.Decl]int{}, 0
	defer func() {
		r := recover()
		m.kernel, m.frame, m.guard, m.alive, m.turn, m.depth = nil, saved.frame, saved.guard, saved.alive, saved.turn, saved.depth
		m.ended = saved.ended
		m.active, m.effects, m.sizeGuards, m.queries = saved.active, saved.effects, saved.sizeGuards, saved.queries
		m.looping, m.weight, m.slots, m.lastLive = saved.looping, saved.weight, saved.slots, saved.lastLive
		m.kernelSteps, m.steps = m.kernelSteps+k.steps, saved.steps
		if k.partial = k.partial || r != nil; r != nil && r != (kernelTooLong{}) {
			panic(r)
		}
	}()
	run()
}

// finish returns the run's accesses as they are now, and makes the host's later ones count.
func (m *machine) finish(k *kernelRun) []graph.Access {
	accesses := slices.Clone(k.accesses)
	for i := range accesses {
		if accesses[i].Mode == graph.Read|graph.Atomic {
			accesses[i].Mode = graph.Atomic // the read only seeds a compare-and-swap
		}
		m.markExposed(k.blocks[i], accesses[i].Mode)
		accesses[i].Memory = m.memoryOf(k.blocks[i], accesses[i].Range)
	}
	return accesses
}

func (m *machine) runKernel(target callee, grid, threads [3]linear.Term, args []value, s site) *kernelRun {
	var key []byte
	for _, size := range slices.Concat(grid[:], threads[:]) {
		key = size.Append(key)
	}
	for _, param := range target.Template {
		key = m.appendIdentity(key, target.bindings.lookup(param.Name))
	}
	for _, arg := range args {
		m.reachable(arg, mostReach-2, func(v value) { key = m.appendIdentity(key, v) })
	}
	if known := m.kernels[kernelKey{target.Decl, string(key)}]; known != nil {
		return known
	}
	k := &kernelRun{}
	m.collect(k, func() {
		k.builtins = map[name.ID]value{
			gridDimName: m.vector(grid, false), blockDimName: m.vector(threads, false), name.Of("warpSize"): constant(32),
			name.Of("blockIdx"): m.vector(grid, true), name.Of("threadIdx"): m.vector(threads, true),
		}
		m.invoke(target, s, args)
	})
	m.kernels[kernelKey{target.Decl, string(key)}] = k
	return k
}

func (m *machine) appendIdentity(key []byte, v value) []byte {
	switch v := v.(type) {
	case integer:
		return v.Append(append(key, 'i'))
	case pointer:
		return v.offset.Append(binary.AppendVarint(append(key, 'p'), int64(v.block.id)))
	case place:
		return append(key, 'o')
	case argument:
		return appendKeys(key, []argument{v})
	case *closure:
		return binary.AppendVarint(append(key, 'c'), int64(v.code.Start))
	}
	return append(key, '?')
}

// vector makes a built-in variable such as blockDim, or with ranges set, one such as threadIdx.
func (m *machine) vector(sizes [3]linear.Term, ranges bool) value {
	b := m.newVariable(0)
	for i, axis := range axes {
		v := integer{Term: sizes[i]}
		if n, ok := v.Value(); ranges && ok && n == 1 {
			v = constant(0)
		} else if ranges {
			v.Term = m.newSymbol(symbolInfo{variation: ranging, limit: graph.SizeOf(sizes[i])}).Term()
		}
		m.fieldOf(b, axis).val = v
	}
	return place{block: b}
}

// accessesBySignature covers the buffers that a kernel's body was not seen to use: const means read, and the rest is unknown.
func (m *machine) accessesBySignature(target callee, k *kernelRun, args []value) []graph.Access {
	var accesses []graph.Access
	for i, arg := range args {
		mode := graph.Maybe
		if target.instance != nil && i < len(target.Signature().Params) {
			if t := target.Signature().Params[i].Type; t.Kind == ir.Pointer && t.Elem.Const {
				mode = graph.Read
			}
		}
		if info := m.infoOf(arg); info != nil && info.origin != nil && m.unnamed[info.origin.label] == info.origin {
			arg, _ = m.toPointer(arg, nil)
		}
		m.reachable(arg, mostReach-1, func(v value) {
			p, ok := v.(pointer)
			if ok && len(accesses) < mostAccesses && (mode == graph.Maybe || !slices.Contains(k.blocks, p.block)) {
				a := m.expose(p, graph.Size{}, mode)
				a.Shape = graph.Scattered
				if !slices.ContainsFunc(args, func(v value) bool { i, ok := v.(integer); return ok && i.counted }) {
					a.Shape = graph.Sparse // no argument can be the offset of a chunk
				}
				accesses = append(accesses, a)
			}
		})
	}
	return accesses
}

// runFunctor returns the accesses of a lambda or function object that a library calls with arguments of its own.
func (m *machine) runFunctor(f value, s site) []graph.Access {
	if m.kernelSteps >= allKernelSteps || m.learning {
		return nil
	}
	k := &kernelRun{}
	m.collect(k, func() {
		for _, count := range m.arities(f) {
			args := make([]value, count)
			for i := range args {
				args[i] = m.unknown()
			}
			m.callValue(f, args, s)
		}
	})
	return m.finish(k)
}

func (m *machine) arities(f value) []int {
	if c, ok := f.(*closure); ok {
		return []int{len(c.code.Params)}
	}
	found, _ := m.sema.member(m.typeOf(f), callName)
	if len(found) == 0 {
		return nil
	}
	return []int{len(found[0].Signature().Params)}
}

func (m *machine) callback(c *apiCall) {
	op := m.inStream(m.newOp(graph.Callback, c), c)
	k := &kernelRun{onHost: true}
	if data := c.arg(cudaapi.Data); data != nil && c.arg(cudaapi.Functor) != nil {
		if p, ok := data.(pointer); ok && p.block.root().memory == graph.Pageable && !slices.Contains(m.signals, p.block.root()) {
			m.signals = append(m.signals, p.block.root())
		}
		args := []value{data}
		if strings.Contains(c.title, "AddCallback") {
			args = []value{m.unknown(), constant(0), data}
		}
		m.collect(k, func() { m.callValue(c.arg(cudaapi.Functor), args, c.site) })
	}
	m.callbacks++
	for _, a := range m.finish(k) {
		// What it does to ordinary host memory is a matter between threads.
		if a.Memory == graph.Pageable || a.Memory == graph.UnknownMemory {
			a.Mode = graph.Maybe
		}
		op.Accesses = append(op.Accesses, a)
	}
	op.Partial = true
	m.emit(c.site, op)
}

// unknownOnDevice handles the intrinsics, and any other call in device code that has no body.
func (m *machine) unknownOnDevice(id name.ID, args []value, s site) value {
	word, mode := id.String(), graph.Maybe
	switch {
	case strings.HasPrefix(word, "atomic"), strings.HasPrefix(word, "gpuAtomic"):
		mode = graph.Atomic
	case strings.HasPrefix(word, "__ld"):
		mode = graph.Read
	case strings.HasPrefix(word, "__st"):
		mode = graph.Write
	}
	for i, arg := range args {
		m.each(m.load(arg, s), func(v value) value {
			if p, ok := v.(pointer); ok && i == 0 && mode != graph.Maybe {
				m.touch(place(p), mode, s)
			} else if ok && m.guard != cond.False {
				m.use(p, graph.Size{}, graph.Maybe, s, "")
			}
			m.forgetTarget(v)
			return nil
		})
	}
	return m.unknown()
}
