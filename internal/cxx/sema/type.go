package sema

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Kind is what sort of thing a type is.
type Kind uint8

// The kinds of type.
const (
	Unknown Kind = iota
	Void
	Bool
	Int
	Float
	Pointer
	Reference
	Array
	Stream
	Event
	ClassKind
	ContainerKind
)

// Type is a resolved type. It is never changed, and nil is a type of which nothing is known.
type Type struct {
	Kind      Kind
	Name      name.ID
	Size      int64
	Const     bool
	Volatile  bool
	Elem      *Type
	Length    *Constant // of an array; nil if it is not stated
	Args      []Arg
	Class     *Class
	Container *Container
}

// Class is a class of the project with its template arguments. Each exists once.
type Class struct {
	index.Found
	bindings Bindings

	guessed bool // the arguments do not tell it from other specializations
	serial  uint64
	plain   *Type // without const or volatile
	bases   atomic.Pointer[[]*Type]
	trivial atomic.Pointer[bool]
}

// Arg is a template argument: a type, a constant or a function.
type Arg interface {
	IsValue()
	appendKey([]byte) []byte
}

// Constant is a number that is fixed when the program is compiled.
type Constant struct {
	Value  int64
	Enum   name.ID // the enumeration that it is a named value of
	Symbol name.ID // if set, the value is not known, but is the same wherever this name stands
}

// Function is the name of a function, which a call resolves.
type Function struct {
	Candidates []index.Found
	Args       []Arg // explicit template arguments
	Name       *ir.Name
}

func (*Type) IsValue()     {}
func (Constant) IsValue()  {}
func (*Function) IsValue() {}

func (t *Type) appendKey(key []byte) []byte {
	for ; t != nil; t = t.Elem {
		key = append(key, 't', byte(t.Kind), byte(Flag(t.Const)+2*Flag(t.Volatile)))
		if t.Class != nil {
			return binary.AppendUvarint(key, t.Class.serial)
		}
		key = AppendKeys(binary.AppendUvarint(key, uint64(t.Name)), t.Args)
		if t.Container != nil {
			return key // its element is among its arguments
		}
		if t.Length != nil {
			key = t.Length.appendKey(key)
		}
	}
	return append(key, '?')
}

func (c Constant) appendKey(key []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendVarint(append(key, 'i'), c.Value), uint64(c.Symbol)), uint64(c.Enum))
}

func (f *Function) appendKey(key []byte) []byte {
	key = binary.AppendUvarint(append(key, 'f'), uint64(f.Name.Name))
	if len(f.Candidates) > 0 {
		// Its offset would not outlast an edit above it.
		first := f.Candidates[0]
		key = binary.AppendUvarint(append(key, first.File.Path...), uint64(len(first.Scope)))
		for _, scope := range first.Scope {
			key = binary.AppendUvarint(key, uint64(scope))
		}
		key = binary.AppendUvarint(key, uint64(len(first.Params)))
		for _, t := range first.Params {
			key = binary.AppendUvarint(key, uint64(t.Text))
		}
	}
	return AppendKeys(key, f.Args)
}

// AppendKeys adds bytes to key that are equal for equal template arguments. They differ between runs of the program.
func AppendKeys(key []byte, args []Arg) []byte {
	for _, arg := range args {
		if arg == nil {
			key = append(key, '-')
		} else {
			key = arg.appendKey(key)
		}
	}
	return append(key, ')')
}

func (t *Type) Is(kind Kind) bool { return t != nil && t.Kind == kind }

func (t *Type) KindOrUnknown() Kind {
	if t == nil {
		return Unknown
	}
	return t.Kind
}

func (t *Type) IsNumber() bool { return t.Is(Int) || t.Is(Float) || t.Is(Bool) }

var unsignedTypes = name.SetOf("size_t", "unsigned", "uint", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "uintptr_t")

func (t *Type) IsUnsigned() bool { return t.Is(Int) && unsignedTypes[t.Name] }

// Referent returns what a reference refers to, or any other type itself.
func (t *Type) Referent() *Type {
	if t.Is(Reference) {
		return t.Elem
	}
	return t
}

// TypeArg returns the i-th template argument if that is a type.
func (t *Type) TypeArg(i int) *Type {
	if i < 0 || i >= len(t.Args) {
		return nil
	}
	arg, _ := t.Args[i].(*Type)
	return arg
}

// mostNesting bounds how deep types stand within one another, so that a template which wraps its own argument ends.
const mostNesting = 12

func (t *Type) nestsBeyond(depth int) bool {
	return t != nil && (depth == 0 || t.Container == nil && t.Elem.nestsBeyond(depth-1) || slices.ContainsFunc(t.Args, func(arg Arg) bool {
		inner, _ := arg.(*Type)
		return inner.nestsBeyond(depth - 1)
	}))
}

func PointerTo(elem *Type) *Type { return &Type{Kind: Pointer, Elem: elem, Size: 8} }

func SameType(a, b *Type) bool {
	if a == nil || b == nil || a.Kind != b.Kind {
		return false
	}
	if a.Kind == Pointer || a.Kind == Array {
		return SameType(a.Elem, b.Elem)
	}
	return a.Name == b.Name && a.Name != 0 || a.Kind == Stream
}

// FieldsOf returns the fields that a class declares itself.
func FieldsOf(t *Type) []index.Found {
	var fields []index.Found
	for _, d := range t.Class.Members {
		if d.Kind == skeleton.Variable && !d.Has(skeleton.Static) {
			fields = append(fields, index.Found{Decl: d, Unit: t.Class.Unit})
		}
	}
	return fields
}

func Flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
