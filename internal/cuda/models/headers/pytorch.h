// PyTorch 2.14: the headers of c10/cuda, ATen/cuda and ATen/core, and ATen/native/cuda/Copy.cu.
// Measured with 2.11: what the caching allocators keep, which operators wait, and that a non-blocking download is pinned.
#pragma cudalint words torch c10 ATen at+Tensor at+cuda getCurrentCUDAStream CUDAStreamGuard CUDAGuard
#pragma cudalint namespaces at c10 torch
#pragma cudalint methods data_ptr const_data_ptr mutable_data_ptr item cpu copy_ record_stream
#pragma cudalint spell raw $
#include "streams.h"

namespace at {

// The element types are told from the device types by their values, which are not PyTorch's.
enum class DeviceType { CPU, CUDA };
enum Constants {
  kCPU = 0, kCUDA = 1,
  kByte = 100, kUInt8 = 100, kChar = 101, kInt8 = 101, kShort = 102, kInt16 = 102, kInt = 103, kInt32 = 103, kLong = 104, kInt64 = 104,
  kHalf = 105, kFloat16 = 105, kFloat = 106, kFloat32 = 106, kDouble = 107, kFloat64 = 107, kBool = 108, kBFloat16 = 109
};

using Stream = cudaStream_t;

struct Device {
  int memory;
  int number;

  Device(int type, int index = -1) : number(index) {
    int known = cudalint::known(type, -1);
    memory = known == kCPU ? cudalint::pageable : known == kCUDA ? cudalint::device : cudalint::any_memory;
  }
  int index() const { return number; }
  int type() const;
  bool is_cuda() const;
  bool is_cpu() const;
};

struct TensorOptions {
  int memory = cudalint::pageable;
  bool pinned = false;
  bool names_device = false;

  TensorOptions() {}
  TensorOptions(const Device &device) : memory(device.memory), names_device(true) {}
  TensorOptions(int type) {
    if (cudalint::known(type, -1) < kByte) {
      memory = Device(type).memory;
      names_device = true;
    }
  }

  TensorOptions device(const Device &where) const {
    TensorOptions changed(where);
    changed.pinned = pinned;
    return changed;
  }
  TensorOptions device(int type, int index) const { return device(Device(type, index)); }
  TensorOptions device_index(int index) const { return device(Device(kCUDA, index)); }
  TensorOptions pinned_memory(bool pin) const {
    TensorOptions changed = *this;
    changed.pinned = pin;
    return changed;
  }
  template <class T = void> TensorOptions dtype(int = 0) const { return *this; }
  TensorOptions layout(int) const { return *this; }
  TensorOptions memory_format(int) const { return *this; }
  TensorOptions requires_grad(bool) const { return *this; }

  int kind() const {
    int pin = cudalint::known(pinned, -1), where = cudalint::known(memory, cudalint::any_memory);
    return pin > 0 ? cudalint::pinned : pin == 0 || where == cudalint::device ? where : cudalint::any_memory;
  }
};

template <class T = void> TensorOptions dtype(int = 0) { return TensorOptions(); }
TensorOptions device(const Device &where) { return TensorOptions(where); }
TensorOptions requires_grad(bool = true) { return TensorOptions(); }

// The operators by what they do to their tensors. One that is in no list is an unknown call.
#define COMPUTING(X) \
  X(abs) X(add) X(addmm) X(amax) X(amin) X(argmax) X(argmin) X(argsort) X(baddbmm) X(bmm) X(ceil) X(clamp) X(clamp_max) X(clamp_min) \
  X(clone) X(cos) X(cumprod) X(cumsum) X(div) X(eq) X(exp) X(flip) X(floor) X(gather) X(ge) X(gt) X(index_select) X(le) X(log) \
  X(log_softmax) X(logical_and) X(logical_not) X(logical_or) X(lt) X(matmul) X(maximum) X(mean) X(minimum) X(mm) X(mul) \
  X(ne) X(neg) X(norm) X(pow) X(prod) X(relu) X(roll) X(round) X(rsqrt) X(scatter) X(scatter_add) X(sigmoid) X(sin) X(softmax) X(sqrt) \
  X(square) X(sub) X(sum) X(tanh) X(tril) X(triu) X(all) X(any)
#define UPDATING(X) \
  X(abs_) X(add_) X(addcdiv_) X(addcmul_) X(addmm_) X(baddbmm_) X(clamp_) X(div_) X(exp_) X(fill_) X(index_add_) X(index_copy_) \
  X(lerp_) X(log_) X(mul_) X(neg_) X(normal_) X(pow_) X(random_) X(relu_) X(scatter_) X(scatter_add_) \
  X(sigmoid_) X(sqrt_) X(sub_) X(tanh_) X(uniform_) X(zero_)
// With some arguments or all, the host waits for a size or a value.
#define WAITING(X) \
  X(nonzero) X(masked_select) X(bincount) X(repeat_interleave) X(equal) X(allclose) X(is_nonzero) X(index) X(masked_fill) \
  X(masked_fill_) X(index_fill_)
#define SHARING(X) \
  X(contiguous) X(detach) X(expand) X(expand_as) X(flatten) X(permute) X(reshape) X(reshape_as) X(squeeze) X(t) X(transpose) \
  X(unsqueeze) X(view) X(view_as)
#define SLICING(X) X(narrow) X(select) X(slice) X(diagonal) X(as_strided)

struct Tensor : cudalint::tensor {
  char *memory;
  size_t bytes;
  cudaStream_t home;  // where the allocator takes the block back
  bool freed = false;  // the block is reused as soon as the tensor dies

  static Tensor of(int kind) {
    Tensor made;
    made.bytes = cudalint::unknown();
    made.memory = (char *)cudalint::allocate(kind, made.bytes);
    made.home = cudalint::current_stream();
    made.freed = true;
    return made;
  }
  ~Tensor() {
    if (!cudalint::last_owner(*this) || !cudalint::known(freed, false)) return;
    if (on_host()) cudalint::release(memory);
    else cudalint::release(memory, home);
  }
  void record_stream(cudaStream_t) const { freed = false; }

  bool on_host() const { return cudalint::memory_of(memory) == cudalint::pageable || cudalint::memory_of(memory) == cudalint::pinned; }
  int unpinned() const { return on_host() ? cudalint::pageable : cudalint::memory_of(memory); }
  template <class... Uses> void run(Uses... uses) const {
    if (on_host()) cudalint::host_work(uses...);
    else cudalint::possible_work(cudalint::current_stream(), uses...);
  }
  template <class... Uses> void run_and_wait(Uses... uses) const {
    run(uses...);
    if (!on_host()) cudalint::may_wait(cudalint::current_stream());
  }
  static Tensor filled(int kind) {
    Tensor made = of(kind);
    made.run(cudalint::writes(made));
    return made;
  }

  template <class T = void> T *data_ptr() const { return (T *)memory; }
  template <class T = void> T *const_data_ptr() const { return (T *)memory; }
  template <class T = void> T *mutable_data_ptr() const { return (T *)memory; }
  template <class T = void> T *data() const { return (T *)memory; }
  template <class T, class... Rest> T *accessor() const { return (T *)memory; }
  template <class T, class... Rest> T *packed_accessor() const { return (T *)memory; }
  template <class T, class... Rest> T *packed_accessor32() const { return (T *)memory; }
  template <class T, class... Rest> T *packed_accessor64() const { return (T *)memory; }

  bool is_cuda() const { return cudalint::is_in(memory, cudalint::device); }
  bool is_pinned() const { return cudalint::is_in(memory, cudalint::pinned); }
  size_t nbytes() const { return bytes; }
  long numel() const;
  long dim() const;
  long ndimension() const;
  long size(long) const;
  long stride(long) const;
  long storage_offset() const;
  long element_size() const;
  long itemsize() const;
  int get_device() const;
  bool defined() const;
  bool is_cpu() const;
  bool is_contiguous(int = 0) const;
  bool is_floating_point() const;
  bool is_sparse() const;
  bool requires_grad() const;
  auto sizes() const;
  auto strides() const;
  auto scalar_type() const;
  auto dtype() const;
  auto type() const;
  auto layout() const;
  auto suggest_memory_format() const;

  Device device() const {
    Device where(-1, get_device());
    where.memory = unpinned();
    return where;
  }
  TensorOptions options() const { return TensorOptions(device()); }

  template <class T = long> T item() const {
    run_and_wait(cudalint::reads(*this));
    return cudalint::unknown();
  }

  // Only a copy between the host and a device waits, and only without non_blocking. PyTorch keeps a pinned block for its own copies.
  const Tensor &copy_(const Tensor &from, bool non_blocking = false) const {
    cudaStream_t stream = cudalint::current_stream();
    bool waits = !cudalint::known(non_blocking, false);
    if (on_host() == from.on_host()) {
      run(cudalint::writes(*this), cudalint::reads(from));
      if (waits && !on_host() && (unpinned() != cudalint::device || from.unpinned() != cudalint::device)) cudalint::may_wait(stream);
      if (!waits && unpinned() != cudalint::device) freed = false;
      if (!waits && from.unpinned() != cudalint::device) from.freed = false;
    } else if (waits) {
      cudalint::possible_work(stream, cudalint::writes(*this), cudalint::reads(from));
      cudalint::may_wait(stream);
    } else if (on_host()) {
      cudaMemcpyAsync(memory, from.memory, bytes, cudaMemcpyDeviceToHost, stream);
      freed = false;
    } else {
      cudaMemcpyAsync(memory, from.memory, from.bytes, cudaMemcpyHostToDevice, stream);
      from.freed = false;
    }
    return *this;
  }

  // The result may be this very tensor, so nothing is freed with it.
  Tensor moved_to(int kind, bool non_blocking) const {
    if (kind == cudalint::pageable && on_host()) return *this;
    Tensor made = of(kind == cudalint::pageable && cudalint::known(non_blocking, false) ? cudalint::pinned : kind);
    made.copy_(*this, non_blocking);
    made.freed = false;
    return made;
  }
  Tensor converted() const {
    Tensor made = of(unpinned());
    run(cudalint::writes(made), cudalint::reads(*this));
    made.freed = false;
    return made;
  }
  Tensor to(const TensorOptions &options, int second = 0, bool third = false, bool = false) const {
    if (!cudalint::known(options.names_device, true)) return converted();
    int flag = cudalint::known(second, kByte);  // non_blocking, unless it is the element type
    return moved_to(options.kind(), flag < kByte ? flag : third);
  }
  Tensor to(const Tensor &other, bool non_blocking = false, bool = false) const { return moved_to(other.unpinned(), non_blocking); }
  Tensor toType(int) const { return converted(); }
  Tensor cpu() const { return moved_to(cudalint::pageable, false); }
  Tensor cuda() const { return moved_to(cudalint::device, false); }
  Tensor pin_memory() const {
    if (cudalint::memory_of(memory) == cudalint::pinned) return *this;
    Tensor made = of(cudalint::pinned);
    made.freed = on_host();
    cudalint::host_work(cudalint::reads(*this));
    return made;
  }

  int kind_under(const TensorOptions &options) const {
    return cudalint::known(options.names_device, true) || cudalint::known(options.pinned, true) ? options.kind() : unpinned();
  }
  template <class Size> Tensor new_empty(const Size &, const TensorOptions &options = TensorOptions()) const { return of(kind_under(options)); }
  template <class Size> Tensor new_zeros(const Size &, const TensorOptions &options = TensorOptions()) const { return Tensor::filled(kind_under(options)); }
  template <class Size> Tensor new_ones(const Size &, const TensorOptions &options = TensorOptions()) const { return Tensor::filled(kind_under(options)); }

  template <class... Args> Tensor computed(const Args &...args) const {
    Tensor made = of(unpinned());
    run(cudalint::writes(made), cudalint::reads(*this), cudalint::reads(args)...);
    return made;
  }
  template <class... Args> const Tensor &updated(const Args &...args) const {
    run(cudalint::updates(*this), cudalint::reads(args)...);
    return *this;
  }
  template <class... Args> auto awaited(const Args &...args) const {
    run_and_wait(cudalint::reads(*this), cudalint::reads(args)...);
    return cudalint::unknown();
  }
  Tensor part() const {
    Tensor made = *this;
    made.memory = memory + cudalint::unknown();
    made.bytes = cudalint::unknown();
    return made;
  }

#define X(op) template <class... Args> Tensor op(const Args &...args) const { return computed(args...); }
  COMPUTING(X) X(operator+) X(operator-) X(operator*) X(operator/)
#undef X
#define X(op) template <class... Args> const Tensor &op(const Args &...args) const { return updated(args...); }
  UPDATING(X) X(operator+=) X(operator-=) X(operator*=) X(operator/=)
#undef X
#define X(op) template <class... Args> auto op(const Args &...args) const { return awaited(args...); }
  WAITING(X)
#undef X
#define X(op) template <class... Args> Tensor op(const Args &...) const { return *this; }
  SHARING(X)
#undef X
#define X(op) template <class... Args> Tensor op(const Args &...) const { return part(); }
  SLICING(X) X(operator[])
#undef X
};
using TensorBase = Tensor;

#define X(op) template <class... Args> Tensor op(const Tensor &self, const Args &...args) { return self.computed(args...); }
COMPUTING(X) X(where) X(linear) X(layer_norm) X(gelu) X(silu) X(conv1d) X(conv2d) X(conv3d)
#undef X
#define X(op) template <class... Args> const Tensor &op(const Tensor &out, const Args &...args) { return out.updated(args...); }
X(add_out) X(addmm_out) X(bmm_out) X(cumsum_out) X(div_out) X(index_select_out) X(matmul_out) X(mm_out) X(mul_out) X(sub_out) X(sum_out)
#undef X
#define X(op) template <class... Args> auto op(const Tensor &self, const Args &...args) { return self.awaited(args...); }
WAITING(X)
#undef X

template <class Size> Tensor empty(const Size &, const TensorOptions &options = TensorOptions(), int format = 0) { return Tensor::of(options.kind()); }
template <class Size, class Strides> Tensor empty_strided(const Size &, const Strides &, const TensorOptions &options = TensorOptions()) {
  return Tensor::of(options.kind());
}
template <class Size> Tensor full(const Size &, double, const TensorOptions &options = TensorOptions()) { return Tensor::filled(options.kind()); }
Tensor empty_like(const Tensor &like, const TensorOptions &options = TensorOptions(), int format = 0) { return Tensor::of(like.kind_under(options)); }
Tensor full_like(const Tensor &like, double, const TensorOptions &options = TensorOptions(), int format = 0) { return Tensor::filled(like.kind_under(options)); }
#define X(op) template <class Size> Tensor op(const Size &, const TensorOptions &options = TensorOptions()) { return Tensor::filled(options.kind()); }
X(zeros) X(ones) X(rand) X(randn)
#undef X
#define X(op) Tensor op(const Tensor &like, const TensorOptions &options = TensorOptions(), int format = 0) { return Tensor::filled(like.kind_under(options)); }
X(zeros_like) X(ones_like) X(rand_like) X(randn_like)
#undef X

template <class... Rest> Tensor from_blob(void *data, const Rest &...) {
  Tensor made;
  made.memory = (char *)data;
  return made;
}

Device device_of(const Tensor &tensor) { return tensor.device(); }

// Every guard of a device is this one. Until it is given a device it does nothing.
struct DeviceGuard {
  int original = -1;
  bool active = false;

  DeviceGuard() {}
  DeviceGuard(const Device &where) { set_index(where.number); }
  DeviceGuard(int index) { set_index(index); }
  ~DeviceGuard() { reset(); }
  void set_index(int index) {
    if (!cudalint::known(active, true)) cudaGetDevice(&original);
    active = true;
    cudaSetDevice(index);
  }
  void set_device(const Device &where) { set_index(where.number); }
  void reset_device(const Device &where) { set_index(where.number); }
  void reset() {
    if (cudalint::known(active, true)) cudaSetDevice(original);
    active = false;
  }
};
using OptionalDeviceGuard = DeviceGuard;

// A guard of a stream also makes its device current.
struct StreamGuard {
  DeviceGuard device;
  cudaStream_t original;
  bool active = false;

  StreamGuard() {}
  StreamGuard(cudaStream_t stream) { reset_stream(stream); }
  ~StreamGuard() { reset(); }
  void reset_stream(cudaStream_t stream) {
    if (!cudalint::known(active, true)) original = cudalint::current_stream();
    active = true;
    device.set_index(cudalint::device_of(stream));
    cudalint::set_current_stream(stream);
  }
  void reset() {
    device.reset();
    if (cudalint::known(active, true)) cudalint::set_current_stream(original);
    active = false;
  }
  cudaStream_t original_stream() const { return original; }
  cudaStream_t current_stream() const { return cudalint::current_stream(); }
};
using OptionalStreamGuard = StreamGuard;

// Which of its streams is current depends on the device, so nothing is known under it.
struct MultiStreamGuard : StreamGuard {
  template <class Streams> MultiStreamGuard(const Streams &) {
    original = cudalint::current_stream();
    active = true;
    cudalint::set_current_stream(cudalint::unknown());
  }
};

namespace cuda {

using CUDAStream = cudaStream_t;
using CUDAGuard = at::DeviceGuard;
using OptionalCUDAGuard = at::DeviceGuard;
using CUDAStreamGuard = at::StreamGuard;
using OptionalCUDAStreamGuard = at::StreamGuard;
using CUDAMultiStreamGuard = at::MultiStreamGuard;

cudaStream_t getCurrentCUDAStream(int device = -1) { return cudalint::current_stream(device); }
cudaStream_t getDefaultCUDAStream(int device = -1) { return cudalint::default_stream(device); }
cudaStream_t getStreamFromPool(int priority = 0, int device = -1) { return cudalint::new_stream(cudaStreamNonBlocking, device); }
cudaStream_t getStreamFromExternal(cudaStream_t stream, int) { return stream; }
void setCurrentCUDAStream(cudaStream_t stream) { cudalint::set_current_stream(stream); }

// A handle comes set to the current stream.
auto getCurrentCUDABlasHandle() { return cudalint::handle_in(cudalint::current_stream()); }
auto getCurrentCUDASparseHandle() { return cudalint::handle_in(cudalint::current_stream()); }
auto getCurrentCUDASolverDnHandle() { return cudalint::handle_in(cudalint::current_stream()); }

int current_device() {
  int device;
  cudaGetDevice(&device);
  return device;
}
void set_device(int device, bool = false) { cudaSetDevice(device); }
void stream_synchronize(cudaStream_t stream) { cudaStreamSynchronize(stream); }
void device_synchronize() { cudaDeviceSynchronize(); }
void synchronize() { cudaDeviceSynchronize(); }
void synchronize(int) { cudalint::may_wait(); }
void memcpy_and_sync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, bytes, kind, stream);
  cudaStreamSynchronize(stream);
}

// It is created on the device of the stream that first records it.
struct CUDAEvent {
  cudaEvent_t raw;

  CUDAEvent(unsigned flags = cudaEventDisableTiming) : raw(cudalint::new_event(flags)) {}
  operator cudaEvent_t() const { return raw; }
  cudaEvent_t event() const { return raw; }
  bool isCreated() const;
  void record() { cudaEventRecord(raw, cudalint::current_stream()); }
  void record(cudaStream_t stream) { cudaEventRecord(raw, stream); }
  void recordOnce(cudaStream_t stream) { cudaEventRecord(raw, stream); }
  void block(cudaStream_t stream) { cudaStreamWaitEvent(stream, raw, 0); }
  void synchronize() const { cudaEventSynchronize(raw); }
  bool query() const { return cudaEventQuery(raw) == cudaSuccess; }
  float elapsed_time(const CUDAEvent &end) const {
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, raw, end.raw);
    return milliseconds;
  }
};

}  // namespace cuda
}  // namespace at

#undef COMPUTING
#undef UPDATING
#undef WAITING
#undef SHARING
#undef SLICING
