// Measures the current GPU and prints a device profile for cudalint:
//
//   nvcc -O2 -arch=native calibrate.cu -o calibrate
//   ./calibrate > device.toml
//   cudalint --device device.toml
//
// It takes a few seconds, 512 MB of device memory and 1 GB of host memory. Run it on an idle machine.
//
// cudalint: ignore-file[overlap, pageable] the slow patterns here are what is being measured
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                   \
  do {                                                                \
    const cudaError_t status = (call);                                \
    if (status != cudaSuccess) {                                      \
      fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status)); \
      exit(1);                                                        \
    }                                                                 \
  } while (0)

constexpr size_t kMegabyte = 1 << 20;
constexpr size_t kLargest = 256 * kMegabyte;
constexpr size_t kSizes[] = {4, 4 << 10, 64 << 10, kMegabyte, 4 * kMegabyte, 16 * kMegabyte, kLargest};
constexpr size_t kAllocation = 16 * kMegabyte;
constexpr int kRuns = 15;
constexpr int kLaunches = 1000;

__global__ void nothing() {}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Returns the median microseconds from calling action on an idle device until the device is idle again.
template <typename Action>
double measure(Action action) {
  std::vector<double> times;
  for (int run = 0; run <= kRuns; run++) {
    const auto start = std::chrono::steady_clock::now();
    action();
    CHECK(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    if (run > 0) times.push_back(taken.count());  // the first run warms up
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// Each run copies another part of the buffers: a pageable copy of data in the CPU's cache is faster than a real one.
void printCurve(const char *key, char *to, const char *from, cudaStream_t stream) {
  printf("%s = [", key);
  for (const size_t bytes : kSizes) {
    size_t runs = 0;
    const double time = measure([&] {
      const size_t offset = runs++ * bytes % kLargest;
      CHECK(cudaMemcpyAsync(to + offset, from + offset, bytes, cudaMemcpyDefault, stream));
    });
    printf("%.1f%s", time, bytes == kLargest ? "]\n" : ", ");
  }
}

// Returns the least power of two at which an async upload from pageable memory outlasts a kernel queued before it.
size_t stagingBytes(void *device, const void *pageable, cudaStream_t stream) {
  cudaEvent_t spun;
  CHECK(cudaEventCreate(&spun));
  size_t bytes = 4 << 10;
  for (; bytes < kLargest; bytes *= 2) {
    spin<<<1, 1, 0, stream>>>(100000000);
    CHECK(cudaEventRecord(spun, stream));
    CHECK(cudaMemcpyAsync(device, pageable, bytes, cudaMemcpyHostToDevice, stream));
    const bool waited = cudaEventQuery(spun) == cudaSuccess;
    CHECK(cudaStreamSynchronize(stream));
    if (waited) break;
  }
  CHECK(cudaEventDestroy(spun));
  return bytes;
}

int main() {
  int index;
  cudaDeviceProp properties;
  CHECK(cudaGetDevice(&index));
  CHECK(cudaGetDeviceProperties(&properties, index));

  char *deviceIn, *deviceOut, *pinnedIn, *pinnedOut;
  CHECK(cudaMalloc(&deviceIn, kLargest));
  CHECK(cudaMalloc(&deviceOut, kLargest));
  CHECK(cudaMallocHost(&pinnedIn, kLargest));
  CHECK(cudaMallocHost(&pinnedOut, kLargest));
  std::vector<char> pageableIn(kLargest, 1), pageableOut(kLargest, 1);
  cudaStream_t first, second;
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreate(&second));
  nothing<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());

  printf("format = 1\nname = \"%s\"\nmeasured = true\n", properties.name);
  printf("origin = \"cudalint calibrate, CUDA %d.%d\"\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  printf("copy_engines = %d\n", std::max(1, properties.asyncEngineCount));
  printf("staging_bytes = %zu\n", stagingBytes(deviceIn, pageableIn.data(), first));

  printf("\n[copy_us]\nbytes = [");
  for (const size_t bytes : kSizes) printf("%zu%s", bytes, bytes == kLargest ? "]\n" : ", ");
  printCurve("upload_pinned", deviceIn, pinnedIn, first);
  printCurve("upload_pageable", deviceIn, pageableIn.data(), first);
  printCurve("download_pinned", pinnedOut, deviceOut, first);
  printCurve("download_pageable", pageableOut.data(), deviceOut, first);
  printCurve("on_device", deviceOut, deviceIn, first);
  printf("both_ways = %.1f\n", measure([&] {
           CHECK(cudaMemcpyAsync(deviceIn, pinnedIn, kLargest, cudaMemcpyHostToDevice, first));
           CHECK(cudaMemcpyAsync(pinnedOut, deviceOut, kLargest, cudaMemcpyDeviceToHost, second));
         }));

  printf("\n[call_us]\n");
  printf("launch = %.2f\n", measure([&] {
           for (int i = 0; i < kLaunches; i++) nothing<<<1, 1, 0, first>>>();
         }) / kLaunches);
  printf("launch_and_wait = %.2f\n", measure([&] {
           for (int i = 0; i < kLaunches; i++) {
             nothing<<<1, 1, 0, first>>>();
             CHECK(cudaStreamSynchronize(first));
           }
         }) / kLaunches);
  printf("idle_wait = %.2f\n", measure([] {}));
  printf("device_allocation = %.1f\n", measure([] {
           void *memory;
           CHECK(cudaMalloc(&memory, kAllocation));
           CHECK(cudaFree(memory));
         }));
  printf("pinned_allocation_per_mb = %.1f\n", measure([] {
           void *memory;
           CHECK(cudaMallocHost(&memory, kAllocation));
           CHECK(cudaFreeHost(memory));
         }) / (kAllocation / kMegabyte));
  return 0;
}
