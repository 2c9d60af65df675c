#include "common.cuh"

template <class T> __global__ void negate(T *x) { x[threadIdx.x] = -x[threadIdx.x]; }

void torch_default_stream(torch::Tensor x) {
  const c10::cuda::CUDAGuard guard(x.device());
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "negate", ([&] {
    negate<scalar_t><<<1, kCount>>>(x.data_ptr<scalar_t>());  // want: ignored-stream
  }));
}

void torch_current_stream(const at::Tensor &x) {
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  auto stream = at::cuda::getCurrentCUDAStream();
  negate<<<1, kCount, 0, stream>>>(x.data_ptr<float>());
  negate<<<1, kCount, 0, c10::cuda::getCurrentCUDAStream().stream()>>>(x.data_ptr<float>());
}

void torch_side_stream(at::Tensor x) {
  const c10::cuda::CUDAGuard guard(x.device());
  at::cuda::CUDAStream side = at::cuda::getStreamFromPool();
  negate<<<1, kCount, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
  negate<<<1, kCount, 0, side>>>(x.data_ptr<float>());  // want: stream-race
  side.synchronize();
}

void torch_events(at::Tensor x) {
  const c10::cuda::CUDAGuard guard(x.device());
  auto current = at::cuda::getCurrentCUDAStream();
  auto side = at::cuda::getStreamFromPool();
  at::cuda::CUDAEvent forked, joined;
  negate<<<1, kCount, 0, current>>>(x.data_ptr<float>());
  forked.record(current);
  forked.block(side);
  negate<<<1, kCount, 0, side>>>(x.data_ptr<float>());
  joined.record(side);
  joined.block(current);
}

int torch_item_waits(at::Tensor x) {
  int *h = pinned();
  cudaMemcpyAsync(h, x.data_ptr<int>(), kBytes, cudaMemcpyDeviceToHost, at::cuda::getCurrentCUDAStream());
  int sum = x.sum().item<int>();
  return sum + h[0];
}

int raft_reads_early(const raft::handle_t &handle, const int *d) {
  int value;
  raft::update_host(&value, d, 1, handle.get_stream());
  return value;  // want: relies-on-pageable
}

int raft_waits(raft::resources const &handle) {
  auto stream = raft::resource::get_cuda_stream(handle);
  rmm::device_uvector<int> d(kCount, stream);
  std::vector<int> h(kCount);
  fill<<<1, kCount, 0, stream>>>(d.data());
  raft::copy(h.data(), d.data(), 16, stream);
  raft::resource::sync_stream(handle);
  return h[0];
}

void rmm_frees_in_its_own_stream(int *out) {
  rmm::cuda_stream a, b;
  {
    rmm::device_uvector<int> d(kCount, a.view());
    a.synchronize();
    move<<<1, kCount, 0, b.value()>>>(out, d.data());
  }  // want: free-in-flight
}

void rmm_policy(rmm::cuda_stream_view stream, int *d) {
  thrust::fill(rmm::exec_policy(stream), d, d + kCount, 0);
  thrust::sort(thrust::device, d, d + kCount);  // want: ignored-stream
}
