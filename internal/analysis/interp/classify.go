package interp

import (
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// CallClass is the kind of call by which coverage is counted.
type CallClass uint8

// The classes.
const (
	Other CallClass = iota
	CopyCall
	SetCall
	LaunchCall
	WaitCall
)

var classByEffect = map[cudaapi.Effect]CallClass{
	cudaapi.Copy: CopyCall, cudaapi.Batch: CopyCall, cudaapi.Set: SetCall, cudaapi.Launch: LaunchCall, cudaapi.LaunchGraph: LaunchCall,
	cudaapi.SyncStream: WaitCall, cudaapi.SyncEvent: WaitCall, cudaapi.SyncDevice: WaitCall, cudaapi.WaitEvent: WaitCall,
}

// Classify tells the copies, sets, launches and waits of the runtime and driver from other calls.
func Classify(call *ir.Call) CallClass {
	if call.Launch != nil {
		return LaunchCall
	}
	if n, ok := call.Func.(*ir.Name); ok {
		return ClassifyName(n.Name)
	}
	return Other
}

// ClassifyName is Classify for a bare name.
func ClassifyName(id name.ID) CallClass { return ClassifyWord(id.String()) }

// ClassifyWord is ClassifyName for text, which need not be interned.
func ClassifyWord(word string) CallClass {
	if !cudaapi.MayBeRuntime(word) {
		return Other
	}
	rows := cudaapi.Lookup(word)
	if len(rows) == 0 || rows[0].Has(cudaapi.Library) || rows[0].Index(cudaapi.Parent) >= 0 || rows[0].Effect == cudaapi.SyncDevice && rows[0].Has(cudaapi.Blocks) {
		return Other
	}
	return classByEffect[rows[0].Effect]
}
