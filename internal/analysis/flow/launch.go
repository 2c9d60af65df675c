package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// A kernel is summarized by running its body once, on its real arguments, with its thread indexes as ranging symbols.

func (m *machine) launchExpr(x *ir.Call) value {
	s := at(x)
	kernel, config := m.kernelNamed(x.Func), m.arguments(x.Launch)
	args := m.arguments(x.Args)
	if m.kernel != nil {
		return m.unknownOnDevice(0, args, s)
	}
	for i, size := range config[:min(len(config), 3)] {
		if p, ok := size.(place); ok && !m.isObject(p) {
			m.touch(p, graph.Read, at(x.Launch[min(i, len(x.Launch)-1)]))
		}
	}
	for len(config) < 4 {
		config = append(config, nil)
	}
	var in value = integer{written: graph.Omitted}
	if config[3] != nil {
		in = m.streamIn(config[3])
	} else if config[2] != nil && m.streamAmong(config[2:3]) != nil {
		in = integer{written: graph.InSharedSlot}
	}
	m.launch(kernel, config[0], config[1], in, args, "", s)
	return nil
}

// kernelNamed evaluates what stands before <<<. A kernel from a missing header may be defined in another file.
func (m *machine) kernelNamed(x ir.Expr) value {
	if n, ok := x.(*ir.Name); ok && m.lookupValue(n) == nil {
		return &function{name: n, args: m.templateArgs(n.Args)}
	}
	return m.rvalue(x)
}

var (
	gridDimName, blockDimName = name.Of("gridDim"), name.Of("blockDim")
	configStreams             = []name.ID{name.Of("stream"), name.Of("hStream")}
)

// launchCall handles cudaLaunchKernel and its kin.
func (m *machine) launchCall(c *apiCall) {
	grid, threads, in := c.arg(cudaapi.Grid), c.arg(cudaapi.Block), c.arg(cudaapi.Stream)
	if config, ok := m.toPointer(c.arg(cudaapi.Config), nil); ok {
		cell := m.node(place(config))
		grid, threads, in = place{block: m.fieldOf(cell, gridDimName)}, place{block: m.fieldOf(cell, blockDimName)}, nil
		for _, id := range configStreams {
			if in == nil || cell.fields[id] != nil {
				in = m.streamIn(place{block: m.fieldOf(cell, id)})
			}
		}
		if isZero(in) && !slices.ContainsFunc(configStreams, func(id name.ID) bool { return cell.fields[id] != nil && cell.fields[id].written }) {
			in = integer{written: graph.Omitted}
		}
	} else if in == nil {
		in = integer{written: graph.Omitted}
	}
	var args []value
	if rest := c.Index(cudaapi.Remaining); rest >= 0 && rest < len(c.args) {
		args = c.args[rest:]
	} else if table, ok := c.arg(cudaapi.Args).(pointer); ok {
		table.typ = pointerTo(nil)
		for i := range int64(mostAccesses) {
			cell := m.existingNode(place(m.advance(table, linear.Of(i))))
			if cell == nil || cell.val == nil {
				break
			}
			arg := m.dereference(m.narrow(cell.val, m.guard), c.site)
			if p, ok := arg.(place); ok && p.typ.is(voidKind) {
				p.typ = nil
				arg = p
			}
			args = append(args, arg)
		}
	}
	m.launch(c.arg(cudaapi.Functor), grid, threads, in, args, c.title, c.site)
}

func (m *machine) launch(kernel, grid, threads, in value, written []value, by string, s site) {
	args := []value{kernel, in}
	for _, arg := range written {
		v := m.load(arg, s)
		if leaves(v) > 1 && m.isNumeric(v) && !m.isFlag(v) {
			v = m.number(v) // a bound that is a choice would not be seen as one
		}
		args = append(args, v)
	}
	passesStream := m.streamAmong(written) != nil
	m.split(args, 0, func(args []value) value {
		op := &graph.Op{Kind: graph.Kernel, Name: by}
		if m.setStream(op, args[1]); passesStream && op.Choice == graph.Omitted {
			op.Choice = graph.AsArgument
		}
		var target callee
		resolved := false
		if f, ok := args[0].(*function); ok {
			op.Name = f.name.Name.String()
			target, resolved = m.pickKernel(f, args[2:])
		}
		k := &kernelRun{partial: true}
		if resolved && m.worthRunning(op.Stream, args[2:]) {
			k = m.runKernel(target, m.dimensions(grid), m.dimensions(threads), args[2:], s)
		}
		if op.Accesses, op.Partial = m.finish(k), k.partial; k.partial {
			op.Accesses = append(op.Accesses, m.accessesBySignature(target, k, args[2:])...)
		}
		m.emit(s, op)
		m.Reached[m.span(s)] = true
		return nil
	})
}

// worthRunning spares a large root the kernels that cannot race: those in its only stream that see only device memory.
func (m *machine) worthRunning(in *graph.Stream, args []value) bool {
	if m.kernelSteps >= allKernelSteps || m.learning {
		return false
	}
	m.manyStreams = m.manyStreams || m.firstStream != nil && m.firstStream != in || len(m.created) > 1 || len(m.created) == 1 && m.created[0] != in
	m.firstStream = in
	hostVisible := false
	for _, arg := range args {
		m.reachable(arg, mostReach-1, func(v value) {
			p, ok := v.(pointer)
			hostVisible = hostVisible || ok && (p.block.root().memory == graph.Pinned || p.block.root().memory == graph.Managed || len(p.block.registered) > 0)
		})
	}
	return m.kernelSteps < mostKernelSteps || m.manyStreams && m.kernelSteps < allKernelSteps/2 || hostVisible
}

func (m *machine) pickKernel(f *function, args []value) (callee, bool) {
	candidates := only(m.definitionsOf(f, nil), func(c definition) bool { return c.Has(skeleton.Global) || !c.RunsOnHost() || len(f.candidates) <= 1 })
	target, ok := m.pick(candidates, f.args, args)
	if !ok && target.instance == nil && len(f.candidates) == 1 {
		target.instance = m.sema.instanceOf(f.candidates[0], nil, nil) // a prototype still says what is const
	}
	return target, ok
}

// dimensions returns the x, y and z of a launch parameter.
func (m *machine) dimensions(v value) (sizes [3]linear.Term) {
	if l, ok := v.(*list); ok {
		v = m.temporary(&typ{name: dim3Name}, l.items, site{})
	}
	p, ok := m.narrow(v, m.guard).(place)
	for i, axis := range axes {
		switch {
		case ok && (m.isObject(p) || p.typ != nil && p.typ.name == dim3Name && m.node(p).val == nil):
			sizes[i] = m.number(place{block: m.fieldOf(m.node(p), axis)}).Term
		case i == 0 || v == nil:
			sizes[i] = m.number(v).Term
		default:
			sizes[i] = linear.Of(1)
		}
	}
	return sizes
}
