package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// onSomePaths rewords a finding for a gap, which may be nil. It becomes a warning that names the condition,
// unless the function with the access has an arm that was written without the wait.
func onSomePaths(f finding.Finding, gap *graph.Gap, access *graph.Op) finding.Finding {
	if gap == nil {
		return f
	}
	if !gap.Wait.IsMeantToOrder() {
		f.Level, f.Related = finding.Warning, append(f.Related, place(gap.Wait, describe(gap.Wait)+" may order them, but only on some paths"))
		return f
	}
	test, frame := decidingIf(gap)
	condition := "`" + strings.Join(slices.Compact(gap.Names), "` and `") + "`"
	if test != nil {
		at := finding.Place{Span: test.Cond.Range().In(frame.Code.File), Label: "this decides whether it runs"}
		if text := strings.Join(strings.Fields(at.Span.Text()), " "); len(gap.Names) == 0 || namesOption(text, gap) && len(text) <= longestCondition {
			condition = "`" + text + "`"
		}
		f.Related = append(f.Related, at)
	} else if len(gap.Names) == 0 {
		condition = "the environment"
	}
	f.Related = append(f.Related, place(gap.Wait, describe(gap.Wait)+" orders them, but only on some paths"))
	f.Message += ", depending on " + condition
	f.Notes = []string{describe(gap.Wait) + " runs on only some paths, and is no wait on the others"}
	if test == nil || test.Else == nil || frame != access.Frame || gap.Wait.Frame != frame {
		f.Level = finding.Warning
	}
	return f
}

const longestCondition = 60

var lastWord = regexp.MustCompile(`(\w+)\W*$`)

func namesOption(text string, gap *graph.Gap) bool {
	return slices.ContainsFunc(gap.Names, func(path string) bool {
		word := lastWord.FindStringSubmatch(strings.Split(path, "[")[0])
		return word != nil && strings.Contains(text, word[1])
	})
}

// decidingIf returns the if statement that most likely keeps a wait from running, or nil: the innermost one that tests one of
// the options, else the innermost one. It lies around the wait, or before it with a way out, in its function or a caller.
func decidingIf(gap *graph.Gap) (best *ir.If, in *graph.Frame) {
	for frame := gap.Wait.Frame; frame != nil && frame.Code != nil; frame = frame.Parent {
		for _, test := range slices.Backward(ifsBefore(frame.Code, gap.Wait.SiteIn(frame))) {
			if namesOption(test.Cond.Range().In(frame.Code.File).Text(), gap) {
				return test, frame
			}
			if best == nil {
				best, in = test, frame
			}
		}
	}
	return best, in
}

func ifsBefore(code *ir.Function, site source.Span) []*ir.If {
	var leaving, around []*ir.If
	ir.Walk(code.Body, func(t ir.Tree) bool {
		test, ok := t.(*ir.If)
		switch {
		case !ok || test.Cond == nil:
		case test.In(code.File).Contains(site):
			around = append(around, test)
		case test.End <= site.Start && leaves(test):
			leaving = append(leaving, test)
		}
		return t.Range().Start <= site.Start
	})
	return append(leaving, around...)
}

func leaves(test *ir.If) (found bool) {
	ir.Walk(test, func(t ir.Tree) bool {
		_, returns := t.(*ir.Return)
		jump, jumps := t.(*ir.Jump)
		found = found || returns || jumps && jump.Kind != ir.Throw
		return !found
	})
	return found
}
