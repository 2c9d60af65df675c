// Calls whose results, overloads or buffers are easy to get wrong.
#include "common.cuh"

int results_that_are_no_status(cudaStream_t s) {
  timespec now;
  int *m = managed();
  if (cudnnGetVersion() == 0 || nvshmem_n_pes() == 0 || timespec_get(&now, TIME_UTC) == 0) return 0;
  fill<<<1, kCount, 0, s>>>(m);
  return m[0];  // want: host-read-before-sync
}

int cub_overloads(void *storage, size_t bytes, cudaStream_t s) {
  int *in_place = managed(), *input = managed(), *output = managed();
  cub::DeviceScan::ExclusiveSum(input, output, kCount, cuda::stream_ref{s});
  cub::DeviceScan::ExclusiveSum(storage, bytes, input, output, kCount, s, false);
  int read = input[0];
  cub::DeviceScan::ExclusiveSum(storage, bytes, in_place, kCount, s);
  return read + in_place[0];  // want: host-read-before-sync
}

int segmented_sorts(void *storage, size_t bytes, const int *in, const int *offsets, cudaStream_t s) {
  int *many = managed(), *few = managed();
  cub::DeviceSegmentedSort::SortKeys(storage, bytes, in, many, kCount, 5000, offsets, offsets + 1, s);
  int read = many[0];
  cub::DeviceSegmentedSort::SortKeys(storage, bytes, in, few, kCount, 4, offsets, offsets + 1, s);
  return read + few[0];  // want: host-read-before-sync
}

int functors_that_read_and_write(cudaStream_t s) {
  int *read = managed(), *written = managed();
  thrust::for_each(thrust::cuda::par_nosync.on(s), read, read + kCount, [] __device__(int x) { printf("%d", x); });
  thrust::for_each(thrust::cuda::par_nosync.on(s), written, written + kCount, [] __device__(int &x) { x++; });
  int first = read[0];
  return first + written[0];  // want: host-read-before-sync
}

void host_writers(FILE *file, const int *from, cudaStream_t s) {
  int *a = pinned(), *b = pinned(), *c = pinned(), saved[kCount];
  cudaMemcpyAsync(device(), a, kBytes, cudaMemcpyHostToDevice, s);
  std::copy(std::execution::par, a, a + kCount, saved);
  fscanf(file, "%d %d", saved, a + 3);  // want: host-write-in-flight
  cudaMemcpyAsync(device(), b, kBytes, cudaMemcpyHostToDevice, s);
  std::copy_backward(from, from + 4, b + kCount);  // want: host-write-in-flight
  cudaMemcpyAsync(device(), c, kBytes, cudaMemcpyHostToDevice, s);
  _mm_storeu_si128((__m128i *)c, _mm_setzero_si128());  // want: host-write-in-flight
  cudaStreamSynchronize(s);
}

void nccl_groups(ncclComm_t comm) {
  int *out = device(), *in = device(), *lone = device();
  cudaStream_t a = non_blocking(), b = non_blocking();
  fill<<<1, kCount, 0, b>>>(out);
  ncclGroupStart();
  ncclSend(out, kCount, ncclInt, 1, comm, a);
  ncclRecv(in, kCount, ncclInt, 1, comm, b);
  ncclGroupEnd();
  fill<<<1, kCount, 0, a>>>(in);
  ncclRecv(lone, kCount, ncclInt, 1, comm, b);
  fill<<<1, kCount, 0, a>>>(lone);  // want: stream-race
}

int flat_libraries_do_not_wait(OptixPipeline pipeline, CUdeviceptr params, const OptixShaderBindingTable *table, cudaStream_t s) {
  int *m = managed();
  NppStreamContext context;
  context.hStream = s;
  fill<<<1, kCount, 0, s>>>(m);
  nppiSet_32s_C1R_Ctx(0, device(), 64, NppiSize{16, 16}, context);
  optixLaunch(pipeline, s, params, 64, table, 16, 16, 1);
  return m[0];  // want: host-read-before-sync
}

void tests_of_requests(cudaStream_t s) {
  int *checked = pinned(), *unchecked = pinned(), done, ignored;
  MPI_Request first, second;
  MPI_Irecv(checked, kCount, MPI_INT, 1, 0, MPI_COMM_WORLD, &first);
  MPI_Test(&first, &done, MPI_STATUS_IGNORE);
  if (done) cudaMemcpyAsync(device(), checked, kBytes, cudaMemcpyHostToDevice, s);
  MPI_Irecv(unchecked, kCount, MPI_INT, 1, 0, MPI_COMM_WORLD, &second);
  MPI_Test(&second, &ignored, MPI_STATUS_IGNORE);
  cudaMemcpyAsync(device(), unchecked, kBytes, cudaMemcpyHostToDevice, s);  // want: stream-race
  cudaStreamSynchronize(s);
}

struct Context { cudaStream_t stream; };
void thrust_without_a_policy(const Context &context, int *data) {
  fill<<<1, kCount, 0, context.stream>>>(data);
  thrust::sort(thrust::device_pointer_cast(data), thrust::device_pointer_cast(data) + kCount);  // want: ignored-stream
}
