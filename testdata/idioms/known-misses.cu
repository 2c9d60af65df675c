// Bugs behind idioms that the analysis does not follow.
#include "common.cuh"
#include <atomic>
#include <cuda.h>
#include <mpi.h>
#include <nccl.h>
#include <thread>
#include <torch/extension.h>
#include <type_traits>

namespace engine {
inline namespace v1 {
struct Engine { void get(int *h, int *d, cudaStream_t s); };
Engine make();
}
}
namespace engine::v1 {
void Engine::get(int *h, int *d, cudaStream_t s) { cudaMemcpyAsync(h, d, kBytes, cudaMemcpyDeviceToHost, s); }
Engine make() { return Engine(); }
}

int defined_in_an_inline_namespace() {
  int *h = pinned();
  engine::make().get(h, device(), blocking());
  return h[0];  // miss: host-read-before-sync a definition that spells out the inline namespace is not followed
}

void atomic_round_robin() {
  int *d = device();
  cudaStream_t pool[2] = {blocking(), blocking()};
  std::atomic<int> next{0};
  fill<<<1, kCount, 0, pool[next.fetch_add(1) % 2]>>>(d);
  fill<<<1, kCount, 0, pool[next.fetch_add(1) % 2]>>>(d);  // miss: stream-race the value of an atomic counter is not known
}

static void finish_if(cudaStream_t s, std::true_type) { cudaStreamSynchronize(s); }
static void finish_if(cudaStream_t, std::false_type) {}

int tag_dispatch() {
  int *h = pinned();
  cudaStream_t s = blocking();
  cudaMemcpyAsync(h, device(), kBytes, cudaMemcpyDeviceToHost, s);
  finish_if(s, std::bool_constant<false>{});
  return h[0];  // miss: host-read-before-sync std::bool_constant does not pick the overload
}

namespace eager { void finish(cudaStream_t s) { cudaStreamSynchronize(s); } }
namespace lazy { void finish(cudaStream_t) {} }

int using_declaration() {
  using lazy::finish;
  int *h = pinned();
  cudaStream_t s = blocking();
  cudaMemcpyAsync(h, device(), kBytes, cudaMemcpyDeviceToHost, s);
  finish(s);
  return h[0];  // miss: host-read-before-sync a using-declaration does not pick between functions of one name
}

__global__ void all_but_the_last_row(int *a, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n - 1) a[y * n + x] = 1;
}

void guarded_rows_beside_a_middle_row() {
  int *d = device();
  all_but_the_last_row<<<1, dim3(16, 16), 0, blocking()>>>(d, 16);
  fill<<<1, 16, 0, blocking()>>>(d + 5 * 16);  // want: stream-race
}

void starts_a_persistent_send() {
  int *d = device();
  MPI_Request request;
  MPI_Send_init(d, kCount, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  fill<<<1, kCount>>>(d);
  MPI_Start(&request);  // miss: host-read-before-sync a persistent request does not keep its buffer
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int waits_inside_an_nccl_group(ncclComm_t comm) {
  int *m = managed();
  cudaStream_t s = blocking();
  ncclGroupStart();
  ncclAllReduce(m, m, kCount, ncclInt, ncclSum, comm, s);
  cudaStreamSynchronize(s);
  ncclGroupEnd();
  return m[0];  // miss: host-read-before-sync grouped calls are taken as queued at once, not at ncclGroupEnd
}

void same_3d_copy_in_two_streams() {
  cudaMemcpy3DParms p = {0};
  p.srcPtr = make_cudaPitchedPtr(device(), 32, 8, 8);
  p.dstPtr = make_cudaPitchedPtr(device(), 32, 8, 8);
  p.extent = make_cudaExtent(32, 8, 4);
  p.kind = cudaMemcpyDeviceToDevice;
  cudaMemcpy3DAsync(&p, blocking());
  cudaMemcpy3DAsync(&p, blocking());  // miss: stream-race what a 3D copy writes is not known
}

void pitched_copies_share_columns() {
  int *from = device(), *to = device();
  cudaMemcpy2DAsync(to, 64, from, 64, 32, 16, cudaMemcpyDeviceToDevice, blocking());
  cudaMemcpy2DAsync(to + 4, 64, from, 64, 32, 16, cudaMemcpyDeviceToDevice, blocking());  // miss: stream-race columns are not compared
}

void memsets_of_words_overlap() {
  CUdeviceptr p;
  cuMemAlloc(&p, 8192);
  cuMemsetD32Async(p, 0, 1024, blocking());
  cuMemsetD32Async(p + 1024, 1, 1024, blocking());  // miss: stream-race the count is not taken as 4-byte words
}

int waits_for_another_context() {
  CUcontext a, b;
  CUdeviceptr d;
  cuDevicePrimaryCtxRetain(&a, 0);
  cuDevicePrimaryCtxRetain(&b, 1);
  cuCtxSetCurrent(a);
  cuMemAlloc(&d, kBytes);
  int *h = pinned();
  cuMemcpyDtoHAsync(h, d, kBytes, 0);
  cuCtxSetCurrent(b);
  cuCtxSynchronize();
  return h[0];  // miss: host-read-before-sync driver contexts are not told apart
}

struct Context { cudaStream_t stream; };

int waits_for_more_than_its_context(const Context &c, int *d, int *h) {
  cudaMemcpyAsync(h, d, sizeof(int), cudaMemcpyDeviceToHost, c.stream);
  cudaDeviceSynchronize();  // miss: broad-sync a stream in a field does not count as given for this rule
  return *h;
}

double timed_with_difftime(int *d) {
  time_t start = time(0);
  fill<<<4096, kCount>>>(d);
  return difftime(time(0), start);  // miss: unsynchronized-timer the clock is not known
}

double timed_with_a_tick_meter(int *d) {
  cv::TickMeter timer;
  timer.start();
  fill<<<4096, kCount>>>(d);
  timer.stop();  // miss: unsynchronized-timer the clock is not known
  return timer.getTimeMilli();
}

long timed_with_qt(int *d) {
  QElapsedTimer timer;
  timer.start();
  fill<<<4096, kCount>>>(d);
  return timer.elapsed();  // miss: unsynchronized-timer the clock is not known
}

float reads_a_running_sdk_timer(int *d, StopWatchInterface *timer) {
  sdkStartTimer(&timer);
  fill<<<4096, kCount>>>(d);
  return sdkGetTimerValue(&timer);  // miss: unsynchronized-timer reading a running timer does not count as stopping it
}

void default_stream_in_a_local(torch::Tensor x) {
  const c10::cuda::CUDAGuard guard(x.device());
  cudaStream_t s = 0;
  fill<<<1, kCount, 0, s>>>(x.data_ptr<int>());  // miss: ignored-stream the default stream arrives as a value
}

void default_stream_from_torch(torch::Tensor x) {
  const c10::cuda::CUDAGuard guard(x.device());
  fill<<<1, kCount, 0, at::cuda::getDefaultCUDAStream()>>>(x.data_ptr<int>());  // miss: ignored-stream the default stream arrives as a value
}

void frees_then_allocates_in_each_turn() {
  int *p = nullptr;
  for (int i = 0; i < 100; i++) {
    if (p) cudaFree(p);
    cudaMalloc(&p, 1 << 24);  // miss: alloc-in-loop the free comes in the next turn
    fill<<<16384, kCount>>>(p);
  }
  cudaFree(p);
}

void records_in_the_legacy_stream() {
  int *a, *b, *h;
  cudaMalloc(&a, 1 << 24);
  cudaMalloc(&b, 1 << 24);
  cudaMallocHost(&h, 1 << 24);
  cudaStream_t s = blocking(), t = blocking();
  cudaEvent_t done = event();
  fill<<<16384, kCount, 0, s>>>(a);
  cudaEventRecord(done);  // miss: default-stream-barrier recording an event does not count as work
  cudaMemcpyAsync(b, h, 1 << 24, cudaMemcpyHostToDevice, t);
  cudaDeviceSynchronize();
}

void new_thread_starts_on_device_0() {
  cudaSetDevice(1);
  int *d = device();
  cudaStream_t s = blocking();
  std::thread worker([&] {
    fill<<<1, kCount, 0, s>>>(d);  // want: wrong-device
  });
  worker.join();
}

double timer_starts_after_the_warm_up(int runs) {
  int *d = device();
  clock_t start = 0;
  for (int i = 0; i < 50 + runs; i++) {
    if (i == 50) start = clock();
    fill<<<1, kCount>>>(d);
  }
  return clock() - start;  // miss: unsynchronized-timer the turn that starts it is not followed
}

static __global__ void tally(int *total) { asm volatile("red.global.add.u32 [%0], 1;" ::"l"(total) : "memory"); }

int written_in_assembly() {
  int *m = managed();
  tally<<<1, 1>>>(m);
  return m[0];  // miss: host-read-before-sync what inline PTX does with a pointer is not known
}

void printed_as_a_string() {
  int *m = managed();
  fill<<<1, kCount>>>(m);
  printf("%s", (char *)m);  // miss: host-read-before-sync a format is not read, so the pointer may be printed as an address
}
