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
)

// Removal is a name that the toolkit no longer declares.
type Removal struct {
	Name        string
	Kind        RemovalKind
	Since       Version // the first release without it
	Replacement string  // completes "use ..."
	Renamed     bool    // Replacement is a name that can take its place
}

var removals = sync.OnceValue(func() map[string]Removal {
	byName := map[string]Removal{}
	for l := range tableLines("tables/names/removed.txt") {
		major, minor, _ := strings.Cut(l.fields[1], ".")
		since := Version{must(strconv.Atoi(major)), must(strconv.Atoi(minor))}
		replacement, renamed := strings.CutPrefix(strings.Join(l.fields[2:], " "), "= ")
		for _, name := range l.names {
			byName[name] = Removal{name, RemovalKind(l.fields[0]), since, replacement, renamed}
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
