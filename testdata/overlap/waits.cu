#include <chrono>
#include <cstdlib>

#define CHECK(call) if ((call) != cudaSuccess) abort()

__global__ void bump(int *value) { value[threadIdx.x] += 1; }

void twice(int *device, cudaStream_t stream) {
  bump<<<1, 32, 0, stream>>>(device);
  cudaStreamSynchronize(stream);
  cudaStreamSynchronize(stream);  // want: redundant-sync
}

int before_a_blocking_copy(int *device) {
  int value;
  bump<<<1, 32>>>(device);
  cudaDeviceSynchronize();  // want: redundant-sync
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int checks_the_launch(int *device) {
  int value;
  bump<<<1, 32>>>(device);
  CHECK(cudaDeviceSynchronize());
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void first_wait_is_optional(int *device, bool debug) {
  bump<<<1, 32>>>(device);
  if (debug) CHECK(cudaDeviceSynchronize());
  cudaDeviceSynchronize();
}

// One caller needs the wait, so it stays.
static void settle(int *values) {
  bump<<<1, 32>>>(values);
  cudaDeviceSynchronize();
}

int settles_twice() {
  int *shared;
  cudaMallocManaged(&shared, 32 * sizeof(int));
  settle(shared);
  settle(shared);
  return shared[0];
}

void whole_device(int *device, cudaStream_t stream) {
  bump<<<1, 32, 0, stream>>>(device);
  cudaDeviceSynchronize();  // want: broad-sync
}

void after_upload(int *device, int value) {
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();  // want: needless-copy-sync
  bump<<<1, 1>>>(device);
}

void every_step(int *device, int steps) {
  for (int i = 0; i < steps; i++) {
    bump<<<1, 32>>>(device);
    cudaDeviceSynchronize();  // want: sync-in-loop
  }
}

void every_hundredth_step(int *device) {
  for (int i = 0; i < 1000; i++) {
    bump<<<1, 32>>>(device);
    if (i % 100 == 0) cudaDeviceSynchronize();
  }
}

int reads_each_step() {
  int *shared, sum = 0;
  cudaMallocManaged(&shared, 32 * sizeof(int));
  for (int i = 0; i < 10; i++) {
    bump<<<1, 32>>>(shared);
    cudaDeviceSynchronize();
    sum += shared[0];
  }
  return sum;
}

double times_each_step(int *device) {
  double total = 0;
  for (int i = 0; i < 10; i++) {
    const auto start = std::chrono::steady_clock::now();
    bump<<<1, 32>>>(device);
    cudaDeviceSynchronize();
    total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return total;
}

// The second wait covers the first one's work, but only one of the two can go.
int either_would_do(int *device) {
  int *shared;
  cudaMallocManaged(&shared, 32 * sizeof(int));
  bump<<<1, 32>>>(shared);
  cudaDeviceSynchronize();
  bump<<<1, 32>>>(device);
  cudaDeviceSynchronize();  // want: redundant-sync
  const int first = shared[0];
  bump<<<1, 32>>>(device);
  cudaDeviceSynchronize();
  return first;
}

void one_wait_for_each_device(int first, int second) {
  cudaSetDevice(first);
  cudaDeviceSynchronize();
  cudaSetDevice(second);
  cudaDeviceSynchronize();
}

bool reports_errors_of_the_copy(int *host, const int *device) {
  cudaMemcpy(host, device, sizeof(int), cudaMemcpyDeviceToHost);
  cudaDeviceSynchronize();
  return cudaGetLastError() == cudaSuccess;
}

static void launch_bump(int *device) {
  if (device == nullptr) return;
  for (int i = 0; i < 2; i++) bump<<<1, 32>>>(device);
}

int checks_the_launch_of_a_helper(int *device) {
  int result;
  launch_bump(device);
  if (cudaDeviceSynchronize() != cudaSuccess) return -1;
  cudaMemcpy(&result, device, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}
