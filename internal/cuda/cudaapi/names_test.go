package cudaapi

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

var (
	signalling = bytes.Fields([]byte(`cudaMemcpyAsync cuLaunchKernel cublasSgemm cusolverDnDsygvd ncclAllReduce
		nvshmemx_float_put_signal_nbi_on_stream thrust cub rmm raft enqueueV2 sync_stream getCurrentCUDAStream
		cudaBindTexture`))
	silent = bytes.Fields([]byte(`c cu cuda current copy sort record synchronize enqueue malloc free memcpy clock exit
		texture clockRate cudaGetLastError cudaCheck cusolverDnSgetrf_bufferSize MPI_Send ` + strings.Repeat("t", 70)))
)

func TestSignals(t *testing.T) {
	for _, word := range signalling {
		if !Signals(word) {
			t.Errorf("%s is no signal", word)
		}
	}
	for _, word := range silent {
		if Signals(word) {
			t.Errorf("%s is a signal", word)
		}
	}
	if Signals(nil) {
		t.Error("nothing is a signal")
	}
}

func TestSignalsDoesNotAllocate(t *testing.T) {
	for _, words := range [][][]byte{signalling, silent} {
		for _, word := range words {
			if testing.AllocsPerRun(10, func() { Signals(word) }) != 0 {
				t.Errorf("Signals(%s) allocates", word)
			}
		}
	}
}

func BenchmarkSignals(b *testing.B) {
	word := []byte("index")
	for b.Loop() {
		Signals(word)
	}
}

func TestConstant(t *testing.T) {
	for name, want := range map[string]int64{
		"NULL": 0, "cudaErrorNotReady": 600, "cudaMemcpyDeviceToHost": 2, "CU_STREAM_PER_THREAD": 2, "cudaCpuDeviceId": -1,
	} {
		if got, ok := Constant(name); !ok || got != want {
			t.Errorf("Constant(%s) = %d, %v; want %d", name, got, ok, want)
		}
	}
	if _, ok := Constant("N"); ok {
		t.Error("N is a constant")
	}
}

func TestSizeOf(t *testing.T) {
	for name, want := range map[string]int64{"uint16_t": 2, "std::size_t": 8, "__half": 2, "uchar3": 3, "float4": 16, "cufftComplex": 8} {
		if got, ok := SizeOf(name); !ok || got != want {
			t.Errorf("SizeOf(%s) = %d, %v; want %d", name, got, ok, want)
		}
	}
	if _, ok := SizeOf("Particle"); ok {
		t.Error("Particle has a size")
	}
}

func TestRemoved(t *testing.T) {
	for _, want := range []Removal{
		{"cudaThreadSynchronize", RemovedCall, Version{13, 0}, "cudaDeviceSynchronize", true, nil, -1},
		{"texture", RemovedType, Version{12, 0}, "cudaTextureObject_t", false, nil, -1},
		{"clockRate", RemovedField, Version{13, 0}, "cudaDeviceGetAttribute with cudaDevAttrClockRate", false, nil, -1},
		{"cudaMemPrefetchAsync", RemovedForm, Version{13, 0}, "the form that takes a location and flags", false, []int{3}, 2},
	} {
		if got, ok := Removed(want.Name); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if _, ok := Removed("cudaMemcpyToArray"); ok {
		t.Error("cudaMemcpyToArray is only deprecated")
	}
}
