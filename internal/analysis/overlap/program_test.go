package overlap

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// program writes the operations of a chunked pipeline by hand, so that these tests need no front end.
type program struct {
	ops             []*graph.Op
	chunk           Bytes
	source, target  graph.Memory
	in, out, device graph.Buffer
	legacy          *graph.Stream
	streams         []*graph.Stream
	turn            *graph.Turn
	when            cond.Cond
	conds           *cond.Space
}

func newProgram(streams int, chunk Bytes) *program {
	p := &program{chunk: chunk, source: graph.Pinned, target: graph.Pinned, legacy: &graph.Stream{Kind: graph.Legacy}, conds: cond.NewSpace()}
	for range streams {
		p.streams = append(p.streams, &graph.Stream{Kind: graph.Blocking, Fresh: true})
	}
	return p
}

func (p *program) add(op graph.Op) *graph.Op {
	op.Turn, op.When = p.turn, p.when
	p.ops = append(p.ops, &op)
	return &op
}

func (p *program) stream(i int) *graph.Stream { return p.streams[i%len(p.streams)] }

func (p *program) size() graph.Size { return graph.SizeOf(linear.Of(int64(p.chunk))) }

func (p *program) slice(b *graph.Buffer, i int, mode graph.Mode, memory graph.Memory) graph.Access {
	return graph.Access{Buffer: b, Range: graph.Range{Start: linear.Of(int64(i) * int64(p.chunk)), Size: p.size()}, Mode: mode, Memory: memory}
}

func (p *program) upload(i int, s *graph.Stream) *graph.Op {
	return p.add(graph.Op{Kind: graph.Copy, Direction: graph.HostToDevice, Stream: s, Bytes: p.size(), Accesses: []graph.Access{
		p.slice(&p.device, i, graph.Write, graph.DeviceMemory), p.slice(&p.in, i, graph.Read, p.source),
	}})
}

func (p *program) download(i int, s *graph.Stream) *graph.Op {
	return p.add(graph.Op{Kind: graph.Copy, Direction: graph.DeviceToHost, Stream: s, Bytes: p.size(), Accesses: []graph.Access{
		p.slice(&p.out, i, graph.Write, p.target), p.slice(&p.device, i, graph.Read, graph.DeviceMemory),
	}})
}

func (p *program) kernel(i int, s *graph.Stream) *graph.Op {
	return p.add(graph.Op{Kind: graph.Kernel, Name: "work", Stream: s, Accesses: []graph.Access{
		p.slice(&p.device, i, graph.Read|graph.Write, graph.DeviceMemory),
	}})
}

func (p *program) handOver(from, to *graph.Stream) {
	event := &graph.Event{Fresh: true}
	p.add(graph.Op{Kind: graph.Record, Stream: from, Event: event})
	p.add(graph.Op{Kind: graph.StreamWait, Stream: to, Event: event})
}

// loop follows the given turns of a loop, or all of them if none are given.
func (p *program) loop(trips int, body func(i int), followed ...int) {
	if followed == nil {
		for i := range trips {
			followed = append(followed, i)
		}
	}
	loop := &graph.Loop{Trips: int64(trips), Outer: p.turn}
	for _, i := range followed {
		turn := &graph.Turn{Loop: loop, Number: int64(i), First: len(p.ops)}
		p.turn, loop.Turns = turn, append(loop.Turns, turn)
		body(i)
		turn.End = len(p.ops)
	}
	p.turn = loop.Outer
}

func (p *program) graph() *graph.Graph {
	p.add(graph.Op{Kind: graph.DeviceSync})
	return graph.Build(&graph.Frame{}, true, p.ops, p.conds)
}

// turnShapes holds one turn of each pipeline that is a single loop.
var turnShapes = map[string]func(p *program, i int){
	"depth-first": func(p *program, i int) {
		p.upload(i, p.stream(i))
		p.kernel(i, p.stream(i))
		p.download(i, p.stream(i))
	},
	"stream-sync": func(p *program, i int) {
		p.upload(i, p.stream(i))
		p.kernel(i, p.stream(i))
		p.download(i, p.stream(i))
		p.add(graph.Op{Kind: graph.StreamSync, Stream: p.stream(i)})
	},
	"default-kernel": func(p *program, i int) {
		p.upload(i, p.stream(i))
		p.kernel(i, p.legacy)
		p.download(i, p.stream(i))
	},
	"blocking": func(p *program, i int) {
		p.upload(i, p.legacy).Blocking = true
		p.kernel(i, p.stream(i))
		p.download(i, p.legacy).Blocking = true
	},
	"stages": func(p *program, i int) {
		p.upload(i, p.streams[0])
		p.handOver(p.streams[0], p.streams[1])
		p.kernel(i, p.streams[1])
		p.handOver(p.streams[1], p.streams[2])
		p.download(i, p.streams[2])
	},
	"upload-only": func(p *program, i int) {
		p.upload(i, p.stream(i))
		p.kernel(i, p.stream(i))
	},
	"device-sync": func(p *program, i int) {
		p.upload(i, p.stream(i))
		p.kernel(i, p.stream(i))
		p.add(graph.Op{Kind: graph.DeviceSync})
		p.download(i, p.stream(i))
	},
}

func (p *program) pipeline(shape string, chunks int, followed ...int) *graph.Graph {
	if shape == "stages" {
		p.streams = newProgram(3, 0).streams
	}
	if shape == "breadth-first" {
		for _, stage := range []func(int, *graph.Stream) *graph.Op{p.upload, p.kernel, p.download} {
			p.loop(chunks, func(i int) { stage(i, p.stream(i)) }, followed...)
		}
	} else {
		p.loop(chunks, func(i int) { turnShapes[shape](p, i) }, followed...)
	}
	return p.graph()
}
