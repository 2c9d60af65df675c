// OpenCV 4.6: opencv2/core/cuda.hpp with its sources, and the cudaarithm, cudawarping and cudaimgproc modules of June 2026.
#pragma cudalint words GpuMat HostMem+cv StreamAccessor
#pragma cudalint spell queue cv::cuda::StreamAccessor::getStream($)
#pragma cudalint spell mark cv::cuda::EventAccessor::getEvent($)

namespace cv {

struct Scalar {
  template <class... Values> Scalar(Values...) {}
  static Scalar all(double) { return Scalar(); }
};

}  // namespace cv

namespace cudalint {

// What Mat, HostMem and GpuMat share. An image that is empty has its memory at once, since a later call would make it.
struct image {
  unsigned char *data;
  size_t bytes;
  int rows, cols;
  size_t step;

  void start(int kind) {
    bytes = cudalint::unknown();
    data = (unsigned char *)cudalint::allocate(kind, bytes);
  }
  void share(const image &whole) { data = whole.data + cudalint::unknown(); }
  template <class T = unsigned char> T *ptr(int row = 0) const { return (T *)(data + row * step); }
  template <class... Shape> void create(const Shape &...) {}
  bool empty() const { return cudalint::unknown(); }
  bool isContinuous() const;
  int type() const;
  int depth() const;
  int channels() const;
  size_t elemSize() const;
  size_t step1() const;
  size_t total() const;
  auto size() const;
};

}  // namespace cudalint

#define IMAGE(Class, kind) \
  Class() { start(kind); } \
  Class(int, int, int) { start(kind); } \
  Class(int, int, int, const cv::Scalar &) { start(kind); } \
  Class(int, int, int, void *given, size_t pitch = 0) { data = (unsigned char *)given; } \
  template <class Size> Class(const Size &, int) { start(kind); } \
  template <class... Where> Class operator()(const Where &...) const { Class part; part.share(*this); return part; } \
  Class row(int) const { return (*this)(); } \
  Class col(int) const { return (*this)(); } \
  Class rowRange(int, int) const { return (*this)(); } \
  Class colRange(int, int) const { return (*this)(); } \
  Class reshape(int, int = 0) const { return *this; }

namespace cv {

struct Mat : cudalint::image {
  IMAGE(Mat, cudalint::pageable)
  template <class T> T &at(int i) const { return ((T *)data)[i]; }
  template <class T> T &at(int row, int column) const { return ((T *)(data + row * step))[column]; }
};

namespace cuda {

struct Stream : cudalint::stream_carrier {
  cudaStream_t queue;

  Stream() { cudaStreamCreate(&queue); }
  Stream(size_t flags) { cudaStreamCreateWithFlags(&queue, flags); }
  Stream(cudaStream_t given, bool) : queue(given) {}
  static Stream Null() { return Stream(cudaStreamLegacy, false); }
  void *cudaPtr() const { return queue; }
  void waitForCompletion() { cudaStreamSynchronize(queue); }
  bool queryIfComplete() const { return cudaStreamQuery(queue) == cudaSuccess; }
  void waitEvent(const Event &event) { cudaStreamWaitEvent(queue, event.mark, 0); }
};

struct Event {
  cudaEvent_t mark;

  Event(int = 0) { cudaEventCreate(&mark); }
  void record() { cudaEventRecord(mark, cudaStreamLegacy); }
  void record(Stream &stream) { cudaEventRecord(mark, stream.queue); }
  void waitForCompletion() { cudaEventSynchronize(mark); }
  bool queryIfComplete() const { return cudaEventQuery(mark) == cudaSuccess; }
  static float elapsedTime(const Event &start, const Event &end) {
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start.mark, end.mark);
    return milliseconds;
  }
};

struct StreamAccessor {
  static cudaStream_t getStream(const Stream &stream) { return stream.queue; }
  static Stream wrapStream(cudaStream_t stream) { return Stream(stream, false); }
};
struct EventAccessor {
  static cudaEvent_t getEvent(const Event &event) { return event.mark; }
};

// In the default stream, whose handles are small constants, an operation then waits for the device.
template <class... Uses> void operate(cudaStream_t stream, Uses... uses) {
  cudalint::work(stream, uses...);
  if (cudalint::known(stream, -1) >= 0) cudalint::may_wait();
}

struct HostMem : cudalint::image {
  HostMem(int = 0) { start(cudalint::pinned); }
  template <class... Rest> HostMem(int, int, int, Rest...) { start(cudalint::pinned); }
  template <class Size> HostMem(const Size &, int) { start(cudalint::pinned); }
  ~HostMem() { cudalint::may_wait(); }
  cv::Mat createMatHeader() const {
    cv::Mat header;
    header.data = data;
    header.bytes = bytes;
    return header;
  }
};

void registerPageLocked(cv::Mat &image) { cudaHostRegister(image.data, image.bytes, 0); }
void unregisterPageLocked(cv::Mat &image) { cudaHostUnregister(image.data); }

struct GpuMat : cudalint::image {
  IMAGE(GpuMat, cudalint::device)
  GpuMat(const cv::Mat &host) {
    start(cudalint::device);
    upload(host);
  }
  ~GpuMat() { cudalint::may_wait(); }  // the last owner calls cudaFree
  void release() { cudalint::may_wait(); }
  void *cudaPtr() const { return data; }
  unsigned char *on_device() const { return (unsigned char *)cudalint::lies_in(data, cudalint::device); }

  void upload(const cudalint::image &from) { cudaMemcpy(on_device(), from.data, from.bytes, cudaMemcpyHostToDevice); }
  void upload(const cudalint::image &from, Stream &stream) { cudaMemcpyAsync(on_device(), from.data, from.bytes, cudaMemcpyHostToDevice, stream.queue); }
  void download(cudalint::image &to) const { cudaMemcpy(to.data, on_device(), to.bytes, cudaMemcpyDeviceToHost); }
  void download(cudalint::image &to, Stream &stream) const { cudaMemcpyAsync(to.data, on_device(), to.bytes, cudaMemcpyDeviceToHost, stream.queue); }
  void copyTo(GpuMat &to) const { cudaMemcpy(to.on_device(), on_device(), bytes, cudaMemcpyDeviceToDevice); }
  void copyTo(GpuMat &to, Stream &stream) const { cudaMemcpyAsync(to.on_device(), on_device(), bytes, cudaMemcpyDeviceToDevice, stream.queue); }
  void copyTo(GpuMat &to, const GpuMat &mask) const { operate(cudalint::last_stream(), cudalint::writes(to), cudalint::reads(*this), cudalint::reads(mask)); }
  void copyTo(GpuMat &to, const GpuMat &mask, Stream &stream) const { operate(stream.queue, cudalint::writes(to), cudalint::reads(*this), cudalint::reads(mask)); }
  GpuMat clone() const {
    GpuMat made;
    copyTo(made);
    return made;
  }
  GpuMat &setTo(const cv::Scalar &) {
    operate(cudalint::last_stream(), cudalint::writes(*this));
    return *this;
  }
  GpuMat &setTo(const cv::Scalar &, Stream &stream) {
    operate(stream.queue, cudalint::writes(*this));
    return *this;
  }
  void convertTo(GpuMat &to, int, double = 1, double = 0) const { operate(cudalint::last_stream(), cudalint::writes(to), cudalint::reads(*this)); }
  void convertTo(GpuMat &to, int, Stream &stream) const { operate(stream.queue, cudalint::writes(to), cudalint::reads(*this)); }
  void convertTo(GpuMat &to, int, double, Stream &stream) const { operate(stream.queue, cudalint::writes(to), cudalint::reads(*this)); }
  void convertTo(GpuMat &to, int, double, double, Stream &stream) const { operate(stream.queue, cudalint::writes(to), cudalint::reads(*this)); }
};

// Each has its sources, its result, some settings, and last an optional stream.
#define UNARY(op) \
  template <class... Rest> void op(const GpuMat &from, GpuMat &to, const Rest &...rest) { \
    operate(cudalint::last_stream(rest...), cudalint::writes(to), cudalint::reads(from)); \
  }
#define BINARY(op) \
  template <class A, class B, class... Rest> void op(const A &a, const B &b, GpuMat &to, const Rest &...rest) { \
    operate(cudalint::last_stream(rest...), cudalint::writes(to), cudalint::reads(a), cudalint::reads(b)); \
  }
UNARY(abs) UNARY(sqr) UNARY(sqrt) UNARY(exp) UNARY(log) UNARY(bitwise_not) UNARY(transpose) UNARY(flip) UNARY(copyMakeBorder)
UNARY(normalize) UNARY(threshold) UNARY(integral) UNARY(dft) UNARY(remap) UNARY(resize) UNARY(warpAffine) UNARY(warpPerspective)
UNARY(rotate) UNARY(pyrDown) UNARY(pyrUp) UNARY(cvtColor) UNARY(demosaicing) UNARY(gammaCorrection) UNARY(equalizeHist) UNARY(bilateralFilter)
BINARY(add) BINARY(subtract) BINARY(multiply) BINARY(divide) BINARY(absdiff) BINARY(pow) BINARY(compare)
BINARY(bitwise_or) BINARY(bitwise_and) BINARY(bitwise_xor) BINARY(rshift) BINARY(lshift)

void setDevice(int device) { cudaSetDevice(device); }

}  // namespace cuda
}  // namespace cv

#undef IMAGE
#undef UNARY
#undef BINARY
