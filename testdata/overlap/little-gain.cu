// Advice that nobody would act on is no warning. Each shape stands beside the nearest one that is.
// never: alloc-in-loop
#include "common.cuh"
#include <chrono>
#include <vector>

constexpr size_t kLarge = 16 << 20;
using Clock = std::chrono::steady_clock;

static void send(int *to, const int *from, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, kLarge, cudaMemcpyHostToDevice, stream);
}

void a_new_buffer_in_each_turn(int *data, cudaStream_t stream) {
  for (int i = 0; i < 20; i++) {
    std::vector<int> values(kLarge / sizeof(int));
    send(data, values.data(), stream);
    cub::DeviceScan::InclusiveSum(data, kLarge, data, data, kCount, stream);
  }
}

void timed_by_itself(int *data, cudaStream_t stream, double *times) {
  int *values = (int *)malloc(kLarge);
  for (int i = 0; i < 20; i++) {
    auto start = Clock::now();
    send(data, values, stream);
    record(times, i, start, Clock::now());
  }
}

void moves_rows_within_one_buffer(int *data, int rows) {
  for (int row = 0; row < rows; row++) {
    cudaMemcpy(data + row * 48, data + 16 + row * 64, 48 * sizeof(int), cudaMemcpyDeviceToDevice);
  }
}

void mirrors_rows(int *to, const int *from, int rows) {
  for (int row = 0; row < rows; row++) {
    cudaMemcpy(to + (rows - row) * 64, from + row * 64, 48 * sizeof(int), cudaMemcpyDeviceToDevice);
  }
}

void packs_rows(int *to, const int *from, int rows) {
  for (int row = 0; row < rows; row++) {
    cudaMemcpy(to + row * 48, from + row * 64, 48 * sizeof(int), cudaMemcpyDeviceToDevice);  // want: small-copies-in-loop
  }
}

void sets_up_layers(int **layers, int count) {
  for (int i = 0; i < count; i++) {
    int *scratch;
    cudaMalloc(&layers[i], kBytes);
    cudaMalloc(&scratch, kBytes);
    move<<<1, kCount>>>(layers[i], scratch);
    cudaFree(scratch);
  }
}

double only_the_last_kernel_escapes(int *data, int steps) {
  auto start = Clock::now();
  for (int i = 0; i < steps; i++) {
    int halo[kCount];
    cudaMemcpy(halo, data, kBytes, cudaMemcpyDeviceToHost);
    exchange(halo);
    fill<<<1, kCount>>>(data);
  }
  return (Clock::now() - start).count();
}

double every_kernel_escapes(int *data, int steps) {
  auto start = Clock::now();
  for (int i = 0; i < steps; i++) fill<<<1, kCount>>>(data);
  return (Clock::now() - start).count();  // want: unsynchronized-timer
}

double copies_nothing(int *to, const int *from) {
  auto start = Clock::now();
  cudaMemcpyAsync(to, from, 0, cudaMemcpyDeviceToDevice);
  return (Clock::now() - start).count();
}
