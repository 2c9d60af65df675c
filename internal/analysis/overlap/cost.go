package overlap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

// CopyTime returns the time from the call to the end of a wait for one copy on an idle device.
// Host memory that is not known to be pinned or managed counts as pageable.
func (p *Profile) CopyTime(direction graph.Direction, host graph.Memory, size Bytes) Micros {
	times := p.Copies.OnDevice
	switch {
	case direction == graph.HostToDevice && staged(host):
		times = p.Copies.UploadPageable
	case direction == graph.HostToDevice:
		times = p.Copies.UploadPinned
	case direction == graph.DeviceToHost && staged(host), direction == graph.HostToHost:
		times = p.Copies.DownloadPageable
	case direction == graph.DeviceToHost:
		times = p.Copies.DownloadPinned
	}
	sizes := p.Copies.Bytes
	above, _ := slices.BinarySearch(sizes, size)
	switch above {
	case 0:
		return times[0]
	case len(sizes):
		return times[above-1] * Micros(size) / Micros(sizes[above-1])
	}
	share := Micros(size-sizes[above-1]) / Micros(sizes[above]-sizes[above-1])
	return times[above-1] + share*(times[above]-times[above-1])
}

// transferTime is a copy's time without the fixed costs of the call and the wait.
func (p *Profile) transferTime(op *graph.Op, host graph.Memory) Micros {
	direction := op.Direction
	if op.Kind != graph.Copy {
		direction = graph.DeviceToDevice
	}
	whole, fixed := p.CopyTime(direction, host, LikelySize(op)), p.CopyTime(direction, host, 0)
	return max(whole-fixed, p.Calls.IdleWait)
}

func staged(host graph.Memory) bool { return host == graph.Pageable || host == graph.UnknownMemory }

// AllocationTime returns what it costs the host to allocate and release a buffer.
func (p *Profile) AllocationTime(memory graph.Memory, size Bytes) Micros {
	switch memory {
	case graph.Pinned:
		return max(p.Calls.DeviceAllocation, p.Calls.PinnedAllocationPerMB*Micros(size)/Micros(MB))
	case graph.DeviceMemory, graph.Managed:
		return p.Calls.DeviceAllocation
	}
	return 0
}

// Latency is how long the end of a piece of work takes to reach the host or another engine.
func (p *Profile) Latency() Micros { return max(0, p.Calls.LaunchAndWait-p.Calls.Launch) }

// linkSlowdown is how much longer pinned copies take while both directions run.
// In the measurement they run together until the faster one ends, and the slower one then finishes alone.
func (p *Profile) linkSlowdown() float64 {
	last := len(p.Copies.Bytes) - 1
	up, down := p.Copies.UploadPinned[last], p.Copies.DownloadPinned[last]
	return max(1, float64(1+(p.Copies.BothWays-max(up, down))/min(up, down)))
}

// HostMemory returns the kind of memory on the host's side of a copy.
func HostMemory(op *graph.Op) graph.Memory {
	if side := op.HostSide(); side != nil {
		return side.Memory
	}
	return graph.UnknownMemory
}

// SizeOf returns the bytes that an operation moves or allocates, if that is a known constant.
func SizeOf(op *graph.Op) (Bytes, bool) {
	n, known := op.Bytes.Value()
	return Bytes(n), known && n >= 0
}
