#include "common.cuh"

static cudaGraphExec_t finish(cudaStream_t s) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0);
  cudaGraphDestroy(graph);
  return exec;
}

int captured_work_runs_at_the_launch() {
  int *m = managed();
  cudaStream_t s = non_blocking(), other = non_blocking();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(m);
  cudaGraphExec_t exec = finish(s);
  m[0] = 0;
  cudaGraphLaunch(exec, other);
  cudaStreamSynchronize(s);
  return m[0];  // want: host-read-before-sync
}

int replayed_in_a_loop(int steps) {
  int *m = managed(), sum = 0;
  cudaStream_t s = non_blocking();
  cudaGraphExec_t exec = nullptr;
  for (int i = 0; i < steps; i++) {
    if (!exec) {
      cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
      fill<<<1, kCount, 0, s>>>(m);
      exec = finish(s);
    }
    cudaGraphLaunch(exec, s);
    cudaStreamSynchronize(s);
    sum += m[0];
  }
  return sum;
}

void fork_and_join(int *a, int *b) {
  cudaStream_t s = non_blocking(), side = non_blocking();
  cudaEvent_t forked = event(), joined = event();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(a);
  cudaEventRecord(forked, s);
  cudaStreamWaitEvent(side, forked);
  move<<<1, kCount, 0, side>>>(b, a);
  cudaEventRecord(joined, side);
  cudaStreamWaitEvent(s, joined);
  fill<<<1, kCount, 0, s>>>(a);
  cudaGraphLaunch(finish(s), s);
}

void branches_race(int *a, int *b) {
  cudaStream_t s = non_blocking(), side = non_blocking();
  cudaEvent_t forked = event();
  cudaGraph_t graph;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaEventRecord(forked, s);
  cudaStreamWaitEvent(side, forked);
  fill<<<1, kCount, 0, s>>>(a);
  move<<<1, kCount, 0, side>>>(b, a);  // want: stream-race
  cudaStreamEndCapture(s, &graph);  // want: capture-violation
}

void calls_that_fail(int *a) {
  cudaStream_t s = blocking();
  int *scratch, *pooled;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&pooled, kBytes, s);
  cudaMalloc(&scratch, kBytes);  // want: capture-violation
  fill<<<1, kCount>>>(a);  // want: capture-violation
  cudaStreamSynchronize(s);  // want: capture-violation
  finish(s);
}

void relaxed_mode_allocates() {
  cudaStream_t s = non_blocking();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed);
  fill<<<1, kCount, 0, s>>>(device());
  finish(s);
}

static void wait_unless_capturing(cudaStream_t s) {
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(s, &status);
  if (status == cudaStreamCaptureStatusNone) cudaStreamSynchronize(s);
}

void asks_before_waiting(int *a) {
  cudaStream_t s = non_blocking();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(a);
  wait_unless_capturing(s);
  finish(s);
}

void captures_on_request(int *a, bool graphed) {
  cudaStream_t s = non_blocking();
  if (graphed) cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(a);
  if (!graphed) cudaStreamSynchronize(s);
  if (graphed) cudaGraphLaunch(finish(s), s);
  cudaStreamSynchronize(s);
}

int reads_after_an_optional_capture(bool graphed) {
  int *m = managed();
  cudaStream_t s = non_blocking();
  if (graphed) cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(m);
  if (graphed) cudaGraphLaunch(finish(s), s);
  return m[0];  // want: host-read-before-sync
}

void captured_source_dies(int *d) {
  cudaStream_t s = non_blocking();
  int *h = pinned();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(d, h, kBytes, cudaMemcpyHostToDevice, s);
  cudaGraphExec_t exec = finish(s);
  cudaFreeHost(h);  // want: free-in-flight
  cudaGraphLaunch(exec, s);
}

int graph_built_from_nodes() {
  int *m = managed();
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, m, device(), kBytes, cudaMemcpyDefault);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, 0);
  return m[0];  // want: host-read-before-sync
}

void waits_for_a_captured_event(int *a) {
  cudaStream_t s = non_blocking();
  cudaEvent_t done = event();
  cudaGraph_t graph;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, s>>>(a);
  cudaEventRecord(done, s);
  cudaStreamEndCapture(s, &graph);
  cudaEventSynchronize(done);  // want: capture-violation
}
