#include <copy.h>

void print_latin1(int *device, cudaStream_t stream) {
  int *host;
  cudaMallocHost(&host, 4);  // Größe à côté
  DOWNLOAD(host, device, stream);
  printf("Größe à côté: %d\n", host[0]);
  cudaStreamSynchronize(stream);
}
