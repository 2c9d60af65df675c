package graph

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
)

// Source is what a root reaches a stream, event or buffer through.
type Source uint8

// The sources.
const (
	Unreachable Source = iota // it is the root's own, or came from code that was not followed
	Argument
	Member // of the root's object
	Global // also a static local
)

// Origin is an access path. Runs of two methods of one class agree on those that start at a member.
type Origin struct {
	Source     Source
	Path       string  // as the source could write it
	Head       name.ID // the parameter, member or global that it starts with
	Fields     int     // the named fields that it passes through
	Keyed      bool    // it has an index that is not known
	ByArgument bool    // the caller passes that index
	Shared     bool    // it passes through a pointer that others may hold too
	Lost       bool    // code that was not followed may have put it there
	Replaced   bool    // the root leaves something else there
	HandedOut  bool    // the root leaves it in one of its arguments
}

// Selection is a choice of device by a number that came from outside the root.
type Selection struct {
	Origin
	Site source.Span
}

// Origins is what a root shares with its callers.
type Origins struct {
	Of         map[*Variable]Origin
	Selections []Selection
	Changed    name.Set                     // the members in which it leaves another number
	Same       func(a, b *Stream) cond.Cond // the condition under which the code has found two streams to be one
}
