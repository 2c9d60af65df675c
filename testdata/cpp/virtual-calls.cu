// A virtual call on an unknown object is followed into each override.
#include <chrono>

__global__ void fill(float *data) { data[threadIdx.x] = 1; }

struct Allocator {
  virtual void *allocate(size_t bytes) = 0;
  virtual void release(void *p) = 0;
};
struct PinnedAllocator : Allocator {
  void *allocate(size_t bytes) override { void *p; cudaMallocHost(&p, bytes); return p; }
  void release(void *p) override { cudaFreeHost(p); }
};
struct PlainAllocator : Allocator {
  void *allocate(size_t bytes) override { return malloc(bytes); }
  void release(void *p) override { free(p); }
};

float pinned_by_one_of_two_allocators(Allocator &allocator, const float *device, cudaStream_t stream) {
  float *host = (float *)allocator.allocate(4);
  cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream);
  float first = host[0];  // want: host-read-before-sync
  return first;
}

void allocated_in_each_turn_by_one_of_two(Allocator &allocator) {
  for (int tree = 0; tree < 1000; tree++) {
    float *scratch = (float *)allocator.allocate(1024);  // want: alloc-in-loop
    fill<<<1, 256>>>(scratch);
    allocator.release(scratch);
  }
}

struct Network {
  virtual void run(float *data, cudaStream_t stream) = 0;
};
struct Small : Network {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 32, 0, stream>>>(data); }
};
struct Large : Network {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 256, 0, stream>>>(data); }
};

auto timed_through_a_virtual_call(Network &network, float *data, cudaStream_t stream) {
  auto start = std::chrono::steady_clock::now();
  network.run(data, stream);
  return std::chrono::steady_clock::now() - start;  // want: unsynchronized-timer
}

// The class that launches is the class that waits.
struct Backend {
  virtual void start(float *data) = 0;
  virtual void end() = 0;
};
struct OnHost : Backend {
  void start(float *data) override { data[0] = 1; }
  void end() override {}
};
struct OnDevice : Backend {
  void start(float *data) override { fill<<<1, 1>>>(data); }
  void end() override { cudaDeviceSynchronize(); }
};

float through_either_backend(Backend &backend) {
  float *data;
  cudaMallocManaged(&data, 4);
  backend.start(data);
  backend.end();
  return data[0];
}
