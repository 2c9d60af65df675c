// Clocks around unfinished work, and waits and copies in loops.
#include "common.cuh"
#include <atomic>
#include <thrust/device_vector.h>

struct ScopedTimer {
  double start = omp_get_wtime();
  ~ScopedTimer() { printf("%f\n", omp_get_wtime() - start); }
};

void destructor_stops_the_timer(int *d) {
  { ScopedTimer timer; fill<<<4096, kCount>>>(d); }  // want: unsynchronized-timer
  cudaDeviceSynchronize();
}

void waits_before_the_destructor(int *d) {
  ScopedTimer timer;
  fill<<<4096, kCount>>>(d);
  cudaDeviceSynchronize();
}

double subtracts_the_start_first(int *d) {
  double t = 0;
  t -= MPI_Wtime();
  fill<<<4096, kCount>>>(d);
  t += MPI_Wtime();  // want: unsynchronized-timer
  return t;
}

double subtracts_the_start_first_and_waits(int *d) {
  double t = 0;
  t -= MPI_Wtime();
  fill<<<4096, kCount>>>(d);
  cudaDeviceSynchronize();
  t += MPI_Wtime();
  return t;
}

void subtracts_with_timersub(int *d, timeval *elapsed) {
  timeval start, stop;
  gettimeofday(&start, 0);
  fill<<<4096, kCount>>>(d);
  gettimeofday(&stop, 0);  // want: unsynchronized-timer
  timersub(&stop, &start, elapsed);
}

void waits_for_each_device_in_turn() {
  int *d[4];
  for (int g = 0; g < 4; g++) { cudaSetDevice(g); cudaMalloc(&d[g], 1 << 24); }
  for (int g = 0; g < 4; g++) {
    cudaSetDevice(g);
    fill<<<16384, kCount>>>(d[g]);
    cudaDeviceSynchronize();  // want: sync-in-loop
  }
}

// In a loop without a count, the wait is all that keeps the queue short.
void wait_paces_a_worker(int *d, cudaStream_t s, std::atomic<bool> &stop) {
  while (!stop.load()) {
    fill<<<1, kCount, 0, s>>>(d);
    cudaStreamSynchronize(s);
  }
}

void wait_paces_an_endless_loop(int *d) {
  for (;;) {
    fill<<<1, kCount>>>(d);
    cudaDeviceSynchronize();
  }
}

void waits_in_a_counted_loop(int *d, cudaStream_t s) {
  for (int i = 0; i < 1000; i++) {
    fill<<<1, kCount, 0, s>>>(d);
    cudaStreamSynchronize(s);  // want: sync-in-loop
  }
}

void opposite_copies_share_a_stream() {
  const size_t n = 1 << 24;
  char *a, *b, *in, *out;
  cudaMalloc(&a, 8 * n);
  cudaMalloc(&b, 8 * n);
  cudaMallocHost(&in, 8 * n);
  cudaMallocHost(&out, 8 * n);
  cudaStream_t s = blocking();
  for (int i = 0; i < 8; i++) {
    cudaMemcpyAsync(a + i * n, in + i * n, n, cudaMemcpyHostToDevice, s);  // want: serialized-copy
    cudaMemcpyAsync(out + i * n, b + i * n, n, cudaMemcpyDeviceToHost, s);
  }
  cudaStreamSynchronize(s);
  for (char *p : {a, b}) cudaFree(p);
  for (char *p : {in, out}) cudaFreeHost(p);
}

float reads_a_device_vector_by_element(const thrust::device_vector<float> &v) {
  float sum = 0;
  for (int i = 0; i < 4096; i++) sum += v[i];  // want: small-copies-in-loop
  return sum;
}

bool has_next_batch();

void goto_loop_waits_before_it_refills() {
  int *h = pinned(), *d = device();
  cudaStream_t s = blocking();
  cudaEvent_t sent = event();
next:
  cudaEventSynchronize(sent);
  h[0] = 1;
  cudaMemcpyAsync(d, h, kBytes, cudaMemcpyHostToDevice, s);
  cudaEventRecord(sent, s);
  if (has_next_batch()) goto next;
}

void goto_loop_refills_too_early() {
  int *h = pinned(), *d = device();
  cudaStream_t s = blocking();
next:
  h[0] = 1;  // want: host-write-in-flight
  cudaMemcpyAsync(d, h, kBytes, cudaMemcpyHostToDevice, s);
  if (has_next_batch()) goto next;
}

int goto_loop_polls() {
  int *h = pinned();
  cudaStream_t s = blocking();
  cudaMemcpyAsync(h, device(), kBytes, cudaMemcpyDeviceToHost, s);
retry:
  if (cudaStreamQuery(s) != cudaSuccess) goto retry;
  return h[0];
}

double next_timing_starts_with_a_wait() {
  int *d = device();
  clock_t start = clock();
  fill<<<1, kCount>>>(d);
  double first = clock() - start;  // want: unsynchronized-timer
  cudaDeviceSynchronize();
  start = clock();
  fill<<<1, kCount>>>(d);
  cudaDeviceSynchronize();
  return first + (clock() - start);
}

int queued_in_a_parallel_region() {
  int *h = pinned(), *d = device();
#pragma omp parallel for
  for (int i = 0; i < 4; i++) cudaMemcpyAsync(h + i * 64, d + i * 64, kBytes / 4, cudaMemcpyDeviceToHost, blocking());
  return h[0];  // want: host-read-before-sync
}

int parallel_region_with_a_stream_for_each_thread() {
  int *h = pinned(), *d = device();
  cudaStream_t streams[4];
  for (int i = 0; i < 4; i++) streams[i] = non_blocking();
#pragma omp parallel num_threads(4)
  {
    int id = omp_get_thread_num();
    cudaMemcpyAsync(h + id * 64, d + id * 64, kBytes / 4, cudaMemcpyDeviceToHost, streams[id]);
  }
  for (int i = 0; i < 4; i++) cudaStreamSynchronize(streams[i]);
  return h[0];
}

int parallel_region_in_the_default_stream() {
  int *h = pinned(), *d = device();
#pragma omp parallel for
  for (int i = 0; i < 4; i++) cudaMemcpyAsync(h + i * 64, d + i * 64, kBytes / 4, cudaMemcpyDeviceToHost);
  cudaStreamSynchronize(0);
  return h[0];
}

static double seconds_between(timeval from, timeval to) { return to.tv_sec - from.tv_sec + (to.tv_usec - from.tv_usec) * 1e-6; }

double readings_passed_by_value() {
  timeval before, after;
  int *d = device();
  gettimeofday(&before, nullptr);
  fill<<<1, kCount>>>(d);
  gettimeofday(&after, nullptr);  // want: unsynchronized-timer
  return seconds_between(before, after);
}
