// Package rulepage renders a rule's record for the docs, the terminal and SARIF.
package rulepage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/cudalint/cudalint/internal/base/version"
	"github.com/cudalint/cudalint/rules"
)

const textWidth = 80

type section struct {
	title, body string
	isCode      bool
}

func sections(r *rules.Rule) []section {
	all := []section{
		{title: "What it reports", body: r.What},
		{title: "Why it matters", body: r.Why},
		{title: "Remedy", body: r.Remedy},
		{title: "When it stays quiet", body: r.Quiet},
		{title: "Reported", body: strings.Trim(r.Bad, "\n"), isCode: true},
		{title: "Mended", body: strings.Trim(r.Good, "\n"), isCode: true},
	}
	if r.Library == nil {
		return all
	}
	return append(all,
		section{title: "In a library", body: r.Library.What},
		section{title: "Reported in a library", body: strings.Trim(r.Library.Bad, "\n"), isCode: true},
		section{title: "Mended in a library", body: strings.Trim(r.Library.Good, "\n"), isCode: true},
	)
}

// URL returns the address of a rule's page.
func URL(r *rules.Rule) string { return version.Home + "/blob/main/docs/rules/" + r.ID + ".md" }

// Markdown returns a rule's page. Paragraphs are not wrapped, since GitHub keeps their line breaks.
func Markdown(r *rules.Rule) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n%s.\n\nLevel: %s. Group: `%s`.\n", r.ID, r.Summary, r.Level, r.Group)
	for _, s := range sections(r) {
		if s.isCode {
			s.body = "```cuda\n" + s.body + "\n```"
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", s.title, s.body)
	}
	return page.String()
}

// Text returns a rule's page for a terminal.
func Text(r *rules.Rule) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%s (%s, group %s)\n%s.\n", r.ID, r.Level, r.Group, r.Summary)
	for _, s := range sections(r) {
		fmt.Fprintf(&page, "\n%s\n", s.title)
		if !s.isCode {
			s.body = wrap(s.body)
		}
		for line := range strings.SplitSeq(s.body, "\n") {
			page.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		}
	}
	return page.String()
}

func wrap(text string) string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(line)+len(word) >= textWidth-4 {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// List returns one line for each rule, for a terminal.
func List() string {
	var list strings.Builder
	columns := tabwriter.NewWriter(&list, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "RULE\tLEVEL\tGROUP\tREPORTS")
	for _, r := range byGroup() {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", r.ID, r.Level, r.Group, r.Summary)
	}
	_ = columns.Flush() // a Builder does not fail
	return list.String()
}

// Index returns the page that links to every rule's.
func Index() string {
	var page strings.Builder
	page.WriteString("# Rules\n\nAn **error** can make the result wrong. A **warning** loses time, or works by accident. " +
		"A **note** is advice, shown with `--level note`.\n`cudalint explain RULE` prints the same pages.\n\n" +
		"| rule | level | group | reports |\n|---|---|---|---|\n")
	for _, r := range byGroup() {
		fmt.Fprintf(&page, "| [%s](%[1]s.md) | %s | %s | %s |\n", r.ID, r.Level, r.Group, r.Summary)
	}
	page.WriteString("\nThese pages are generated from the records in `rules` by `go test ./internal/ui/rulepage -update`.\n")
	return page.String()
}

var groupOrder = []rules.Group{rules.Sync, rules.Pageable, rules.SixtyKB, rules.Overlap, rules.API}

func byGroup() []*rules.Rule {
	all := rules.All()
	slices.SortStableFunc(all, func(a, b *rules.Rule) int {
		return cmp.Or(slices.Index(groupOrder, a.Group)-slices.Index(groupOrder, b.Group), cmp.Compare(b.Level, a.Level))
	})
	return all
}
