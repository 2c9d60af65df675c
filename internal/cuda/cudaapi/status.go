package cudaapi

import "strings"

// statusTypes gives the status type of each family whose own is not FAMILYStatus_t.
var statusTypes = map[string]string{
	"cuda": "cudaError_t", "cu": "CUresult", "hip": "hipError_t", "nccl": "ncclResult_t", "cufft": "cufftResult", "hipfft": "hipfftResult",
	"cub": "cudaError_t", "hipcub": "hipError_t",
}

// StatusType returns the type of the status that a function returns, by which projects overload their checks.
func StatusType(function string) string {
	family := function[:max(0, strings.IndexFunc(function, func(r rune) bool { return r < 'a' || r > 'z' }))]
	if known, ok := statusTypes[family]; ok || family == "" {
		return known
	}
	return family + "Status_t"
}
