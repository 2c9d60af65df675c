// Bugs seen in real projects that the analysis does not show, each in its smallest form.
#include <chrono>

__global__ void fill(float *data) { data[threadIdx.x] = 1; }

struct Layer {
  virtual void run(float *data, cudaStream_t stream) = 0;
};
struct Tiny : Layer {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 1, 0, stream>>>(data); }
};
struct Small : Layer {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 32, 0, stream>>>(data); }
};
struct Medium : Layer {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 128, 0, stream>>>(data); }
};
struct Large : Layer {
  void run(float *data, cudaStream_t stream) override { fill<<<1, 256, 0, stream>>>(data); }
};

auto timed_through_a_virtual_call(Layer &layer, float *data, cudaStream_t stream) {
  auto start = std::chrono::steady_clock::now();
  layer.run(data, stream);
  return std::chrono::steady_clock::now() - start;  // want: unsynchronized-timer
}

constexpr int kBatch = 1;

void refilled_only_with_a_larger_batch(float *device, cudaStream_t stream) {
  float *staging;
  cudaMallocHost(&staging, 4);
  for (int image = 0; image < kBatch; image++) {
    staging[0] = image;  // miss: host-write-in-flight with this constant the loop has one turn
    cudaMemcpyAsync(device + image, staging, 4, cudaMemcpyHostToDevice, stream);
  }
  cudaStreamSynchronize(stream);
}
