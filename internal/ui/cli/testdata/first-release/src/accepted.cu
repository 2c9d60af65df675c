#include <copy.h>

int twice(int *device, cudaStream_t stream) {
  int *host = (int *)pool_take(4), sum = 0;
  DOWNLOAD(host, device, stream);
  sum += host[0];
  cudaStreamSynchronize(stream);
  DOWNLOAD(host, device, stream);
  sum += host[0];
  cudaStreamSynchronize(stream);
  return sum;
}

struct Reader {
  int first(int *device, cudaStream_t stream) {
    int *host;
    cudaMallocHost(&host, 4);
#if defined(EAGER) && defined(FROM_BUILD) && !defined(SAFE)
    DOWNLOAD(host, device, stream);
#endif
    return host[0 /* the first */];
  }
};

void drain() { cudaThreadSynchronize(); }
