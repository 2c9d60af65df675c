// RMM 26.08. Until 0.18 a scalar's stream could be left out.
#pragma cudalint words rmm raft
#pragma cudalint spell owned $.value()
#include "streams.h"

namespace rmm {

using cuda_stream_view = cudaStream_t;
constexpr cudaStream_t cuda_stream_default = 0;
constexpr cudaStream_t cuda_stream_legacy = cudaStreamLegacy;
constexpr cudaStream_t cuda_stream_per_thread = cudaStreamPerThread;

struct cuda_stream {
  enum class flags { sync_default, non_blocking };
  cudaStream_t owned;

  cuda_stream(int kind = 0) { cudaStreamCreateWithFlags(&owned, kind); }
  ~cuda_stream() {
    if (cudalint::last_owner(*this)) cudaStreamDestroy(owned);
  }
  operator cudaStream_t() const { return owned; }
  cudaStream_t value() const { return owned; }
  cudaStream_t view() const { return owned; }
  bool is_valid() const;
  void synchronize() const { cudaStreamSynchronize(owned); }
  void synchronize_no_throw() const { cudaStreamSynchronize(owned); }
};

struct cuda_stream_pool {
  cudaStream_t streams[16];
  size_t count;
  size_t turn = 0;

  cuda_stream_pool(size_t size = 16, int kind = 0) : count(size) {
    for (size_t i = 0; i < size; i++) cudaStreamCreateWithFlags(&streams[i], kind);
  }
  size_t get_pool_size() const { return count; }
  cudaStream_t get_stream(size_t index) const { return streams[index % count]; }
  cudaStream_t get_stream() const { return streams[turn++ % count]; }
};

// Storage is given back in the stream that was last named to the constructor, resize, reserve or set_stream.
template <class T> struct device_uvector {
  T *memory;
  size_t count;
  cudaStream_t home;

  device_uvector() {}
  template <class... Resource> device_uvector(size_t size, cudaStream_t stream, Resource...) { start(size, stream); }
  template <class... Resource> device_uvector(const device_uvector &other, cudaStream_t stream, Resource...) {
    start(other.count, stream);
    cudaMemcpyAsync(memory, other.data(), count * sizeof(T), cudaMemcpyDefault, stream);
  }
  ~device_uvector() {
    if (cudalint::last_owner(*this)) cudalint::release(memory, home);
  }
  void start(size_t size, cudaStream_t stream) {
    count = size;
    home = stream;
    memory = (T *)cudalint::allocate(cudalint::device, size * sizeof(T));
  }

  T *data() const { return (T *)cudalint::lies_in(memory, cudalint::device); }
  T *begin() const { return data(); }
  T *cbegin() const { return data(); }
  T *end() const { return data() + count; }
  T *cend() const { return data() + count; }
  T *element_ptr(size_t index) const { return data() + index; }
  size_t size() const { return count; }
  long ssize() const { return count; }
  bool is_empty() const { return count == 0; }
  size_t capacity() const;
  auto memory_resource() const;
  cudaStream_t stream() const { return home; }
  auto release() {
    memory = 0;
    return cudalint::unknown();
  }
  void set_stream(cudaStream_t stream) { home = stream; }

  // Whether the elements move depends on the capacity, so what follows is taken to use other memory.
  void resize(size_t size, cudaStream_t stream) { start(size, stream); }
  void reserve(size_t, cudaStream_t stream) { start(count, stream); }
  void shrink_to_fit(cudaStream_t stream) { start(count, stream); }

  void set_element_async(size_t index, const T &value, cudaStream_t stream) {
    cudaMemcpyAsync(data() + index, &value, sizeof(T), cudaMemcpyHostToDevice, stream);
  }
  void set_element_to_zero_async(size_t index, cudaStream_t stream) { cudaMemsetAsync(data() + index, 0, sizeof(T), stream); }
  void set_element(size_t index, const T &, cudaStream_t stream = 0) {
    cudalint::work(stream, cudalint::writes(data() + index, sizeof(T)));
    cudalint::may_wait(stream);
  }
  T element(size_t index, cudaStream_t stream = 0) const {
    cudalint::work(stream, cudalint::reads(data() + index, sizeof(T)));
    cudalint::may_wait(stream);
    return cudalint::unknown();
  }
  T front_element(cudaStream_t stream = 0) const { return element(0, stream); }
  T back_element(cudaStream_t stream = 0) const { return element(count - 1, stream); }
};

struct device_buffer : device_uvector<char> {
  device_buffer() { start(0, cudalint::unknown()); }
  device_buffer(size_t size, cudaStream_t stream = 0) { start(size, stream); }
  template <class Resource> device_buffer(size_t size, cudaStream_t stream, const Resource &) { start(size, stream); }
  template <class... Resource> device_buffer(const void *source, size_t size, cudaStream_t stream, Resource...) {
    start(size, stream);
    cudaMemcpyAsync(memory, source, size, cudaMemcpyDefault, stream);
  }
  template <class... Resource> device_buffer(const device_buffer &other, cudaStream_t stream, Resource...) {
    start(other.count, stream);
    cudaMemcpyAsync(memory, other.data(), count, cudaMemcpyDefault, stream);
  }
};

template <class T> struct device_scalar : device_uvector<T> {
  device_scalar(cudaStream_t stream) { start(1, stream); }
  template <class Resource> device_scalar(cudaStream_t stream, const Resource &) { start(1, stream); }
  template <class... Resource> device_scalar(const T &value, cudaStream_t stream, Resource...) {
    start(1, stream);
    set_element_async(0, value, stream);
  }
  T value(cudaStream_t stream = 0) const { return element(0, stream); }
  void set_value(const T &value, cudaStream_t stream = 0) { set_element(0, value, stream); }
  void set_value_async(const T &value, cudaStream_t stream) { set_element_async(0, value, stream); }
  void set_value_to_zero_async(cudaStream_t stream) { set_element_to_zero_async(0, stream); }
};

// Thrust takes its scratch space from the memory resource, in stream order.
struct exec_policy {
  cudalint::policy policy;
  template <class... Resource> exec_policy(cudaStream_t stream = 0, Resource...) : policy(cudalint::pooled_policy(stream, true)) {}
  operator cudalint::policy() const { return policy; }
  const exec_policy *operator->() const { return this; }
  cudalint::policy on(cudaStream_t stream) const { return cudalint::pooled_policy(stream, true); }
};
struct exec_policy_nosync {
  cudalint::policy policy;
  template <class... Resource> exec_policy_nosync(cudaStream_t stream = 0, Resource...) : policy(cudalint::pooled_policy(stream, false)) {}
  operator cudalint::policy() const { return policy; }
};

struct cuda_set_device_raii {
  int original;
  template <class Device> cuda_set_device_raii(const Device &) {
    cudaGetDevice(&original);
    cudaSetDevice(cudalint::unknown());
  }
  ~cuda_set_device_raii() { cudaSetDevice(original); }
};

}  // namespace rmm
