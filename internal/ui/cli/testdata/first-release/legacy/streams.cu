__global__ void scale(int *d) { *d *= 2; }

void both(int *d) {
  cudaStream_t side;
  cudaStreamCreate(&side);
  scale<<<1, 1>>>(d);
  scale<<<1, 1, 0, side>>>(d);
  cudaThreadSynchronize();
}
