package sema

import "github.com/cudalint/cudalint/internal/cxx/index"

// Survives reports whether all that has been resolved still holds after an edit. No resolver may be in use.
func (p *Project) Survives(r *index.Revision) bool {
	for d := range r.Changed {
		if _, evaluated := p.evaluated.Get(d); evaluated {
			return false
		}
	}
	return true
}
