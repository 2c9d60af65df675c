#include "common.cuh"

__managed__ int counter;
__device__ __managed__ int results[kCount];
__device__ int table[kCount];
__constant__ int factor;

static __global__ void count() { atomicAdd(&counter, 1); }
static __global__ void from_table(int *out) { out[threadIdx.x] = table[threadIdx.x] * factor; }

int managed_variables() {
  fill<<<1, kCount>>>(results);
  count<<<1, 1>>>();
  int sum = results[4];  // want: host-read-before-sync
  return sum + counter;  // want: host-read-before-sync
}

void symbols(int *out) {
  int *h = pinned();
  cudaStream_t a = blocking(), b = blocking();
  cudaMemcpyToSymbolAsync(factor, h, sizeof(int), 0, cudaMemcpyHostToDevice, a);
  from_table<<<1, kCount, 0, b>>>(out);  // want: stream-race
}

void symbol_address(int *out) {
  void *address;
  cudaGetSymbolAddress(&address, table);
  from_table<<<1, kCount, 0, blocking()>>>(out);
  cudaMemsetAsync(address, 0, kBytes, blocking());  // want: stream-race
}

struct Managed {
  void *operator new(size_t size) { void *p; cudaMallocManaged(&p, size); return p; }
  void operator delete(void *p) { cudaFree(p); }
};
struct Totals : Managed { int sum, untouched; };
static __global__ void add_up(Totals *totals) { totals->sum = 3; }

int own_operator_new() {
  Totals *totals = new Totals;
  add_up<<<1, 1>>>(totals);
  return totals->sum;  // want: host-read-before-sync
}

int placement_new() {
  Totals *totals = ::new (managed()) Totals;
  add_up<<<1, 1>>>(totals);
  return totals->sum;  // want: host-read-before-sync
}

int mapped_alias() {
  int *h, *d;
  cudaHostAlloc((void **)&h, kBytes, cudaHostAllocMapped);
  cudaHostGetDevicePointer((void **)&d, h, 0);
  fill<<<1, kCount>>>(d);
  return h[0];  // want: host-read-before-sync
}

int registered_range(int *d) {
  std::vector<int> h(kCount);
  cudaHostRegister(h.data(), kBytes, cudaHostRegisterDefault);
  cudaMemcpyAsync(d, h.data(), kBytes, cudaMemcpyHostToDevice);
  h[0] = 1;  // want: host-write-in-flight
  cudaHostUnregister(h.data());
  cudaMemcpyAsync(d, &h[0], 16, cudaMemcpyHostToDevice);
  return h[1] = 1;
}

void registered_memory_is_freed(int *d) {
  int *h = (int *)malloc(kBytes);
  cudaHostRegister(h, kBytes, 0);
  cudaMemcpyAsync(d, h, kBytes, cudaMemcpyHostToDevice);
  free(h);  // want: free-in-flight
}

template <class T>
struct Locked {
  using value_type = T;
  T *allocate(size_t n) {
    T *p = nullptr;
    if (cudaMallocHost(&p, n * sizeof(T)) != cudaSuccess) throw std::bad_alloc();
    return p;
  }
  void deallocate(T *p, size_t) { cudaFreeHost(p); }
};

int pinned_allocator(const int *d) {
  std::vector<int, Locked<int>> h(kCount);
  cudaMemcpyAsync(h.data(), d, kBytes, cudaMemcpyDeviceToHost);
  return h.back();  // want: host-read-before-sync
}

void stream_ordered(int *out) {
  cudaStream_t a = blocking(), b = blocking();
  int *d;
  cudaMallocAsync(&d, kBytes, a);
  move<<<1, kCount, 0, b>>>(out, d);  // want: stream-race
  cudaFreeAsync(d, a);  // want: free-in-flight
}

void stream_ordered_with_events(int *out) {
  cudaStream_t a = blocking(), b = blocking();
  cudaEvent_t e = event();
  int *d;
  cudaMallocAsync(&d, kBytes, a);
  cudaEventRecord(e, a);
  cudaStreamWaitEvent(b, e);
  fill<<<1, kCount, 0, b>>>(d);
  cudaFreeAsync(d, b);
}

int pitched(int width, int height) {
  int *d, *h;
  size_t pitch;
  cudaMallocPitch(&d, &pitch, width * sizeof(int), height);
  cudaMallocHost(&h, width * height * sizeof(int));
  cudaMemcpy2DAsync(h, width * sizeof(int), d, pitch, width * sizeof(int), height, cudaMemcpyDeviceToHost);
  return h[0];  // want: host-read-before-sync
}

int three_dimensions(cudaPitchedPtr volume) {
  int *h = pinned();
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = volume;
  copy.dstPtr = make_cudaPitchedPtr(h, 16, 4, 8);
  copy.extent = make_cudaExtent(16, 8, 8);
  copy.kind = cudaMemcpyDeviceToHost;
  cudaMemcpy3DAsync(&copy, blocking());
  return h[0];  // want: host-read-before-sync
}

int prefetch_changes_nothing() {
  int *m = managed();
  cudaMemPrefetchAsync(m, kBytes, 0, blocking());  // want: removed-api
  return m[0];
}

int casts_and_offsets() {
  void *raw;
  cudaMallocManaged(&raw, 2 * kBytes);
  int *low = static_cast<int *>(raw), *high = reinterpret_cast<int *>((char *)raw + kBytes);
  fill<<<1, kCount>>>(high);
  low[kCount - 1] = 0;
  return *(low + kCount);  // want: host-read-before-sync
}

// An object that is built in place lives in the memory that it was given.
struct Tally {
  int count = 0;
};
__global__ void add_one(Tally *tally) { tally->count++; }

int built_in_managed_memory() {
  void *room;
  cudaMallocManaged(&room, sizeof(Tally));
  Tally *tally = new (room) Tally();
  add_one<<<1, 1>>>(tally);
  return tally->count;  // want: host-read-before-sync
}

void built_on_the_heap(const Tally *from) {
  Tally *tally = new (std::nothrow) Tally();
  cudaMemcpy(tally, from, sizeof *tally, cudaMemcpyHostToDevice);  // want: memcpy-direction
}
