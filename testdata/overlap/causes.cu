// Sizes are known only at run time. Each loop gets one finding, for its cause, or none.
#include <cstdio>
#include <vector>

__global__ void blur(const float *in, float *out, int *changed, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n) out[i] = 0.5f * in[i];
  if (i == 0) *changed = 1;
}

struct Lanes {
  size_t n;
  float *tiles, *results, *in[2], *out[2];
  int *changed[2];
  cudaStream_t stream[2];

  Lanes(size_t n, int count) : n(n) {
    cudaMallocHost(&tiles, count * n * sizeof(float));
    cudaMallocHost(&results, count * n * sizeof(float));
    for (int k = 0; k < 2; k++) {
      cudaMalloc(&in[k], n * sizeof(float));
      cudaMalloc(&out[k], n * sizeof(float));
      cudaMalloc(&changed[k], sizeof(int));
      cudaStreamCreate(&stream[k]);
    }
  }
  void queue(int tile) {
    int k = tile % 2;
    cudaMemcpyAsync(in[k], tiles + tile * n, n * sizeof(float), cudaMemcpyHostToDevice, stream[k]);
    blur<<<(n + 127) / 128, 128, 0, stream[k]>>>(in[k], out[k], changed[k], n);
    cudaMemcpyAsync(results + tile * n, out[k], n * sizeof(float), cudaMemcpyDeviceToHost, stream[k]);
  }
};

void overlapped(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    cudaStreamSynchronize(l.stream[t % 2]);
    l.queue(t);
  }
  cudaDeviceSynchronize();
}

void stray_wait(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaDeviceSynchronize();  // want: sync-in-loop
  }
}

void wait_only_when_debugging(size_t n, int count, bool debug) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    if (debug) cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
}

void wait_names_the_kernel_that_failed(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaDeviceSynchronize();
    if (cudaGetLastError() != cudaSuccess) printf("tile %d failed\n", t);
  }
}

// A few elements of a type that is not known are no bulk data.
template <class T> __global__ void step(T *state) { state[threadIdx.x] += 1; }
template <class T> void corners(T *host, T *device, int count) {
  for (int t = 0; t < count; t++) {
    cudaMemcpy(device, host + 4 * t, 4 * sizeof(T), cudaMemcpyHostToDevice);
    step<<<1, 4>>>(device);
    cudaMemcpy(host + 4 * t, device, 4 * sizeof(T), cudaMemcpyDeviceToHost);
  }
}

// Only the grid shows that this size is bulk.
__global__ void elsewhere(float *data);
void kernel_out_of_sight(float **frames, float *device, int n, int count) {
  for (int t = 0; t < count; t++) {
    cudaMemcpy(device, frames[t], n * sizeof(float), cudaMemcpyHostToDevice);  // want: serialized-copy
    elsewhere<<<(n + 63) / 64, 64>>>(device);
    cudaMemcpy(frames[t], device, n * sizeof(float), cudaMemcpyDeviceToHost);
  }
}

void keep(const float *tile, size_t n);

void result_used_at_once(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaStreamSynchronize(l.stream[t % 2]);  // want: sync-in-loop
    keep(l.results + t * n, n);
  }
}

void result_used_a_turn_later(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    if (t == 0) continue;
    cudaStreamSynchronize(l.stream[(t - 1) % 2]);
    keep(l.results + (t - 1) * n, n);
  }
  cudaDeviceSynchronize();
}

void record_in_the_default_stream(size_t n, int count) {
  Lanes l(n, count);
  cudaEvent_t queued;
  cudaEventCreateWithFlags(&queued, cudaEventDisableTiming);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaEventRecord(queued);  // want: default-stream-barrier
  }
  cudaDeviceSynchronize();
}

void copy_stream_with_one_buffer(size_t n, int count, cudaEvent_t loaded, cudaEvent_t used) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    cudaMemcpyAsync(l.in[0], l.tiles + t * n, n * sizeof(float), cudaMemcpyHostToDevice, l.stream[0]);  // want: serialized-copy
    cudaEventRecord(loaded, l.stream[0]);
    cudaStreamWaitEvent(l.stream[1], loaded);
    blur<<<(n + 127) / 128, 128, 0, l.stream[1]>>>(l.in[0], l.out[0], l.changed[0], n);
    cudaEventRecord(used, l.stream[1]);
    cudaStreamWaitEvent(l.stream[0], used);
  }
  cudaDeviceSynchronize();
}

void pageable_flag(size_t n, int count) {
  Lanes l(n, count);
  std::vector<int> flags(count);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaMemcpyAsync(&flags[t], l.changed[t % 2], sizeof(int), cudaMemcpyDeviceToHost, l.stream[t % 2]);  // want: pageable-async-copy
  }
  cudaDeviceSynchronize();
}

void clear_in_the_default_stream(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    cudaMemset(l.changed[t % 2], 0, sizeof(int));  // want: default-stream-barrier
    l.queue(t);
  }
  cudaDeviceSynchronize();
}

struct Scratch {
  float *data;
  explicit Scratch(size_t n) { grab(n * sizeof(float)); }
  void grab(size_t bytes) {
    if (cudaMalloc(&data, bytes) != cudaSuccess) abort();
    puts("allocated");
  }
  ~Scratch() { cudaFree(data); }
};

// Either of the two would stall the loop without the other, and neither asks for streams.
void wait_and_scratch(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    Scratch scratch(n);  // want: alloc-in-loop
    l.queue(t);
    cudaDeviceSynchronize();
  }
}

void textbook(size_t n, int count) {
  Lanes l(n, count);
  std::vector<float> data(n * count);
  for (int t = 0; t < count; t++) {
    cudaMemcpy(l.in[0], &data[t * n], n * sizeof(float), cudaMemcpyHostToDevice);  // want: serialized-copy
    blur<<<(n + 127) / 128, 128>>>(l.in[0], l.out[0], l.changed[0], n);
    cudaMemcpy(&data[t * n], l.out[0], n * sizeof(float), cudaMemcpyDeviceToHost);
  }
}

void each_tile_needs_the_last(size_t n, int count) {
  Lanes l(n, count + 1);
  for (int t = 0; t < count; t++) {
    l.queue(t);
    cudaStreamSynchronize(l.stream[t % 2]);
    for (size_t i = 0; i < n; i++) l.tiles[(t + 1) * n + i] = l.results[t * n + i];
  }
}

// Beside a long computation, the copies are not worth overlapping.
void long_computation(size_t n, int count) {
  Lanes l(n, count);
  for (int t = 0; t < count; t++) {
    cudaMemcpy(l.in[0], l.tiles + t * n, n * sizeof(float), cudaMemcpyHostToDevice);
    for (int round = 0; round < 200; round++) blur<<<(n + 127) / 128, 128>>>(l.in[0], l.out[0], l.changed[0], n);
    cudaMemcpy(l.results + t * n, l.out[0], n * sizeof(float), cudaMemcpyDeviceToHost);
  }
}

void waits_for_an_event_in_each_turn(float **d, int *changed, cudaStream_t *s, cudaEvent_t *e, int count) {
  for (int i = 0; i < count; i++) {
    blur<<<4, 128, 0, s[i]>>>(d[i], d[i], changed + i, 512);
    cudaEventRecord(e[i], s[i]);
    cudaEventSynchronize(e[i]);  // want: sync-in-loop
  }
}

// A loop that only hands data out has nothing to overlap.
void distribute(float **copies, const float *weights, size_t n, int devices) {
  for (int d = 0; d < devices; d++) {
    cudaSetDevice(d);
    cudaMemcpy(copies[d], weights + d * n, n * sizeof(float), cudaMemcpyHostToDevice);
  }
}

// Results that the host needs at once are mostly partial sums, whose size says little.
float partial_sums(float *state, float *sums, int *changed, int blocks, int steps) {
  std::vector<float> host(blocks * steps);
  float total = 0;
  for (int step = 0; step < steps; step++) {
    blur<<<blocks, 128>>>(state, sums, changed, blocks);
    cudaMemcpy(&host[step * blocks], sums, blocks * sizeof(float), cudaMemcpyDeviceToHost);
    total += host[step * blocks];
  }
  return total;
}
