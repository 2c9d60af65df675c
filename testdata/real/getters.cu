// Getters that return null for an empty buffer, or that make what they return on first use, still name one thing.
#include <cstdlib>
#include <mutex>
#include "common.cuh"

__global__ void blend(int *out, const int *a, const int *b, const int *c) { out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + c[threadIdx.x]; }

struct Array {
  int *items;
  int size;
  int *raw() { return size > 0 ? items : nullptr; }
};

void many_nullable(Array &a, Array &b, Array &c, Array &out, cudaStream_t first, cudaStream_t second) {
  blend<<<1, kCount, 0, first>>>(out.raw(), a.raw(), b.raw(), c.raw());
  fill<<<1, kCount, 0, second>>>(c.raw());  // want: stream-race
}

int *locate(int key);

struct Lazy {
  int *cached;
  int key;
  int *data() { return cached ? cached : cached = locate(key); }
};

void many_lazy(Lazy &a, Lazy &b, Lazy &c, Lazy &out, cudaStream_t first, cudaStream_t second) {
  blend<<<1, kCount, 0, first>>>(out.data(), a.data(), b.data(), c.data());
  fill<<<1, kCount, 0, second>>>(c.data());  // want: stream-race
}

void only_on_one_path(bool wanted, int *other) {
  int *h = pinned();
  fill<<<1, kCount>>>(wanted ? h : nullptr);
  if (!wanted) h[0] = 2;
  cudaDeviceSynchronize();
}

static bool checks_each_call() {
  static std::once_flag init;
  static bool wanted = false;
  std::call_once(init, [] { wanted = std::getenv("CHECK_EACH_CALL") != nullptr; });
  return wanted;
}

float read_once_from_the_environment(cudaEvent_t start, cudaEvent_t stop) {
  cudaEventRecord(stop);
  if (checks_each_call()) cudaDeviceSynchronize();
  float ms;
  cudaEventElapsedTime(&ms, start, stop);  // want: event-not-ready
  return ms;
}

static bool made[8];
static int *scratch[8];

static int *scratch_of(int slot) {
  if (!made[slot]) {
    scratch[slot] = pinned();
    made[slot] = true;
  }
  return scratch[slot];
}

int made_once_for_each_slot(int slot) {
  made[slot + 1] = false;
  fill<<<1, kCount>>>(scratch_of(slot));
  return scratch_of(slot)[0];  // want: host-read-before-sync
}
