// What large functions leave in fields and globals must reach their callers.
#include "common.cuh"

int setting(int);
void tell(int);
#define BUSY if (setting(1) == 1) for (int r = 0; r < 3; r++) tell(r);
#define LARGE BUSY BUSY BUSY BUSY BUSY BUSY BUSY BUSY BUSY BUSY

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

// A flag that follows many numbers.
struct Downloader {
  int a, b, c, d, e, f, g, h;
  bool waited;
  Downloader(int n) : a(n), b(n), c(n), d(n), e(n), f(n), g(n), h(n) {
    LARGE
    cudaFree(0);
    waited = false;
  }
  void count(int n) {
    LARGE
    cudaFree(0);
    a = b = c = d = e = f = g = h = n;
  }
};
float flag_is_kept(const float *device) {
  Downloader d(3);
  d.count(4);
  float *host;
  cudaMallocHost(&host, 1024);
  cudaMemcpyAsync(host, device, 1024, cudaMemcpyDeviceToHost);
  if (d.waited) cudaDeviceSynchronize();
  return host[0];  // want: host-read-before-sync
}

// A stream for each device, made on first use.
static cudaStream_t streams[16];
static int made[16];
cudaStream_t stream_of_device() {
  int i;
  cudaGetDevice(&i);
  if (!made[i]) {
    cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
    made[i] = 1;
  }
  return streams[i];
}
static int counts[8];
void step(float *x) {
  LARGE
  counts[0] = counts[1] = counts[2] = counts[3] = counts[4] = counts[5] = counts[6] = 1;
  twice<<<1, 256, 0, stream_of_device()>>>(x);
}
void one_stream_twice(float *x) {
  step(x);
  step(x);
}

// The per-thread stream, handed over by name, is not the default stream.
static void ignores_its_stream(float *x, cudaStream_t stream) {
  twice<<<1, 256>>>(x);  // want: ignored-stream
}
void passes_the_per_thread_stream(float *x) { ignores_its_stream(x, cudaStreamPerThread); }

// The override is chosen by where the memory is.
struct Context {
  virtual void copy(void *to, const void *from) = 0;
};
struct HostContext : Context {
  void copy(void *to, const void *from) override { tell(0); }
};
struct DeviceContext : Context {
  void copy(void *to, const void *from) override { cudaMemcpy(to, from, 16, cudaMemcpyDeviceToDevice); }
};
void copies_by_context(Context *context, const float *from) {
  float host[4];
  context->copy(host, from);
}

// A device that is not known may be the first.
void per_thread_on_one_device(float *x, int device) {
  cudaSetDevice(device);
  twice<<<1, 256, 0, cudaStreamPerThread>>>(x);
  cudaSetDevice(0);
  twice<<<1, 256, 0, cudaStreamPerThread>>>(x);
}
