#include <copy.h>

void print_sjis(int *device, cudaStream_t stream) {
  int *host;
  cudaMallocHost(&host, 4);  // 転送データの表
  DOWNLOAD(host, device, stream);
  printf("転送データの表: %d\n", host[0]);
  cudaStreamSynchronize(stream);
}
