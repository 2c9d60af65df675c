// Calls whose target is one of several that the project defines.
#include "common.cuh"

struct Job {
  int *result;
  virtual void start(cudaStream_t) {}
  virtual void finish(cudaStream_t) {}
};
struct Sleep : Job { void start(cudaStream_t) override {} };
struct Count : Job { void start(cudaStream_t) override { result = pinned(), result[0] = 1; } };
struct Fetch : Job {
  void start(cudaStream_t stream) override { cudaMemcpyAsync(result = pinned(), device(), kBytes, cudaMemcpyDeviceToHost, stream); }
  void finish(cudaStream_t stream) override { cudaStreamSynchronize(stream); }
};
struct FetchAgain : Fetch {};
struct Peek : Job { void finish(cudaStream_t) override { printf("%d\n", result[0]); } };

int never_finished(Job &job, cudaStream_t stream) {
  job.start(stream);
  return job.result[0];  // want: host-read-before-sync
}

// Both calls are on an object of one class.
int finished(Job &job, cudaStream_t stream) {
  job.start(stream);
  job.finish(stream);
  return job.result[0];
}

static void on_device(int *data) { fill<<<1, kCount>>>(data); }
static void on_host(int *data) { data[0] = 1; }
static void on_device_and_wait(int *data) {
  fill<<<1, kCount>>>(data);
  cudaDeviceSynchronize();
}

struct Layer { void (*forward)(int *); };
void choose(Layer *layer, bool fast) { layer->forward = fast ? &on_device : on_host; }

int through_a_field(Layer *layer) {
  int *data = managed();
  layer->forward(data);
  return data[0];  // want: host-read-before-sync
}

// Nothing but the field leads from here to the GPU.
int only_through_a_field(Layer *layer, int *data) {
  clock_t start = clock();
  layer->forward(data);
  return clock() - start;  // want: unsynchronized-timer
}

typedef void (*Routine)(int *);
struct Command { const char *name; Routine eager, patient; };
static Command commands[] = {{"host", on_host, on_host}, {"device", on_device, on_device_and_wait}};

int through_a_table(int i) {
  int *data = managed();
  commands[i].eager(data);
  return data[0];  // want: host-read-before-sync
}

int through_the_other_column(int i) {
  int *data = managed();
  commands[i].patient(data);
  return data[0];
}

// The overload for the type of the status is the one that is called.
struct Trouble;
static bool failed(const Trouble &) { return true; }
static bool failed(cublasStatus_t status) { return status != CUBLAS_STATUS_SUCCESS; }
static bool failed(cudaError_t status) { return status != cudaSuccess; }

int checked(cudaStream_t stream) {
  int *host = pinned();
  auto status = cudaMemcpyAsync(host, device(), kBytes, cudaMemcpyDeviceToHost, stream);
  if (failed(status)) abort();
  return host[0];  // want: host-read-before-sync
}

// The kind of memory that one of several allocators gives is not known.
struct Allocator { virtual int *take() = 0; };
struct PinnedAllocator : Allocator { int *take() override { return pinned(); } };
struct DeviceAllocator : Allocator { int *take() override { return device(); } };

void from_either(Allocator &allocator, const int *from) { cudaMemcpy(allocator.take(), from, kBytes, cudaMemcpyDeviceToHost); }

// Overrides that hand the call on to each other are not followed in every order.
struct Step {
  Step *next;
  virtual void run(int *) = 0;
};
#define STEP(Name) struct Name : Step { void run(int *data) override { fill<<<1, kCount>>>(data); next->run(data); } };
STEP(S1) STEP(S2) STEP(S3) STEP(S4) STEP(S5) STEP(S6) STEP(S7) STEP(S8) STEP(S9) STEP(S10) STEP(S11) STEP(S12)

int through_a_chain(Step *first) {
  int *data = managed();
  cudaMemsetAsync(data, 0, kBytes);
  int early = data[0];  // want: host-read-before-sync
  first->run(data);
  return early;
}
