package report

import (
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// Summary lists what was skipped, says how much was checked, then counts what was found and what was left out.
func Summary(r *lint.Result, palette Palette) string {
	p := printer{Palette: palette, dir: r.Dir}
	for _, skip := range r.Skips {
		p.skip(skip)
	}
	p.coverage(r)
	byLevel, fixable := map[finding.Level]int{}, 0
	for _, f := range r.Findings {
		if byLevel[f.Level]++; f.Fix != nil {
			fixable++
		}
	}
	var found, left []string
	for level := finding.Error; level >= finding.Note; level-- {
		if byLevel[level] > 0 {
			found = append(found, p.paint(levelStyles[level], count(byLevel[level], level.String())))
		}
	}
	if found == nil {
		found = []string{"no findings"}
	}
	for _, part := range []struct {
		n    int
		text string
	}{
		{fixable, "fixable with --fix"},
		{r.Summary.Unchecked, "not checked for a fix; --diff checks all"},
		{r.Summary.Hidden, "hidden by --level"},
		{r.Summary.Suppressed, "suppressed"},
		{r.Summary.Baselined, "in the baseline"},
		{r.Summary.Stale, "stale in the baseline"},
		{r.Summary.Excluded, plural(r.Summary.Excluded, "file") + " excluded"},
		{len(r.Skips), "skipped"},
	} {
		if part.n > 0 {
			left = append(left, fmt.Sprintf("%d %s", part.n, part.text))
		}
	}
	fmt.Fprintf(&p, "cudalint: %s in %s", strings.Join(found, ", "), count(r.Summary.Files, "file"))
	if left != nil {
		fmt.Fprintf(&p, " (%s)", strings.Join(left, ", "))
	}
	return p.String() + "\n"
}

// FixCount says how many fixes were made, and in how many files.
func FixCount(fixed *lint.Fixed) string {
	fixes := fmt.Sprintf("%d fixes", fixed.Count)
	if fixed.Count == 1 {
		fixes = "1 fix"
	}
	return fixes + " to " + count(len(fixed.Changes), "file")
}

func (p *printer) skip(skip finding.Skip) {
	kind, place := p.paint(yellow, "skipped:"), ""
	if skip.Fault {
		kind = p.paint(red, "failed:")
	}
	switch {
	case skip.Line > 0:
		place = fmt.Sprintf("%s:%d: ", p.path(skip.Path), skip.Line)
	case skip.Path != "":
		place = p.path(skip.Path) + ": "
	}
	fmt.Fprintf(p, "cudalint: %s %s%s\n", kind, place, printable.Escape(skip.Reason))
}

func count(n int, noun string) string { return fmt.Sprintf("%d %s", n, plural(n, noun)) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}
