#include <chrono>
#include <ctime>

__global__ void work(float *data) { data[threadIdx.x] *= 2.0f; }

long stops_early(float *data) {
  const clock_t start = clock();
  work<<<1, 256>>>(data);
  const clock_t stop = clock();  // want: unsynchronized-timer
  cudaDeviceSynchronize();
  return stop - start;
}

long times_only_the_host(float *data, float *table) {
  work<<<1, 256>>>(data);
  const clock_t start = clock();
  for (int i = 0; i < 256; i++) table[i] = i;
  return clock() - start;
}

float events_in_another_stream(float *data) {
  cudaStream_t apart;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  work<<<1, 256, 0, apart>>>(data);
  cudaEventRecord(stop);  // want: unsynchronized-timer
  cudaDeviceSynchronize();
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  return milliseconds;
}

// Events time the kernel, so the clock is there to time the calls.
float compares_host_and_device(float *data) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  const clock_t before = clock();
  cudaEventRecord(start);
  work<<<1, 256>>>(data);
  cudaEventRecord(stop);
  const clock_t calls = clock() - before;
  cudaEventSynchronize(stop);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  return milliseconds / calls;
}

static double seconds_since(double start) {
  const double now = clock() / double(CLOCKS_PER_SEC);
  return now - start;
}

double through_a_helper(float *data) {
  const double start = seconds_since(0);
  work<<<1, 256>>>(data);
  return seconds_since(start);  // want: unsynchronized-timer
}

long times_one_of_two_streams(float *urgent, float *background) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  const clock_t start = clock();
  work<<<1, 256, 0, first>>>(urgent);
  work<<<1, 256, 0, second>>>(background);
  cudaStreamSynchronize(first);
  const clock_t stop = clock();
  cudaDeviceSynchronize();
  return stop - start;
}

// The call and the wait each have a timing.
long splits_call_from_wait(float *data) {
  const clock_t start = clock();
  work<<<1, 256>>>(data);
  const clock_t queued = clock();
  cudaDeviceSynchronize();
  const clock_t done = clock();
  return (done - queued) / (queued - start);
}

void reports_progress(float *data, long *elapsed, int steps) {
  const clock_t start = clock();
  for (int i = 0; i < steps; i++) {
    work<<<1, 256>>>(data);
    elapsed[i] = clock() - start;
  }
}

void release(cudaStream_t stream);

// What may wait for the stream comes too late.
long stops_before_clean_up(float *data, cudaStream_t stream) {
  const clock_t start = clock();
  work<<<1, 256, 0, stream>>>(data);
  const clock_t stop = clock();  // want: unsynchronized-timer
  release(stream);
  return stop - start;
}

long stops_before_a_handle_is_destroyed(float *data, cublasHandle_t handle) {
  const clock_t start = clock();
  work<<<1, 256>>>(data);
  const clock_t stop = clock();  // want: unsynchronized-timer
  cublasDestroy(handle);
  return stop - start;
}

struct ScopeProfiler {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  ~ScopeProfiler() { account((std::chrono::steady_clock::now() - start).count()); }
};

struct ScopeTimer {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  ~ScopeTimer() { account((std::chrono::steady_clock::now() - start).count()); }
};

void profiled(float *data) {
  ScopeProfiler scope;
  work<<<1, 256>>>(data);
}

void timed_by_a_scope(float *data) {
  ScopeTimer scope;
  work<<<1, 256>>>(data);
}  // want: unsynchronized-timer
