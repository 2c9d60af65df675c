package model

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/kernel"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

func (m *Runtime) LaunchExpr(x *ir.Call) heap.Value {
	s := interp.At(x)
	target, config := m.kernelNamed(x.Func), m.Arguments(x.Launch)
	args := m.Arguments(x.Args)
	if m.Device != nil {
		return m.UnknownOnDevice(0, args, s)
	}
	for i, size := range config[:min(len(config), 3)] {
		if p, ok := size.(heap.Place); ok && !m.IsObject(p) {
			m.Touch(p, graph.Read, interp.At(x.Launch[min(i, len(x.Launch)-1)]))
		}
	}
	for len(config) < 4 {
		config = append(config, nil)
	}
	var in heap.Value = heap.Integer{Written: graph.Omitted}
	if config[3] != nil {
		in = m.streamIn(config[3])
	} else if config[2] != nil && m.streamAmong(config[2:3]) != nil {
		in = heap.Integer{Written: graph.InSharedSlot}
	}
	m.launch(target, config[0], config[1], in, args, "", s)
	return nil
}

// kernelNamed evaluates what stands before <<<. A kernel from a missing header may be defined in another file.
func (m *Runtime) kernelNamed(x ir.Expr) heap.Value {
	if n, ok := x.(*ir.Name); ok && m.LookupValue(n) == nil {
		return &sema.Function{Name: n, Args: m.TemplateArgs(n.Args)}
	}
	return m.Rvalue(x)
}

// launchCall handles cudaLaunchKernel and its kin.
func (m *Runtime) launchCall(c *apiCall) {
	grid, threads, in := c.arg(cudaapi.Grid), c.arg(cudaapi.Block), c.arg(cudaapi.Stream)
	code, table := c.arg(cudaapi.Functor), c.arg(cudaapi.Args)
	config := c.arg(cudaapi.Config)
	if c.node != nil {
		config = c.arg(cudaapi.Params)
	}
	if described, ok := m.ToPointer(config, nil); ok {
		cell := m.Node(heap.Place(described))
		m.AskAbout(cell, heap.AskContents)
		grid, threads = heap.Place{Block: m.FieldOf(cell, kernel.GridDimName)}, heap.Place{Block: m.FieldOf(cell, kernel.BlockDimName)}
	}
	switch {
	case c.node != nil:
		code, table, in = m.member(config, "func"), m.member(config, "kernelParams"), heap.Stream{Stream: c.node}
	case config != nil:
		in = m.streamOfConfig(config)
	case in == nil:
		in = heap.Integer{Written: graph.Omitted}
	}
	var args []heap.Value
	if rest := c.Index(cudaapi.Remaining); rest >= 0 && rest < len(c.args) {
		args = c.args[rest:]
	} else if table, ok := table.(heap.Pointer); ok {
		table.Type = sema.PointerTo(nil)
		m.AskAbout(table.Block, heap.AskContents)
		for i := range int64(heap.MostAccesses) {
			cell := m.ExistingNode(heap.Place(m.Advance(table, linear.Of(i))))
			if cell == nil || cell.Val == nil {
				break
			}
			arg := m.Dereference(m.Narrow(cell.Val, m.Guard), c.Site)
			if p, ok := arg.(heap.Place); ok && p.Type.Is(sema.Void) {
				p.Type = nil
				arg = p
			}
			args = append(args, arg)
		}
	}
	first := len(m.Ops)
	m.launch(code, grid, threads, in, args, c.title, c.Site)
	for _, op := range m.Ops[first:] {
		if op.Kind == graph.Kernel && op.Call == c.Expr {
			op.Row, op.Dependent = c.Call, m.isDependent(c.arg(cudaapi.Config))
		}
	}
}

// streamOfConfig returns the stream in a structure that configures a launch.
func (m *Runtime) streamOfConfig(config heap.Value) (in heap.Value) {
	described, ok := m.ToPointer(config, nil)
	if !ok {
		return m.Unknown()
	}
	cell, written := m.Node(heap.Place(described)), false
	for _, id := range kernel.ConfigStreams {
		if field := cell.Field(id); in == nil || field != nil {
			in, written = m.streamIn(heap.Place{Block: m.FieldOf(cell, id)}), written || field != nil && field.Written
		}
	}
	if heap.IsZero(in) && !written {
		return heap.Integer{Written: graph.Omitted}
	}
	return in
}

// programmaticSerialization is the attribute that lets a kernel start early.
const programmaticSerialization = 6

func (m *Runtime) isDependent(config heap.Value) bool {
	table, ok := m.member(config, "attrs").(heap.Pointer)
	count, _ := heap.ConstantOf(m.member(config, "numAttrs"))
	for i := int64(0); ok && i < min(count, heap.MostAccesses); i++ {
		attribute := m.Advance(table, linear.Of(i))
		allowed := m.member(attribute, "val", "programmaticStreamSerializationAllowed")
		if allowed == nil {
			allowed = m.member(attribute, "value", "programmaticStreamSerializationAllowed") // the driver's name
		}
		if heap.Same(m.member(attribute, "id"), heap.Int(programmaticSerialization)) && allowed != nil && !heap.IsZero(allowed) {
			return true
		}
	}
	return false
}

func (m *Runtime) launch(code, grid, threads, in heap.Value, written []heap.Value, by string, s interp.Site) {
	args := []heap.Value{code, in}
	for _, arg := range written {
		v := m.Load(arg, s)
		if heap.Leaves(v) > 1 && m.IsNumeric(v) && !m.IsFlag(v) {
			v = m.Number(v) // a bound that is a choice would not be seen as one
		}
		args = append(args, v)
	}
	blocks := m.dimensions(grid)
	m.NoteGrid(blocks[:])
	passesStream := m.streamAmong(written) != nil
	m.Split(args, 0, func(args []heap.Value) heap.Value {
		op := &graph.Op{Kind: graph.Kernel, Name: by}
		if m.SetStream(op, args[1]); passesStream && op.Choice == graph.Omitted {
			op.Choice = graph.AsArgument
		}
		m.AskValue(args[0], heap.AskCallee)
		var target interp.Callee
		resolved := false
		if f, ok := args[0].(*sema.Function); ok {
			op.Name = f.Name.Name.String()
			target, resolved = m.pickKernel(f, args[2:])
		}
		k := &heap.DeviceRun{Partial: true}
		if resolved && !m.Learning {
			k = m.RunKernel(target, blocks, m.dimensions(threads), args[2:], s)
		}
		if op.Accesses, op.Partial = m.Finish(k), k.Partial; k.Partial {
			op.Accesses = append(op.Accesses, m.AccessesBySignature(target, k, args[2:])...)
		}
		m.Emit(s, op)
		m.Reached[m.Span(s)] = true
		return nil
	})
}

func (m *Runtime) pickKernel(f *sema.Function, args []heap.Value) (interp.Callee, bool) {
	candidates := sema.Only(m.DefinitionsOf(f, nil), func(c sema.Definition) bool {
		return c.Has(skeleton.Global) || !c.RunsOnHost() || len(f.Candidates) <= 1
	})
	target, ok := m.Pick(candidates, f.Args, args)
	if !ok && target.Instance == nil && len(f.Candidates) == 1 {
		target.Instance = m.Resolver.InstanceOf(f.Candidates[0], nil, nil) // a prototype still says what is const
	}
	return target, ok
}

// dimensions returns the x, y and z of a launch parameter.
func (m *Runtime) dimensions(v heap.Value) (sizes [3]linear.Term) {
	if l, ok := v.(*heap.List); ok {
		v = m.Temporary(&sema.Type{Name: interp.Dim3Name}, l.Items, interp.Site{})
	}
	p, ok := m.Narrow(v, m.Guard).(heap.Place)
	for i, axis := range interp.Axes {
		switch {
		case ok && (m.IsObject(p) || p.Type != nil && p.Type.Name == interp.Dim3Name && m.Node(p).Val == nil):
			sizes[i] = m.Number(heap.Place{Block: m.FieldOf(m.Node(p), axis)}).Term
		case i == 0 || v == nil:
			sizes[i] = m.Number(v).Term
		default:
			sizes[i] = linear.Of(1)
		}
	}
	return sizes
}
