// A caller has its inputs ready, and expects its outputs, in the stream that it passes.
#include "common.cuh"

class Branch {
 public:
  Branch() {
    cudaStreamCreateWithFlags(&side_, cudaStreamNonBlocking);
    cudaEventCreate(&mark_);
    cudaMalloc(&own_, kBytes);
  }
  void no_fork(int *d, cudaStream_t s) {
    fill<<<1, kCount, 0, side_>>>(d);  // want: ignored-stream
    cudaStreamSynchronize(side_);
  }
  void host_waits_instead(int *d, cudaStream_t s) {
    cudaStreamSynchronize(s);
    fill<<<1, kCount, 0, side_>>>(d);
    cudaStreamSynchronize(side_);
  }
  void joined_by_another_method(int *d, cudaStream_t s) {
    cudaEventRecord(mark_, s);
    cudaStreamWaitEvent(side_, mark_);
    fill<<<1, kCount, 0, side_>>>(d);
  }
  void own_memory(cudaStream_t s) { fill<<<1, kCount, 0, side_>>>(own_); }

 private:
  cudaStream_t side_;
  cudaEvent_t mark_;
  int *own_;
};

class Loose {
 public:
  Loose() {
    cudaStreamCreateWithFlags(&lane_, cudaStreamNonBlocking);
    cudaEventCreate(&begun_);
  }
  void no_join(int *d, cudaStream_t s) {
    cudaEventRecord(begun_, s);
    cudaStreamWaitEvent(lane_, begun_);
    fill<<<1, kCount, 0, lane_>>>(d);  // want: ignored-stream
  }

 private:
  cudaStream_t lane_;
  cudaEvent_t begun_;
};

struct Lanes { cudaStream_t side; cudaEvent_t fork; int *scratch; };

void hands_out_an_event(Lanes &lanes, int *d, cudaStream_t s, cudaEvent_t done) {
  cudaEventRecord(lanes.fork, s);
  cudaStreamWaitEvent(lanes.side, lanes.fork);
  fill<<<1, kCount, 0, lanes.side>>>(d);
  cudaEventRecord(done, lanes.side);
}

void uses_what_the_context_holds(Lanes &lanes, cudaStream_t s) { fill<<<1, kCount, 0, lanes.side>>>(lanes.scratch); }

// Moving the launch to the stream would take it out of the caller's order.
static void receive(int *inbox, int *field, const int *h, cudaStream_t s) {
  cudaMemcpyAsync(inbox, h, kBytes, cudaMemcpyHostToDevice, s);
  cudaStreamSynchronize(s);
  cudaMemsetAsync(field, 0, kBytes);
}

void keeps_the_default_order(int *inbox, int *field, const int *h) {
  fill<<<1, kCount>>>(field);
  receive(inbox, field, h, non_blocking());
}

void forks_from_the_wrong_stream(at::Tensor x, cudaStream_t side, cudaEvent_t mark) {
  cudaEventRecord(mark, at::cuda::getDefaultCUDAStream());  // want: ignored-stream
  cudaStreamWaitEvent(side, mark);
  fill<<<1, kCount, 0, side>>>(x.data_ptr<int>());
  cudaStreamSynchronize(side);
}

struct HandedTheCurrent {
  cudaStream_t stream;
  void run(int *d, int *other) {
    fill<<<1, kCount, 0, at::cuda::getCurrentCUDAStream()>>>(other);
    fill<<<1, kCount, 0, stream>>>(d);
  }
};

struct Context {
  cudaStream_t stream;
  Context() { cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); }
};

void copies_in_the_destinations_stream(int *to, const int *from, Context *destination, int *other) {
  cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDeviceToDevice, destination->stream);
  fill<<<1, kCount, 0, at::cuda::getCurrentCUDAStream()>>>(other);
}

class Overlapper {
 public:
  void joins_only_one(int *a, int *b) {
    cudaEventRecord(mark_, 0);
    cudaStreamWaitEvent(send_, mark_);
    cudaStreamWaitEvent(compute_, mark_);
    fill<<<1, kCount, 0, send_>>>(a);  // want: ignored-stream
    fill<<<1, kCount, 0, compute_>>>(b);
    cudaEventRecord(mark_, compute_);
    cudaStreamWaitEvent(0, mark_);
  }

 private:
  cudaStream_t send_, compute_;
  cudaEvent_t mark_;
};

void abandons_its_stream(int *to, const int *from) {
  cudaStream_t own;
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDefault, own);  // want: stream-race
  cudaStreamDestroy(own);
}

void finishes_its_stream(int *to, const int *from) {
  cudaStream_t own;
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDefault, own);
  cudaStreamSynchronize(own);
  cudaStreamDestroy(own);
}

static void scatter(int *field) {
  for (int side = 0; side < 2; side++) fill<<<1, kCount>>>(field + side * kCount);
}

void is_done_with_its_stream(int *inbox, int *field, const int *h, cudaStream_t exchange) {
  cudaMemcpyAsync(inbox, h, kBytes, cudaMemcpyHostToDevice, exchange);
  cudaStreamSynchronize(exchange);
  scatter(field);
}
