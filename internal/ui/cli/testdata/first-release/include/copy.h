#define DOWNLOAD(to, from, stream) cudaMemcpyAsync(to, from, 4, cudaMemcpyDeviceToHost, stream)
