// A helper that is too long to keep whole still chooses the kind of copy that suits its caller's memory.
#include <vector>
#include "common.cuh"

#define FOUR(x) x x x x

static int device_of(const void *p) {
  cudaPointerAttributes about;
  cudaPointerGetAttributes(&about, p);
  return about.type == cudaMemoryTypeDevice ? about.device : -1;
}

static void fetch(int *to, const int *from, cudaStream_t s) {
  if (device_of(to) == -1) {
    cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDeviceToHost, s);
    cudaStreamSynchronize(s);
  } else {
    cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDeviceToDevice, s);
  }
}

void compute_and_fetch(int *to, int *d, cudaStream_t s);

struct Index { std::vector<int> codes; };

void into_a_vector(Index *index, int *d, cudaStream_t s) {
  compute_and_fetch(index->codes.data(), d, s);
}

void compute_and_fetch(int *to, int *d, cudaStream_t s) {
  fetch(to, d, s);
  FOUR(FOUR(FOUR(fill<<<1, kCount, 0, s>>>(d); fill<<<1, kCount, 0, s>>>(d);)))
}
