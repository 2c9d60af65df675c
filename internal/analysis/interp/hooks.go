package interp

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// CallHandler decides how much of the rest of the project a run takes in.
type CallHandler interface {
	// Enter makes a call whose definition is known.
	Enter(target Callee, args []heap.Value, s Site) heap.Value
	// Substitute may put a summary in place of the body of a function whose parameters have just been bound, and says whether it did.
	Substitute(target Callee) bool
	// MemoryFrom returns the kind of memory that a function returns, without calling it.
	MemoryFrom(target Callee) graph.Memory
	// AssignedShape returns what a field or global is ever assigned, or nil.
	AssignedShape(cell *heap.Block) *heap.Shape
}

// Library gives meaning to what the project does not define.
type Library interface {
	functionModels
	classModels
	unknownCalls

	// LaunchExpr evaluates a kernel launch.
	LaunchExpr(*ir.Call) heap.Value
	// LibraryValue returns a library's constant that is no number, or nil.
	LibraryValue(*ir.Name) heap.Value
	// AsStream returns a value that is known to be a stream, so that its methods are found when its type is lost.
	AsStream(heap.Value) heap.Value
	// NoteGiven is told of each parameter as it is bound.
	NoteGiven(param heap.Value, t *sema.Type)
	// UseDeviceMemory stands for host code that reads or writes device memory.
	UseDeviceMemory(p heap.Pointer, size graph.Size, mode graph.Mode, s Site)
	// WaitForFamilies stands for the waits in the turns of a loop that were not followed.
	WaitForFamilies(*LoopRun)
}

// functionModels is the functions that are known without their source.
type functionModels interface {
	Describes(n *ir.Name, loosely bool) bool
	CallDescribed(n *ir.Name, args []heap.Value, s Site) heap.Value
	Intercept(n *ir.Name, isMember bool, s Site) (heap.Value, bool)
	InterceptMethod(object heap.Place, id name.ID, args []heap.Value, s Site) (heap.Value, bool)
	CallUndeclared(n *ir.Name, args []heap.Value, s Site) heap.Value
}

// classModels is the classes that are known without their source.
type classModels interface {
	ConstructContainer(p heap.Place, args []heap.Value, braces bool, s Site)
	AssignContainer(p heap.Place, v heap.Value, s Site)
	ConvertContainer(p heap.Place, to *sema.Type) heap.Value
	DestroyContainer(p heap.Place, s Site)
	ContainerMethod(p heap.Place, id name.ID, args []heap.Value, s Site) heap.Value
	Fill(p heap.Place, args []heap.Value, s Site)
	Count(p heap.Place) linear.Term
	Element(p heap.Place, i linear.Term, s Site) heap.Value
}

// unknownCalls stands for the calls that cannot be followed.
type unknownCalls interface {
	UnknownCall(id name.ID, args []heap.Value, s Site) heap.Value
	UnknownCallable(id name.ID, args []heap.Value, s Site) heap.Value
	CallUnknownMethod(object heap.Value, method ir.Segment, args []heap.Value, s Site) heap.Value
}
