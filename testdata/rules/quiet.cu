// For each rule about correctness: what it reports, beside the nearest code that it leaves alone.
#include "common.cuh"

int *only_the_address_is_used(const int *d) {
  int *h = pinned();
  cudaMemcpyAsync(h, d, kBytes / 2, cudaMemcpyDeviceToHost);
  printf("%p %zu\n", (void *)&h[1], sizeof h[0]);
  int &alias = h[2];
  h[kCount / 2] = h != nullptr;
  return &alias;
}

void pageable_source_is_staged(int *d) {
  int h[4] = {};
  cudaMemcpyAsync(d, h, sizeof h, cudaMemcpyHostToDevice);
  h[0] = 1;
}

void frees_that_wait() {
  int *h = pinned(), *d = device();
  cudaMemcpyAsync(d, h, kBytes, cudaMemcpyHostToDevice, non_blocking());
  cudaFreeHost(h);
  cudaFree(d);
}

void never_recorded() {
  cudaStreamWaitEvent(blocking(), event(), 0);  // want: unrecorded-event
}

void recorded_for_the_next_turn(int *d, int steps) {
  cudaEvent_t e = event();
  cudaStream_t s = blocking();
  for (int i = 0; i < steps; i++) {
    cudaStreamWaitEvent(s, e, 0);
    fill<<<1, kCount, 0, s>>>(d);
    cudaEventRecord(e, s);
  }
}

void recorded_by_the_caller(cudaEvent_t e) { cudaEventSynchronize(e); }

float timing(int *d) {
  cudaEvent_t start = event(), stop = event(), untimed;
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming | cudaEventBlockingSync);
  float ms;
  cudaEventRecord(start);
  fill<<<1, kCount>>>(d);
  cudaEventRecord(untimed);
  cudaEventRecord(stop);
  cudaEventElapsedTime(&ms, start, stop);  // want: event-not-ready
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&ms, start, stop);
  cudaEventElapsedTime(&ms, start, untimed);  // want: event-not-ready
  return ms;
}

void caller_waits(int *h, const int *d, cudaStream_t s) { cudaMemcpyAsync(h, d, kBytes, cudaMemcpyDeviceToHost, s); }

void stream_is_ignored(int *d, cudaStream_t s) {
  fill<<<1, kCount>>>(d);  // want: ignored-stream
  cudaMemsetAsync(d, 0, kBytes, 0);  // want: ignored-stream
}

void default_stream_is_meant(int *d, cudaStream_t s) {
  cudaStreamSynchronize(s);
  fill<<<1, kCount>>>(d);
  cudaDeviceSynchronize();
}

void pageable_copy(int *d, int *unknown, cudaStream_t s) {
  std::vector<int> h(1 << 20);
  cudaMemcpyAsync(d, unknown, 4 << 20, cudaMemcpyHostToDevice, s);
  cudaMemcpyAsync(d, h.data(), 4 << 20, cudaMemcpyHostToDevice, s);  // want: pageable-async-copy
  fill<<<1, kCount, 0, s>>>(d);
}

void staged_copies(int *out) {
  int h[kCount] = {}, *a = device(), *b = device(), *c = device();
  cudaStream_t s = non_blocking();
  cudaMemcpy(a, pinned(), kBytes, cudaMemcpyHostToDevice);
  move<<<1, kCount, 0, s>>>(out, a);
  cudaMemcpy(b, h, kBytes, cudaMemcpyHostToDevice);
  fill<<<1, kCount, 0, blocking()>>>(b);
  cudaMemcpy(c, h, kBytes, cudaMemcpyHostToDevice);
  move<<<1, kCount, 0, s>>>(out, c);  // want: staged-copy-race
}

void directions(int *unknown) {
  int h[kCount], *d = device(), *m = managed();
  cudaMemcpy(h, d, kBytes, cudaMemcpyHostToDevice);  // want: memcpy-direction
  cudaMemcpy(d, m, kBytes, cudaMemcpyHostToDevice);
  cudaMemcpy(m, unknown, kBytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(h, d, kBytes, cudaMemcpyDefault);
}

void destroyed_and_made_again(int *d) {
  cudaStream_t s = blocking();
  cudaStreamDestroy(s);
  cudaStreamCreate(&s);
  fill<<<1, kCount, 0, s>>>(d);
  cudaStreamDestroy(s);
  cudaStreamSynchronize(s);  // want: use-after-destroy
}

int main() {
  cudaMemcpyAsync(pinned(), device(), kBytes, cudaMemcpyDeviceToHost);  // want: unawaited-copy
}
