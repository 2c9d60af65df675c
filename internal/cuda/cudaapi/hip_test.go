package cudaapi

import "testing"

func TestHIPNamesFindTheirRows(t *testing.T) {
	for name, want := range map[string]Effect{
		"hipMemcpyAsync": Copy, "hipMemcpyDtoHAsync": Copy, "hipHostMalloc": Alloc, "hipblasSetStream": SetStream,
		"hipcub::DeviceReduce::Sum": Work, "hipLaunchKernelGGL": Launch, "hipCheck": "", "hipsolverDgetrf": "", "hips": "",
	} {
		rows := Lookup(name)
		if (rows == nil) != (want == "") || rows != nil && (rows[0].Effect != want || !rows[0].Has(HIP)) {
			t.Errorf("Lookup(%s) = %v, want HIP's %q", name, rows, want)
		}
	}
	if Lookup("cudaMemcpyAsync")[0].Has(HIP) {
		t.Error("looking up HIP's name changed CUDA's row")
	}
	if kind, _ := Constant("hipMemcpyDeviceToHost"); kind != 2 {
		t.Errorf("hipMemcpyDeviceToHost = %d", kind)
	}
}

func TestInHIPLeavesUsersNames(t *testing.T) {
	const text = "cudaEvent_t e; cudaEventCreateWithFlags(&e, cudaEventDisableTiming); cudaMallocHost(&cudaBuffer, n); // CUDA"
	const want = "hipEvent_t e; hipEventCreateWithFlags(&e, hipEventDisableTiming); hipHostMalloc(&cudaBuffer, n); // HIP"
	if got := InHIP(text); got != want {
		t.Errorf("got %s", got)
	}
}
