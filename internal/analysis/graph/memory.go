package graph

import (
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

// Memory is the kind of memory that a buffer lives in.
type Memory uint8

// The kinds of memory.
const (
	UnknownMemory Memory = iota
	Pageable
	Pinned
	Managed
	DeviceMemory
)

func (m Memory) String() string {
	return [...]string{"unknown", "pageable", "pinned", "managed", "device"}[m]
}

// Size is a number of bytes that may be unknown.
type Size struct {
	Term  linear.Term
	Known bool
}

// SizeOf returns a known size.
func SizeOf(t linear.Term) Size { return Size{t, true} }

// Value returns the size if it is a constant.
func (s Size) Value() (int64, bool) {
	n, constant := s.Term.Value()
	return n, s.Known && constant
}

// Buffer is an allocation, a variable, or a field of another buffer.
type Buffer struct {
	Variable
	Size             Size
	Parent           *Buffer // the buffer that it is a field of
	Field            name.ID // its name there
	Element          Range   // the element of Parent that holds it
	Local            bool    // it lives on the stack, or in a container that does
	PerDevice        bool    // a __device__ variable, of which each device has its own
	Foreign          bool    // an object of an unknown class holds it, whose methods may change it unseen
	AddressOfPointer bool    // it is a variable that holds a pointer
	Fresh            bool    // it came to be under this root
}

// Root returns the outermost buffer that holds b.
func (b *Buffer) Root() *Buffer {
	for b.Parent != nil {
		b = b.Parent
	}
	return b
}

// String names the buffer for a message.
func (b *Buffer) String() string {
	if b.Name == "" {
		return "a buffer"
	}
	return "`" + b.Name + "`"
}

// Shape says how much of its range an access touches.
type Shape uint8

// The shapes of an access.
const (
	Dense     Shape = iota // all of it
	Sparse                 // its first byte, and others that cannot be told
	Scattered              // something at or after its start, at an index that cannot be told
)

// Range is a run of bytes in a buffer.
type Range struct {
	Start linear.Term
	Size  Size
	Shape Shape

	Stride, Width int64 // if Stride is set, it touches no more than the first Width bytes of each such step

	// LateStart is set if a kernel's guard keeps it from the first byte. It is equal for guards that are alike.
	LateStart uint32
	Thinned   bool // a guard lets through only some of the threads between its bounds
}

// Mode is a set of ways in which memory is used.
type Mode uint8

// The modes.
const (
	Read Mode = 1 << iota
	Write
	Atomic
	Maybe // it may be used in any way, or not at all
	Bound // it is an input or an output, which Build decides
)

// Changes reports whether the memory is shown to change.
func (m Mode) Changes() bool { return m&(Write|Atomic) != 0 }

// Conflicts reports whether two unordered uses are shown to be a race.
func (m Mode) Conflicts(other Mode) bool {
	if m&other&Bound != 0 {
		return false
	}
	m, other = m&^Maybe, other&^Maybe
	return m != 0 && other != 0 && (m.Changes() || other.Changes()) && (m != Atomic || other != Atomic)
}

// Access is one use of memory.
type Access struct {
	Buffer *Buffer
	Range
	Mode   Mode
	Memory Memory // the kind at the time, since registering changes it

	// For a kernel: the ways in which it is used before any wait for the kernel ahead, and after the next one is let start.
	Early, Late Mode
}

// Overlap is what can be shown about two accesses.
type Overlap uint8

// The three answers.
const (
	Disjoint Overlap = iota
	Undecided
	Overlapping
)

// Overlap compares the memory of two accesses. Different buffers are disjoint.
func (a *Access) Overlap(b *Access) Overlap {
	if a.Buffer == b.Buffer {
		return overlap(a.Range, b.Range, a.Buffer.Size)
	} else if a.Buffer.Parent == nil && b.Buffer.Parent == nil {
		return Disjoint
	}
	x, y := a.align(b)
	switch {
	case x.Buffer == y.Buffer:
		return overlap(x.Range, y.Range, x.Buffer.Size)
	case !x.isFieldLike(&y):
		return Disjoint
	}
	outerX, outerY := x.element(), y.element()
	return min(outerX.Overlap(&outerY), overlap(x.Range, y.Range, x.Buffer.Size))
}

// align returns two accesses at one depth of fields: that to a field counts as one to the element that holds it.
func (a *Access) align(b *Access) (x, y Access) {
	x, y = *a, *b
	for deeper := x.Buffer.depth() - y.Buffer.depth(); deeper != 0; {
		if deeper > 0 {
			x, deeper = x.element(), deeper-1
		} else {
			y, deeper = y.element(), deeper+1
		}
	}
	return x, y
}

func (a *Access) element() Access { return Access{Buffer: a.Buffer.Parent, Range: a.Buffer.Element} }

// isFieldLike reports whether two accesses are to the same field, of elements that may have been reached by different indexes.
func (a *Access) isFieldLike(b *Access) bool {
	return a.Buffer.Field != 0 && a.Buffer.Field == b.Buffer.Field
}

func (b *Buffer) depth() (depth int) {
	for ; b.Parent != nil; b = b.Parent {
		depth++
	}
	return depth
}

// MayDepend reports whether the order of two accesses can matter. It is the cautious counterpart of a shown conflict.
func (a *Access) MayDepend(b *Access) bool {
	return (a.Mode|b.Mode)&^Read != 0 && a.Overlap(b) != Disjoint
}

// Covers reports whether the range is all of a buffer of the given size.
func (r Range) Covers(whole Size) bool {
	return r.Shape == Dense && r.Start.IsZero() && r.Size.Known && whole.Known && r.Size.Term.AtLeast(whole.Term)
}

func (r Range) endsBy(offset linear.Term) bool {
	return r.Size.Known && offset.AtLeast(r.Start.Add(r.Size.Term))
}

func (r Range) holds(offset linear.Term) bool {
	return r.Shape == Dense && r.Size.Known && offset.AtLeast(r.Start) && r.Start.Add(r.Size.Term).Sub(offset).Positive()
}

func (r Range) spans(inner Range) bool {
	return r.holds(inner.Start) && inner.endsBy(r.Start.Add(r.Size.Term))
}

// fillsMostOf reports whether an unguarded grid starts about where another does, and reaches at least half as far.
func (r Range) fillsMostOf(other Range) bool {
	const nearby = 64
	distance, fixed := other.Start.Sub(r.Start).Value()
	return r.LateStart == 0 && !r.Thinned && r.Stride == 0 && fixed && max(distance, -distance) <= nearby &&
		r.Size.Known && other.Size.Known && r.Size.Term.Scale(2).AtLeast(other.Size.Term)
}

// stepsOver reports whether all of another range lies in the gaps of this one.
func (r Range) stepsOver(other Range) bool {
	if r.Stride == 0 {
		return false
	}
	distance, fixed := other.Start.Sub(r.Start).Value()
	width, known := other.Size.Value()
	if other.Stride != 0 && other.Stride%r.Stride == 0 {
		width, known = other.Width, true
	}
	phase := (distance%r.Stride + r.Stride) % r.Stride
	return fixed && known && phase >= r.Width && phase+width <= r.Stride
}

func overlap(a, b Range, whole Size) Overlap {
	switch {
	case a.endsBy(b.Start) || b.endsBy(a.Start), a.stepsOver(b) || b.stepsOver(a):
		return Disjoint
	case a.Covers(whole) || b.Covers(whole):
		return Overlapping
	case a.Shape == Scattered || b.Shape == Scattered:
		return Undecided
	case a.LateStart != b.LateStart:
		if a.spans(b) || b.spans(a) || a.fillsMostOf(b) || b.fillsMostOf(a) {
			return Overlapping
		}
	case a.Start.Equal(b.Start) || a.holds(b.Start) || b.holds(a.Start):
		return Overlapping
	}
	return Undecided
}
