// The classes that only name a stream: c10::cuda::CUDAStream of PyTorch 2.14, rmm::cuda_stream_view of RMM 26.08 and
// cuda::stream_ref of CCCL 3.2. Each is modelled as cudaStream_t itself, and these are the methods of all of them.
#pragma cudalint words CUDAStream getCurrentCUDAStream getStreamFromPool cuda_stream_view stream_ref
#pragma cudalint words at+cuda c10 torch rmm raft cuda+timed_event
#pragma cudalint spell raw $.get()
#pragma once

namespace cudalint {

struct stream_methods {
  cudaStream_t raw;

  cudaStream_t stream() const { return raw; }
  cudaStream_t unwrap() const { return raw; }
  cudaStream_t value() const { return raw; }
  cudaStream_t get() const { return raw; }
  int device_index() const { return cudalint::device_of(raw); }
  int device() const { return cudalint::device_of(raw); }
  int id() const { return cudalint::unknown(); }
  int priority() const { return cudalint::unknown(); }
  bool is_default() const { return raw == 0; }

  void synchronize() const { cudaStreamSynchronize(raw); }
  void synchronize_no_throw() const { cudaStreamSynchronize(raw); }
  void sync() const { cudaStreamSynchronize(raw); }
  bool query() const { return cudaStreamQuery(raw) == cudaSuccess; }
  bool is_done() const { return cudaStreamQuery(raw) == cudaSuccess; }
  bool ready() const { return cudaStreamQuery(raw) == cudaSuccess; }

  // Only the form without an argument holds the host.
  void wait() const { cudaStreamSynchronize(raw); }
  template <class Other> void wait(const Other &other) const {
    cudaStreamWaitEvent(raw, cudalint::is_stream(other) ? marked(other) : (cudaEvent_t)other, 0);
  }
  cudaEvent_t record_event(int = 0) const { return marked(raw); }
  cudaEvent_t record_timed_event(int = 0) const { return marked(raw); }

  static cudaEvent_t marked(cudaStream_t stream) {
    cudaEvent_t event = cudalint::new_event(0);
    cudaEventRecord(event, stream);
    return event;
  }
};

// The same for cuda::event_ref.
struct event_methods {
  cudaEvent_t raw;

  cudaEvent_t get() const { return raw; }
  void record(cudaStream_t stream) const { cudaEventRecord(raw, stream); }
  void sync() const { cudaEventSynchronize(raw); }
  bool is_done() const { return cudaEventQuery(raw) == cudaSuccess; }
};

}  // namespace cudalint
