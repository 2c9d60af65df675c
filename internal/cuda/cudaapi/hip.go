package cudaapi

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// HIP 6.3 gives the runtime's and the driver's calls, types and constants another prefix and the same arguments.
// So do its ports of the libraries below. hipSOLVER's arguments differ from cuSOLVER's, so its calls stay unknown.

const hipPrefix = "hip"

// ports pairs HIP's prefixes with CUDA's. The runtime comes before the driver, and both before a capital letter only.
var ports = []struct{ hip, cuda string }{
	{"hipblas", "cublas"}, {"hipfft", "cufft"}, {"hiprand", "curand"}, {"hipsparse", "cusparse"}, {"hipcub::", "cub::"},
	{"HIPBLAS_", "CUBLAS_"}, {"HIPFFT_", "CUFFT_"}, {"HIPRAND_", "CURAND_"}, {"HIPSPARSE_", "CUSPARSE_"},
	{"hip", "cuda"}, {"hip", "cu"},
}

func startsName(rest string) bool { return rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' }

// cudaNames returns the names that one of HIP's may stand for, the likeliest first.
func cudaNames(name string) (names []string) {
	if !strings.HasPrefix(name, hipPrefix) && !strings.HasPrefix(name, "HIP") {
		return nil
	}
	for _, port := range ports {
		if rest, ok := strings.CutPrefix(name, port.hip); ok && (startsName(rest) || port.hip != hipPrefix) {
			names = append(names, port.cuda+rest)
		}
	}
	return names
}

var ported sync.Map // a HIP name to its []*Call

func portedRows(name string) []*Call {
	known, ok := ported.Load(name)
	if !ok {
		var rows []*Call
		for _, original := range cudaNames(name) {
			if rows = slices.Clone(calls().lookup(original)); rows != nil {
				break
			}
		}
		for i, row := range rows {
			rows[i] = &Call{Name: name, Effect: row.Effect, Traits: append(slices.Clip(row.Traits), HIP), Params: row.Params}
		}
		known, _ = ported.LoadOrStore(name, rows)
	}
	rows, _ := known.([]*Call)
	return rows
}

// preferred holds the names that HIP spells otherwise, or has deprecated.
var preferred = map[string]string{"cudaMallocHost": "hipHostMalloc", "cudaHostAlloc": "hipHostMalloc", "cudaFreeHost": "hipHostFree"}

// HIPName returns HIP's name for one of CUDA's, if it has a port of that library.
func HIPName(name string) (string, bool) {
	if other, ok := preferred[name]; ok {
		return other, true
	}
	for _, port := range ports {
		if rest, ok := strings.CutPrefix(name, port.cuda); ok && startsName(rest) {
			return port.hip + rest, true
		}
	}
	return name, false
}

var runtimeWords = regexp.MustCompile(`\b(cuda[A-Z]\w*|thrust::cuda::par|CUDA)\b`)

// InHIP returns a message or a piece of code with HIP's names for the runtime's. Any other name is the user's, and stays.
func InHIP(text string) string {
	return runtimeWords.ReplaceAllStringFunc(text, func(word string) string {
		_, isConstant := constants()[word]
		_, isType := sizes()[word]
		switch {
		case word == "CUDA":
			return "HIP"
		case strings.HasPrefix(word, "thrust::"):
			return "thrust::hip::par"
		case isConstant || isType || calls().exact[word] != nil:
			word, _ = HIPName(word)
		}
		return word
	})
}
