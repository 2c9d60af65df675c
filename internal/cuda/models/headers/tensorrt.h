// TensorRT 11.1, and 8.6 for the calls that have since been removed: NvInferRuntime.h.
#pragma cudalint words IExecutionContext enqueueV2 enqueueV3 executeV2 setTensorAddress
#pragma cudalint methods enqueueV2 enqueueV3 executeV2 setTensorAddress setInputTensorAddress setOutputTensorAddress setInputConsumedEvent

namespace nvinfer1 {

struct IExecutionContext {
  // Names cannot be compared, so the first address that is set after an inference replaces all the earlier ones.
  void **inputs, **outputs, **either;
  int count = 0;
  bool collecting = false;
  cudaEvent_t consumed = 0;
  bool signals = false;

  int next() {
    if (!cudalint::known(collecting, false)) {
      inputs = (void **)cudalint::allocate(cudalint::pageable);
      outputs = (void **)cudalint::allocate(cudalint::pageable);
      either = (void **)cudalint::allocate(cudalint::pageable);
      count = 0;
    }
    collecting = true;
    return count++;
  }
  bool setTensorAddress(const char *, void *data) {
    int slot = next();
    either[slot] = data;
    return true;
  }
  bool setInputTensorAddress(const char *, const void *data) {
    int slot = next();
    inputs[slot] = (void *)data;
    return true;
  }
  bool setOutputTensorAddress(const char *, void *data) {
    int slot = next();
    outputs[slot] = data;
    return true;
  }
  bool setInputConsumedEvent(cudaEvent_t event) {
    consumed = event;
    signals = true;
    return true;
  }
  template <class Shape> bool setInputShape(const char *, const Shape &) { return true; }
  template <class Shape> bool setBindingDimensions(int, const Shape &) { return true; }
  bool allInputDimensionsSpecified() const { return true; }
  auto getTensorShape(const char *) const;
  auto getBindingDimensions(int) const;
  auto getEngine() const;

  // The event comes once the inputs have been read. Recording it after the whole inference hides only a wait that is too early.
  bool enqueueV3(cudaStream_t stream) {
    collecting = false;
    cudalint::work(stream, cudalint::reads(cudalint::each(inputs)), cudalint::writes(cudalint::each(outputs)), cudalint::binds(cudalint::each(either)));
    if (cudalint::known(signals, false) && consumed) cudaEventRecord(consumed, stream);
    return true;
  }
  template <class Bindings> bool enqueueV2(const Bindings &bindings, cudaStream_t stream, cudaEvent_t *input_consumed) {
    cudalint::work(stream, cudalint::binds(cudalint::each(bindings)));
    if (input_consumed) cudaEventRecord(*input_consumed, stream);
    return true;
  }
  template <class Bindings> bool enqueue(int, const Bindings &bindings, cudaStream_t stream, cudaEvent_t *input_consumed) {
    return enqueueV2(bindings, stream, input_consumed);
  }

  // The header says that these are synchronous, but not in which stream they run.
  template <class Bindings> bool executeV2(const Bindings &) {
    cudalint::may_wait();
    return true;
  }
  template <class Bindings> bool execute(int, const Bindings &bindings) { return executeV2(bindings); }
};

}  // namespace nvinfer1
