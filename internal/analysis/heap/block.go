package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Origin is what a cell holds before anything is stored in it.
type Origin uint8

const (
	FreshState  Origin = iota // nothing: it was made under this root
	EntryState                // whatever it held when the root was called
	OpaqueState               // whatever code that was not followed left there
)

// Block is a region of memory: a variable, an allocation, or a field of an element of another region.
// It is also the cell of its own first element; the other elements are cells that it holds.
type Block struct {
	ID   int
	Val  Value
	Born cond.Cond
	Traits

	visiting bool
	pointee  bool // its address was a symbol before it was a region
	Asked    Topic
	address  linear.Symbol
	CopyOf   *Block // the object from which a copy takes the fields that neither has used yet
	Clock    *graph.Op

	Children    []*Block // its elements and fields, in the order of first use
	fields      []labelled
	Elements    map[linear.Key]*Block
	Owner       *Block      // the region that holds this element or field
	at          linear.Term // the offset of the element in owner
	elementType *sema.Type
	Index       string // how that offset is written
	Holder      *Block // the first cell that held a pointer to the region, which names it

	Scope      *graph.Frame // the activation whose variable it is
	Size       graph.Size
	Registered []Registration
	Buffer     *graph.Buffer
}

// Traits is all of a block that refers to nothing of its run, and so can be carried to another.
type Traits struct {
	Label    name.ID
	Origin   Origin
	Contents Origin
	Zeroed   bool
	Written  bool

	MayHoldHandle                 bool // its type is no plain number, so what it is ever assigned is worth learning
	Escaped                       bool // code that was not followed may have stored in it
	Forgotten                     bool // the same for its numbers alone
	Blurred                       bool // and for those that are no flags
	LeadsToHandles, LeadsToShared bool // a caller has shown that it leads to a stream or event, or to memory that queued work uses

	IsField     bool
	IsArray     bool
	Variable    bool
	Constant    bool // a global or field that keeps its first value
	Static      bool // a static local, which lambdas use without capturing it
	ByReference bool // it is the root's reference parameter, which lives wherever the caller's object does
	Temporary   bool
	onDevice    bool // device code made it for itself
	Contained   bool // it is the storage of a container
	Moved       bool // std::move was applied to it
	Copied      bool // another object was made from it, which may share what it owns
	Released    bool // its destructor does not run, since it was moved or returned

	Memory       graph.Memory
	Ordered      bool // it was allocated in stream order
	Exposed      bool // queued work has used it, so that host accesses matter
	PartExposed  bool // the same for one of its fields
	Downloads    bool // some of it is the target of an asynchronous download
	InUseAtEntry bool // a caller has shown that queued work may still be using it
	HoldsExposed bool // likewise, whatever the kind of memory

	Shape        *Shape      // what its cells resemble until they are written
	Decl         *index.Decl // the field or global that it is
	DeclaredType *sema.Type
	Class        *sema.Type // the object's dynamic type
	Made         source.Span
}

// Registration is a part of a block that is pinned under a condition.
type Registration struct {
	graph.Range
	When cond.Cond
}

// labelled is a field. An object has few in use, so searching them is faster than a map.
type labelled struct {
	label name.ID
	cell  *Block
}

// Field returns a field that has been used, or nil.
func (b *Block) Field(id name.ID) *Block {
	for _, field := range b.fields {
		if field.label == id {
			return field.cell
		}
	}
	return nil
}

// SetField gives an object a field that it does not have yet.
func (b *Block) SetField(id name.ID, cell *Block) {
	b.fields = append(withRoom(b.fields), labelled{id, cell})
}

// HasFields reports whether any field has been used.
func (b *Block) HasFields() bool { return len(b.fields) > 0 }

// withRoom spares a list its first few growths.
func withRoom[T any](list []T) []T {
	if list == nil {
		return make([]T, 0, 4)
	}
	return list
}

// Region returns the region whose element b is.
func (b *Block) Region() *Block {
	if b.Owner != nil && !b.IsField {
		return b.Owner
	}
	return b
}

// Root returns the variable or allocation that b is part of.
func (b *Block) Root() *Block {
	for b.Owner != nil {
		b = b.Owner
	}
	return b
}
