#include <copy.h>

void print_gbk(int *device, cudaStream_t stream) {
  int *host;
  cudaMallocHost(&host, 4);  // 复制到主机的数据
  DOWNLOAD(host, device, stream);
  printf("复制到主机的数据: %d\n", host[0]);
  cudaStreamSynchronize(stream);
}
