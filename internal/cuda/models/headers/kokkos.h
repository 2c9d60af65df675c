// Kokkos 4.6, built for CUDA: Kokkos_CopyViews.hpp, Kokkos_Parallel*.hpp, View/Kokkos_ViewAlloc.hpp and the Cuda folder.
#pragma cudalint words Kokkos
#pragma cudalint spell instance $.cuda_stream()

#define KOKKOS_LAMBDA [=] __host__ __device__
#define KOKKOS_CLASS_LAMBDA [=, *this] __host__ __device__
#define KOKKOS_FUNCTION __host__ __device__
#define KOKKOS_INLINE_FUNCTION __host__ __device__ inline
#define KOKKOS_FORCEINLINE_FUNCTION __host__ __device__ inline

namespace Kokkos {

// A template argument says what memory it stands for. One that is no space leaves that to the others.
#define PROPERTY(Name, kind) struct Name { enum { memory = kind }; };
PROPERTY(CudaSpace, cudalint::device) PROPERTY(CudaUVMSpace, cudalint::managed) PROPERTY(SharedSpace, cudalint::managed)
PROPERTY(CudaHostPinnedSpace, cudalint::pinned) PROPERTY(SharedHostPinnedSpace, cudalint::pinned) PROPERTY(HostSpace, cudalint::pageable)
PROPERTY(LayoutLeft, -1) PROPERTY(LayoutRight, -1) PROPERTY(LayoutStride, -1) PROPERTY(Unstated, -1)
#undef PROPERTY
template <int> struct MemoryTraits : Unstated {};
template <int, class... Rest> struct Rank : Unstated {};
template <class Execution, class Memory> struct Device : Memory {};

template <class A, class B, class C> int memory_among() {
  int a = cudalint::known(A::memory, cudalint::any_memory), b = cudalint::known(B::memory, cudalint::any_memory);
  int c = cudalint::known(C::memory, cudalint::any_memory);
  return a >= 0 ? a : b >= 0 ? b : c >= 0 ? c : cudalint::device;
}

// The default instance is one blocking stream.
cudaStream_t default_instance() {
  static cudaStream_t made = cudalint::new_stream(cudaStreamDefault, cudalint::unknown());
  return made;
}

struct Cuda : cudalint::stream_carrier {
  enum { memory = cudalint::device };
  using memory_space = CudaSpace;
  cudaStream_t instance;

  Cuda() : instance(default_instance()) {}
  Cuda(cudaStream_t stream, int manage = 0) : instance(stream) {}
  cudaStream_t cuda_stream() const { return instance; }
  int concurrency() const;
  template <class... Label> void fence(const Label &...) const { cudaStreamSynchronize(instance); }
};
using DefaultExecutionSpace = Cuda;

template <class... Label> void fence(const Label &...) { cudaDeviceSynchronize(); }
void finalize() { cudalint::may_wait(); }

template <class Data, class A = Unstated, class B = Unstated, class C = Unstated> struct View {
  using HostMirror = View<Data, HostSpace>;
  double *memory;
  size_t bytes;

  View() {}
  template <class... Extents> View(const char *label, Extents...) { fill(); }
  template <class... Extents> View(const std::string &label, Extents...) { fill(); }
  template <class... Extents> View(const void *given, Extents...) : memory((double *)given) {}
  ~View() { cudalint::may_wait(); }  // the last owner calls cudaFree
  // Filling the new memory ends with a fence, unless the first argument names an instance.
  void fill() {
    start(memory_among<A, B, C>());
    cudalint::may_wait();
  }
  void start(int kind) {
    bytes = cudalint::unknown();
    memory = (double *)cudalint::allocate(kind, bytes);
  }

  Data data() const { return (Data)memory; }
  size_t size() const;
  size_t span() const;
  size_t extent(int) const;
  int extent_int(int) const;
  size_t stride(int) const;
  auto label() const;
  double &operator()() const { return memory[0]; }
  double &operator()(size_t i) const { return memory[i]; }
  double &operator[](size_t i) const { return memory[i]; }
  double &operator()(size_t i, size_t j) const { return memory[i + j * stride(1)]; }
  double &operator()(size_t i, size_t j, size_t k) const { return memory[i + j * stride(1) + k * stride(2)]; }
};

// A view that the host can reach is its own mirror.
template <class Data, class A, class B, class C> auto create_mirror(const View<Data, A, B, C> &) {
  View<Data, HostSpace> made;
  made.start(cudalint::pageable);
  return made;
}
template <class Data, class A, class B, class C> auto create_mirror_view(const View<Data, A, B, C> &view) {
  View<Data, HostSpace> made;
  int kind = cudalint::memory_of(view.memory);
  if (kind == cudalint::any_memory) kind = memory_among<A, B, C>();
  if (kind == cudalint::device) {
    made.start(cudalint::pageable);
  } else if (kind == cudalint::any_memory) {
    made.start(kind);
  } else {
    made.memory = view.memory;
    made.bytes = view.bytes;
  }
  return made;
}
template <class... Args> auto create_mirror_view_and_copy(const Args &...) {
  cudalint::may_wait();
  return cudalint::unknown();
}

// Without an instance, a copy has a fence on each side.
template <class To, class From> void deep_copy(const To &to, const From &from) {
  cudalint::may_wait();
  cudalint::possible_work(default_instance(), cudalint::writes(to), cudalint::reads(from));
  cudalint::may_wait();
}
template <class Space, class To, class From> void deep_copy(const Space &space, const To &to, const From &from) {
  cudaStream_t stream = cudalint::last_stream(space);
  if (!cudalint::is_stream(space)) {
    cudalint::may_wait();
  } else if (cudalint::memory_of(to) == cudalint::pageable && cudalint::memory_of(from) == cudalint::device) {
    cudaMemcpyAsync(to.memory, from.memory, to.bytes, cudaMemcpyDeviceToHost, stream);
  } else if (cudalint::memory_of(to) != cudalint::memory_of(from) || cudalint::memory_of(to) != cudalint::pageable) {
    cudalint::possible_work(stream, cudalint::writes(to), cudalint::reads(from));
    if (cudalint::memory_of(to) == cudalint::any_memory) cudalint::may_wait(stream);
  }
}

struct policy {
  cudaStream_t instance;
  bool on_device;
};
#define POLICY(Name) \
  template <class A = Unstated, class B = Unstated, class C = Unstated> struct Name : policy { \
    template <class First, class... Rest> Name(const First &first, const Rest &...) { \
      on_device = cudalint::is_stream(first) || memory_among<A, B, C>() == cudalint::device; \
      instance = cudalint::is_stream(first) ? cudalint::last_stream(first) : default_instance(); \
    } \
  };
POLICY(RangePolicy) POLICY(MDRangePolicy) POLICY(TeamPolicy)
#undef POLICY

// Code for a space that is not known to be the device is left unread.
template <class Functor, class... Uses> void dispatch(const policy &where, const Functor &functor, bool waits, Uses... uses) {
  if (!cudalint::known(where.on_device, false)) return cudalint::may_wait();
  cudalint::possible_work(where.instance, cudalint::runs(functor), uses...);
  if (waits) cudalint::may_wait(where.instance);
}
template <class Functor, class... Uses> void dispatch(size_t count, const Functor &functor, bool waits, Uses... uses) {
  cudalint::possible_work(default_instance(), cudalint::runs(functor, count), uses...);
  if (waits) cudalint::may_wait(default_instance());
}

template <class Policy, class Functor> void parallel_for(const Policy &where, const Functor &functor) { dispatch(where, functor, false); }
template <class Label, class Policy, class Functor> void parallel_for(const Label &, const Policy &where, const Functor &functor) {
  dispatch(where, functor, false);
}

// A result in a plain variable is waited for, and one in a view is not.
template <class Policy, class Functor, class Result> void reduce(const Policy &where, const Functor &functor, Result &result) {
  bool in_view = cudalint::memory_of(result) != cudalint::any_memory;
  dispatch(where, functor, !in_view, cudalint::writes(result));
  if (!in_view) result = cudalint::unknown();
}
template <class Policy, class Functor, class Result> void parallel_reduce(const Policy &where, const Functor &functor, Result &&result) {
  reduce(where, functor, result);
}
template <class Policy, class Functor, class Result> void parallel_reduce(const char *, const Policy &where, const Functor &functor, Result &&result) {
  reduce(where, functor, result);
}

}  // namespace Kokkos
