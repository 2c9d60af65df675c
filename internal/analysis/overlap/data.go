package overlap

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/source"
)

// dataOrder finds the order that memory alone asks for, which no remedy may take away.
type dataOrder struct {
	uses    map[*graph.Buffer]*history
	sliding map[operand]bool
	partial map[*graph.Stream]*Step // the latest kernel that may touch more than it shows
	streams []*graph.Stream         // the keys of partial, in the order of first use
}

// history is the work that has used one buffer.
type history struct {
	recent []use
	older  map[Unit]*Step // for each engine, the latest use that no longer fits; everything is taken to need it
	units  []Unit
}

type use struct {
	step   *Step
	access *graph.Access
}

// operand is what one call does to one buffer, in every turn.
type operand struct {
	site   source.Span
	buffer *graph.Buffer
}

// maxRecentUses bounds the parts of one buffer that are told apart.
const maxRecentUses = 256

func newDataOrder(ops []*graph.Op) *dataOrder {
	d := &dataOrder{uses: map[*graph.Buffer]*history{}, sliding: map[operand]bool{}, partial: map[*graph.Stream]*Step{}}
	type sighting struct {
		operand
		index int
	}
	first := map[sighting]*graph.Access{}
	for _, op := range ops {
		for i := range op.Accesses {
			access := &op.Accesses[i]
			key := sighting{operand{op.Site, access.Buffer}, i}
			if earlier := first[key]; earlier == nil {
				first[key] = access
			} else if !earlier.Start.Equal(access.Start) {
				d.sliding[key.operand] = true
			}
		}
	}
	return d
}

// links returns what an operation must wait for. split says that it is a copy which has left its stream.
func (d *dataOrder) links(op *graph.Op, split bool) []Link {
	var found []Link
	need := func(step *Step) {
		if len(found) == 0 || found[len(found)-1].From != step {
			found = append(found, Link{From: step, Hold: ByData})
		}
	}
	for i := range op.Accesses {
		access := &op.Accesses[i]
		h := d.uses[access.Buffer.Root()]
		if h == nil {
			continue
		}
		for _, unit := range h.units {
			need(h.older[unit])
		}
		for _, earlier := range h.recent {
			renamed := (split || earlier.step.Split) && op.Queued() && replaces(op, access, earlier.access)
			if !renamed && d.depends(op, access, earlier) {
				need(earlier.step)
			}
		}
	}
	if op.Kind == graph.HostAccess && slices.ContainsFunc(op.Accesses, kernelsReach) {
		for _, stream := range d.streams {
			need(d.partial[stream])
		}
	}
	return found
}

func kernelsReach(a graph.Access) bool {
	return a.Memory == graph.Managed || a.Memory == graph.UnknownMemory
}

// depends takes the parts of a buffer that two turns step to for different ones, unless they are shown to meet.
func (d *dataOrder) depends(op *graph.Op, access *graph.Access, earlier use) bool {
	if (access.Mode|earlier.access.Mode)&^graph.Read == 0 {
		return false
	}
	if overlap := earlier.access.Overlap(access); overlap != graph.Undecided {
		return overlap == graph.Overlapping
	}
	other := earlier.step.Op
	steps := d.sliding[operand{op.Site, access.Buffer}] && d.sliding[operand{other.Site, earlier.access.Buffer}]
	return !steps || op.Turn == other.Turn || access.Shape == graph.Scattered || access.Start.Equal(earlier.access.Start)
}

// replaces reports whether work overwrites all that an earlier use touched on the device, so that a second buffer frees it to start.
func replaces(op *graph.Op, access, earlier *graph.Access) bool {
	if access.Mode != graph.Write || access == op.HostSide() || access.Buffer.PerDevice || !access.Start.Equal(earlier.Start) {
		return false
	}
	return !access.Size.Known || !earlier.Size.Known || !earlier.Size.Term.Sub(access.Size.Term).Positive() || access.Covers(access.Buffer.Size)
}

// note adds a step's uses, and forgets those that it stands in for: the same, earlier in its stream.
func (d *dataOrder) note(step *Step) {
	op := step.Op
	if op.Partial {
		if d.partial[op.Stream] == nil {
			d.streams = append(d.streams, op.Stream)
		}
		d.partial[op.Stream] = step
	}
	for i := range op.Accesses {
		access := &op.Accesses[i]
		h := d.uses[access.Buffer.Root()]
		if h == nil {
			h = &history{}
			d.uses[access.Buffer.Root()] = h
		}
		h.recent = slices.DeleteFunc(h.recent, func(old use) bool {
			return old.step.Unit == step.Unit && old.step.Op.Stream == op.Stream && sameUse(old.access, access)
		})
		if h.recent = append(h.recent, use{step, access}); len(h.recent) > maxRecentUses {
			h.retire()
		}
	}
}

func sameUse(a, b *graph.Access) bool {
	return a.Buffer == b.Buffer && a.Mode == b.Mode && a.Shape == b.Shape && a.Start.Equal(b.Start) && a.Size.Term.Equal(b.Size.Term)
}

func (h *history) retire() {
	oldest := h.recent[0].step
	if h.older == nil {
		h.older = map[Unit]*Step{}
	}
	if h.older[oldest.Unit] == nil {
		h.units = append(h.units, oldest.Unit)
	}
	h.older[oldest.Unit], h.recent = oldest, h.recent[1:]
}
