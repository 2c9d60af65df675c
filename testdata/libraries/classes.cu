// The other libraries that have a model.
#include "common.cuh"

int tensorrt_outputs(nvinfer1::IExecutionContext &context) {
  int *in = device(), *out = device(), *h = pinned();
  cudaStream_t run = non_blocking(), other = non_blocking();
  cudaMemcpyAsync(in, h, kBytes, cudaMemcpyHostToDevice, run);
  cudaStreamSynchronize(run);
  context.setTensorAddress("in", in);
  context.setTensorAddress("out", out);
  if (!context.enqueueV3(run)) return 0;
  move<<<1, kCount, 0, other>>>(device(), in);
  cudaMemcpyAsync(h, out, kBytes, cudaMemcpyDeviceToHost, other);  // want: stream-race
  cudaDeviceSynchronize();
  return h[0];
}

void tensorrt_context_of_no_known_type(Engine *engine) {
  auto context = engine->createExecutionContext();
  void *bindings[2][2] = {{device(), device()}, {device(), device()}};
  cudaStream_t first = non_blocking(), second = non_blocking();
  context->enqueueV2(bindings[0], first, nullptr);
  cudaMemsetAsync(bindings[1][0], 0, kBytes, second);
  void *flat[] = {device(), device()};
  context->enqueueV2(flat, first, nullptr);
  cudaMemsetAsync(flat[0], 0, kBytes, second);  // want: stream-race
}

void rmm_pools_go_round() {
  rmm::cuda_stream_pool pool(2, rmm::cuda_stream::flags::non_blocking);
  rmm::device_uvector<int> values(kCount, pool.get_stream(0));
  fill<<<1, kCount, 0, pool.get_stream()>>>(values.data());
  fill<<<1, kCount, 0, pool.get_stream(2)>>>(values.data());
  values.set_element_to_zero_async(0, pool.get_stream());  // want: stream-race
  cudaDeviceSynchronize();
}

int raft_handles(raft::device_resources &handle) {
  auto result = raft::make_pinned_vector<int>(handle, kCount);
  cudaStream_t s = non_blocking();
  raft::resource::set_cuda_stream(handle, s);
  raft::copy(result.data_handle(), device(), kCount, s);
  handle.sync_stream();
  int first = result(0);
  raft::copy(result.data_handle(), device(), kCount, s);
  return first + result(1);  // want: host-read-before-sync
}

int libcudacxx_streams() {
  int *m = managed(), *d = device();
  cuda::stream a{cuda::device_ref{0}}, b{cuda::device_ref{0}};
  cuda::fill_bytes(a, cuda::std::span<int>(d, kCount), 0);
  b.wait(a);
  cuda::copy_bytes(b, cuda::std::span<int>(d, kCount), cuda::std::span<int>(m, kCount));
  a.sync();
  return m[0];  // want: host-read-before-sync
}

int cub_sorts_between_two_buffers(void *storage, size_t bytes, cudaStream_t s) {
  cub::DoubleBuffer<int> keys(managed(), managed());
  cub::DeviceRadixSort::SortKeys(storage, bytes, keys, kCount, 0, 32, s);
  return keys.Current()[0];  // want: host-read-before-sync
}

int opencv(const cv::Mat &frame) {
  cv::cuda::Stream first, second;
  cv::cuda::GpuMat full, small;
  cv::cuda::HostMem result(16, 16, CV_32S);
  full.upload(frame, first);
  cv::cuda::resize(full, small, cv::Size(16, 16), 0, 0, cv::INTER_LINEAR, second);  // want: stream-race
  small.download(result, second);
  first.waitForCompletion();
  return result.createMatHeader().at<int>(0);  // want: host-read-before-sync
}

double kokkos(int n) {
  Kokkos::View<double *, Kokkos::SharedSpace> shared("shared", n);
  Kokkos::View<double *> on_device("on_device", n);
  auto mirror = Kokkos::create_mirror_view(on_device);
  Kokkos::parallel_for("both", n, KOKKOS_LAMBDA(int i) { shared(i) = on_device(i) = i; });
  Kokkos::deep_copy(mirror, on_device);
  double sum = mirror(0) + shared(0);
  Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) { shared(i) += 1; });
  Kokkos::parallel_reduce(n, KOKKOS_LAMBDA(int i, double &part) { part += shared(i); }, sum);
  sum += shared(0);
  Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) { shared(i) += 1; });
  return sum + shared(0);  // want: host-read-before-sync
}

using Multiply = cutlass::gemm::device::GemmUniversal<float, cutlass::layout::RowMajor>;
void cutlass_operators(void *workspace, cudaStream_t s) {
  Multiply multiply;
  Multiply::Arguments arguments{{16, 16, 16}, 1};
  multiply(arguments, workspace, s);
  multiply(arguments, workspace);  // want: ignored-stream
}

float matlab(const mxArray *array, const float *d, cudaStream_t s) {
  float *values = (float *)mxGetData(array);
  cudaMemcpyAsync(values, d, 4, cudaMemcpyDeviceToHost, s);
  return mxGetSingles(array)[0];  // want: relies-on-pageable
}
