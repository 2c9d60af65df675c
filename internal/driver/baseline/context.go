package baseline

import (
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Occurrence is a finding of this run, with the code around it. Statements are given by their Hash.
type Occurrence struct {
	Identity
	Former     []string // from FormerHashes
	Level      finding.Level
	Ends       []string // the other statements that take part in it
	Statements []string // of its function, in order; empty for one that is no landmark, such as a lone brace
	Index      int      // of its own among those
}

// Context tells an accepted finding from a later one with the same identity.
// Entries of the first release have none, and accept by identity alone.
type Context struct {
	Error    bool     `json:"error,omitempty"`
	Ends     []string `json:"ends,omitempty"`     // sorted
	Repeated bool     `json:"repeated,omitempty"` // its function has the same statement elsewhere
	After    Landmark `json:"after"`
	Before   Landmark `json:"before"`
}

// Landmark is the nearest statement, on one side of a finding, that its function has only once.
type Landmark struct {
	Statement string `json:"statement,omitempty"` // empty for the function's start or end
	Repeats   int    `json:"repeats,omitempty"`   // of the finding's statement, between the two
}

// The directions in a function.
const (
	upwards   = -1
	downwards = 1
)

func (o *Occurrence) context() *Context {
	counts := map[string]int{}
	for _, s := range o.Statements {
		counts[s]++
	}
	unique := func(s string) bool { return s != "" && counts[s] == 1 }
	return &Context{
		Error: o.Level == finding.Error, Ends: slices.Sorted(slices.Values(o.Ends)), Repeated: o.repeated(),
		After: o.nearest(upwards, unique), Before: o.nearest(downwards, unique),
	}
}

func (o *Occurrence) repeated() bool {
	own := o.Statements[o.Index]
	return slices.Contains(o.Statements[:o.Index], own) || slices.Contains(o.Statements[o.Index+1:], own)
}

func (o *Occurrence) nearest(direction int, wanted func(string) bool) Landmark {
	repeats := 0
	for i := o.Index + direction; 0 <= i && i < len(o.Statements); i += direction {
		switch s := o.Statements[i]; {
		case s == o.Statements[o.Index]:
			repeats++
		case wanted(s):
			return Landmark{s, repeats}
		}
	}
	return Landmark{Repeats: repeats}
}

// accepts reports whether an occurrence is the one that was recorded: no more serious, with no new end, and in the same place.
func (c *Context) accepts(o *Occurrence) bool {
	if o.Level == finding.Error && !c.Error {
		return false
	}
	known := slices.Clone(c.Ends)
	for _, end := range o.Ends {
		i := slices.Index(known, end)
		if i < 0 {
			return false
		}
		known = slices.Delete(known, i, i+1)
	}
	return !c.Repeated && !o.repeated() || c.locates(o)
}

// locates picks one of several equal statements. A landmark may have been edited away, but not both, and none may disagree.
func (c *Context) locates(o *Occurrence) bool {
	agreed := false
	for direction, mark := range map[int]Landmark{upwards: c.After, downwards: c.Before} {
		if mark.Statement != "" && !slices.Contains(o.Statements, mark.Statement) {
			continue
		}
		if o.nearest(direction, func(s string) bool { return s != "" && s == mark.Statement }) != mark {
			return false
		}
		agreed = true
	}
	return agreed
}
