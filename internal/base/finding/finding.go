// Package finding is what the rules produce and the reports consume.
package finding

import "github.com/cudalint/cudalint/internal/base/source"

// Level is how serious a finding is. A greater level is more serious.
type Level uint8

// The levels.
const (
	Note    Level = iota + 1 // advice
	Warning                  // time is lost, or the code works by accident
	Error                    // the result can be wrong
)

func (l Level) String() string {
	return [...]string{Note: "note", Warning: "warning", Error: "error"}[l]
}

// Place is a span with a few words on what happens there.
type Place struct {
	Span  source.Span
	Label string
}

// Finding is one problem. Its texts put names from the source in backquotes, and hold no line numbers.
type Finding struct {
	Rule     string
	Level    Level
	Message  string        // one sentence without a full stop: what happens
	At       Place         // the user's line
	Related  []Place       // the other end, and what else the reader must see
	Unshown  []source.Span // further ends, for which Related has no room
	Path     []Place       // the calls that lead from one end to the other, in program order; may be empty
	Notes    []string      // why the two ends are unordered; what the overlap model expects
	Remedy   string
	Function string // the function that holds At; empty at file scope
	Fix      *Fix
	Cause    *Cause // nil unless a change in one helper mends this for all its callers
}

// Cause is a finding as the helper that causes it would tell it, for when several callers suffer from it.
type Cause struct {
	Finding
	Helper source.Span // the function
}

// Fix is a set of edits that was checked to remove a finding.
type Fix struct {
	Title string
	Edits []Edit
}

// Edit replaces a span, which may be empty, by Text.
type Edit struct {
	Span source.Span
	Text string
}

// Skip is a file or function that was not analysed, or not to its end.
type Skip struct {
	Path   string
	Line   int // 0 for a whole file
	Reason string
	Fault  bool // an unreadable file or an internal fault, as opposed to a stated limit
}

// Reword passes every sentence of the finding through a function.
func (f *Finding) Reword(word func(string) string) {
	f.Message, f.Remedy, f.At.Label = word(f.Message), word(f.Remedy), word(f.At.Label)
	for _, places := range [][]Place{f.Related, f.Path} {
		for i := range places {
			places[i].Label = word(places[i].Label)
		}
	}
	for i := range f.Notes {
		f.Notes[i] = word(f.Notes[i])
	}
	if f.Cause != nil {
		f.Cause.Reword(word)
	}
}
