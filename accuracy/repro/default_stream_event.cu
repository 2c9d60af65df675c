// A library function sums in its caller's stream, but records the event that it waits for in the default stream.
#include "repro.h"

__global__ void add_up(int *total, const int *in, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += warpSize) sum += in[i];
  sum = __reduce_add_sync(~0u, sum);
  if (threadIdx.x == 0) *total = sum;
}

int count(const int *in, int n, int *pinned, cudaEvent_t done, cudaStream_t stream) {
  add_up<<<1, 32, 0, stream>>>(pinned, in, n);
#ifdef REPAIRED
  CHECK(cudaEventRecord(done, stream));
#else
  CHECK(cudaEventRecord(done));
#endif
  CHECK(cudaEventSynchronize(done));
  return *pinned;
}

int main(int argc, char **argv) {
  int n = elements(argc, argv), wrong = 0;
  int *in, *pinned, *ones = (int *)malloc(n * sizeof(int));
  cudaStream_t stream;
  cudaEvent_t done;
  CHECK(cudaMalloc(&in, n * sizeof(int)));
  CHECK(cudaMallocHost(&pinned, sizeof(int)));
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
  for (int i = 0; i < n; i++) ones[i] = 1;
  CHECK(cudaMemcpy(in, ones, n * sizeof(int), cudaMemcpyHostToDevice));

  for (int run = 0; run <= RUNS; run++) {
    CHECK(cudaDeviceSynchronize());
    *pinned = 0;
    if (count(in, n, pinned, done, stream) != n && run > 0) wrong++;
  }
  report(n, wrong);
}
