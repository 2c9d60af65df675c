package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/source"
)

// InThread runs code as another host thread, which may go on until it is joined. Nothing is reported across threads.
func (m *Machine) InThread(s Site, run func()) {
	m.OthersWait = m.inRegion(s, run) || m.OthersWait
}

// inParallel runs an OpenMP region. One that neither waits nor chooses a device counts as its thread's own code:
// it comes after all that was queued before it, and what it queues outlasts it.
func (m *Machine) inParallel(s Site, run func()) {
	first := len(m.Ops)
	waits := m.inRegion(s, run)
	if !waits && !slices.ContainsFunc(m.Ops[first:], func(op *graph.Op) bool { return op.Switches > 0 && op.Kind != graph.HostAccess }) {
		for _, op := range m.Ops[first:] {
			op.Thread = m.Thread.Number
		}
	}
}

// inRegion runs code as threads that end with it, and reports whether they wait for the device, or order its work.
func (m *Machine) inRegion(s Site, run func()) (waits bool) {
	outer, guard, first := m.Thread, m.Guard, len(m.Ops)
	m.threads++
	m.Thread = Thread{Number: m.threads, Device: heap.Int(graph.AnyDevice), probing: outer.probing}
	run()
	m.Thread = outer
	if m.Guard == cond.False {
		m.Guard = guard
	}
	if waits = slices.ContainsFunc(m.Ops[first:], func(op *graph.Op) bool {
		return op.IsSync() || op.Blocking || op.Kind == graph.Record || op.Kind == graph.StreamWait
	}); waits {
		m.MayWaitForAll(s, anotherThread)
	}
	return waits
}

// Thread is the state that CUDA keeps for each host thread.
type Thread struct {
	Number     int
	Device     heap.Value
	Switches   int        // the calls that may have set the device
	Current    heap.Value // PyTorch's current stream
	Selected   heap.Value // the number by which a device was first selected
	SelectedAt source.Span
	probing    bool
}

func (m *Machine) CurrentDevice() int {
	if n, ok := heap.ConstantOf(m.Narrow(m.Thread.Device, m.Guard)); ok {
		return int(n)
	}
	return graph.AnyDevice
}

// isGivenStreamNull reports whether the code has tested its stream parameter, and runs only where that is the default stream.
func (m *Machine) isGivenStreamNull() bool {
	return m.Frame.Given != nil && m.Guard != m.Frame.entry && !m.Conds.Compatible(m.Guard, m.truth(m.Frame.Given))
}

// CallersDevice stands, in a summary, for the device that is current at the call.
const CallersDevice = -2

// DeviceOperator makes the symbol for a current device that is not known, from the thread and its count of switches.
const DeviceOperator = "device"

// DeviceValue returns the number of a thread's current device, as the program would read it.
func (m *Machine) DeviceValue(t Thread) heap.Value {
	n, known := heap.ConstantOf(m.Narrow(t.Device, m.Guard))
	switch {
	case known && n >= 0 && n < graph.DeviceFamily:
		return heap.Int(n)
	case known && n == CallersDevice:
		t = Thread{}
	}
	return heap.Integer{Term: m.Apply(DeviceOperator, linear.Of(int64(t.Number)), linear.Of(int64(t.Switches)))}
}
