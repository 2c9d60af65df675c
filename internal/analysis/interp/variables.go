package interp

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/base/name"
)

// variables is the names in scope in one activation, the innermost last.
type variables struct {
	names  []name.ID
	bound  []binding
	latest map[name.ID]int // one past each name's place; made only once there are too many to search
}

type binding struct {
	value   heap.Value
	shadows int // what latest held for the name before
}

const mostSearched = 64

func (v *variables) bind(id name.ID, to heap.Value) {
	if v.latest == nil && len(v.names) == mostSearched {
		v.latest = map[name.ID]int{}
		for i, id := range v.names {
			v.bound[i].shadows, v.latest[id] = v.latest[id], i+1
		}
	}
	v.names, v.bound = append(v.names, id), append(v.bound, binding{to, v.latest[id]})
	if v.latest != nil {
		v.latest[id] = len(v.names)
	}
}

func (v *variables) lookup(id name.ID) heap.Value {
	if v.latest != nil {
		if after := v.latest[id]; after > 0 {
			return v.bound[after-1].value
		}
		return nil
	}
	for i, other := range slices.Backward(v.names) {
		if other == id {
			return v.bound[i].value
		}
	}
	return nil
}

// keep ends the scope of all but the first count variables.
func (v *variables) keep(count int) {
	for i := len(v.names) - 1; i >= count && v.latest != nil; i-- {
		v.latest[v.names[i]] = v.bound[i].shadows
	}
	v.names, v.bound = v.names[:count], v.bound[:count]
}
