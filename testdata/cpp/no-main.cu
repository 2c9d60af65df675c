// With no caller in sight, a field or global is what it is ever assigned.
#include "common.cuh"

class Reader {
 public:
  void open() {
    cudaMallocHost(&host_, kBytes);
    cudaMalloc(&device_, kBytes);
    cudaStreamCreateWithFlags(&copy_, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&compute_, cudaStreamNonBlocking);
    cudaEventCreate(&done_);
  }
  int early() {
    cudaMemcpyAsync(host_, device_, kBytes, cudaMemcpyDeviceToHost, copy_);
    return host_[0];  // want: host-read-before-sync
  }
  void racy() {
    fill<<<1, kCount, 0, compute_>>>(device_);
    cudaMemcpyAsync(host_, device_, kBytes, cudaMemcpyDeviceToHost, copy_);  // want: stream-race
  }
  void begin() {
    cudaMemcpyAsync(host_, device_, kBytes, cudaMemcpyDeviceToHost, copy_);
    cudaEventRecord(done_, copy_);
  }
  int end() {
    cudaEventSynchronize(done_);
    return host_[0];
  }
  void finish() { cudaStreamSynchronize(compute_); }

 private:
  int *host_ = nullptr, *device_ = nullptr;
  cudaStream_t copy_ = nullptr, compute_ = nullptr;
  cudaEvent_t done_;
};

static int *staging;
void set_up() { cudaMallocHost(&staging, kBytes); }

void reuses_a_global(int *d, cudaStream_t s) {
  cudaMemcpyAsync(d, staging, kBytes, cudaMemcpyHostToDevice, s);
  staging[0] = 1;  // want: host-write-in-flight
}

int lazy_static(const int *d, cudaStream_t s) {
  static int *host = nullptr;
  if (!host) cudaMallocHost(&host, kBytes);
  cudaMemcpyAsync(host, d, kBytes, cudaMemcpyDeviceToHost, s);
  return host[0];  // want: host-read-before-sync
}

static void parameters_may_be_one_stream(int *d, cudaStream_t a, cudaStream_t b) {
  fill<<<1, kCount, 0, a>>>(d);
  fill<<<1, kCount, 0, b>>>(d);
}
void passes_one_stream(int *d, cudaStream_t s) { parameters_may_be_one_stream(d, s, s); }

void own_stream_is_no_parameter(cudaStream_t given) {
  int *d = device();
  fill<<<1, kCount, 0, given>>>(d);
  fill<<<1, kCount, 0, non_blocking()>>>(d);  // want: stream-race
  cudaDeviceSynchronize();
}

int kind_is_unknown(int *host, const int *d, cudaStream_t s) {
  cudaMemcpyAsync(host, d, kBytes, cudaMemcpyDeviceToHost, s);
  return host[0];  // want: relies-on-pageable
}

void elsewhere(cudaStream_t s);

int unknown_callee_may_wait() {
  int *m = managed();
  cudaStream_t s = blocking();
  fill<<<1, kCount, 0, s>>>(m);
  elsewhere(s);
  return m[0];
}
