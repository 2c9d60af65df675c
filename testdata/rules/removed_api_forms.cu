// CUDA 13.0 changed the arguments of some calls, and dropped the names of their second versions.
#include "common.cuh"

void old_forms(float *managed, size_t bytes, int device, cudaStream_t stream, cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to) {
  cudaMemPrefetchAsync(managed, bytes, device, stream);  // want: removed-api
  cudaMemPrefetchAsync(managed, bytes, cudaCpuDeviceId, stream);  // want: removed-api
  cudaMemAdvise(managed, bytes, cudaMemAdviseSetReadMostly, 0);  // want: removed-api
  cudaGraphAddDependencies(graph, from, to, 1);  // want: removed-api
}

void new_forms(float *managed, size_t bytes, cudaMemLocation place, cudaStream_t stream, cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to) {
  cudaMemPrefetchAsync(managed, bytes, place, 0, stream);
  cudaMemPrefetchAsync(managed, bytes, {cudaMemLocationTypeDevice, 0}, 0, stream);
  cudaMemAdvise(managed, bytes, cudaMemAdviseSetReadMostly, place);
  cudaMemAdvise_v2(managed, bytes, cudaMemAdviseSetReadMostly, place);  // want: removed-api
  cudaGraphAddDependencies(graph, from, to, nullptr, 1);
}
