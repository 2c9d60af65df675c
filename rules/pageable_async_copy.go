package rules

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "pageable-async-copy",
	Group:   Pageable,
	Level:   finding.Warning,
	Summary: "An asynchronous copy uses pageable host memory",
	What: "An asynchronous copy reads or writes memory from `malloc`, `new`, the stack, a static or a standard " +
		"container. Even a download of four bytes counts, if it keeps the host from queueing other work." + judgedLevel +
		" An array that a function copies in the stream of its own kernel is at least a note.",
	Why: "The runtime stages pageable memory through a pinned buffer of its own. The copy is several times " +
		"slower and holds the host, so the overlap that the call asks for does not happen.",
	Remedy: "Allocate the buffer once with `cudaMallocHost`, or pin it with `cudaHostRegister`. The copy then " +
		"really is asynchronous: wait before touching the buffer again.",
	Quiet: coldCode + " The kind of memory is unknown, as for a parameter that no caller in the project supplies. It is " +
		"only a note if nothing shows that the size is bulk, or the buffer lives for one turn, since pinning costs more than one copy gains.",
	Bad: `#include <cstdlib>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void process(float *device, cudaStream_t stream) {
  const size_t bytes = 16 << 20;
  float *input = (float *)malloc(bytes);
  for (size_t i = 0; i < bytes / sizeof(float); i++) input[i] = 1.0f;
  cudaMemcpyAsync(device, input, bytes, cudaMemcpyHostToDevice, stream);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
  free(input);
}
`,
	Good: `#include <cstdlib>

__global__ void scale(float *data) { data[threadIdx.x] *= 2.0f; }

void process(float *device, cudaStream_t stream) {
  const size_t bytes = 16 << 20;
  float *input;
  cudaMallocHost(&input, bytes);
  for (size_t i = 0; i < bytes / sizeof(float); i++) input[i] = 1.0f;
  cudaMemcpyAsync(device, input, bytes, cudaMemcpyHostToDevice, stream);
  scale<<<1, 256, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
  cudaFreeHost(input);
}
`,
	check: checkPageableAsyncCopy,
})

// smallCopyBytes is the size under which staging costs no more than the call itself.
const smallCopyBytes = 1024

func checkPageableAsyncCopy(p *Pass) {
	relied := map[*graph.Op]bool{} // relies-on-pageable has these
	for _, c := range p.Conflicts() {
		relied[c.Accident] = true
	}
	for _, s := range p.stallsLedBy(stall.Pageable) {
		if op := s.Causes[0].Calls[0]; !op.Blocking && !relied[op] {
			r := p.reportStall(s, p.pageableFinding(op))
			if r.Key.Site = functionOf(op); r.Level == finding.Warning {
				p.outcome.Vetoes[Key{"serialized-copy", r.At.Span}] = true // what another caller makes of the same copy
			}
		}
	}
	launches := map[launchIn]bool{}
	for _, op := range p.Ops {
		if _, frame := op.UserSite(); op.Kind == graph.Kernel && !op.Library {
			launches[launchIn{frame, op.Stream}] = true
		}
	}
	byFunction := map[source.Span]int{}
	for _, op := range p.Ops {
		if overlap.HostMemory(op) != graph.Pageable || op.Blocking || relied[op] {
			continue
		}
		_, frame := op.UserSite()
		if i, seen := byFunction[functionOf(op)]; seen {
			p.outcome.Reports[i].alike = append(p.outcome.Reports[i].alike, op)
			p.alsoAt(i, place(op, op.HostSide().Buffer.String()+" is pageable too"))
		} else if launches[launchIn{frame, op.Stream}] && p.copiesArray(op, frame) && !p.heat().InTest(frame) {
			f := p.pageableFinding(op)
			f.Level = finding.Note
			f.Remedy = p.remedyFor(nil, stall.Cause{Kind: stall.Pageable, Calls: []*graph.Op{op}}) + f.Remedy
			r := p.report(op, nil, f)
			r.Key.Site, r.alike, byFunction[functionOf(op)] = functionOf(op), []*graph.Op{op}, len(p.outcome.Reports)-1
		}
	}
}

// launchIn says that a function queues a kernel in a stream.
type launchIn struct {
	frame  *graph.Frame
	stream *graph.Stream
}

func functionOf(op *graph.Op) source.Span {
	_, frame := op.UserSite()
	return frame.Code.In(frame.Code.File)
}

// copiesArray reports whether a copy moves an array in a stream that was chosen for it, or is known to be large.
func (p *Pass) copiesArray(op *graph.Op, frame *graph.Frame) bool {
	if size, known := overlap.SizeOf(op); op.Stream.IsDefault() {
		return known && size >= p.model.Device().StagingBytes
	}
	return overlap.LikelySize(op) >= smallCopyBytes && stall.IsBulk(op, p.Ops[frame.First:frame.End])
}

// pageableFinding words a finding. Its remedy is what must be done besides the pinning.
func (p *Pass) pageableFinding(op *graph.Op) finding.Finding {
	buffer := op.HostSide().Buffer
	f := finding.Finding{
		Message: describe(op) + " uses pageable memory " + buffer.String() + ", so it holds the host and cannot overlap",
		At:      finding.Place{Label: "staged through the driver's own buffer"},
	}
	if p.isRewrittenAtOnce(op) {
		f.Remedy = "; then also wait for this copy before the host writes that memory again"
	}
	if buffer.Made.Valid() {
		f.Related = []finding.Place{{Span: buffer.Made, Label: "allocated here"}}
	}
	return f
}

// isRewrittenAtOnce reports whether the host changes an upload's source before any wait, which only staging makes safe.
func (p *Pass) isRewrittenAtOnce(copied *graph.Op) bool {
	end := len(p.Ops)
	if wait := p.FirstWait(copied, nil); wait != nil {
		end = wait.Index
	}
	changes := func(a graph.Access) bool { return a.Mode.Changes() && a.MayDepend(copied.HostSide()) }
	return copied.Direction == graph.HostToDevice && slices.ContainsFunc(between(p.uses()[copied.HostSide().Buffer.Root()], copied.Index, end), func(op *graph.Op) bool {
		return !op.Queued() && slices.ContainsFunc(op.Accesses, changes) && p.Conds.Compatible(op.When, copied.When)
	})
}
