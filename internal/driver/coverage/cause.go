package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/analyzer/result"
)

// Cause is a kind of reason for not checking an operation.
type Cause result.ReasonKind

// The causes, which the public API describes.
const (
	OtherBackEnd    = Cause(result.OtherBackEnd)
	OtherPlatform   = Cause(result.OtherPlatform)
	OtherVersion    = Cause(result.OtherVersion)
	Macro           = Cause(result.Macro)
	UnreadFile      = Cause(result.UnreadFile)
	DeviceCode      = Cause(result.DeviceCode)
	OutsideFunction = Cause(result.OutsideFunction)
	NotParsed       = Cause(result.NotParsed)
	PastLimit       = Cause(result.PastLimit)
	CallGivenUp     = Cause(result.CallGivenUp)
	NotReached      = Cause(result.NotReached)
)

// Foreign reports whether the code is no part of any build for this back end and platform.
func (c Cause) Foreign() bool { return c == OtherBackEnd || c == OtherPlatform }

// wording is how a cause is told. text follows a count. advice takes a list of subjects, and hint serves without any.
type wording struct{ text, advice, hint string }

var wordings = map[Cause]wording{
	OtherBackEnd:    {text: "for another back end", hint: "to check those, lint with that build's -D flags or -p database"},
	OtherPlatform:   {text: "for another platform", hint: "to check those, lint with that build's -D flags or -p database"},
	OtherVersion:    {text: "for other versions of the toolkit or a library", hint: "set --cuda-version, or the version's macro with -D"},
	Macro:           {text: "switched off by macros", advice: "try %s", hint: "pass your build's -D flags, or its database with -p"},
	UnreadFile:      {text: "in files that cudalint cannot read", advice: "lint what the build makes of %s", hint: "lint what the build makes of them"},
	DeviceCode:      {text: "in device code", hint: "only host code is checked"},
	OutsideFunction: {text: "outside any function that was recognized", hint: "a macro may be missing: pass -I for its header, or -D"},
	NotParsed:       {text: "in functions with code that did not parse", hint: "a macro may be missing: pass -I for its header, or -D"},
	PastLimit:       {text: "in functions past a limit", hint: "describe their largest callees with a [[wrapper]]"},
	CallGivenUp:     {text: "in functions with a call that was not followed", advice: "a [[wrapper]] can model %s", hint: "a [[wrapper]] can model the callee"},
	NotReached:      {text: "on no path that was followed", hint: "--stats names their functions"},
}

// Text describes the operations that have the cause, as in "12 for another back end".
func (c Cause) Text() string { return wordings[c].text }

// Reason is all the operations that went unchecked for one cause.
type Reason struct {
	Cause Cause
	Count int
	Hint  string // what to do about it
}

// mostSubjects keeps a hint to one line.
const mostSubjects = 3

// Reasons groups the unchecked operations, the most first.
func Reasons(operations []Operation) []Reason {
	counts, subjects := map[Cause]int{}, map[Cause]map[string]int{}
	for _, o := range operations {
		if o.Checked() {
			continue
		}
		if counts[o.Gap.Cause]++; subjects[o.Gap.Cause] == nil {
			subjects[o.Gap.Cause] = map[string]int{}
		}
		if o.Gap.Subject != "" {
			subjects[o.Gap.Cause][o.Gap.Subject]++
		}
	}
	var reasons []Reason
	for _, cause := range mostFirst(counts) {
		reason := Reason{cause, counts[cause], wordings[cause].hint}
		var listed []string
		for _, subject := range mostFirst(subjects[cause])[:min(mostSubjects, len(subjects[cause]))] {
			listed = append(listed, fmt.Sprintf("`%s` (%d)", subject, subjects[cause][subject]))
		}
		if listed != nil {
			reason.Hint = fmt.Sprintf(wordings[cause].advice, strings.Join(listed, ", "))
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func mostFirst[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// CountChecked returns how many of the operations were checked.
func CountChecked(operations []Operation) (count int) {
	for i := range operations {
		if operations[i].Checked() {
			count++
		}
	}
	return count
}
