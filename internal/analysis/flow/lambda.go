package flow

import (
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

func (m *machine) lambda(x *ir.Lambda) value {
	c := &closure{code: x.Func, captured: map[name.ID]value{}, outer: m.frame, this: m.frame.this}
	if m.frame.captured = true; x.CopiesThis && c.this != nil {
		c.this = &place{block: m.newVariable(thisName), typ: c.this.typ}
		m.copyCells(c.this.block, m.node(*m.frame.this), 1)
	}
	take := func(id name.ID, v value, byReference bool) {
		if p, ok := v.(place); ok && !byReference && !p.block.static {
			copied := place{block: m.newVariable(id), typ: p.typ}
			if m.isObject(p) || p.typ.is(arrayKind) {
				m.copyCells(copied.block, m.node(p), 1)
				m.node(p).released = m.node(p).released || m.node(p).temporary
			} else {
				copied.block.val = m.load(p, at(x))
			}
			v = copied
		} else if _, isNumber := v.(integer); isNumber && !byReference && m.frame.local(id) == nil {
			made := m.newVariable(id) // an init-capture, which a mutable lambda may change
			made.val, v = v, place{block: made}
		}
		c.captured[id], c.names = v, append(c.names, id)
	}
	for _, capture := range x.Captures {
		if v, ok := m.lookup(capture.Name); capture.Init != nil {
			take(capture.Name, m.eval(capture.Init), capture.ByReference)
		} else if ok {
			take(capture.Name, v, capture.ByReference)
		}
	}
	ir.Walk(x.Func.Body, func(t ir.Tree) bool {
		if n, ok := t.(*ir.Name); ok && len(n.Scope) == 0 && c.captured[n.Name] == nil {
			if ClassifyName(n.Name) == WaitCall || strings.HasSuffix(n.Name.String(), "EventRecord") {
				m.lambdasWait, c.waits = true, true
			}
			if v := m.frame.local(n.Name); v != nil {
				take(n.Name, v, x.ByReference)
			}
		}
		return true
	})
	return c
}
