package sema

import "github.com/cudalint/cudalint/internal/base/name"

// The types that are known without their headers.

var (
	BuiltinTypes = func() map[name.ID]*Type {
		types := map[name.ID]*Type{}
		add := func(kind Kind, size int64, words ...string) {
			for _, word := range words {
				types[name.Of(word)] = &Type{Kind: kind, Name: name.Of(word), Size: size}
			}
		}
		add(Void, 1, "void")
		add(Bool, 1, "bool", "once_flag")
		add(Int, 1, "char", "int8_t", "uint8_t")
		add(Int, 2, "short", "int16_t", "uint16_t")
		add(Int, 4, "int", "unsigned", "signed", "int32_t", "uint32_t", "uint", "cudaError_t", "cudaMemcpyKind", "CUresult", "hipError_t", "hipMemcpyKind")
		add(Int, 8, "long", "int64_t", "uint64_t", "size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t")
		add(Float, 4, "float")
		add(Float, 8, "double")
		add(Stream, 8, "cudaStream_t", "CUstream", "hipStream_t")
		add(Event, 8, "cudaEvent_t", "CUevent", "hipEvent_t")
		types[name.Of("CUdeviceptr")] = PointerTo(types[name.Of("char")])
		return types
	}()
	IntType    = BuiltinTypes[name.Of("int")]
	BoolType   = BuiltinTypes[name.Of("bool")]
	StreamType = BuiltinTypes[name.Of("cudaStream_t")]
	EventType  = BuiltinTypes[name.Of("cudaEvent_t")]

	handleStructs = name.Keyed(map[string]*Type{"CUstream_st": StreamType, "CUevent_st": EventType, "ihipStream_t": StreamType, "ihipEvent_t": EventType})
)

type ContainerShape uint8

const (
	Sequence    ContainerShape = iota // owns a run of elements
	FixedArray                        // holds its elements within itself
	View                              // points to elements that it does not own
	UniqueOwner                       // a smart pointer that destroys its object
	SharedOwner                       // one whose object may live on
	Box                               // holds one value, as std::optional and std::function do
	Atomic
	Tuple
	Map
	Thread
)

// Container is a library class that is modelled without its source.
type Container struct {
	Kind    ContainerShape
	Storage Storage
	plain   bool // it is no template, and its name is distinctive enough without a namespace
}

var Containers = name.Keyed(map[string]*Container{
	"vector": {Storage: OnHeap}, "deque": {Storage: OnHeap}, "list": {Storage: OnHeap},
	"queue": {Storage: OnHeap}, "stack": {Storage: OnHeap},
	"valarray": {Storage: OnHeap}, "string": {Storage: OnHeap}, "host_vector": {Storage: OnHeap},
	"universal_vector": {Storage: Unified}, "universal_host_pinned_vector": {Storage: PageLocked},
	"device_vector": {Storage: OnDevice},
	"array":         {Kind: FixedArray}, "span": {Kind: View}, "initializer_list": {Storage: OnHeap},
	"device_ptr": {Kind: View}, "unique_ptr": {Kind: UniqueOwner}, "shared_ptr": {Kind: SharedOwner},
	"optional": {Kind: Box}, "function": {Kind: Box}, "reference_wrapper": {Kind: Box}, "atomic": {Kind: Atomic},
	"pair": {Kind: Tuple}, "tuple": {Kind: Tuple}, "map": {Kind: Map}, "unordered_map": {Kind: Map},
	"thread": {Kind: Thread, plain: true}, "jthread": {Kind: Thread},
})

// LibraryNamespaces are known from tables, even where a project carries a copy of the library.
var LibraryNamespaces = name.SetOf("std", "thrust", "cub", "hipcub", "at", "torch", "c10", "rmm", "boost", "cuda", "cv")

// ContainerType returns the library class of that name with its template arguments.
func ContainerType(id name.ID, args ...Arg) *Type {
	c := Containers[id]
	t := &Type{Kind: ContainerKind, Name: id, Container: c, Args: args}
	t.Elem = t.TypeArg(Flag(c.Kind == Map))
	if t.Elem.Is(Array) && c.Kind != Sequence && c.Kind != FixedArray {
		t.Elem = t.Elem.Elem
	}
	if len(args) == 0 && c.Kind == Sequence {
		t.Elem = charType
	}
	if c.Kind == FixedArray && len(args) > 1 {
		length := asConstant(args[1])
		t.Length = &length
	}
	return t
}

var charType = BuiltinTypes[name.Of("char")]

// Storage is where a sequence keeps its elements, unless it is given an allocator.
type Storage uint8

// The kinds of storage.
const (
	UnknownStorage Storage = iota
	OnHeap
	PageLocked
	Unified
	OnDevice
)
