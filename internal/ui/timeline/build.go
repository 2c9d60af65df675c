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

// Input is what a timeline is made from.
type Input struct {
	Graph    *graph.Graph
	Written  *overlap.Schedule
	Remedied *overlap.Schedule // may be nil
	Findings []finding.Finding
	Applied  map[int]bool        // the findings, by index, whose remedies Remedied has
	ShowPath func(string) string // turns a file's path into the form to display
}

// builder describes one schedule.
type builder struct {
	Schedule
	showPath     func(string) string
	namesDevices bool
	index        map[*overlap.Step]int
	through      map[*overlap.Step][]Dependency // for a step that is not drawn, what lies behind it
	streams      map[lane]string
	lastWait     *overlap.Step
	waitSeen     map[lane]*overlap.Step
	bySite       map[source.Span][]int
}

// lane is a stream of the code, or one that a remedy gives to the copies of one engine.
type lane struct {
	stream *graph.Stream
	unit   overlap.Unit
}

func laneOf(step *overlap.Step) lane {
	if step.Split {
		return lane{unit: step.Unit}
	}
	return lane{stream: step.Op.Stream}
}

// New describes a graph's schedules, and marks the findings that point at steps of the one as written.
func New(in Input) *Timeline {
	t := &Timeline{
		Version: jsonVersion, Function: plain(in.Graph.Root.Function), Device: plain(in.Written.Profile.Title()),
		Assumptions: []string{}, Findings: []Finding{},
	}
	for _, assumption := range in.Written.Guesses.List() {
		t.Assumptions = append(t.Assumptions, plain(assumption))
	}
	b := build(in.Written, in.ShowPath)
	for i, f := range in.Findings {
		if b.mark(f, len(t.Findings)) || in.Applied[i] {
			t.Findings = append(t.Findings, Finding{f.Rule, f.Level.String(), plain(f.Message), plain(f.Remedy), in.Applied[i], b.place(f.At.Span)})
		}
	}
	if t.Schedule = b.Schedule; in.Remedied != nil {
		t.Remedied = &build(in.Remedied, in.ShowPath).Schedule
	}
	return t
}

func build(s *overlap.Schedule, showPath func(string) string) *builder {
	b := &builder{
		Schedule:     Schedule{Total: rounded(s.Total), Streams: []string{}, Steps: []Step{}, Idles: []Idle{}, Repeats: []Repeat{}},
		showPath:     showPath,
		namesDevices: slices.ContainsFunc(s.Steps, func(step *overlap.Step) bool { return step.Device > 0 }),
		index:        map[*overlap.Step]int{},
		through:      map[*overlap.Step][]Dependency{},
		streams:      map[lane]string{},
		waitSeen:     map[lane]*overlap.Step{},
		bySite:       map[source.Span][]int{},
	}
	b.addSteps(s)
	for _, idle := range s.Idles() {
		b.Idles = append(b.Idles, Idle{interval(idle.Start, idle.End), b.engine(idle.Next.Unit), b.index[idle.Next], b.explain(idle.Cause)})
	}
	for _, r := range s.Repeats {
		b.Repeats = append(b.Repeats, Repeat{interval(r.Start, r.End), r.Turns, b.place(r.Loop.Site)})
	}
	return b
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
		drawn.Stream = b.stream(laneOf(step))
		if size, known := overlap.SizeOf(op); known {
			drawn.Bytes = int64(size)
		}
		if b.waitSeen[laneOf(step)] != b.lastWait {
			b.waitSeen[laneOf(step)] = b.lastWait
			drawn.After = append(drawn.After, Dependency{b.index[b.lastWait], "issued after the wait"})
		}
	}
	if step.Waiting {
		b.lastWait = step
	}
	b.index[step] = len(b.Steps)
	if drawn.Kind != Call || !op.IsWork() && !op.IsSync() {
		// A finding may point at any of the calls that lead to the step.
		b.bySite[op.Site] = append(b.bySite[op.Site], len(b.Steps))
		for frame := op.Frame; frame.Parent != nil; frame = frame.Parent {
			b.bySite[frame.CallSite] = append(b.bySite[frame.CallSite], len(b.Steps))
		}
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

// engine names an engine's lane. Devices have the numbers that the code gives to cudaSetDevice.
func (b *builder) engine(unit overlap.Unit) string {
	switch {
	case !b.namesDevices, unit.Engine == overlap.Host:
		return unit.Engine.String()
	case unit.Device == graph.AnyDevice:
		return fmt.Sprintf("%v, current device", unit.Engine)
	case unit.Device >= graph.DeviceFamily:
		return fmt.Sprintf("%v, device %d of list %d", unit.Engine, unit.Device%graph.DeviceFamily, unit.Device/graph.DeviceFamily)
	}
	return fmt.Sprintf("%v, device %d", unit.Engine, unit.Device)
}

// stream returns a name for a stream's lane that no other lane has.
func (b *builder) stream(l lane) string {
	if name, known := b.streams[l]; known {
		return name
	}
	var base string
	switch s := l.stream; {
	case s == nil:
		base = "new: " + b.engine(l.unit)
	case s.IsDefault() && b.namesDevices && s.Device >= 0 && s.Device < graph.DeviceFamily:
		base = fmt.Sprintf("%s, device %d", strings.TrimPrefix(s.String(), "the "), s.Device)
	case s.IsDefault():
		base = strings.TrimPrefix(s.String(), "the ")
	default:
		base = cmp.Or(plain(s.Name), "unnamed")
	}
	name := base
	for n := 2; slices.Contains(b.Streams, name); n++ {
		name = fmt.Sprintf("%s #%d", base, n)
	}
	b.streams[l], b.Streams = name, append(b.Streams, name)
	return name
}

// mark gives a finding's number to the steps that it points at, and reports whether there are any.
func (b *builder) mark(f finding.Finding, number int) bool {
	steps := b.bySite[f.At.Span]
	for _, related := range f.Related {
		if len(steps) == 0 {
			steps = b.bySite[related.Span] // a host access has no bar, but the copy that it races with does
		}
	}
	for _, i := range steps {
		if step := &b.Steps[i]; !slices.Contains(step.Findings, number) {
			step.Findings = append(step.Findings, number)
		}
	}
	return len(steps) > 0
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
