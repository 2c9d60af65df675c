// Dependent launches, batches, virtual memory and resets.
#include "common.cuh"

__global__ void triggers_then_writes(int *x) {
  cudaTriggerProgrammaticLaunchCompletion();
  x[threadIdx.x] = 1;
}
__global__ void waits_then_reads(int *y, const int *x) {
  cudaGridDependencySynchronize();
  y[threadIdx.x] = x[threadIdx.x];
}
__global__ void waits_in_ptx(int *y, const int *x) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  y[threadIdx.x] = x[threadIdx.x];
}
__global__ void reads_then_waits(int *y, const int *x) {
  int early = x[threadIdx.x];
  cudaGridDependencySynchronize();
  y[threadIdx.x] = early;
}

void dependents(int *x, int *y, cudaStream_t s) {
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {};
  config.gridDim = 1;
  config.blockDim = kCount;
  config.stream = s;
  triggers_then_writes<<<1, kCount, 0, s>>>(x);
  cudaLaunchKernelEx(&config, reads_then_waits, y, x);
  config.attrs = &attribute;
  config.numAttrs = 1;
  triggers_then_writes<<<1, kCount, 0, s>>>(x);
  cudaLaunchKernelEx(&config, waits_then_reads, y, x);
  triggers_then_writes<<<1, kCount, 0, s>>>(x);
  cudaLaunchKernelEx(&config, waits_in_ptx, y, x);
  fill<<<1, kCount, 0, s>>>(x);
  cudaLaunchKernelEx(&config, reads_then_waits, y, x);
  triggers_then_writes<<<1, kCount, 0, s>>>(x);
  cudaLaunchKernelEx(&config, reads_then_waits, y, x);  // want: stream-race
}

void batches(cudaStream_t s) {
  int *first = pinned(), *second = pinned();
  void *targets[] = {device(), device()};
  const void *sources[] = {first, second};
  size_t sizes[] = {kBytes, kBytes}, index = 0;
  cudaMemcpyAttributes attributes = {};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &index, 1, s);
  first[0] = 1;
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  cudaMemcpyBatchAsync(targets, sources, sizes, 2, attributes, s);
  second[0] = 1;  // want: host-write-in-flight
  cudaStreamSynchronize(s);
}

void unmapped(CUdeviceptr early, CUdeviceptr late, cudaStream_t s) {
  fill<<<1, kCount, 0, s>>>((int *)early);
  fill<<<1, kCount, 0, s>>>((int *)late);
  cuMemUnmap(early, kBytes);  // want: free-in-flight
  cudaStreamSynchronize(s);
  cuMemUnmap(late, kBytes);
}

void reset() {
  cudaStream_t before = blocking();
  cudaDeviceReset();
  cudaStream_t after = blocking();
  fill<<<1, kCount, 0, after>>>(device());
  fill<<<1, kCount, 0, before>>>(device());  // want: use-after-destroy
}
