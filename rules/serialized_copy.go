package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "serialized-copy",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "A copy takes turns with work that it shares no data with",
	What: "An upload or download waits for, or holds up, a kernel or an opposite copy that it shares no data " +
		"with. It is a warning in a loop that moves different data in each turn, and between streams. It is a " +
		"note in other code, and for an upload, kernel, download chain that chunking would overlap.",
	Why: "Uploads, kernels and downloads have an engine each. While they take turns, two of the three are idle.",
	Remedy: "Copy with `cudaMemcpyAsync`, from and to pinned memory, and give independent data its own stream. Cut " +
		"a single chain into chunks that take turns over two or three streams.",
	Quiet: "The copy is known to be under 1 MB, or is one-time set-up. Work in another stream can already overlap " +
		"it. A timing, or code that was not followed, lies between the two. A `sync-in-loop` or a " +
		"`default-stream-barrier` is the cause. A pageable copy of unknown size is only a note if no kernel is " +
		"free to overlap it, or if each turn waits for its stream or frees memory.",
	Bad: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);

  for (int i = 0; i < chunks; i++) {
    cudaMemcpy(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice);
    scale<<<count / 256, 256>>>(device + i * count);
    cudaMemcpy(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost);
  }
}
`,
	Good: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]);

  for (int i = 0; i < chunks; i++) {
    cudaMemcpyAsync(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice, streams[i % 2]);
    scale<<<count / 256, 256, 0, streams[i % 2]>>>(device + i * count);
    cudaMemcpyAsync(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost, streams[i % 2]);
  }
  cudaDeviceSynchronize();
}
`,
	check: checkSerializedCopy,
})

// serialization is the search for serialized copies in one graph.
type serialization struct {
	*Pass
	work      []*graph.Op
	computes  bool
	explained map[*graph.Loop]bool // loops whose lost overlap has a finding
	done      map[source.Span]bool // copies that have one
}

func checkSerializedCopy(p *Pass) {
	s := serialization{Pass: p, work: workOf(p.Graph), explained: map[*graph.Loop]bool{}, done: map[source.Span]bool{}}
	s.computes = slices.ContainsFunc(p.Ops, func(op *graph.Op) bool {
		return op.Kind == graph.Kernel || op.Kind == graph.GraphLaunch || op.Kind == graph.Unknown
	})
	var serial []int
	for i, op := range s.work {
		if op.HostSide() == nil || !worthOverlapping(op) {
			continue
		}
		if s.overlapped(i) {
			p.veto(op)
		} else {
			serial = append(serial, i)
		}
	}
	if len(serial) == 0 {
		return
	}
	s.leaveToSpecificRules()
	for _, look := range []func(int){s.acrossTurns, s.betweenStreams, s.chain, s.inOneStream} {
		for _, i := range serial {
			if op := s.work[i]; !s.done[userSite(op)] && (op.Turn == nil || !s.explained[op.Turn.Loop]) {
				look(i)
			}
		}
	}
}

func (s *serialization) leaveToSpecificRules() {
	for _, wait := range s.waitsInEachTurn() {
		if _, stalled := s.stalledBy(wait); stalled != nil {
			s.explained[wait.loop] = true
		}
	}
	for _, b := range s.barriers() {
		s.explained[commonLoop(b.earlier, b.later)] = true
		s.settle(b.op, b.earlier, b.later)
	}
}

func (s *serialization) settle(ops ...*graph.Op) {
	for _, op := range ops {
		s.done[userSite(op)] = true
	}
}

// overlapped reports whether nearby work may run during the copy, or would if its memory were pinned.
func (s *serialization) overlapped(i int) bool {
	op := s.work[i]
	unsure := func(_ *graph.Op, why graph.Reason) bool {
		return why == graph.Assumption || why == graph.PageableDownload
	}
	before, after := neighbours(s.Graph, s.work, i)
	return slices.ContainsFunc(before, func(a *graph.Op) bool { return couldOverlap(a, op) && !s.Ordered(a, op, unsure) }) ||
		slices.ContainsFunc(after, func(b *graph.Op) bool { return couldOverlap(op, b) && !s.Ordered(op, b, unsure) })
}

// partner returns the nearest accepted work that the copy could overlap, and shares no data with.
func (s *serialization) partner(i int, accept func(*graph.Op) bool) *graph.Op {
	op := s.work[i]
	if s.computes && !accountedFor(s.Graph, op) {
		return nil
	}
	before, after := neighbours(s.Graph, s.work, i)
	for _, a := range before {
		if couldOverlap(a, op) && accept(a) && s.Independent(a, op) {
			return a
		}
	}
	for _, b := range after {
		if couldOverlap(op, b) && accept(b) && s.Independent(op, b) {
			return b
		}
	}
	return nil
}

// acrossTurns finds a copy of each turn's own data, which could overlap the work of another turn.
func (s *serialization) acrossTurns(i int) {
	op := s.work[i]
	if op.Turn == nil || !runsAtLeast(op.Turn.Loop, 3) {
		return
	}
	loop := op.Turn.Loop
	if op.Turn.Number == 0 && len(loop.Turns) > 2 {
		return // the second turn shows more plainly what a copy waits for
	}
	before, after := neighbours(s.Graph, s.work, i)
	inLoop := slices.DeleteFunc(append(before, after...), func(o *graph.Op) bool { return o.TurnOf(loop) == nil })
	movesOn := slices.ContainsFunc(inLoop, func(twin *graph.Op) bool {
		return userSite(twin) == userSite(op) && twin.Turn != op.Turn && twin.HostSide() != nil &&
			twin.HostSide().Overlap(op.HostSide()) == graph.Disjoint && !madeIn(loop, twin.HostSide().Buffer, op.HostSide().Buffer)
	})
	if !movesOn {
		return
	}
	inOtherTurn := func(o *graph.Op) bool { return o.TurnOf(loop) != nil && o.TurnOf(loop) != op.Turn }
	other := cmp.Or(s.partner(i, func(o *graph.Op) bool { return o.Kind == graph.Kernel && inOtherTurn(o) }), s.partner(i, inOtherTurn))
	if other == nil {
		return
	}
	s.explained[loop] = true
	level := finding.Warning
	if s.mayGainLittle(op, other) || !slices.ContainsFunc(inLoop, func(o *graph.Op) bool { return o.Kind == graph.Kernel }) {
		level = finding.Note
	}
	s.reportPair(op, other, level, " of another turn",
		"let the turns alternate between two or three streams, copying with `cudaMemcpyAsync` and pinned memory")
	for _, o := range inLoop {
		if o.Turn == op.Turn && o.HostSide() != nil && worthOverlapping(o) {
			s.addAlike(len(s.outcome.Reports)-1, o)
		}
	}
}

// mayGainLittle reports whether nothing shows that a loop's copy is worth overlapping: its size is unknown, nobody
// pinned its memory, and either no kernel is free to run beside it or each turn waits or reallocates anyway.
func (s *serialization) mayGainLittle(op, other *graph.Op) bool {
	if _, sized := overlap.SizeOf(op); sized || op.HostSide().Memory == graph.Pinned {
		return false
	}
	return other.Kind != graph.Kernel || !op.Blocking || slices.ContainsFunc(s.Ops[op.Turn.First:op.Turn.End], func(o *graph.Op) bool {
		return o.Kind == graph.StreamSync || o.Kind == graph.Free && o.Blocking
	})
}

// madeIn reports whether two buffers may stand for one temporary of a loop's body, which the host fills or reads in each turn.
func madeIn(loop *graph.Loop, a, b *graph.Buffer) bool {
	a, b = a.Root(), b.Root()
	inBody := a.Fresh && (!a.Made.Valid() || loop.Site.Contains(a.Made) || a.Owner != nil && a.Owner.Depth > loop.Frame.Depth)
	return a != b && (inBody || a.Name == "")
}

// betweenStreams finds a copy and other work that one function puts in different streams, to no avail.
func (s *serialization) betweenStreams(i int) {
	op := s.work[i]
	_, frame := op.UserSite()
	meantToOverlap := func(other *graph.Op) bool {
		_, otherFrame := other.UserSite()
		if other.Stream == op.Stream || otherFrame != frame && (other.Kind != graph.Kernel || otherFrame.Parent != frame) {
			return false
		}
		if !op.Stream.IsDefault() && !other.Stream.IsDefault() {
			return true
		}
		// A blocking copy of a known size, among kernels in a stream that the code does not wait for.
		_, sized := overlap.SizeOf(op)
		first, last := min(op.Index, other.Index), max(op.Index, other.Index)
		return sized && other.Kind == graph.Kernel && !slices.ContainsFunc(s.Ops[first:last], (*graph.Op).IsSync)
	}
	if other := s.partner(i, meantToOverlap); other != nil && !s.setsUp(i) {
		s.reportPair(op, other, finding.Warning, "",
			"copy with `cudaMemcpyAsync` and pinned memory in a stream of its own, and wait only where the data is needed")
	}
}

func (s *serialization) inOneStream(i int) {
	op := s.work[i]
	_, frame := op.UserSite()
	if other := s.partner(i, func(o *graph.Op) bool { return o.Kind == graph.Kernel && o.Frame.Within(frame) }); other != nil && !s.setsUp(i) {
		s.reportPair(op, other, finding.Note, "", "copy with `cudaMemcpyAsync` and pinned memory in a stream of its own")
	}
}

// setsUp reports whether the copy is a one-time upload with no kernel shortly before it.
func (s *serialization) setsUp(i int) bool {
	before, _ := neighbours(s.Graph, s.work, i)
	op := s.work[i]
	return op.Direction == graph.HostToDevice && !slices.ContainsFunc(before, func(o *graph.Op) bool { return o.Kind == graph.Kernel })
}

func (s *serialization) reportPair(op, other *graph.Op, level finding.Level, whose, remedy string) {
	earlier, later, verb := other, op, "waits for"
	if op.Index < other.Index {
		earlier, later, verb = op, other, "holds up"
	}
	f := finding.Finding{
		Level:   level,
		Message: fmt.Sprintf("%s %s %s%s, which it shares no data with", describeWork(op), verb, describeWork(other), whose),
		At:      place(op, "nothing overlaps this copy"),
		Related: []finding.Place{place(other, "could run at the same time")},
		Remedy:  remedy,
	}
	wait := s.Awaited(earlier, later, nil)
	switch {
	case wait != nil && wait != op && wait != other:
		f.Related = append(f.Related, place(wait, "the host waits here, between the two"))
	case earlier.Stream == later.Stream:
		f.Notes = []string{"both are in " + op.Stream.String() + ", whose work runs in order"}
	case wait != nil:
		f.Notes = []string{describe(wait) + " holds the host until it is done"}
	default:
		f.Notes = []string{fmt.Sprintf("%v is made to wait for %v", later.Stream, earlier.Stream)}
	}
	s.estimate(&f, around(op, other, overlap.DataOnly))
	s.settle(op, other)
	s.report(op, other, f)
}

// chain finds an upload that a kernel reads, whose result is then downloaded.
func (s *serialization) chain(i int) {
	upload := s.work[i]
	if upload.Direction != graph.HostToDevice {
		return
	}
	_, after := neighbours(s.Graph, s.work, i)
	var uploads, kernels []*graph.Op
	for _, op := range after {
		switch {
		case op.Direction == graph.HostToDevice && op.HostSide() != nil && len(kernels) == 0:
			uploads = append(uploads, op)
		case op.Kind == graph.Kernel && (op.MayDependOn(upload) || slices.ContainsFunc(kernels, op.MayDependOn)):
			if op.Turn != upload.Turn {
				return // the copies are the set-up and the result of a long computation
			}
			kernels = append(kernels, op)
		case overlap.EngineOf(op) == overlap.Download && worthOverlapping(op) && slices.ContainsFunc(kernels, op.MayDependOn):
			s.reportChain(upload, uploads, kernels[0], op)
			return
		}
	}
}

func (s *serialization) reportChain(upload *graph.Op, more []*graph.Op, kernel, download *graph.Op) {
	f := finding.Finding{
		Level:   finding.Note,
		Message: fmt.Sprintf("%s, %s and %s run one after another", describeWork(upload), describe(kernel), describeWork(download)),
		At:      place(upload, "nothing overlaps this copy"),
		Related: []finding.Place{place(kernel, "waits for all of the upload"), place(download, "waits for all of the kernel")},
		Remedy:  "if the kernel can work on a part of the data, cut it into chunks that alternate between two or three streams, with pinned memory",
	}
	for _, op := range more[:min(len(more), maxAlikeShown)] {
		f.Related = append(f.Related, place(op, "nor this one"))
	}
	if now := s.model.Try(s.Graph, overlap.Variant{First: upload.Index, End: download.Index + 1}); !now.Guesses.Size {
		best := s.model.Try(s.Graph, overlap.Variant{First: upload.Index, End: download.Index + 1, Order: overlap.DataOnly})
		f.Notes = []string{s.expectation(now.Total, best.Chunked(), "", append(now.Guesses.List(), "many chunks")...)}
	}
	s.settle(append(more, upload, download)...)
	s.report(upload, kernel, f)
}
