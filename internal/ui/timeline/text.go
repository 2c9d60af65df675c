package timeline

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// Terminal is what the text format may use.
type Terminal struct {
	Width  int
	Colour bool
}

const (
	leastCells    = 20
	maxLabelWidth = 20
	busyWidth     = len(" 100%")
	maxIdlesShown = 5
	idleGlyph     = '·'
	repeatGlyph   = '~'
)

var glyphs = map[Kind]rune{Upload: 'U', Kernel: 'K', Download: 'D', OnDevice: 'M', Call: '+', Wait: '-'}

// colours holds the SGR code of each glyph.
var colours = map[rune]string{'U': "34", 'K': "32", 'D': "35", 'M': "36", '-': "33", idleGlyph: "2", repeatGlyph: "2"}

type textWriter struct {
	*Timeline
	out        *bufio.Writer
	colour     bool
	labelWidth int
	cells      int
}

// WriteText draws the lanes with characters.
func (t *Timeline) WriteText(w io.Writer, terminal Terminal) error {
	tw := textWriter{Timeline: t, out: bufio.NewWriter(w), colour: terminal.Colour}
	for _, s := range t.schedules() {
		for _, name := range slices.Concat(s.Engines, s.Streams) {
			tw.labelWidth = min(maxLabelWidth, max(tw.labelWidth, utf8.RuneCountInString(name)))
		}
	}
	tw.cells = max(leastCells, terminal.Width-tw.labelWidth-busyWidth-len("   "))

	axes := t.axes()
	tw.printf("%s on %s: %v\n\n", t.Function, t.Device, t.Total)
	tw.lanes(&t.Schedule, axes[0])
	if t.Remedied != nil {
		tw.printf("With the remedies: %v, %s\n\n", t.Remedied.Total, t.Speedup())
		tw.lanes(t.Remedied, axes[1])
	}
	tw.printf("U upload  K kernel  D download  M on-device copy or set  + host in a call  - host held\n")
	tw.details()
	return tw.out.Flush()
}

func (tw *textWriter) lanes(s *Schedule, scale axis) {
	tw.printf("Engines\n")
	for _, engine := range s.Engines {
		tw.lane(s, scale, engine, func(step *Step) bool { return step.Engine == engine })
	}
	tw.printf("Streams\n")
	for _, stream := range s.Streams {
		tw.lane(s, scale, stream, func(step *Step) bool { return step.Stream == stream })
	}
	total := " " + s.Total.String()
	tw.printf("  %*s 0%*s\n\n", tw.labelWidth, "", max(0, tw.cellsOf(s, scale)-1), total)
}

// cellsOf returns how many cells a schedule reaches over.
func (tw *textWriter) cellsOf(s *Schedule, scale axis) int {
	return max(1, min(tw.cells, int(math.Ceil(scale.position(max(s.Total, 1))*float64(tw.cells)))))
}

// printf leaves errors to Flush, which reports the first.
func (tw *textWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(tw.out, format, args...) }

// lane gives each cell the glyph of what fills most of it, or none if it is mostly idle.
func (tw *textWriter) lane(schedule *Schedule, scale axis, name string, holds func(*Step) bool) {
	fills := map[rune][]float64{}
	fill := func(glyph rune, i Interval) {
		if fills[glyph] == nil {
			fills[glyph] = make([]float64, tw.cells)
		}
		from, to := scale.position(i.Start)*float64(tw.cells), scale.position(i.End)*float64(tw.cells)
		for cell := int(from); cell < tw.cells && float64(cell) < to; cell++ {
			fills[glyph][cell] += min(to, float64(cell+1)) - max(from, float64(cell))
		}
	}
	var busy overlap.Micros
	for i := range schedule.Steps {
		if s := &schedule.Steps[i]; holds(s) {
			fill(glyphs[s.Kind], s.Interval)
			busy += min(s.End, schedule.Total) - max(s.Start, 0)
		}
	}
	for _, r := range schedule.Repeats {
		fill(repeatGlyph, r.Interval)
	}
	if runes := []rune(name); len(runes) > tw.labelWidth {
		name = string(runes[:tw.labelWidth-1]) + "…"
	}
	used := tw.cellsOf(schedule, scale)
	bar := tw.paint(row(fills, used)) + strings.Repeat(" ", tw.cells-used)
	tw.printf("  %-*s %s %3.0f%%\n", tw.labelWidth, name, bar, min(100, 100*busy/max(schedule.drawn(), 1)))
}

// row carries what a cell leaves undrawn into the next, so that work shorter than a cell still gets its share of them.
func row(fills map[rune][]float64, cells int) []rune {
	drawn, owed := make([]rune, cells), map[rune]float64{}
	for cell := range drawn {
		drawn[cell] = idleGlyph
		most := 0.0
		for _, glyph := range []rune{'U', 'K', 'D', 'M', '-', '+', repeatGlyph} {
			if fills[glyph] == nil || fills[glyph][cell] == 0 {
				continue
			}
			if owed[glyph] += fills[glyph][cell]; owed[glyph] > most && (owed[glyph] >= 0.5 || fills[glyph][cell] >= 0.5) {
				drawn[cell], most = glyph, owed[glyph]
			}
		}
		owed[drawn[cell]]--
	}
	return drawn
}

func (tw *textWriter) paint(cells []rune) string {
	if !tw.colour {
		return string(cells)
	}
	var painted strings.Builder
	for i, glyph := range cells {
		if i == 0 || glyph != cells[i-1] {
			painted.WriteString("\x1b[0;" + cmp.Or(colours[glyph], "0") + "m")
		}
		painted.WriteRune(glyph)
	}
	return painted.String() + "\x1b[0m"
}

func (tw *textWriter) details() {
	tw.section("Not drawn (~)", len(tw.Repeats), func(i int) string {
		r := tw.Repeats[i]
		return fmt.Sprintf("%d more turns of the loop at %v, in %v", r.Turns, r.Place, r.Length())
	})
	idles := tw.idleTotals()
	tw.section("Longest idle times", min(len(idles), maxIdlesShown), func(i int) string {
		return fmt.Sprintf("%8v  %s: %s", idles[i].Length(), idles[i].Engine, idles[i].Cause)
	})
	tw.section("Findings", len(tw.Findings), func(i int) string {
		f := tw.Findings[i]
		line := fmt.Sprintf("%v: %s: %s [%s]", f.Place, f.Level, f.Message, f.Rule)
		if f.Applied {
			line += "\n    remedy drawn: " + f.Remedy
		}
		return line
	})
	tw.section("Assumed", len(tw.Assumptions), func(i int) string { return tw.Assumptions[i] })
}

// maxLinesShown bounds each list under the lanes.
const maxLinesShown = 12

func (tw *textWriter) section(title string, count int, line func(int) string) {
	if count > 0 {
		tw.printf("\n%s\n", title)
	}
	for i := range min(count, maxLinesShown) {
		tw.printf("  %s\n", line(i))
	}
	if count > maxLinesShown {
		tw.printf("  and %d more\n", count-maxLinesShown)
	}
}

// idleTotals sums the gaps that have one engine and one cause, the longest first.
func (t *Timeline) idleTotals() []Idle {
	var totals []Idle
	index := map[Idle]int{}
	for _, idle := range t.Idles {
		key := Idle{Engine: idle.Engine, Cause: idle.Cause}
		if _, seen := index[key]; !seen {
			index[key], totals = len(totals), append(totals, key)
		}
		totals[index[key]].End += idle.Length()
	}
	slices.SortStableFunc(totals, func(a, b Idle) int { return cmp.Compare(b.End, a.End) })
	return totals
}
