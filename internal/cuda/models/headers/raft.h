// RAFT 26.08: raft/core. Its copies of plain pointers are rows of the call tables.
#pragma cudalint words raft
#pragma cudalint methods sync_stream get_thrust_policy get_cublas_handle get_cusparse_handle get_cusolver_dn_handle data_handle
#pragma cudalint spell stream raft::resource::get_cuda_stream($)
#include "rmm.h"

namespace raft {

struct resources : cudalint::stream_carrier {
  cudaStream_t stream;

  resources() : stream(cudaStreamPerThread) {}
  template <class... Rest> resources(cudaStream_t given, Rest...) : stream(given) {}

  cudaStream_t get_stream() const { return stream; }
  int get_device() const;
  auto get_device_properties() const;
  auto get_cublas_handle() const { return cudalint::handle_in(stream); }
  auto get_cusparse_handle() const { return cudalint::handle_in(stream); }
  auto get_cusolver_dn_handle() const { return cudalint::handle_in(stream); }
  auto get_cusolver_sp_handle() const { return cudalint::handle_in(stream); }
  auto get_thrust_policy() const { return cudalint::pooled_policy(stream, false); }
  void sync_stream() const { cudaStreamSynchronize(stream); }
  void sync_stream(cudaStream_t other) const { cudaStreamSynchronize(other); }
};
using device_resources = resources;
using handle_t = resources;

namespace resource {
cudaStream_t get_cuda_stream(const resources &handle) { return handle.stream; }
void set_cuda_stream(resources &handle, cudaStream_t stream) { handle.stream = stream; }
void sync_stream(const resources &handle) { handle.sync_stream(); }
void sync_stream(const resources &, cudaStream_t stream) { cudaStreamSynchronize(stream); }
int get_device_id(const resources &handle) { return handle.get_device(); }
auto get_cublas_handle(const resources &handle) { return handle.get_cublas_handle(); }
auto get_cusparse_handle(const resources &handle) { return handle.get_cusparse_handle(); }
auto get_cusolver_dn_handle(const resources &handle) { return handle.get_cusolver_dn_handle(); }
auto get_cusolver_sp_handle(const resources &handle) { return handle.get_cusolver_sp_handle(); }
auto get_thrust_policy(const resources &handle) { return handle.get_thrust_policy(); }
}  // namespace resource

// Every mdarray and mdspan, whatever its memory and rank. Rows are taken to be contiguous.
template <class T, class... Rest> struct mdarray {
  T *memory;
  size_t columns;

  static mdarray of(int kind, size_t columns = cudalint::unknown()) {
    mdarray made;
    made.columns = columns;
    made.memory = (T *)cudalint::allocate(kind);
    return made;
  }
  T *data_handle() const { return memory; }
  mdarray view() const { return *this; }
  size_t size() const;
  size_t extent(int) const;
  size_t stride(int) const;
  auto extents() const;
  T &operator()(size_t i) const { return memory[i]; }
  T &operator[](size_t i) const { return memory[i]; }
  T &operator()(size_t i, size_t j) const { return memory[i * columns + j]; }
};

#define ARRAYS(space, kind) \
  template <class T, class... Rest, class... Args> mdarray<T> make_##space##_scalar(const Args &...) { return mdarray<T>::of(kind); } \
  template <class T, class... Rest, class... Args> mdarray<T> make_##space##_vector(const Args &...) { return mdarray<T>::of(kind); } \
  template <class T, class... Rest> mdarray<T> make_##space##_matrix(size_t, size_t columns) { return mdarray<T>::of(kind, columns); } \
  template <class T, class... Rest> mdarray<T> make_##space##_matrix(const resources &, size_t, size_t columns) { return mdarray<T>::of(kind, columns); } \
  template <class T, class... Rest, class... Args> mdarray<T> make_##space##_mdarray(const Args &...) { return mdarray<T>::of(kind); }
ARRAYS(host, cudalint::pageable)
ARRAYS(pinned, cudalint::pinned)
ARRAYS(managed, cudalint::managed)
ARRAYS(device, cudalint::device)
#undef ARRAYS

}  // namespace raft
