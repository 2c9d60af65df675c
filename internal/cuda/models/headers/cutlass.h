// CUTLASS 4.7: the operators of cutlass/gemm/device and cutlass/conv/device. Their kernels' operands are not followed.
// gemm::Gemm is that of 1.3.
#pragma cudalint words cutlass+Gemm cutlass+GemmUniversal cutlass+GemmUniversalAdapter cutlass+GemmBatched cutlass+GemmGrouped
#pragma cudalint words cutlass+GemmSplitKParallel cutlass+GemmArray cutlass+ImplicitGemmConvolution

namespace cutlass {

enum class Status { kSuccess };

struct device_operator {
  struct Arguments {
    template <class... Values> Arguments(const Values &...) {}
  };

  static Status can_implement(const Arguments &) { return Status::kSuccess; }
  static size_t get_workspace_size(const Arguments &) { return cudalint::unknown(); }
  Status update(const Arguments &, void *workspace = 0) { return Status::kSuccess; }
  // It clears the workspace for some problems only.
  Status initialize(const Arguments &, void *workspace = 0, cudaStream_t stream = 0, void *adapter = 0) { return Status::kSuccess; }

  Status run(cudaStream_t stream = 0) {
    cudalint::work(stream);
    return Status::kSuccess;
  }
  Status run(cudaStream_t stream, void *adapter, bool dependent = false) { return run(stream); }
  Status run(const Arguments &, void *workspace = 0, cudaStream_t stream = 0, void *adapter = 0, bool dependent = false) { return run(stream); }
  Status operator()(cudaStream_t stream = 0) { return run(stream); }
  Status operator()(const Arguments &, void *workspace = 0, cudaStream_t stream = 0, void *adapter = 0, bool dependent = false) { return run(stream); }
};

#define OPERATOR(Name) template <class... Parameters> struct Name : cutlass::device_operator {};

namespace gemm {

template <class Traits> struct Gemm {
  struct Params {};
  static cudaError_t launch(const Params &, cudaStream_t stream = 0) {
    cudalint::work(stream);
    return cudaSuccess;
  }
};

namespace device {
OPERATOR(Gemm) OPERATOR(GemmUniversal) OPERATOR(GemmUniversalAdapter) OPERATOR(GemmBatched) OPERATOR(GemmGrouped)
OPERATOR(GemmSplitKParallel) OPERATOR(GemmArray)
}  // namespace device
}  // namespace gemm

namespace conv {
namespace device {
OPERATOR(ImplicitGemmConvolution)
}  // namespace device
}  // namespace conv
}  // namespace cutlass

#undef OPERATOR
