// Package suppress reads suppression comments, and tells which findings they silence and which comments are stale.
package suppress

import (
	"bytes"
	"fmt"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/outline"
	"github.com/cudalint/cudalint/rules"
)

// UnusedRule is the rule under which stale comments are reported.
const UnusedRule = "unused-suppression"

const toolName = "cudalint"

// MayHold is a quick test that rules out nearly every file.
func MayHold(text []byte) bool { return bytes.Contains(text, []byte(toolName)) }

// Comments holds the suppressions of one file, and remembers which were used.
type Comments struct {
	outline *outline.Outline
	entries []*entry
}

// entry is one name in one comment's list.
type entry struct {
	name        string
	span        source.Span
	rules       config.RuleSet
	first, last int   // the lines covered
	err         error // why it can silence nothing
	used        bool
}

// Silences reports whether a comment covers a finding in this file.
func (c *Comments) Silences(f *finding.Finding) bool {
	if len(c.entries) == 0 {
		return false
	}
	statement := c.outline.Statement(f.At.Span)
	first, last := statement.Line(), lastLine(statement)
	silenced := false
	for _, e := range c.entries {
		if e.err == nil && e.rules[f.Rule] && e.first <= last && first <= e.last {
			e.used, silenced = true, true
		}
	}
	return silenced
}

// Unused reports the comments that cannot work, and those that silenced nothing although one of their rules ran.
func (c *Comments) Unused(ran func(rule string) bool) []finding.Finding {
	var found []finding.Finding
	for _, e := range c.entries {
		f := finding.Finding{Rule: UnusedRule, Level: rules.ByID(UnusedRule).Level, At: finding.Place{Span: e.span}}
		switch {
		case e.err != nil:
			f.Message, f.At.Label = "this suppression cannot work: "+e.err.Error(), "silences nothing"
			f.Remedy = "correct it; `cudalint explain` lists the rules"
		case !e.used && e.name != UnusedRule && anyOf(e.rules, ran):
			f.Message, f.At.Label = fmt.Sprintf("this suppression of `%s` silences nothing", e.name), "no such finding here"
			f.Remedy = "remove it"
		default:
			continue
		}
		found = append(found, f)
	}
	return found
}

func anyOf(set config.RuleSet, test func(string) bool) bool {
	for rule := range set {
		if test(rule) {
			return true
		}
	}
	return false
}

func lastLine(span source.Span) int { return span.File.LineOf(int(max(span.Start, span.End-1))) }
