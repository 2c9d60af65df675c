// PyTorch's tensors, operators, guards and allocators.
#include <torch/extension.h>
#include "common.cuh"

using at::cuda::getCurrentCUDAStream;
using torch::Tensor;

static Tensor on_device() { return torch::empty({kCount}, torch::device(torch::kCUDA).dtype(torch::kInt)); }
static Tensor in_pinned_memory() { return torch::empty({kCount}, torch::TensorOptions().dtype(at::kInt).pinned_memory(true)); }

void operators_run_in_the_current_stream() {
  auto side = at::cuda::getStreamFromPool();
  Tensor x = on_device();
  Tensor sum = x.cumsum(0) + x;
  fill<<<1, kCount, 0, side>>>(sum.data_ptr<int>());  // want: stream-race
  side.synchronize();
}

void guards_move_operators() {
  auto side = at::cuda::getStreamFromPool();
  Tensor x = on_device();
  {
    c10::StreamGuard guard(side);
    x.zero_();
    fill<<<1, kCount, 0, side>>>(x.data_ptr<int>());
  }
  x.add_(1);  // want: stream-race
  side.synchronize();
}

void slices_in_two_streams(int half) {
  auto side = at::cuda::getStreamFromPool();
  Tensor x = on_device();
  x.narrow(0, 0, half).zero_();
  c10::cuda::OptionalCUDAStreamGuard guard;
  guard.reset_stream(side);
  x.narrow(0, half, half).zero_();
  side.synchronize();
}

int downloads() {
  Tensor x = on_device();
  int blocking = x.to(torch::kCPU).data_ptr<int>()[0] + x.cpu().data_ptr<int>()[0];
  Tensor queued = x.to(torch::kCPU, /*non_blocking=*/true);
  x.to(torch::kFloat);
  return blocking + queued.item<int>();  // want: host-read-before-sync
}

int item_waits() {
  Tensor x = on_device(), host = in_pinned_memory();
  host.copy_(x, true);
  auto total = at::special_operator_without_a_model(on_device());
  return total.item<int>() + host.data_ptr<int>()[0];
}

void temporaries(at::cuda::CUDAStream unused) {
  auto side = at::cuda::getStreamFromPool();
  {
    Tensor dies = on_device();
    fill<<<1, kCount, 0, side>>>(dies.data_ptr<int>());
  }  // want: free-in-flight
  {
    Tensor recorded = on_device();
    fill<<<1, kCount, 0, side>>>(recorded.data_ptr<int>());
    recorded.record_stream(side);
  }
  Tensor kept;
  {
    Tensor shared = on_device();
    kept = shared;
    fill<<<1, kCount, 0, side>>>(shared.data_ptr<int>());
  }
  {
    Tensor in_its_own_stream = on_device();
    fill<<<1, kCount, 0, getCurrentCUDAStream()>>>(in_its_own_stream.data_ptr<int>());
  }
  side.synchronize();
}

void pinned_temporaries() {
  Tensor x = on_device();
  x.copy_(in_pinned_memory(), true);
  {
    Tensor staging = in_pinned_memory();
    cudaMemcpyAsync(x.data_ptr(), staging.data_ptr(), kBytes, cudaMemcpyHostToDevice, getCurrentCUDAStream());
  }  // want: free-in-flight
}

void a_guard_selects_its_streams_device() {
  auto far = at::cuda::getStreamFromPool(false, 1);
  c10::cuda::CUDAGuard near(0);
  {
    at::cuda::CUDAStreamGuard guard(far);
    fill<<<1, kCount, 0, far>>>(device());
  }
  fill<<<1, kCount, 0, far>>>(device());  // want: wrong-device
}

double operators_on_the_host_need_no_wait(Tensor x) {
  auto start = std::chrono::steady_clock::now();
  Tensor y = x.matmul(x);
  auto end = std::chrono::steady_clock::now();
  if (y.numel() == 0) cudaDeviceSynchronize();
  return (end - start).count();
}
