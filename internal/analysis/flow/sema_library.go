package flow

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
)

// The types that are known without their headers.

var (
	builtinTypes = func() map[name.ID]*typ {
		types := map[name.ID]*typ{}
		add := func(kind typeKind, size int64, words ...string) {
			for _, word := range words {
				types[name.Of(word)] = &typ{kind: kind, name: name.Of(word), size: size}
			}
		}
		add(voidKind, 1, "void")
		add(boolKind, 1, "bool")
		add(intKind, 1, "char", "int8_t", "uint8_t")
		add(intKind, 2, "short", "int16_t", "uint16_t")
		add(intKind, 4, "int", "unsigned", "signed", "int32_t", "uint32_t", "uint", "cudaError_t", "cudaMemcpyKind", "CUresult")
		add(intKind, 8, "long", "int64_t", "uint64_t", "size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t")
		add(floatKind, 4, "float")
		add(floatKind, 8, "double")
		add(streamKind, 8, "cudaStream_t", "CUstream", "cuda_stream_view", "stream_ref", "CUDAStream")
		add(eventKind, 8, "cudaEvent_t", "CUevent")
		types[name.Of("CUdeviceptr")] = pointerTo(types[name.Of("char")])
		return types
	}()
	intType    = builtinTypes[name.Of("int")]
	boolType   = builtinTypes[name.Of("bool")]
	streamType = builtinTypes[name.Of("cudaStream_t")]
	eventType  = builtinTypes[name.Of("cudaEvent_t")]

	handleStructs = name.Keyed(map[string]*typ{"CUstream_st": streamType, "CUevent_st": eventType})
)

type containerShape uint8

const (
	sequenceKind       containerShape = iota // owns a run of elements
	arrayContainerKind                       // holds its elements within itself
	viewKind                                 // points to elements that it does not own
	ownerKind                                // a smart pointer that destroys its object
	sharedKind                               // one whose object may live on
	boxKind                                  // holds one value, as std::optional and std::function do
	atomicKind
	tupleKind
	mapKind
	tensorKind
	streamOwnerKind
	streamGuardKind
	threadKind
	policyKind
)

// container is a library class that is modelled without its source.
type container struct {
	kind    containerShape
	memory  graph.Memory
	ordered bool // it allocates and frees in the order of a stream
	plain   bool // it is no template, and its name is distinctive enough without a namespace
}

var containers = name.Keyed(map[string]*container{
	"vector": {memory: graph.Pageable}, "deque": {memory: graph.Pageable}, "list": {memory: graph.Pageable},
	"queue": {memory: graph.Pageable}, "stack": {memory: graph.Pageable},
	"valarray": {memory: graph.Pageable}, "string": {memory: graph.Pageable}, "host_vector": {memory: graph.Pageable},
	"universal_vector": {memory: graph.Managed}, "universal_host_pinned_vector": {memory: graph.Pinned},
	"device_vector":  {memory: graph.DeviceMemory},
	"device_uvector": {memory: graph.DeviceMemory, ordered: true}, "device_scalar": {memory: graph.DeviceMemory, ordered: true},
	"device_buffer": {memory: graph.DeviceMemory, ordered: true},
	"array":         {kind: arrayContainerKind}, "span": {kind: viewKind}, "initializer_list": {memory: graph.Pageable},
	"device_ptr": {kind: viewKind}, "unique_ptr": {kind: ownerKind}, "shared_ptr": {kind: sharedKind},
	"optional": {kind: boxKind}, "function": {kind: boxKind}, "reference_wrapper": {kind: boxKind}, "atomic": {kind: atomicKind},
	"pair": {kind: tupleKind}, "tuple": {kind: tupleKind}, "map": {kind: mapKind}, "unordered_map": {kind: mapKind},
	"Tensor": {kind: tensorKind}, "cuda_stream": {kind: streamOwnerKind}, "CUDAStreamGuard": {kind: streamGuardKind, plain: true},
	"thread": {kind: threadKind, plain: true}, "jthread": {kind: threadKind},
	"exec_policy": {kind: policyKind}, "exec_policy_nosync": {kind: policyKind, ordered: true},
})

// libraryNamespaces are known from tables, even where a project carries a copy of the library.
var libraryNamespaces = name.SetOf("std", "thrust", "cub", "at", "torch", "c10", "rmm", "boost", "cuda", "cv")

// containerType returns the library class of that name with its template arguments.
func containerType(id name.ID, args ...argument) *typ {
	c := containers[id]
	t := &typ{kind: containerKind, name: id, container: c, args: args}
	t.elem = t.typeArg(flag(c.kind == mapKind))
	if t.elem.is(arrayKind) && c.kind != sequenceKind && c.kind != arrayContainerKind {
		t.elem = t.elem.elem
	}
	if len(args) == 0 && c.kind == sequenceKind {
		t.elem = charType
	}
	if c.kind == arrayContainerKind && len(args) > 1 {
		length := asConstant(args[1])
		t.length = &length
	}
	return t
}

var charType = builtinTypes[name.Of("char")]
