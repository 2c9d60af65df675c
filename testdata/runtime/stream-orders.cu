// Orders that pass through the default stream or through several events.
#include "common.cuh"

int through_the_default_stream() {
  int *m = managed(), *a = device(), *b = device();
  cudaStream_t s = blocking(), t = blocking();
  fill<<<1, kCount, 0, s>>>(m);
  fill<<<1, kCount>>>(a);  // want: default-stream-barrier
  fill<<<1, kCount, 0, t>>>(b);
  cudaStreamSynchronize(t);
  return m[0];
}

int default_work_comes_later() {
  int *m = managed(), *a = device();
  cudaStream_t s = blocking();
  fill<<<1, kCount, 0, s>>>(a);
  fill<<<1, kCount>>>(m);
  cudaStreamSynchronize(s);
  return m[0];  // want: host-read-before-sync
}

int default_sync_leaves_non_blocking_streams() {
  int *m = managed();
  fill<<<1, kCount, 0, non_blocking()>>>(m);
  cudaStreamSynchronize(NULL);
  while (cudaStreamQuery(0) != cudaSuccess) {}
  return m[0];  // want: host-read-before-sync
}

int the_latest_record_counts() {
  int *m = managed();
  cudaStream_t s = blocking(), t = blocking();
  cudaEvent_t e = event();
  fill<<<1, kCount, 0, s>>>(m);
  cudaEventRecord(e, s);
  cudaEventRecord(e, t);
  cudaEventSynchronize(e);
  return m[0];  // want: host-read-before-sync
}

int a_stream_wait_does_not_hold_the_host() {
  int *m = managed();
  cudaStream_t s = blocking(), t = blocking();
  cudaEvent_t e = event();
  fill<<<1, kCount, 0, s>>>(m);
  cudaEventRecordWithFlags(e, s, cudaEventRecordDefault);
  cudaStreamWaitEvent(t, e, cudaEventWaitDefault);
  int early = m[0];  // want: host-read-before-sync
  cudaStreamSynchronize(t);
  return early + m[1];
}

int flags_from_a_variable() {
  int *m = managed();
  unsigned flags = cudaStreamDefault;
  flags |= cudaStreamNonBlocking;
  cudaStream_t s;
  cudaStreamCreateWithFlags(&s, flags);
  fill<<<1, kCount, 0, s>>>(m);
  cudaStreamSynchronize(0);
  return m[0];  // want: host-read-before-sync
}

int flags_chosen_by_a_condition(bool isolated) {
  int *m = managed();
  cudaStream_t s;
  cudaStreamCreateWithFlags(&s, isolated ? cudaStreamNonBlocking : cudaStreamDefault);
  fill<<<1, kCount, 0, s>>>(m);
  cudaStreamSynchronize(0);
  return m[0];  // want: host-read-before-sync
}

void kind_chosen_by_a_condition(bool up) {
  int h[kCount], *d = device();
  cudaMemcpy(up ? d : h, up ? h : d, kBytes, up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
}

int pitched_copy_waits(size_t pitch) {
  int *m = managed(), *d = device(), h[kCount];
  fill<<<1, kCount, 0, blocking()>>>(m);
  cudaMemcpy2D(h, 64, d, pitch, 64, 4, cudaMemcpyDeviceToHost);
  return m[0];
}

int pitched_memset_of_managed_memory_waits() {
  int *m = managed(), *n = managed();
  fill<<<1, kCount, 0, blocking()>>>(m);
  cudaMemset2D(n, 64, 0, 64, 4);
  return m[0];
}

int pitched_memset_of_device_memory_does_not() {
  int *m = managed(), *d;
  size_t pitch;
  cudaMallocPitch(&d, &pitch, 64, 4);
  fill<<<1, kCount, 0, blocking()>>>(m);
  cudaMemset2D(d, pitch, 0, 64, 4);
  return m[0];  // want: host-read-before-sync
}

int volume(cudaExtent extent) {
  cudaPitchedPtr d;
  cudaMalloc3D(&d, extent);
  cudaMemset3DAsync(d, 0, extent, blocking());
  fill<<<1, kCount, 0, blocking()>>>((int *)d.ptr);  // miss: stream-race the pointer within a pitched allocation is not followed
  return 0;
}

int waits_in_the_other_rank_only(int rank) {
  int *m = managed();
  fill<<<1, kCount>>>(m);
  if (rank != 0) cudaDeviceSynchronize();
  return rank == 0 ? m[0] : 0;  // want: host-read-before-sync
}

int waits_on_some_paths(bool verbose) {
  int *m = managed();
  fill<<<1, kCount>>>(m);
  if (verbose) cudaDeviceSynchronize();
  return m[0];  // want: host-read-before-sync
}

int memset_is_taken_to_be_on_the_device(int *unknown) {
  int *m = managed();
  fill<<<1, kCount>>>(m);
  cudaMemset(unknown, 0, kBytes);
  return m[0];  // want: host-read-before-sync
}

int stream_memory_operations(CUdeviceptr flag) {
  int *d = device();
  cudaStream_t s = blocking(), t = blocking();
  fill<<<1, kCount, 0, s>>>(d);
  cuStreamWriteValue32(s, flag, 1, 0);
  cuStreamWaitValue32(t, flag, 1, 0);
  fill<<<1, kCount, 0, t>>>(d);
  return 0;
}
