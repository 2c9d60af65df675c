// libcu++ and CUB of CCCL 3.2: cuda/__stream, cuda/__event, cuda/__algorithm and cub/util_type.cuh.
#pragma cudalint words stream_ref event_ref device_ref+cuda copy_bytes+cuda fill_bytes+cuda DoubleBuffer
#pragma cudalint namespaces cub hipcub
#include "streams.h"

namespace cuda {

using stream_ref = cudaStream_t;
using event_ref = cudaEvent_t;

struct stream : cudalint::stream_methods {
  template <class Device> explicit stream(Device, int = 0) { raw = cudalint::new_stream(cudaStreamNonBlocking, cudalint::unknown()); }
  operator cudaStream_t() const { return raw; }
};

// An event that is made from a stream is recorded there.
struct event : cudalint::event_methods {
  template <class From> explicit event(const From &from, int = 0) {
    raw = cudalint::is_stream(from) ? cudalint::stream_methods::marked(from) : cudalint::new_event(0);
  }
  operator cudaEvent_t() const { return raw; }
};
using timed_event = event;

template <class From, class To> void copy_bytes(cudaStream_t stream, From &&from, To &&to) {
  auto *source = from.data();
  cudaMemcpyAsync(to.data(), source, from.size() * sizeof(*source), cudaMemcpyDefault, stream);
}

template <class To> void fill_bytes(cudaStream_t stream, To &&to, int value) {
  auto *start = to.data();
  cudaMemsetAsync(start, value, to.size() * sizeof(*start), stream);
}

}  // namespace cuda

namespace cub {

template <class T> struct DoubleBuffer {
  T *d_buffers[2];
  int selector = 0;

  DoubleBuffer() {}
  DoubleBuffer(T *current, T *alternate) {
    d_buffers[0] = current;
    d_buffers[1] = alternate;
  }
  T *Current() { return selector == 0 ? d_buffers[0] : d_buffers[1]; }
  T *Alternate() { return selector == 0 ? d_buffers[1] : d_buffers[0]; }
};

}  // namespace cub
