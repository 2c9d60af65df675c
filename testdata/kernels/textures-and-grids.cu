#include "common.cuh"

__global__ void draw(cudaSurfaceObject_t canvas, int top) { surf2Dwrite(1.0f, canvas, threadIdx.x * 4, top); }
__global__ void look(cudaTextureObject_t view, float *out) { out[threadIdx.x] = tex3D<float>(view, threadIdx.x + 0.5f, 0, 0); }

static cudaResourceDesc describe(cudaArray_t array) {
  cudaResourceDesc resource = {};
  resource.res.array.array = array;
  return resource;
}

void upload_then_sample(float *out, cudaExtent extent, cudaChannelFormatDesc format) {
  cudaArray_t volume;
  cudaMalloc3DArray(&volume, &format, extent);
  cudaResourceDesc resource = describe(volume);
  cudaTextureObject_t view;
  cudaCreateTextureObject(&view, &resource, nullptr, nullptr);
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(pinned(), 64, 16, 16);
  copy.dstArray = volume;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3DAsync(&copy, blocking());
  look<<<1, 16, 0, blocking()>>>(view, out);  // want: stream-race
  cudaDeviceSynchronize();
}

void draw_rows_then_download(cudaChannelFormatDesc format) {
  cudaArray_t image;
  cudaMallocArray(&image, &format, 16, 16);
  cudaResourceDesc resource = describe(image);
  cudaSurfaceObject_t canvas;
  cudaCreateSurfaceObject(&canvas, &resource);
  draw<<<1, 16, 0, blocking()>>>(canvas, 0);
  draw<<<1, 16, 0, blocking()>>>(canvas, 1);
  cudaMemcpy2DFromArrayAsync(pinned(), 64, image, 0, 0, 64, 16, cudaMemcpyDeviceToHost, blocking());  // want: stream-race
  cudaDeviceSynchronize();
}

__global__ void clear(int *volume, int width, int height, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x < width && y < height && z < depth) volume[(z * height + y) * width + x] = 0;
}

void slices(int *volume, int *out, int w, int h, int d) {
  clear<<<dim3((w + 7) / 8, (h + 7) / 8, d), dim3(8, 8), 0, blocking()>>>(volume, w, h, d);
  cudaMemcpyAsync(out, volume + w * h * d, sizeof(int) * w * h, cudaMemcpyDeviceToDevice, blocking());
  cudaDeviceSynchronize();
  clear<<<dim3((w + 7) / 8, (h + 7) / 8, d + 2), dim3(8, 8), 0, blocking()>>>(volume, w, h, d + 2);
  cudaMemcpyAsync(out, volume + w * h, sizeof(int) * w * h, cudaMemcpyDeviceToDevice, blocking());  // want: stream-race
  cudaDeviceSynchronize();
}

#if __CUDA_ARCH__ >= 700
#define HAS_TENSOR_CORES
#endif

__global__ void modern(int *out) {
#ifdef HAS_TENSOR_CORES
  out[threadIdx.x] = 1;
#endif
}

int as_the_device_pass_reads_it() {
  int *data = managed();
  modern<<<1, kCount>>>(data);
  return data[0];  // want: host-read-before-sync
}
