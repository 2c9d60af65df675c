// A library function copies its input in a stream of its own, which has not waited for the caller's.
#include "repro.h"

struct Pool {
  cudaStream_t side;
  cudaEvent_t mark;
};

void repack(Pool &pool, int *out, const int *in, int n, cudaStream_t stream) {
#ifdef REPAIRED
  CHECK(cudaEventRecord(pool.mark, stream));
  CHECK(cudaStreamWaitEvent(pool.side, pool.mark, 0));
#endif
  CHECK(cudaMemcpyAsync(out, in, n * sizeof(int), cudaMemcpyDeviceToDevice, pool.side));
  CHECK(cudaEventRecord(pool.mark, pool.side));
  CHECK(cudaStreamWaitEvent(stream, pool.mark, 0));
}

int main(int argc, char **argv) {
  int n = elements(argc, argv), wrong = 0;
  size_t bytes = n * sizeof(int);
  int *in, *out, *pinned, *result = (int *)malloc(bytes);
  cudaStream_t stream;
  Pool pool;
  CHECK(cudaMalloc(&in, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&pool.side, cudaStreamNonBlocking));
  CHECK(cudaEventCreateWithFlags(&pool.mark, cudaEventDisableTiming));

  for (int run = 0; run <= RUNS; run++) {
    for (int i = 0; i < n; i++) pinned[i] = run + 1;
    CHECK(cudaMemcpyAsync(in, pinned, bytes, cudaMemcpyHostToDevice, stream));
    repack(pool, out, in, n, stream);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(result, out, bytes, cudaMemcpyDeviceToHost));
    if (run > 0 && differs(result, n, run + 1)) wrong++;
  }
  report(n, wrong);
}
