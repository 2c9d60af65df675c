// Graphs that are built by hand, and what a graph needs when it runs.
#include "common.cuh"

static cudaGraphNode_t add_fill(cudaGraph_t graph, int *data, const cudaGraphNode_t *after, size_t count) {
  void *args[] = {&data};
  cudaKernelNodeParams params = {};
  params.func = (void *)fill;
  params.gridDim = 1;
  params.blockDim = kCount;
  params.kernelParams = args;
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, after, count, &params);
  return node;
}

cudaGraph_t no_edge() {
  int *d = device(), *h = pinned();
  cudaGraph_t graph;
  cudaGraphNode_t download;
  cudaGraphCreate(&graph, 0);
  add_fill(graph, d, nullptr, 0);
  cudaGraphAddMemcpyNode1D(&download, graph, nullptr, 0, h, d, kBytes, cudaMemcpyDeviceToHost);  // want: stream-race
  return graph;
}

cudaGraph_t edge_through_an_empty_node() {
  int *d = device(), *h = pinned();
  cudaGraph_t graph;
  cudaGraphNode_t between, download;
  cudaGraphCreate(&graph, 0);
  std::vector<cudaGraphNode_t> after;
  after.push_back(add_fill(graph, d, nullptr, 0));
  cudaGraphAddEmptyNode(&between, graph, after.data(), after.size());
  cudaGraphAddMemcpyNode1D(&download, graph, &between, 1, h, d, kBytes, cudaMemcpyDeviceToHost);
  return graph;
}

cudaGraph_t edge_added_afterwards_and_backwards() {
  int *d = device(), *h = pinned();
  cudaGraph_t graph;
  cudaGraphNode_t download;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&download, graph, nullptr, 0, h, d, kBytes, cudaMemcpyDeviceToHost);
  cudaGraphNode_t filled = add_fill(graph, d, nullptr, 0);
  cudaGraphAddDependencies(graph, &filled, &download, nullptr, 1);
  return graph;
}

cudaGraph_t edges_that_cannot_be_read(const cudaGraphNode_t *after, size_t count) {
  int *d = device(), *h = pinned();
  cudaGraph_t graph;
  cudaGraphNode_t download;
  cudaGraphCreate(&graph, 0);
  add_fill(graph, d, nullptr, 0);
  cudaGraphAddMemcpyNode1D(&download, graph, after, count, h, d, kBytes, cudaMemcpyDeviceToHost);
  return graph;
}

void replayed_after_its_buffer_is_freed() {
  int *d = device();
  cudaStream_t s = non_blocking();
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  add_fill(graph, d, nullptr, 0);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, s);
  cudaFree(d);  // want: free-in-flight
  cudaGraphLaunch(exec, s);
}

static void wait_in_a_capture(unsigned flags, int *d) {
  cudaStream_t producer = non_blocking(), s = non_blocking();
  cudaEvent_t ready = event();
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  fill<<<1, kCount, 0, producer>>>(d);
  cudaEventRecord(ready, producer);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed);
  if (flags) cudaStreamWaitEvent(s, ready, flags);
  else cudaStreamWaitEvent(s, ready);  // want: capture-violation
  fill<<<1, kCount, 0, s>>>(d);
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  if (flags) cudaGraphLaunch(exec, s);
}
void waits_across_the_edge() { wait_in_a_capture(0, device()); }
void waits_as_a_node() { wait_in_a_capture(cudaEventWaitExternal, device()); }
