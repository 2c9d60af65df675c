package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/cxx/index"
)

// Origins returns what the root shares with its callers. It must come before Recycle.
func (r *Result) Origins() graph.Origins { return r.memory.Origins() }

// ClassOf returns the class of a member function, with the unit in which its names resolve.
func (a *Analysis) ClassOf(f index.Found) (index.Found, bool) {
	if !f.IsMethod() {
		return index.Found{}, false
	}
	class := a.resolved.NewResolver().ClassOf(f)
	if class == nil || class.Class == nil {
		return index.Found{}, false
	}
	return class.Class.Found, true
}
