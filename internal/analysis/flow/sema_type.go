package flow

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// typeKind is what sort of thing a type is.
type typeKind uint8

// The kinds of type.
const (
	unknownKind typeKind = iota
	voidKind
	boolKind
	intKind
	floatKind
	pointerKind
	referenceKind
	arrayKind
	streamKind
	eventKind
	classKind
	containerKind
)

// typ is a resolved type. It is never changed, and nil is a type of which nothing is known.
type typ struct {
	kind      typeKind
	name      name.ID
	size      int64
	constant  bool
	volatile  bool
	elem      *typ
	length    *constArg // of an array; nil if it is not stated
	args      []argument
	class     *class
	container *container
}

// class is a class of the project with its template arguments. Each exists once.
type class struct {
	index.Found
	bindings bindings

	serial uint64
	plain  *typ // without const or volatile
	bases  atomic.Pointer[[]*typ]
}

// argument is a template argument: a type, a constant or a function.
type argument interface {
	isValue()
	appendKey([]byte) []byte
}

// constArg is a number that is fixed when the program is compiled.
type constArg struct {
	value  int64
	enum   name.ID // the enumeration that it is a named value of
	symbol name.ID // if set, the value is not known, but is the same wherever this name stands
}

// function is the name of a function, which a call resolves.
type function struct {
	candidates []index.Found
	args       []argument // explicit template arguments
	name       *ir.Name
}

func (*typ) isValue()      {}
func (constArg) isValue()  {}
func (*function) isValue() {}

func (t *typ) appendKey(key []byte) []byte {
	for ; t != nil; t = t.elem {
		key = append(key, 't', byte(t.kind), byte(flag(t.constant)+2*flag(t.volatile)))
		if t.class != nil {
			return binary.AppendUvarint(key, t.class.serial)
		}
		key = appendKeys(binary.AppendUvarint(key, uint64(t.name)), t.args)
		if t.container != nil {
			return key // its element is among its arguments
		}
		if t.length != nil {
			key = t.length.appendKey(key)
		}
	}
	return append(key, '?')
}

func (c constArg) appendKey(key []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendVarint(append(key, 'i'), c.value), uint64(c.symbol)), uint64(c.enum))
}

func (f *function) appendKey(key []byte) []byte {
	key = binary.AppendUvarint(append(key, 'f'), uint64(f.name.Name))
	if len(f.candidates) > 0 {
		key = binary.AppendVarint(append(key, f.candidates[0].File.Path...), int64(f.candidates[0].Start))
	}
	return appendKeys(key, f.args)
}

// appendKeys adds bytes to key that are equal for equal template arguments. They differ between runs of the program.
func appendKeys(key []byte, args []argument) []byte {
	for _, arg := range args {
		if arg == nil {
			key = append(key, '-')
		} else {
			key = arg.appendKey(key)
		}
	}
	return append(key, ')')
}

func (t *typ) is(kind typeKind) bool { return t != nil && t.kind == kind }

func (t *typ) kindOrUnknown() typeKind {
	if t == nil {
		return unknownKind
	}
	return t.kind
}

func (t *typ) isNumber() bool { return t.is(intKind) || t.is(floatKind) || t.is(boolKind) }

var unsignedTypes = name.SetOf("size_t", "unsigned", "uint", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "uintptr_t")

func (t *typ) isUnsigned() bool { return t.is(intKind) && unsignedTypes[t.name] }

// referent returns what a reference refers to, or any other type itself.
func (t *typ) referent() *typ {
	if t.is(referenceKind) {
		return t.elem
	}
	return t
}

// typeArg returns the i-th template argument if that is a type.
func (t *typ) typeArg(i int) *typ {
	if i < 0 || i >= len(t.args) {
		return nil
	}
	arg, _ := t.args[i].(*typ)
	return arg
}

// mostNesting bounds how deep types stand within one another, so that a template which wraps its own argument ends.
const mostNesting = 12

func (t *typ) nestsBeyond(depth int) bool {
	return t != nil && (depth == 0 || t.container == nil && t.elem.nestsBeyond(depth-1) || slices.ContainsFunc(t.args, func(arg argument) bool {
		inner, _ := arg.(*typ)
		return inner.nestsBeyond(depth - 1)
	}))
}

func pointerTo(elem *typ) *typ { return &typ{kind: pointerKind, elem: elem, size: 8} }

func sameType(a, b *typ) bool {
	if a == nil || b == nil || a.kind != b.kind {
		return false
	}
	if a.kind == pointerKind || a.kind == arrayKind {
		return sameType(a.elem, b.elem)
	}
	return a.name == b.name && a.name != 0 || a.kind == streamKind
}

// fieldsOf returns the fields that a class declares itself.
func fieldsOf(t *typ) []index.Found {
	var fields []index.Found
	for _, d := range t.class.Members {
		if d.Kind == skeleton.Variable && !d.Has(skeleton.Static) {
			fields = append(fields, index.Found{Decl: d, Unit: t.class.Unit})
		}
	}
	return fields
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
