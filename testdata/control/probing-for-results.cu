// Ways in which test programs look at a result.
#include "common.cuh"

static __global__ void late(int *out, int n, unsigned delay) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  long long start = clock64();
  while (clock64() - start < delay) {}
  if (i < n) out[i] = i + 1;
}

void asserts() {
  int *m = managed();
  late<<<1, kCount>>>(m, kCount, 100);
  assert(m[0] == 1);  // want: host-read-before-sync
}

void expects() {
  int *m = managed();
  late<<<1, kCount>>>(m, kCount, 100);
  for (int i = 0; i < kCount; ++i) EXPECT_EQ(m[i], i + 1);  // want: host-read-before-sync
}

void cleared_by_the_host_first() {
  int *m = managed();
  for (int i = 0; i < kCount; i++) m[i] = 0;
  late<<<1, kCount>>>(m, kCount, 100);
  bool wrong = false;
  for (int i = kCount - 1; i >= 0 && !wrong; i--) wrong = m[i] == 0;  // want: host-read-before-sync
}

void only_later_turns_overlap() {
  int *m = managed();
  late<<<1, 32>>>(m + 128, 32, 100);
  for (int i = 0; i < kCount; i++) printf("%d", m[i]);  // want: host-read-before-sync
}

void chunk_by_chunk(int chunks) {
  int *m;
  cudaMallocManaged(&m, chunks * kBytes);
  cudaStream_t s[4];
  for (int i = 0; i < 4; i++) cudaStreamCreate(s + i);
  for (int i = 0; i < 4; i++) late<<<1, kCount, 0, s[i]>>>(&m[i * kCount], kCount, 100);
  for (int i = 0; i < 4; i++) {
    cudaStreamSynchronize(s[i]);
    for (int j = 0; j < kCount; j++) printf("%d", m[i * kCount + j]);
  }
  for (int i = 0; i < 4; i++) late<<<1, kCount, 0, s[i]>>>(&m[i * kCount], kCount, 100);
  cudaStreamSynchronize(s[0]);
  for (int j = 0; j < 4 * kCount; j++) printf("%d", m[j]);  // want: host-read-before-sync
}

void matrix(int rows, int columns) {
  int *m;
  cudaMallocManaged(&m, rows * columns * sizeof(int));
  late<<<rows, columns>>>(m, rows * columns, 100);
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) printf("%d", m[y * columns + x]);  // want: host-read-before-sync
}

void pointer_walk() {
  int *m = managed();
  late<<<1, kCount>>>(m, kCount, 100);
  for (const int *p = m; p != m + kCount; ++p) printf("%d", *p);  // want: host-read-before-sync
}

void two_dimensional_array() {
  int(*m)[16] = (int(*)[16])managed();
  late<<<1, kCount>>>(&m[0][0], kCount, 100);
  printf("%d", m[3][2]);  // miss: host-read-before-sync the declaration reads as a cast
}

void host_to_host_copy_waits() {
  int *m = managed(), *a = pinned(), *b = (int *)malloc(kBytes);
  cudaStream_t s = blocking(), t = blocking();
  late<<<1, kCount, 0, s>>>(m, kCount, 100);
  cudaMemcpyAsync(a, b, kBytes, cudaMemcpyHostToHost, t);
  m[0] = 0;  // want: host-write-in-flight
  late<<<1, kCount, 0, s>>>(m, kCount, 100);
  cudaMemcpyAsync(a, b, kBytes, cudaMemcpyDefault, s);
  m[0] = 0;
}

void copy_between_managed_buffers() {
  int *a = managed(), *b = managed();
  late<<<1, kCount>>>(a, kCount, 100);
  cudaMemcpyAsync(b, a, kBytes, cudaMemcpyDefault);
  printf("%d", b[0]);  // want: host-read-before-sync
}

void attached_and_prioritized() {
  int *m = managed(), least, greatest;
  cudaStream_t s;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&s, cudaStreamNonBlocking, greatest);
  cudaStreamAttachMemAsync(s, m);
  cudaMemAdvise(m, kBytes, cudaMemAdviseSetPreferredLocation, 0);  // want: removed-api
  late<<<1, kCount, 0, s>>>(m, kCount, 100);
  cudaStreamSynchronize(cudaStreamDefault);
  cudaStreamDestroy(s);
  printf("%d", m[0]);  // want: host-read-before-sync
}

struct Result { int count; float mean; };
static __global__ void summarize(Result &result) { result.count = 1; }
static __global__ void assign(Result *results) { results[threadIdx.x] = Result{1, 2}; }

void whole_structs() {
  Result *one, *many;
  cudaMallocManaged(&one, sizeof *one);
  cudaMallocManaged(&many, 4 * sizeof *many);
  summarize<<<1, 1>>>(*one);
  Result copied = *one;  // want: host-read-before-sync
  assign<<<1, 4>>>(many);
  printf("%f", many[2].mean);  // want: host-read-before-sync
}

static __global__ void wide(int *out) { reinterpret_cast<int4 *>(out)[threadIdx.x] = make_int4(0, 0, 0, 0); }
static __global__ void by_group(int *out) { out[cooperative_groups::this_grid().thread_rank()] = 1; }
static __global__ void __launch_bounds__(256) reduce(const int *__restrict__ in, int *__restrict__ out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = in[threadIdx.x];
  for (int step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (threadIdx.x < step) tile[threadIdx.x] += tile[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = tile[0];
}

void kernel_idioms() {
  int *a = managed(), *b = managed(), *c = managed();
  wide<<<1, kCount / 4>>>(a);
  by_group<<<1, kCount>>>(b);
  reduce<<<4, 64, 256>>>(a, c);
  printf("%d", a[9]);  // want: host-read-before-sync
  printf("%d", b[9]);  // want: host-read-before-sync
  printf("%d", c[3]);  // want: host-read-before-sync
}

void spins_on_plain_memory() {
  int *m = managed();
  *m = 0;
  late<<<1, 1>>>(m, 1, 100);
  while (*m == 0) {}  // want: host-read-before-sync
}
