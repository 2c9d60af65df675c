package index

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Plan is the functions to analyse.
type Plan struct {
	// Waves holds every function that touches CUDA and can reach the planned files. Callers come in earlier waves
	// than their callees, and a function's wave depends only on its callers, whichever files were asked for.
	Waves [][]Found
	Files []string // the planned files that were read
}

// PlanAll plans the whole project. Only files that name CUDA, and their callers, are read.
func (p *Project) PlanAll() Plan {
	var files []*file
	for _, f := range p.files {
		if f.signals || p.namesModel(f) {
			files = append(files, f)
		}
	}
	files = p.macroUsers(files, func(m *preprocess.Macro) bool {
		for i, t := range m.Body {
			if t.Kind == token.Ident && p.options.Dialect.signals(t.Text) || token.OpensLaunch(m.Body, i) > 0 {
				return true
			}
		}
		return false
	})
	return p.plan(files, Found.Touches)
}

func (p *Project) namesModel(f *file) bool {
	for id := range p.described {
		if f.words.has(hashWord(id.String())) {
			return true
		}
	}
	return false
}

// PlanFiles plans what can reach the code, or use the macros, of some files.
func (p *Project) PlanFiles(paths []string) Plan {
	var files []*file
	for _, path := range paths {
		if f := p.byPath[path]; f != nil {
			files = append(files, f)
		}
	}
	asked := map[string]bool{}
	for _, f := range files {
		asked[f.path] = true
	}
	files = p.macroUsers(files, func(*preprocess.Macro) bool { return true })
	return p.plan(files, func(f Found) bool {
		span := f.Span()
		return asked[f.File.Path] || slices.ContainsFunc(f.Piece.Uses, func(use preprocess.MacroUse) bool {
			return asked[use.File.Path] && span.Start <= use.Offset && use.Offset < span.End
		})
	})
}

type callNode struct {
	Found
	callers []*callNode

	order, low int // for finding cycles
	open       bool
	wave       int
}

func (p *Project) plan(files []*file, seed func(Found) bool) Plan {
	var plan Plan
	seeds := make([][]Found, len(files))
	parallel.Each(files, func(i int, f *file) {
		home := f.home()
		for _, piece := range home.Pieces {
			for _, d := range piece.Decls {
				if found := (Found{d, home.Unit}); d.Kind == skeleton.Function && d.RunsOnHost() && seed(found) {
					seeds[i] = append(seeds[i], found)
				}
			}
		}
	})
	for _, f := range files {
		plan.Files = append(plan.Files, f.path)
	}
	nodes := p.withCallers(slices.Concat(seeds...))
	var numbering waveNumbering
	for _, n := range nodes {
		numbering.visit(n)
	}
	wanted := make([]bool, len(nodes))
	parallel.Each(nodes, func(i int, n *callNode) { wanted[i] = n.Kind == skeleton.Function && n.Touches() })
	for i, n := range nodes {
		for len(plan.Waves) <= n.wave {
			plan.Waves = append(plan.Waves, nil)
		}
		if wanted[i] {
			plan.Waves[n.wave] = append(plan.Waves[n.wave], n.Found)
		}
	}
	for _, wave := range plan.Waves {
		slices.SortStableFunc(wave, func(a, b Found) int { return compare(a.Decl, b.Decl) })
	}
	return plan
}

// withCallers returns the seeds and all that may lead to them. Classes, aliases and variables
// are nodes too, since naming one can run a constructor or destructor.
func (p *Project) withCallers(seeds []Found) []*callNode {
	var nodes []*callNode
	byDecl := map[*Decl]*callNode{}
	nodeOf := func(f Found) *callNode {
		if f.Kind == skeleton.Variable && f.Class != nil {
			f.Decl = f.Class
		}
		if byDecl[f.Decl] == nil {
			byDecl[f.Decl] = &callNode{Found: f}
			nodes = append(nodes, byDecl[f.Decl])
		}
		return byDecl[f.Decl]
	}
	for _, f := range seeds {
		nodeOf(f)
	}
	for done := 0; done < len(nodes); {
		batch := nodes[done:]
		users := make([][]Found, len(batch))
		parallel.Each(batch, func(i int, n *callNode) { users[i] = p.usersOf(n.Decl) })
		for i, n := range batch {
			for _, user := range users[i] {
				if user.Kind == skeleton.Function || n.Kind != skeleton.Function || n.Role != skeleton.Ordinary {
					n.callers = append(n.callers, nodeOf(user))
				}
			}
		}
		done += len(batch)
	}
	return nodes
}

// waveNumbering is Tarjan's algorithm over the edges to callers. The functions of a cycle share a wave.
type waveNumbering struct {
	stack []*callNode
	count int
}

func (w *waveNumbering) visit(n *callNode) {
	if n.order > 0 {
		return
	}
	w.count++
	n.order, n.low, n.open = w.count, w.count, true
	bottom := len(w.stack)
	w.stack = append(w.stack, n)
	for _, caller := range n.callers {
		if w.visit(caller); caller.open {
			n.low = min(n.low, caller.low)
		} else {
			n.wave = max(n.wave, caller.wave+1)
		}
	}
	if n.low != n.order {
		return
	}
	cycle := w.stack[bottom:]
	wave := slices.MaxFunc(cycle, func(a, b *callNode) int { return a.wave - b.wave }).wave
	for _, member := range cycle {
		member.wave, member.open = wave, false
	}
	w.stack = w.stack[:bottom]
}
