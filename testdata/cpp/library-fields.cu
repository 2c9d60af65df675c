// Classes without a caller: only what every assignment agrees on is known of a field.
#include "common.cuh"

class Borrowed {
 public:
  Borrowed() { cudaStreamCreateWithFlags(&a_, cudaStreamNonBlocking); cudaStreamCreateWithFlags(&b_, cudaStreamNonBlocking); }
  void use(cudaStream_t s) { a_ = b_ = s; }
  void run(int *d) {
    fill<<<1, kCount, 0, a_>>>(d);
    fill<<<1, kCount, 0, b_>>>(d);  // want: stream-race
  }

 private:
  cudaStream_t a_, b_;
};

class EitherMemory {
 public:
  explicit EitherMemory(bool pin) { if (pin) cudaMallocHost(&host_, kBytes); else host_ = new int[kCount]; }
  void send(int *d, cudaStream_t s) {
    cudaMemcpyAsync(d, host_, kBytes, cudaMemcpyHostToDevice, s);
    host_[0] = 0;  // miss: host-write-in-flight the field is pinned only sometimes
  }

 private:
  int *host_;
};

struct PinnedBuffer {
  explicit PinnedBuffer(size_t n) { cudaMallocHost(&p, n); }
  ~PinnedBuffer() { cudaFreeHost(p); }
  int *get() { return static_cast<int *>(p); }
  void *p;
};

class Detector {
 public:
  Detector(int batch, int lanes) : lanes_(lanes), scores_(new PinnedBuffer(kBytes)) {
    for (int i = 0; i < batch; i++) {
      int *p;
      cudaMallocHost(&p, kBytes);
      inputs_.push_back(p);
    }
    for (auto &lane : lanes_) cudaStreamCreate(&lane);
    for (int i = 0; i < 2; i++) cudaMallocHost(&outputs_[i], kBytes);
  }
  int through_an_owner(const int *d) {
    cudaMemcpyAsync(scores_->get(), d, kBytes, cudaMemcpyDeviceToHost, lanes_[0]);
    return scores_->get()[0];  // want: host-read-before-sync
  }
  void through_a_vector(int *d, int slot, const int *image) {
    cudaMemcpyAsync(d, inputs_[slot], kBytes, cudaMemcpyHostToDevice, lanes_[0]);
    memcpy(inputs_[slot], image, kBytes);  // want: host-write-in-flight
  }
  int through_an_array(const int *d) {
    cudaMemcpyAsync(outputs_[1], d, kBytes, cudaMemcpyDeviceToHost, lanes_[1]);
    cudaStreamSynchronize(lanes_[0]);
    return outputs_[1][0];  // want: host-read-before-sync
  }
  int lanes_may_be_equal(const int *d, int i, int j) {
    cudaMemcpyAsync(outputs_[0], d, kBytes, cudaMemcpyDeviceToHost, lanes_[i]);
    cudaStreamSynchronize(lanes_[j]);
    return outputs_[0][0];
  }
  int all_lanes(const int *d, int i) {
    cudaMemcpyAsync(outputs_[0], d, kBytes, cudaMemcpyDeviceToHost, lanes_[i]);
    for (cudaStream_t lane : lanes_) cudaStreamSynchronize(lane);
    int sum = outputs_[0][0];
    cudaMemcpyAsync(outputs_[0], d, kBytes, cudaMemcpyDeviceToHost, lanes_[6]);
    for (cudaStream_t lane : lanes_) cudaStreamSynchronize(lane);
    return sum + outputs_[0][0];
  }

 private:
  std::vector<cudaStream_t> lanes_;
  std::unique_ptr<PinnedBuffer> scores_;
  std::vector<int *> inputs_;
  int *outputs_[2];
};

struct Context { cudaStream_t stream; int *staging; };
void context_open(Context *c) { cudaStreamCreate(&c->stream); cudaMallocHost(&c->staging, kBytes); }

int context_read(Context *c, const int *d) {
  cudaMemcpyAsync(c->staging, d, kBytes, cudaMemcpyDeviceToHost, c->stream);
  return c->staging[0];  // want: host-read-before-sync
}

class Base {
 public:
  virtual ~Base() = default;
  int step(const int *d) {
    cudaMemcpyAsync(host_, d, kBytes, cudaMemcpyDeviceToHost);
    hook();
    return host_[0];
  }

 protected:
  virtual void hook() = 0;
  int *host_ = pinned();
};

class Initialized {
 public:
  int read(const int *d) {
    cudaMemcpyAsync(host_, d, kBytes, cudaMemcpyDeviceToHost);
    return host_[0];  // want: host-read-before-sync|relies-on-pageable
  }

 private:
  int *host_ = pinned();
};

template <class Backend>
int backend_is_unknown(Backend &backend, const int *d) {
  int *h = pinned();
  cudaMemcpyAsync(h, d, kBytes, cudaMemcpyDeviceToHost, backend.stream());
  backend.flush();
  return h[0];
}
