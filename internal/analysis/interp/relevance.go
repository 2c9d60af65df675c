package interp

import "github.com/cudalint/cudalint/internal/analysis/heap"

func (m *Machine) IsTracked(v heap.Value, depth int) (tracked bool) {
	m.Reachable(v, depth, func(v heap.Value) {
		switch v := v.(type) {
		case heap.Integer:
			info := m.InfoOf(v)
			tracked = tracked || info != nil && info.Object != nil && info.Object.IsExposed()
		case heap.Pointer:
			tracked = tracked || v.Block.IsExposed() || v.Block.LeadsToShared
		case heap.Place:
			tracked = tracked || v.Block.IsExposed() || v.Block.LeadsToShared
		case heap.Stream, heap.Event, *Closure:
			tracked = true
		}
	})
	return tracked
}
