package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

var _ = register(&Rule{
	ID:      "host-round-trip",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "Data goes to the host and back without the host touching it",
	What: "A download is followed by an upload of the same host range, and no host code reads or writes that " +
		"memory in between.",
	Why: "The data crosses the link twice, and the host waits for it, where a copy on the device is tens of " +
		"times faster.",
	Remedy: "Copy from device to device, or keep using the data where it is.",
	Quiet: "The two copies are on different devices. The device's data is overwritten or freed between them, so " +
		"the host holds the only copy. The copies are timed, or in a test. Code that was not followed may use the buffer. " +
		"It is a note for one trip of under 1 KB, and where the data goes back to its place once, through a helper that other calls need.",
	Bad: `#include <vector>

void duplicate(float *to, const float *from, size_t count) {
  std::vector<float> host(count);
  cudaMemcpy(host.data(), from, count * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(to, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
}
`,
	Good: `void duplicate(float *to, const float *from, size_t count) {
  cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDeviceToDevice);
}
`,
	check: checkHostRoundTrip,
})

// roundTrips is the search for round trips in one graph.
type roundTrips struct {
	*Pass
	unseen  []*graph.Op // where code that the graph does not show runs, or a timer is read
	partial []*graph.Op // the kernels that may touch more than they show
}

func checkHostRoundTrip(pass *Pass) {
	p := roundTrips{Pass: pass}
	for _, op := range p.Ops {
		if op.Kind == graph.Unknown || op.Kind == graph.Callback || op.Assumed || op.Measures() {
			p.unseen = append(p.unseen, op)
		} else if op.Partial {
			p.partial = append(p.partial, op)
		}
	}
	reported := map[*graph.Frame]int{}
	for _, upload := range p.Ops {
		if overlap.EngineOf(upload) != overlap.Upload {
			continue
		}
		download := p.downloadBehind(upload)
		if download == nil {
			continue
		}
		_, frame := upload.UserSite()
		if p.heat().InTest(graph.CommonFrame(upload.Frame, download.Frame)) {
			continue
		}
		if i, ok := reported[frame]; ok {
			p.addAlike(i, userSite(upload))
			continue
		}
		reported[frame] = len(p.outcome.Reports)
		from, to := &download.Accesses[sourceSide], &upload.Accesses[destinationSide]
		at := remedyPoints(download, upload)[0]
		target := bufferWords(upload, cudaapi.Dst, to.Buffer, at)
		f := finding.Finding{
			Message: fmt.Sprintf("%v is uploaded just as it was downloaded, and the host does not touch it in between", upload.HostSide().Buffer),
			At:      place(upload, "goes back to the device"),
			Related: []finding.Place{place(download, "comes from "+from.Buffer.String())},
			Remedy:  fmt.Sprintf("copy from %s to %s with `cudaMemcpyDeviceToDevice`", bufferWords(download, cudaapi.Src, from.Buffer, at), target),
		}
		inPlace := from.Buffer == to.Buffer && from.Start.Equal(to.Start)
		if inPlace {
			f.Remedy = "leave out this upload: " + target + " still holds the data"
			if upload.Turn == nil && p.servesOtherCalls(upload) {
				f.Level, f.Remedy = finding.Note, "leave out this call of `"+frame.Function+"` if all that it uploads is unchanged"
			}
		}
		if size, known := overlap.SizeOf(upload); known {
			device, host := p.model.Device(), overlap.HostMemory(upload)
			down, after := device.CopyTime(graph.DeviceToHost, host, size), device.CopyTime(graph.DeviceToDevice, host, size)
			if size < smallCopyBytes && upload.Turn == nil {
				f.Level = finding.Note
			}
			if inPlace {
				after = down
			}
			f.Notes = []string{p.expectation(down+device.CopyTime(graph.HostToDevice, host, size), after, "", memoryAssumed(upload)...)}
		}
		p.report(upload, download, f)
	}
}

// servesOtherCalls reports whether an upload is in a helper that another place calls with data which does need uploading.
func (p *roundTrips) servesOtherCalls(upload *graph.Op) bool {
	site, frame := upload.UserSite()
	return slices.ContainsFunc(p.Ops, func(op *graph.Op) bool {
		at, in := op.UserSite()
		return at == site && in.CallSite != frame.CallSite && overlap.EngineOf(op) == overlap.Upload && p.downloadBehind(op) == nil
	})
}

// downloadBehind returns the download whose data an upload sends back untouched, or nil.
func (p *roundTrips) downloadBehind(upload *graph.Op) *graph.Op {
	host := upload.HostSide()
	for _, op := range slices.Backward(between(p.uses()[host.Buffer.Root()], -1, upload.Index)) {
		switch {
		case !p.Conds.Compatible(op.When, upload.When):
		case op.Thread != upload.Thread:
			return nil
		case !slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Overlap(host) != graph.Disjoint }):
		case overlap.EngineOf(op) == overlap.Download && p.comesBack(op, upload):
			return op
		default:
			return nil
		}
	}
	return nil
}

func (p *roundTrips) comesBack(download, upload *graph.Op) bool {
	down, up := download.HostSide(), upload.HostSide()
	if down.Buffer != up.Buffer || !down.Start.Equal(up.Start) || !down.Size.Known || !up.Size.Known || !down.Size.Term.AtLeast(up.Size.Term) {
		return false
	}
	onPath := func(op *graph.Op) bool { return p.Conds.Compatible(op.When, upload.When) }
	if slices.ContainsFunc(between(p.unseen, download.Index, upload.Index), onPath) || len(between(p.partial, download.Index, upload.Index)) > 0 {
		return false
	}
	// Where the two race, the trip is reported too. If it appeared only once they are ordered, the race would get no fix.
	races := func(c graph.Conflict) bool {
		return c.Earlier.Op == download && c.Later.Op == upload && p.hazardOf(c) == deviceRace
	}
	if !p.Ordered(download, upload, nil) && !slices.ContainsFunc(p.Conflicts(), races) {
		return false
	}
	if !download.OnDeviceOf(upload) || download.Stream.Device != upload.Stream.Device || !p.Conds.Implies(upload.When, download.When) {
		return false
	}
	if turn := upload.Turn; turn != nil && turn != download.Turn &&
		(download.Turn == nil || download.Turn.Loop != turn.Loop || p.heat().IsTimed(turn.Loop)) {
		return false // a snapshot that each turn restores, or a benchmark that repeats its transfers
	}
	from := download.Accesses[sourceSide].Buffer
	changes := func(op *graph.Op) bool {
		return download.MayDependOn(op) || op.Kind == graph.Free && op.Accesses[0].Buffer == from
	}
	return !up.Buffer.Foreign && !slices.ContainsFunc(between(p.uses()[from.Root()], download.Index, upload.Index), changes) &&
		!slices.ContainsFunc(between(p.uses()[down.Buffer.Root()], download.Index, upload.Index), changes)
}
