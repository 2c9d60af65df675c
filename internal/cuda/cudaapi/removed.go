package cudaapi

import (
	"strconv"
	"strings"
	"sync"
)

// RemovalKind is the sort of name that was removed.
type RemovalKind string

// The kinds of removal.
const (
	RemovedCall  RemovalKind = "call"
	RemovedType  RemovalKind = "type"
	RemovedField RemovalKind = "field" // of cudaDeviceProp
	RemovedName  RemovalKind = "name"  // a constant
	RemovedForm  RemovalKind = "form"  // of a call that still exists
)

// Removal is a name that the toolkit no longer declares.
type Removal struct {
	Name        string
	Kind        RemovalKind
	Since       Version // the first release without it
	Replacement string  // completes "use ..."
	Renamed     bool    // Replacement is a name that can take its place

	// A call has a RemovedForm if it has one of these numbers of arguments, or a number as the argument at this index.
	Counts   []int
	NumberAt int
}

var removals = sync.OnceValue(func() map[string]Removal {
	byName := map[string]Removal{}
	for l := range tableLines("tables/names/removed.txt") {
		major, minor, _ := strings.Cut(l.fields[1], ".")
		since := Version{must(strconv.Atoi(major)), must(strconv.Atoi(minor))}
		replacement, renamed := strings.CutPrefix(strings.Join(l.fields[2:], " "), "= ")
		removal := Removal{Kind: RemovalKind(l.fields[0]), Since: since, Replacement: replacement, Renamed: renamed, NumberAt: -1}
		for form := range strings.SplitSeq(l.fields[0], ",") {
			if count, ok := strings.CutPrefix(form, "args="); ok {
				removal.Kind, removal.Counts = RemovedForm, append(removal.Counts, must(strconv.Atoi(count)))
			} else if position, ok := strings.CutPrefix(form, "int="); ok {
				removal.Kind, removal.NumberAt = RemovedForm, must(strconv.Atoi(position))-1
			}
		}
		for _, removal.Name = range l.names {
			byName[removal.Name] = removal
		}
	}
	return byName
})

// Removed reports whether some release of the toolkit removed the name. Names of types and fields
// are ordinary words, such as texture, so the caller must check that the use is of that Kind.
func Removed(name string) (Removal, bool) {
	removal, ok := removals()[name]
	return removal, ok
}
