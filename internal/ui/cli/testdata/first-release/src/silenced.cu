// cudalint: ignore-file[memcpy-direction]
void trailing() { cudaThreadSynchronize(); }  // cudalint: ignore[removed-api] for CUDA 11

// cudalint: ignore[api] a reason that
// runs on
void above() { cudaThreadSynchronize(); }

void tidy() { cudaThreadSynchronize(); }  // NOLINT(cudalint-removed-api)
// NOLINTNEXTLINE(misc-other, cudalint-*)
void next() { cudaThreadSynchronize(); }
// NOLINTBEGIN(cudalint-removed-api)
void range() { cudaThreadSynchronize(); }
// NOLINTEND(cudalint-removed-api)

void backwards() {
  int value = 0, *device;
  cudaMalloc(&device, 4);
  cudaMemcpy(device, &value, 4, cudaMemcpyDeviceToHost);
}
