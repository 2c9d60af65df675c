#include <cstdlib>

#include "common.cuh"

static float *download(cudaStream_t stream, size_t bytes = kBytes) {
  float *host;
  cudaMallocHost(&host, bytes);
  cudaMemcpyAsync(host, device(), bytes, cudaMemcpyDeviceToHost, stream);
  return host;
}

float behind_a_flag(cudaStream_t stream, bool chatty) {
  float *host = download(stream);
  if (chatty) cudaStreamSynchronize(stream);
  return host[0];  // want: host-read-before-sync
}

float behind_the_environment(cudaStream_t stream) {
  float *host = download(stream);
  if (getenv("CHECK_EACH_STEP")) cudaStreamSynchronize(stream);
  return host[0];  // want: host-read-before-sync
}

static void report(cudaStream_t stream, int level) {
  if (level < 2) return;
  cudaStreamSynchronize(stream);
  puts("done");
}

float skipped_by_a_return(cudaStream_t stream, int level) {
  float *host = download(stream);
  report(stream, level);
  return host[0];  // want: host-read-before-sync
}

float only_when_large(cudaStream_t stream, size_t n) {
  float *host = download(stream, n);
  if (n > 4096) cudaStreamSynchronize(stream);
  return host[0];  // want: host-read-before-sync
}

void event_behind_a_flag(int *data, bool careful) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEvent_t filled;
  cudaEventCreate(&filled);
  fill<<<1, kCount, 0, first>>>(data);
  cudaEventRecord(filled, first);
  if (careful) cudaStreamWaitEvent(second, filled);
  fill<<<1, kCount, 0, second>>>(data);  // want: stream-race
  cudaDeviceSynchronize();
}

float time_behind_a_flag(cudaEvent_t start, cudaEvent_t stop, bool exact) {
  cudaEventRecord(stop);
  if (exact) cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);  // want: event-not-ready
  return ms;
}

// Each of these waits wherever it matters, or may.

float in_both_arms(cudaStream_t stream, bool all) {
  float *host = download(stream);
  if (all) cudaDeviceSynchronize();
  if (!all) cudaStreamSynchronize(stream);
  return host[0];
}

float unless_empty(cudaStream_t stream, size_t n) {
  float *host = download(stream, n * sizeof(float));
  if (n > 0) cudaStreamSynchronize(stream);
  return host[0];
}

float if_there_is_a_stream(cudaStream_t stream) {
  float *host = download(stream);
  if (stream) cudaStreamSynchronize(stream);
  return host[0];
}

float unless_finished(cudaStream_t stream) {
  float *host = download(stream);
  if (cudaStreamQuery(stream) != cudaSuccess) cudaStreamSynchronize(stream);
  return host[0];
}

bool has_work();
float as_unknown_code_says(cudaStream_t stream) {
  float *host = download(stream);
  if (has_work()) cudaStreamSynchronize(stream);
  return host[0];
}

struct Slot {
  bool taken;
  float *host;
  void start(cudaStream_t stream) { host = download(stream), taken = true; }
  float finish(cudaStream_t stream) {
    if (taken) cudaStreamSynchronize(stream);
    return host[0];
  }
};
float by_a_busy_flag(Slot &slot, cudaStream_t stream) {
  slot.start(stream);
  return slot.finish(stream);
}

float in_the_last_turn(cudaStream_t stream, int from, int to) {
  float *host;
  cudaMallocHost(&host, kBytes);
  for (int i = from; i < to; i++) {
    cudaMemcpyAsync(host, device(), kBytes, cudaMemcpyDeviceToHost, stream);
    if (i + 1 == to) cudaStreamSynchronize(stream);
  }
  return host[0];
}
