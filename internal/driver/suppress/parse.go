package suppress

import (
	"bytes"
	"errors"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/config"
	"github.com/cudalint/cudalint/internal/driver/outline"
	"github.com/cudalint/cudalint/rules"
)

var (
	ownForm  = regexp.MustCompile(`\bcudalint[ \t]*:[ \t]*(ignore[\w-]*|disable[\w-]*)(?:[ \t]*\[([^\]\r\n]*)\])?`)
	tidyForm = regexp.MustCompile(`\bNOLINT(NEXTLINE|BEGIN|END|)\(([^)\r\n]*)\)`)
	listItem = regexp.MustCompile(`[^,\s]+`)

	errMalformed = errors.New("write `cudalint: ignore[rule]` or `cudalint: ignore-file[rule]`")
	errNoEnd     = errors.New("`NOLINTBEGIN` has no `NOLINTEND` with this name")
	errNoBegin   = errors.New("`NOLINTEND` has no `NOLINTBEGIN` with this name")
)

// Parse reads the suppressions in a file's comments.
func Parse(o *outline.Outline) *Comments {
	c := &Comments{outline: o}
	for i, comment := range o.Comments {
		text := o.File.Text[comment.Start:comment.End]
		if !MayHold(text) {
			continue
		}
		for _, match := range ownForm.FindAllSubmatchIndex(text, -1) {
			c.addOwn(part(comment, match[0:]), part(comment, match[2:]).Text(), items(comment, match[4:]), i)
		}
		for _, match := range tidyForm.FindAllSubmatchIndex(text, -1) {
			for _, item := range items(comment, match[4:]) {
				c.addTidy(part(comment, match[2:]).Text(), item)
			}
		}
	}
	return c
}

// part returns the piece of a span between the first two of a match's offsets.
func part(whole source.Span, offsets []int) source.Span {
	return source.Span{File: whole.File, Start: whole.Start + int32(offsets[0]), End: whole.Start + int32(offsets[1])}
}

func items(comment source.Span, offsets []int) []source.Span {
	if offsets[0] < 0 {
		return nil
	}
	list := part(comment, offsets)
	var spans []source.Span
	for _, match := range listItem.FindAllStringIndex(list.Text(), -1) {
		spans = append(spans, part(list, match))
	}
	return spans
}

func (c *Comments) addOwn(whole source.Span, verb string, names []source.Span, comment int) {
	first, last := 1, math.MaxInt
	switch {
	case len(names) == 0 || verb != "ignore" && verb != "ignore-file":
		c.entries = append(c.entries, &entry{span: whole, err: errMalformed})
		return
	case verb == "ignore":
		first, last = c.linesCovered(comment)
	}
	for _, span := range names {
		e := &entry{name: span.Text(), span: span, first: first, last: last}
		e.err = e.rules.Add(e.name)
		c.entries = append(c.entries, e)
	}
}

// linesCovered returns a comment's own lines and, unless it trails a finished statement, the line
// below it and below any comment lines that continue it.
func (c *Comments) linesCovered(index int) (first, last int) {
	comments := c.outline.Comments
	first, last = comments[index].Line(), lastLine(comments[index])
	if before := c.codeBefore(comments[index]); strings.HasSuffix(before, ";") || strings.HasSuffix(before, "}") {
		return first, last
	}
	if len(bytes.TrimSpace(restOfLine(comments[index]))) > 0 {
		return first, last
	}
	for _, next := range comments[index+1:] {
		if next.Line() != last+1 || c.codeBefore(next) != "" || len(bytes.TrimSpace(restOfLine(next))) > 0 {
			break
		}
		last = lastLine(next)
	}
	return first, last + 1
}

func (c *Comments) codeBefore(comment source.Span) string {
	return c.outline.Code(source.Span{File: comment.File, Start: int32(comment.File.LineStart(comment.Line())), End: comment.Start})
}

func restOfLine(span source.Span) []byte {
	rest := span.File.Text[span.End:]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// addTidy reads one name in a clang-tidy list. Names without our prefix belong to other tools.
func (c *Comments) addTidy(form string, span source.Span) {
	name, ours := strings.CutPrefix(span.Text(), toolName+"-")
	if !ours {
		return
	}
	e := &entry{name: name, span: span, first: span.Line(), last: span.Line(), rules: matching(name)}
	if len(e.rules) == 0 {
		e.err = e.rules.Add(name)
	}
	switch {
	case form == "NEXTLINE":
		e.first, e.last = e.first+1, e.last+1
	case form == "BEGIN" && e.err == nil:
		e.err = errNoEnd
	case form == "END" && e.err == nil:
		for _, open := range slices.Backward(c.entries) {
			if open.name == name && errors.Is(open.err, errNoEnd) {
				open.last, open.err = e.last, nil
				return
			}
		}
		e.err = errNoBegin
	}
	c.entries = append(c.entries, e)
}

func matching(glob string) config.RuleSet {
	set := config.RuleSet{}
	for _, r := range rules.All() {
		if ok, _ := path.Match(glob, r.ID); ok { // a malformed glob is then an unknown rule
			set[r.ID] = true
		}
	}
	return set
}
