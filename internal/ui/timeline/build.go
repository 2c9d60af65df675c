package timeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

type builder struct {
	Timeline
	showPath    func(string) string
	manyDevices bool
	index       map[*overlap.Step]int
	through     map[*overlap.Step][]Dependency // for a step that is not drawn, what lies behind it
	streams     map[*graph.Stream]string
	lastWait    *overlap.Step
	waitSeen    map[*graph.Stream]*overlap.Step
	bySite      map[source.Span][]int
}

// New describes a graph's schedule, and marks the findings that point at its steps.
// showPath turns a file's path into the form to display.
func New(g *graph.Graph, s *overlap.Schedule, findings []finding.Finding, showPath func(string) string) *Timeline {
	b := builder{
		Timeline: Timeline{
			Version: jsonVersion, Function: plain(g.Root.Function), Device: plain(s.Profile.Title()), Total: rounded(s.Total),
			Assumptions: []string{}, Streams: []string{}, Steps: []Step{}, Idles: []Idle{}, Repeats: []Repeat{}, Findings: []Finding{},
		},
		showPath:    showPath,
		manyDevices: slices.ContainsFunc(s.Steps, func(step *overlap.Step) bool { return step.Device > 0 }),
		index:       map[*overlap.Step]int{},
		through:     map[*overlap.Step][]Dependency{},
		streams:     map[*graph.Stream]string{},
		waitSeen:    map[*graph.Stream]*overlap.Step{},
		bySite:      map[source.Span][]int{},
	}
	for _, assumption := range s.Guesses.List() {
		b.Assumptions = append(b.Assumptions, plain(assumption))
	}
	b.addSteps(s)
	for _, idle := range s.Idles() {
		b.Idles = append(b.Idles, Idle{interval(idle.Start, idle.End), b.engine(idle.Next.Unit), b.index[idle.Next], b.explain(idle.Cause)})
	}
	for _, r := range s.Repeats {
		b.Repeats = append(b.Repeats, Repeat{interval(r.Start, r.End), r.Turns, b.place(r.Loop.Site)})
	}
	for _, f := range findings {
		b.mark(f)
	}
	return &b.Timeline
}

func rounded(t overlap.Micros) overlap.Micros {
	return overlap.Micros(math.Round(float64(t)*100) / 100)
}

func interval(start, end overlap.Micros) Interval { return Interval{rounded(start), rounded(end)} }

func (b *builder) addSteps(s *overlap.Schedule) {
	units := []overlap.Unit{{Engine: overlap.Host}}
	for _, step := range s.Steps {
		// The host's set-up and clean-up lie outside the time that is predicted.
		inTime := step.End > step.Start && step.End > 0 && step.Start < s.Total
		switch {
		case step.IsWork(), step.Engine == overlap.Host && inTime:
			b.add(step)
			if !slices.Contains(units, step.Unit) {
				units = append(units, step.Unit)
			}
		case step.Engine == overlap.NoEngine:
			b.through[step] = b.dependencies(step)
		}
	}
	// A cause may have been issued later, so causes are resolved once every step has its index.
	for _, step := range s.Steps {
		if i, drawn := b.index[step]; drawn {
			b.Steps[i].Cause = b.cause(step)
		}
	}
	slices.SortFunc(units, func(a, b overlap.Unit) int { return cmp.Or(a.Device-b.Device, int(a.Engine)-int(b.Engine)) })
	for _, unit := range units {
		b.Engines = append(b.Engines, b.engine(unit))
	}
}

func (b *builder) add(step *overlap.Step) {
	op := step.Op
	site, _ := op.UserSite()
	drawn := Step{
		Kind: kindOf(step), Label: label(step), Interval: interval(step.Start, step.End), Engine: b.engine(step.Unit),
		Guessed: step.Guessed, Critical: step.Critical, After: b.dependencies(step), Place: b.place(site),
	}
	if step.IsWork() {
		drawn.Stream = b.stream(op.Stream)
		if size, known := overlap.SizeOf(op); known {
			drawn.Bytes = int64(size)
		}
		if b.waitSeen[op.Stream] != b.lastWait {
			b.waitSeen[op.Stream] = b.lastWait
			drawn.After = append(drawn.After, Dependency{b.index[b.lastWait], "issued after the wait"})
		}
	}
	if step.Waiting {
		b.lastWait = step
	}
	b.index[step] = len(b.Steps)
	if drawn.Kind != Call || !op.IsWork() && !op.IsSync() {
		b.bySite[site] = append(b.bySite[site], len(b.Steps))
	}
	b.Steps = append(b.Steps, drawn)
}

// dependencies returns the latest work of each stream that a step is behind, looking through events.
func (b *builder) dependencies(step *overlap.Step) []Dependency {
	var found []Dependency
	keep := func(d Dependency) {
		same := slices.IndexFunc(found, func(e Dependency) bool { return b.Steps[e.Step].Stream == b.Steps[d.Step].Stream })
		if same < 0 {
			found = append(found, d)
		} else if d.Step > found[same].Step {
			found[same] = d
		}
	}
	for _, link := range step.After {
		if link.From.IsWork() {
			keep(Dependency{b.index[link.From], link.String()})
		}
		for _, d := range b.through[link.From] {
			if link.Why != graph.StreamOrder {
				d.Why = link.String()
			}
			keep(d)
		}
	}
	return found
}

// cause returns the nearest drawn step behind a step, other than the call that issued it.
func (b *builder) cause(step *overlap.Step) *Dependency {
	link := step.Cause
	for at := link.From; at != nil; at = at.Cause.From {
		if i, drawn := b.index[at]; drawn && (at.Op != step.Op || at.IsWork()) {
			return &Dependency{i, link.String()}
		}
		if at.Cause.Hold != overlap.ByEdge || at.Cause.Why != graph.StreamOrder {
			link = at.Cause
		}
	}
	return nil
}

func (b *builder) explain(cause overlap.Link) string {
	from := cause.From
	if from == nil {
		return "nothing has been issued yet"
	}
	site, _ := from.Op.UserSite()
	place := b.place(site)
	switch {
	case from.Waiting:
		return fmt.Sprintf("the host is held in %s (%v)", plain(from.Op.Name), place)
	case from.IsWork():
		return fmt.Sprintf("behind %s (%v), by %v", label(from), place, cause)
	}
	return fmt.Sprintf("the host is still making calls (%v)", place)
}

func (b *builder) engine(unit overlap.Unit) string {
	if b.manyDevices && unit.Engine != overlap.Host {
		return fmt.Sprintf("%v, device %d", unit.Engine, unit.Device+1)
	}
	return unit.Engine.String()
}

// stream returns a name for a stream's lane that no other lane has.
func (b *builder) stream(s *graph.Stream) string {
	if name, known := b.streams[s]; known {
		return name
	}
	base := cmp.Or(plain(s.Name), "unnamed")
	if s.IsDefault() {
		base = strings.TrimPrefix(s.String(), "the ")
	}
	name := base
	for n := 2; slices.Contains(b.Streams, name); n++ {
		name = fmt.Sprintf("%s #%d", base, n)
	}
	b.streams[s], b.Streams = name, append(b.Streams, name)
	return name
}

func (b *builder) mark(f finding.Finding) {
	steps := b.bySite[f.At.Span]
	for _, related := range f.Related {
		if len(steps) == 0 {
			steps = b.bySite[related.Span] // a host access has no bar, but the copy that it races with does
		}
	}
	if len(steps) == 0 {
		return
	}
	for _, i := range steps {
		b.Steps[i].Findings = append(b.Steps[i].Findings, len(b.Findings))
	}
	b.Findings = append(b.Findings, Finding{f.Rule, f.Level.String(), plain(f.Message), plain(f.Remedy), b.place(f.At.Span)})
}

// maxSourceBytes bounds the text kept of one line.
const maxSourceBytes = 240

func (b *builder) place(site source.Span) Place {
	line := site.Line()
	text := site.File.Line(line)
	if len(text) > maxSourceBytes {
		text = site.File.Text[site.Start:min(int(site.End), int(site.Start)+maxSourceBytes)]
	}
	return Place{plain(b.showPath(site.File.Path)), line, plain(strings.TrimSpace(string(text)))}
}
