package buildconfig

import (
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
)

const perThreadMacro = "CUDA_API_PER_THREAD_DEFAULT_STREAM"

// Dialect describes a release build on Linux with a version of the toolkit.
func Dialect(v cudaapi.Version) *index.Dialect {
	cccl := max(1, v.Major-10) * 100000
	return &index.Dialect{
		Toolchain: preprocess.Toolchain{
			// The libraries' headers are not read. Without their versions, only the branches for old releases would be.
			Macros: macros(`__cplusplus=201703L __linux__=1 __unix__=1 __x86_64__=1 __GNUC__=12 NDEBUG=1
				CUDART_VERSION=%[1]d CUDA_VERSION=%[1]d __CUDA_RUNTIME_H__ __DRIVER_TYPES_H__ __cuda_cuda_h__
				CUBLAS_VER_MAJOR=%d CUBLAS_VERSION=%d CUSPARSE_VERSION=%d THRUST_VERSION=%[5]d CUB_VERSION=%[5]d
				CUDNN_MAJOR=9 CUDNN_VERSION=90000 NV_TENSORRT_MAJOR=10`, v.Number(), v.Major, v.Major*10000+v.Minor*100, min(v.Major, 12)*1000, cccl),
			OffloadMacros:  macros(`__CUDACC__=1 __NVCC__=1 __CUDACC_VER_MAJOR__=%d __CUDACC_VER_MINOR__=%d`, v.Major, v.Minor),
			DeviceMacros:   macros(`__CUDA_ARCH__=%d`, deviceArchitecture),
			HostExtensions: []string{".c", ".cc", ".cpp", ".cxx", ".c++"},
			PerThreadMacro: name.Of(perThreadMacro),
			Ships:          ships,
		},
		Marks:            marksOf,
		Provides:         func(function string) bool { return len(cudaapi.LookupSuffix(function)) > 0 },
		DeviceExtensions: deviceExtensions,
		StreamSetters:    cudaapi.StreamSetters(),
		SystemHeaders: strings.Fields(`cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h driver_types.h
			vector_types.h cublas.h cublas_v2.h cudnn.h curand.h cufft.h cusparse.h`),
	}
}

// deviceArchitecture is the H100's, which the overlap model assumes too.
const deviceArchitecture = 900

var deviceExtensions = []string{".cu", ".cuh", ".hip"}

// hipMacros turn nvcc's predefined macros into hipcc's.
var hipMacros = []preprocess.MacroFlag{
	{Name: "__CUDACC__", Undefine: true}, {Name: "__NVCC__", Undefine: true},
	{Name: "__HIPCC__", Value: "1"}, {Name: "__HIP__", Value: "1"}, {Name: "__HIP_PLATFORM_AMD__", Value: "1"},
}

func macros(format string, numbers ...any) (flags []preprocess.MacroFlag) {
	for definition := range strings.FieldsSeq(fmt.Sprintf(format, numbers...)) {
		macro, value, _ := strings.Cut(definition, "=")
		flags = append(flags, preprocess.MacroFlag{Name: macro, Value: value})
	}
	return flags
}

func ships(header string) bool {
	return strings.HasPrefix(header, "cu") || header == "thrust" || header == "nccl"
}

func marksOf(word []byte) (marks sketch.Marks) {
	switch {
	case startsCamelCase(word, "cuda"):
		marks = sketch.Native
	case startsCamelCase(word, "hip"):
		marks = sketch.Foreign
	case string(word) == "__global__":
		return sketch.Work | sketch.Kernel
	}
	if !cudaapi.Signals(word) {
		return marks
	}
	if marks != 0 {
		marks |= sketch.Reserved
	}
	rows := cudaapi.Lookup(string(word))
	if len(rows) == 0 {
		return marks | sketch.Call
	}
	if effect := rows[0].Effect; effect == cudaapi.Copy || effect == cudaapi.Launch || effect == cudaapi.Work || effect == cudaapi.LaunchGraph {
		marks |= sketch.Work
	}
	return marks | sketch.Call
}

func startsCamelCase(word []byte, prefix string) bool {
	return len(word) > len(prefix) && string(word[:len(prefix)]) == prefix && word[len(prefix)]-'A' < 26
}
