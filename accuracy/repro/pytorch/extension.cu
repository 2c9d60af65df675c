// A PyTorch extension with three stream bugs. -DREPAIRED applies the remedies that cudalint gives.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

constexpr int kBlocks = 8, kThreads = 256;  // a small grid, so that other kernels fit beside it

__global__ void add_to(float *out, const float *in, long n) {
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] += in[i];
}

static void order(at::cuda::CUDAStream earlier, at::cuda::CUDAStream later) {
  at::cuda::CUDAEvent mark;
  mark.record(earlier);
  mark.block(later);
}

// The side stream adds to a tensor that the current stream is still filling.
torch::Tensor ones_plus(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  auto current = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool();
  auto sum = torch::ones_like(x);
#ifdef REPAIRED
  order(current, side);
#endif
  add_to<<<kBlocks, kThreads, 0, side>>>(sum.data_ptr<float>(), x.data_ptr<float>(), x.numel());
  order(side, current);
  return sum;
}

// A temporary dies while the side stream reads it, and the next tensor gets its block.
torch::Tensor twice(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  auto current = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool();
  auto sum = torch::zeros_like(x);
  {
    auto doubled = x.mul(2);
    order(current, side);
    add_to<<<kBlocks, kThreads, 0, side>>>(sum.data_ptr<float>(), doubled.data_ptr<float>(), x.numel());
#ifdef REPAIRED
    order(side, current);
#endif
  }
  auto offset = torch::zeros_like(x);
  order(side, current);
  return sum.add(offset);
}

// The host reads a download that has only been queued.
float last(torch::Tensor x) {
  c10::cuda::CUDAGuard guard(x.device());
  auto host = torch::zeros({x.numel()}, torch::dtype(torch::kFloat).pinned_memory(true));
  host.copy_(x, /*non_blocking=*/true);
#ifdef REPAIRED
  cudaStreamSynchronize(at::cuda::getCurrentCUDAStream());
#endif
  return host.data_ptr<float>()[x.numel() - 1];
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("ones_plus", &ones_plus);
  m.def("twice", &twice);
  m.def("last", &last);
}
