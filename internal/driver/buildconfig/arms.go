package buildconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// lexedArm is an arm's condition, with the macros that it tests.
type lexedArm struct {
	condition []token.Token
	names     []name.ID
	fallback  name.ID // X, for an include guard or a default: "#ifndef X, #define X"
}

var definedWord = name.Of("defined")

func lexArms(f *sketch.File) []lexedArm {
	arms := make([]lexedArm, len(f.Arms))
	for i := range f.Arms {
		if text := f.Arms[i].Condition; text != "" {
			arms[i].condition = preprocess.LexCondition(text)
			arms[i].names = namesIn(arms[i].condition)
		}
	}
	for _, d := range f.Defines {
		if arm := &arms[d.Arm]; len(arm.names) == 1 && arm.condition[0].Kind == '!' && arm.names[0].String() == d.Name {
			arm.fallback = arm.names[0]
		}
	}
	return arms
}

// namesIn leaves out the calls of function-like macros, which are not evaluated.
func namesIn(tokens []token.Token) (names []name.ID) {
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.Kind != token.Ident || t.Text == definedWord:
		case token.At(tokens, i+1).Kind == '(':
			i = max(i, token.Closer(tokens, i+1))
		case !slices.Contains(names, t.Text):
			names = append(names, t.Text)
		}
	}
	return names
}

// arm is an arm's place among all that one choice bears on.
type arm struct {
	*lexedArm
	file             *sketch.File
	number           int32
	parent, previous *arm
	next             []*arm   // the first arm of each group within it, and the next of its own group
	defines          []string // the macros that it defines

	work     int  // the GPU work that it adds to a build
	calls    int  // what a build loses without it, waits included
	hasWork  bool // it, or an arm within it
	refuses  bool
	standsIn bool

	reached, active answer // no earlier arm of its group is taken; it is taken
	visited         int
}

// answer is a result that holds for one set of macros.
type answer struct {
	version int
	holds   bool
}

// site is a #define.
type site struct {
	*sketch.Define
	arm *arm
}

// armGraph evaluates arms under a changing set of assumed macros.
type armGraph struct {
	toolchain *preprocess.Toolchain
	arms      []*arm
	sites     map[string][]site
	testers   map[name.ID][]*arm // the arms whose conditions name a macro, or one that it is defined by
	stated    map[name.ID]*preprocess.MacroFlag
	values    map[name.ID]int64
	version   int
	expanding name.Set
	effort    int
}

// newArmGraph takes in some files and all that they include.
func (c *Config) newArmGraph(choice *Choice, files []int, includes index.Includes) *armGraph {
	g := &armGraph{
		toolchain: &c.Dialect.Toolchain, values: choice.values, version: 1, expanding: name.Set{},
		sites: map[string][]site{}, testers: map[name.ID][]*arm{}, stated: map[name.ID]*preprocess.MacroFlag{},
	}
	flags := slices.Concat(g.toolchain.Macros, g.toolchain.OffloadMacros)
	if choice.BackEnd == HIP {
		flags = append(flags, hipMacros...)
	}
	if len(files) > 0 {
		flags = append(flags, c.Stated(filepath.Join(choice.Path, "*")).Macros...)
	}
	for i := range flags {
		macro, _, _ := strings.Cut(flags[i].Name, "(")
		g.stated[name.Of(macro)] = &flags[i]
	}
	byFile, includers := map[int][]arm{}, map[int][]*arm{}
	for files = slices.Clone(files); len(files) > 0; files = files[1:] {
		file := files[0]
		if byFile[file] != nil {
			continue
		}
		byFile[file] = g.add(c.files[file], c.lexed[file](), choice.BackEnd)
		for i, number := range includes(file) {
			if included := int(number); included >= 0 && c.Standing(included) != index.Lost {
				files, includers[included] = append(files, included), append(includers[included], &byFile[file][c.files[file].Includes[i].Arm])
			}
		}
	}
	// The work in a header counts for the one arm that includes it.
	for included, arms := range includers {
		if !c.files[included].Compiled && len(arms) == 1 && c.files[included].Total().Work > 0 {
			arms[0].work++
		}
	}
	for _, a := range slices.Backward(g.arms) {
		if a.hasWork = a.hasWork || a.work > 0; a.parent != nil && a.hasWork {
			a.parent.hasWork = true
		}
	}
	g.linkDerived()
	return g
}

func (g *armGraph) add(f *sketch.File, lexed []lexedArm, backEnd BackEnd) []arm {
	arms, total := make([]arm, len(f.Arms)), f.Total()
	isDeviceFile := slices.Contains(deviceExtensions, strings.ToLower(filepath.Ext(f.Path)))
	for i := range arms {
		a, text := &arms[i], &f.Arms[i]
		*a = arm{lexedArm: &lexed[i], file: f, number: int32(i), refuses: text.Refuses, standsIn: text.StandsIn}
		a.weigh(text, backEnd, isDeviceFile && text.Functions == total.Functions)
		if g.arms = append(g.arms, a); i == 0 {
			continue
		}
		before := &arms[text.Parent]
		if a.parent = before; text.Previous != 0 {
			a.previous, before = &arms[text.Previous], &arms[text.Previous]
		}
		before.next = append(before.next, a)
		for _, id := range a.names {
			g.testers[id] = append(g.testers[id], a)
		}
	}
	for i := range f.Defines {
		d := &f.Defines[i]
		g.sites[d.Name], arms[d.Arm].defines = append(g.sites[d.Name], site{d, &arms[d.Arm]}), append(arms[d.Arm].defines, d.Name)
	}
	return arms
}

// weigh takes a launch, a copy, a kernel, or a whole function that uses the GPU for work. A wait alone is not,
// since a macro around one mostly turns on a check.
func (a *arm) weigh(text *sketch.Arm, backEnd BackEnd, wholeDeviceFile bool) {
	own, other := text.Native, text.Foreign
	if backEnd == HIP {
		own, other = other, own
	}
	if text.StandsIn || other > own {
		return
	}
	a.calls = int(max(text.Calls, text.Work))
	if text.Work > 0 || text.Functions > 0 && (text.Calls+own > 0 || wholeDeviceFile) {
		a.work = max(1, a.calls)
	}
}

// linkDerived makes the arms that test a macro testers of the macros in its body too.
func (g *armGraph) linkDerived() {
	for _, a := range g.arms {
		names := slices.Clone(a.names)
		for i := 0; i < len(names) && len(names) < mostNames; i++ {
			for _, s := range g.sites[names[i].String()] {
				for _, id := range namesIn(lexBody(s.Body)) {
					if !slices.Contains(names, id) {
						names, g.testers[id] = append(names, id), append(g.testers[id], a)
					}
				}
			}
		}
	}
}

// mostNames bounds the macros that are followed from one condition.
const mostNames = 64

func lexBody(body string) []token.Token {
	if strings.TrimSpace(body) == "" {
		return nil
	}
	return preprocess.LexCondition(body)
}

// remember computes an answer once for each set of macros. A question that leads back to itself is answered no.
func (g *armGraph) remember(known *answer, compute func() bool) bool {
	if known.version != g.version {
		g.effort++
		*known = answer{version: g.version}
		known.holds = compute()
	}
	return known.holds
}

func (g *armGraph) isReached(a *arm) bool {
	return a.previous == nil || g.remember(&a.reached, func() bool { return g.isReached(a.previous) && !g.holds(a.previous) })
}

func (g *armGraph) isActive(a *arm) bool {
	return a.parent == nil || g.remember(&a.active, func() bool { return g.isActive(a.parent) && g.isReached(a) && g.holds(a) })
}

func (g *armGraph) holds(a *arm) bool {
	return a.file.Arms[a.number].Condition == "" || g.evaluate(a.condition, a) != 0
}

func (g *armGraph) evaluate(tokens []token.Token, from *arm) int64 {
	return g.toolchain.Evaluate(tokens, func(id name.ID) (int64, bool) {
		body, defined := g.definition(id, from)
		if !defined {
			value, assumed := g.values[id]
			return value, assumed && g.stated[id] == nil
		}
		if g.expanding[id] || len(g.expanding) > mostNames || g.effort > mostEffort {
			return 0, true
		}
		g.effort++
		g.expanding[id] = true
		defer delete(g.expanding, id)
		return g.evaluate(lexBody(body), from), true
	})
}

func (g *armGraph) definition(id name.ID, from *arm) (body string, defined bool) {
	if flag := g.stated[id]; flag != nil && !flag.Undefine {
		return flag.Value, true
	}
	if from.fallback != id {
		for _, s := range g.sites[id.String()] {
			if s.isSeenFrom(from) && g.isActive(s.arm) {
				return s.Body, true
			}
		}
	}
	return "", false
}

// isSeenFrom takes every header to be included everywhere, which spares a pass for each unit.
func (s site) isSeenFrom(a *arm) bool {
	if s.arm.file == a.file {
		return s.Before <= a.number
	}
	return !s.arm.file.Compiled || !a.file.Compiled
}
