package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "small-copies-in-loop",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "A loop makes many small copies where one would do",
	What: "Each turn of a loop copies a few bytes, or one row, at an even step through a buffer, and nothing in " +
		"the loop needs the copies to be apart. Indexing a `thrust::device_vector` on the host is such a copy, " +
		"and a note unless the loop is known to have 256 turns or more.",
	Why: "A copy costs about 7 µs however small it is, which is the time to move some 250 KB. A thousand small " +
		"copies run at a fraction of a percent of the link's speed.",
	Remedy: "Copy the whole range once. Use `cudaMemcpy2D` for rows at a pitch, and gather scattered host data in " +
		"one buffer first.",
	Quiet: "One copy would gain little: there are under 16 turns, the pieces may be over 64 KB, or the code is a test or set-up. " +
		"Or one copy would not do: the loop needs each turn's value, times the copies, or reorders the rows.",
	Bad: `void upload_rows(float *device, const float *host, int rows) {
  for (int row = 0; row < rows; row++) {
    cudaMemcpy(device + row * 64, host + row * 48, 48 * sizeof(float), cudaMemcpyHostToDevice);
  }
}
`,
	Good: `void upload_rows(float *device, const float *host, int rows) {
  cudaMemcpy2D(device, 64 * sizeof(float), host, 48 * sizeof(float), 48 * sizeof(float), rows,
               cudaMemcpyHostToDevice);
}
`,
	check: checkSmallCopiesInLoop,
})

const (
	manyCopies   = 16
	manyElements = 256
	smallCopy    = 64 * overlap.KB
	smallPiece   = 4 * overlap.KB // larger pieces that are irregular, or that the host handles, pass through a staging buffer on purpose
)

// The sides of a copy, as indexes of its accesses.
const (
	destinationSide = 0
	sourceSide      = 1
)

func checkSmallCopiesInLoop(p *Pass) {
	contents, reported := loopContents{}, map[*graph.Loop]int{}
	for _, s := range seriesOf(p.Ops, loopOfPlainCopy) {
		op := s.ops[0]
		site := op.SiteIn(s.loop.Frame)
		size, known := overlap.SizeOf(op)
		if known && size > smallCopy {
			p.outcome.Vetoes[Key{p.rule.ID, site}] = true // the loop serves a caller whose pieces are large
			continue
		}
		if !s.inEachTurn() || !s.sameSize() || !runsAtLeast(s.loop, manyCopies) || contents.has(p.Graph, s.loop, graph.Clock, graph.Record) {
			continue
		}
		if slices.ContainsFunc(s.ops, func(o *graph.Op) bool { return o.Stream != op.Stream }) {
			continue
		}
		if piece := known && size <= smallPiece || copiesOneObject(op); !piece && contents.has(p.Graph, s.loop, graph.HostAccess) {
			continue
		}
		computes := contents.has(p.Graph, s.loop, graph.Kernel, graph.GraphLaunch, graph.Unknown, graph.Callback)
		remedy := oneCopyFor(s, computes)
		if remedy == "" || computes && (contents.has(p.Graph, s.loop, graph.HostAccess, graph.Unknown, graph.Callback) || p.alsoCopiesMore(s)) {
			continue
		}
		if i, ok := reported[s.loop]; ok {
			p.addAlike(i, site)
			continue
		}
		if p.heat().InTest(s.loop.Frame) || op.Frame != s.loop.Frame && p.IsDoubtful(op) || !known && p.heat().IsCold(s.loop) {
			continue
		}
		reported[s.loop] = len(p.outcome.Reports)
		f := finding.Finding{
			Message: describe(op) + " copies one row or element in each turn, where one copy would do",
			At:      finding.Place{Span: site, Label: "one call a turn"},
			Related: []finding.Place{loopPlace(s.loop)},
			Remedy:  remedy,
		}
		if op.Implied && s.loop.Trips < manyElements {
			f.Level = finding.Note // indexing a device vector is how tests and printouts look at a few values
		}
		if known {
			f.Message = fmt.Sprintf("%s copies %v in each turn, where one copy would do", describe(op), size)
			f.Notes = []string{p.gainOfOneCopy(op, size, s.loop.Trips)}
		}
		r := p.report(op, nil, f)
		if r.Function = s.loop.Frame.Function; op.Frame != s.loop.Frame {
			r.Path = callsTo(op, s.loop.Frame)
		}
	}
}

// alsoCopiesMore reports whether a turn has a larger copy, beside which the small one costs little.
func (p *Pass) alsoCopiesMore(s *series) bool {
	turn := s.loop.Turns[0]
	return slices.ContainsFunc(p.Ops[turn.First:turn.End], func(op *graph.Op) bool {
		size, known := overlap.SizeOf(op)
		return op.HostSide() != nil && (!known && !copiesOneObject(op) || size > smallCopy)
	})
}

// loopOfPlainCopy returns the innermost loop of a copy of one run of bytes that involves the device.
func loopOfPlainCopy(op *graph.Op) *graph.Loop {
	if op.Kind != graph.Copy || op.Turn == nil || op.Captured != nil || op.SizeGuard || op.Direction == graph.HostToHost ||
		op.Accesses[destinationSide].Shape != graph.Dense || op.Accesses[sourceSide].Shape != graph.Dense {
		return nil
	}
	return op.Turn.Loop
}

// copiesOneObject reports whether the size is that of one structure, whose value is not known.
func copiesOneObject(op *graph.Op) bool {
	_, single := op.Bytes.Term.Symbol()
	return single && op.Scale != nil && op.Scale.Fixed
}

// oneCopyFor says how one copy can replace the series, or returns "" if that is not shown.
func oneCopyFor(s *series, computes bool) string {
	op := s.ops[0]
	size, small := overlap.SizeOf(op) // a known size is a small one here
	small = small || copiesOneObject(op)
	to, toEven := s.stride(destinationSide)
	from, fromEven := s.stride(sourceSide)
	consecutive := to.Equal(op.Bytes.Term) && from.Equal(op.Bytes.Term)
	upload, download := op.Direction == graph.HostToDevice, op.Direction == graph.DeviceToHost
	switch {
	case computes && small && upload && fromEven:
		return "upload all of " + op.Accesses[sourceSide].Buffer.String() + " before the loop, and let each turn use its part"
	case computes && small && download && toEven:
		return "keep each turn's value in an array on the device, and download that after the loop"
	case computes:
	case toEven && fromEven && consecutive && small:
		return "copy the whole range with one call"
	case toEven && fromEven && (op.Accesses[sourceSide].Buffer == op.Accesses[destinationSide].Buffer || to.Scale(-1).Positive() || from.Scale(-1).Positive()):
		// A 2D copy can neither move rows within one buffer nor reverse them.
	case toEven && fromEven && !consecutive:
		return "copy all rows with one `cudaMemcpy2D`, giving each side's step as its pitch"
	case !small || size > smallPiece:
	case upload && toEven:
		return "gather the pieces in one host buffer, and upload that"
	case download && fromEven:
		return "download the whole range into one host buffer, and take the pieces from that"
	}
	return ""
}

func (p *Pass) gainOfOneCopy(op *graph.Op, size overlap.Bytes, trips int64) string {
	per := ""
	if trips == graph.UnknownTrips {
		trips, per = 1000, " for each 1000 turns"
	}
	device, host := p.model.Device(), overlap.HostMemory(op)
	each := device.CopyTime(op.Direction, host, size)
	if !op.Blocking {
		each -= device.Latency() // the host does not wait for each
	}
	return p.expectation(each*overlap.Micros(trips), device.CopyTime(op.Direction, host, size*overlap.Bytes(trips)), per, memoryAssumed(op)...)
}
