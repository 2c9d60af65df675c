// Buffers that stay known through accessors, setters and containers.
#include <vector>

#include "common.cuh"

class Storage {
  int *cells = nullptr;

 public:
  void allocate(bool shared) { cells = shared ? managed() : device(); }
  void allocate_shared() { allocate(true); }
  int *data() { return cells; }
};

struct Solver {
  Storage residual, work;
  void set_up() { residual.allocate_shared(), work.allocate(false); }
  int first();
};

int Solver::first() {
  fill<<<1, kCount>>>(residual.data());
  return residual.data()[0];  // want: host-read-before-sync
}

template <class Grid> int past_an_accessor(Grid &grid, cudaStream_t stream) {
  cudaMemcpyAsync(grid.halo, device(), kBytes, cudaMemcpyDeviceToHost, stream);
  int rows = grid.rows();
  return rows + grid.halo[0];  // want: relies-on-pageable
}

template <class Grid> int past_a_command(Grid &grid, cudaStream_t stream) {
  cudaMemcpyAsync(grid.halo, device(), kBytes, cudaMemcpyDeviceToHost, stream);
  grid.complete();
  return grid.halo[0];
}

void count_as_an_argument(std::vector<int> &items, cudaStream_t stream) {
  int count;
  cudaMemcpyAsync(&count, device(), sizeof count, cudaMemcpyDeviceToHost, stream);
  items.reserve(count);  // want: relies-on-pageable
}
