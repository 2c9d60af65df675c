package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// invoke runs a function's body. The root is given nil for arguments.
func (m *machine) invoke(target callee, s site, args []value) value {
	code, err := m.codeOf(target.Decl)
	if err != nil {
		m.skipFunction(target.Decl, err)
		m.mayWaitForAll(s, target.Title())
		return m.unknownCall(target.Name, args, s)
	}
	f := m.frameIn(target.ownScope())
	if target.this != nil {
		f.this = &place{target.this.block, target.this.offset, target.class}
	}
	late := m.root != nil && (m.effort() > lavishSteps || m.confinedTo != nil)
	visit, orderings := len(m.Visits), m.orderings
	if m.kernel == nil {
		m.Visits = append(m.Visits, Visit{Decl: target.Decl, First: len(m.ops)})
		m.entered[target.Decl]++
	}
	m.active[target.Decl]++
	result := m.activate(f, target.Title(), code, s, func() {
		m.bindParameters(code, target.defaults, args, s)
		if target.Role == skeleton.Constructor && f.this != nil {
			m.initializeMembers(*f.this, code.Initializers)
		}
	})
	if m.active[target.Decl]--; m.kernel == nil {
		m.Visits[visit].End, m.Visits[visit].Followed = len(m.ops), true
		m.Visits[visit].Starved = f.starved && late
		m.waitless[target.Decl] = m.orderings == orderings && (m.entered[target.Decl] == 1 || m.waitless[target.Decl])
	}
	m.dropFrame(f)
	return result
}

func (m *machine) codeOf(d *index.Decl) (code *ir.Function, err error) {
	if code = m.Code[d]; code == nil {
		code, err = d.Code()
		m.Code[d] = code
	}
	return code, err
}

func (m *machine) skipFunction(d *index.Decl, err error) {
	m.Skips = append(m.Skips, finding.Skip{
		Path: d.File.Path, Line: d.File.LineOf(int(d.Start)), Reason: "`" + d.Title() + "` is skipped: " + err.Error(),
	})
}

func (m *machine) invokeClosure(c *closure, args []value, s site) value {
	if m.frame.graph.Depth >= limit.CallDepth || c.active > 1 {
		return m.unknownCall(0, args, s)
	}
	f := m.frameIn(c.outer.scope)
	f.this, f.outer, f.captures = c.this, c.outer, c.captured
	c.active++
	defer func() { c.active-- }()
	return m.activate(f, c.outer.graph.Function, c.code, s, func() { m.bindParameters(c.code, nil, args, s) })
}

// activate runs code in a new frame, after prologue has bound its parameters.
func (m *machine) activate(f *frame, title string, code *ir.Function, s site, prologue func()) value {
	caller, root := m.frame, m.root == nil
	f.caller, f.place, f.hops = caller, code.Node, caller.hops+flag(f.at.File != caller.at.File && len(f.at.Body) > smallFunction/3)
	f.graph = &graph.Frame{Depth: caller.graph.Depth + 1, Function: title, Code: code, Call: s.call, First: len(m.ops)}
	if root {
		m.root = f.graph
	} else {
		f.graph.Parent, f.graph.CallSite = caller.graph, m.span(s)
	}
	f.returnedIf, f.breaks, f.continues = cond.False, cond.False, cond.False
	depth, sizeGuards, entry, ended := m.depth, m.sizeGuards, m.guard, m.ended
	queries, threads := m.queries, m.threads
	if m.conds.Weight(m.guard) > heaviest {
		m.guard = m.conds.Atom()
	}
	m.frame, m.depth, f.entry = f, 0, m.guard
	f.result = m.resolveType(code.Result)
	m.scoped(code.Node, func() {
		prologue()
		m.execAll(code.Body.Stmts)
		if m.guard = m.conds.Or(m.guard, f.returnedIf); m.ended == ended && m.queries == queries && m.guard != cond.False && m.threads == threads || f.entry != entry && m.guard != cond.False {
			if m.guard = entry; m.queries > queries {
				m.settleQueries()
			}
		}
		if root {
			m.emit(site{Node: ir.Node{Start: code.End - 1, End: code.End}}, &graph.Op{Kind: graph.Exit})
		}
	})
	m.frame, m.depth, m.sizeGuards = caller, depth, sizeGuards
	if f.graph.End = len(m.ops); f.graph.End > f.graph.First {
		m.Pieces[f.graph] = f.at.Piece
	}
	f.graph.Thin = !root && m.isThin(f)
	result := m.narrow(f.returned, m.guard)
	alternatives(result, func(v value) {
		if p, ok := v.(place); ok && m.isObject(p) && m.node(p).temporary && m.node(p).released && !f.result.is(referenceKind) {
			m.node(p).released = false
			caller.temps = append(caller.temps, p)
		}
	})
	if result == nil && f.result != nil && !f.result.is(voidKind) {
		return m.unknownResult(f.result)
	}
	return result
}

// mostThinStatements allows for a check, or a returned status, beside the one call.
const mostThinStatements = 2

// isThin reports whether a finished activation did no more than forward to one call or access.
func (m *machine) isThin(f *frame) bool {
	g := f.graph
	if g.End == g.First || g.End-g.First > mostLeaves || f.outer != nil || len(g.Code.Body.Stmts) > mostThinStatements {
		return false
	}
	ops := m.ops[g.First:g.End]
	return !slices.ContainsFunc(ops, func(op *graph.Op) bool {
		return !op.Frame.Within(g) || op.SiteIn(g) != ops[0].SiteIn(g) || op.Turn != m.turn || op.Returned || op.Frame != g && !op.Frame.Thin
	})
}

func (m *machine) bindParameters(code *ir.Function, defaults *index.Found, args []value, s site) {
	f := m.frame
	for i, param := range code.Params {
		t := m.resolveType(param.Type)
		if t.is(arrayKind) {
			t = pointerTo(t.elem)
		}
		var bound value
		switch {
		case param.Pack:
			bound = &list{items: args[min(i, len(args)):], pack: true}
		case i < len(args):
			// The argument is read, and converted, at the caller's place.
			own := f.graph
			f.borrowed, f.graph = true, f.caller.graph
			place := f.place
			f.place = f.caller.placeOf(s)
			bound = m.bindValue(param.Name, t, args[i], s, false)
			f.borrowed, f.graph, f.place = false, own, place
		case f.graph.Parent != nil && (param.Init != nil || defaults != nil):
			bound = m.bindValue(param.Name, t, m.defaultArgument(param, defaults, i), site{}, false)
		default:
			b := m.newRegion(param.Name, entryState)
			if b.variable, b.scope = true, f.graph; t.is(referenceKind) {
				b.scope, b.byReference = nil, true
			} else {
				b.memory = graph.Pageable
			}
			bound = place{block: b, typ: t.referent()}
		}
		if p, ok := bound.(place); ok && p.block.variable && p.block.label == param.Name && p.block.scope == f.caller.graph && !t.is(referenceKind) && !p.block.temporary {
			p.block.scope = f.graph
		}
		f.bind(param.Name, bound)
		m.noteGiven(bound, t.referent())
	}
}

func (f *frame) placeOf(s site) ir.Node {
	if f.borrowed || s.End == 0 {
		return f.place
	}
	return s.Node
}

func (m *machine) defaultArgument(param *ir.Var, prototype *index.Found, i int) value {
	var v value
	if param.Init != nil {
		v = m.eval(param.Init)
	} else if params := prototype.Signature().Params; i < len(params) && params[i].Init != nil {
		m.within(scope{at: *prototype, class: m.frame.class, bindings: m.frame.bindings}, func() { v = m.eval(params[i].Init) })
	} else {
		return m.unknown()
	}
	if isZero(v) {
		return integer{written: graph.Omitted}
	}
	return v
}

// noteGiven records the streams that a function is handed.
func (m *machine) noteGiven(param value, t *typ) {
	p, ok := param.(place)
	if !ok || m.kernel != nil || t == nil {
		return
	}
	g := m.frame.graph
	g.Torch = g.Torch || t.is(containerKind) && t.container.kind == tensorKind
	if !t.is(streamKind) && !streamCarriers[t.name] {
		return
	}
	if v := m.streamIn(p); leaves(v) == 1 {
		if given := m.toStream(v); !given.IsDefault() {
			g.Given, m.frame.given = append(g.Given, given), v
		} else {
			g.GivenZero = true
		}
	}
}
