package sema

import (
	"bytes"
	"slices"

	"github.com/cudalint/cudalint/internal/cxx/index"
)

// Survives reports whether all that has been resolved still holds after an edit. No resolver may be in use.
func (p *Project) Survives(r *index.Revision) bool {
	for d := range r.Changed {
		if _, evaluated := p.evaluated.Get(d); evaluated {
			return false
		}
	}
	return len(r.Changed) == 0 || !slices.ContainsFunc(p.stored.Values(), func(was Stored) bool {
		return !was.equals(p.NewResolver().findStored(was.variable))
	})
}

func (s Stored) equals(t Stored) bool {
	return s.Open == t.Open && slices.EqualFunc(s.Functions, t.Functions, func(a, b *Function) bool {
		return slices.Equal(a.Candidates, b.Candidates) && bytes.Equal(a.appendKey(nil), b.appendKey(nil))
	})
}
