// A library with one class for each memory space, chosen through nested templates and aliases.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include "common.cuh"

enum Space { kHost, kDevice };
template <Space space, class Value> struct Traits {};
template <class Value> using HostTraits = Traits<kHost, Value>;

template <class T> struct Array;
template <class Value> struct Array<Traits<kDevice, Value>> : thrust::device_vector<Value> {
  Value *raw() { return thrust::raw_pointer_cast(this->data()); }
  void finish(cudaStream_t stream);
};
template <class Value> struct Array<HostTraits<Value>> : thrust::host_vector<Value> {
  Value *raw() { return this->data(); }
  void finish(cudaStream_t stream);
};
template <class Value> void Array<Traits<kDevice, Value>>::finish(cudaStream_t stream) { cudaStreamSynchronize(stream); }
template <class Value> void Array<HostTraits<Value>>::finish(cudaStream_t) {}

int host_variant(Array<Traits<kHost, int>> &to, const int *from, cudaStream_t stream) {
  cudaMemcpyAsync(to.raw(), from, sizeof(int), cudaMemcpyDeviceToHost, stream);
  to.finish(stream);
  return *to.raw();  // want: relies-on-pageable
}

void device_variant(Array<Traits<kDevice, int>> &to, const int *from) {
  cudaMemcpy(to.raw(), from, sizeof(int), cudaMemcpyDeviceToHost);  // want: memcpy-direction
}

// Which variant this is cannot be told, so neither can its kind of memory.
template <class T> void either_variant(Array<T> &to, const int *from) { cudaMemcpy(to.raw(), from, sizeof(int), cudaMemcpyDeviceToHost); }

// The more special of two that fit wins, whatever their order.
template <class A, class B> struct Waiter { static void wait(cudaStream_t) {} };
template <class A> struct Waiter<A *, A *> { static void wait(cudaStream_t stream) { cudaStreamSynchronize(stream); } };
template <class A, class B> struct Waiter<A *, B> { static void wait(cudaStream_t) {} };

template <class W> int fetch(const int *from, cudaStream_t stream) {
  int value;
  cudaMemcpyAsync(&value, from, sizeof value, cudaMemcpyDeviceToHost, stream);
  W::wait(stream);
  return value;
}
int alike(const int *from, cudaStream_t stream) { return fetch<Waiter<int *, int *>>(from, stream); }

int unlike(const int *from, cudaStream_t stream) {
  int value;
  cudaMemcpyAsync(&value, from, sizeof value, cudaMemcpyDeviceToHost, stream);
  Waiter<int *, char *>::wait(stream);
  return value;  // want: relies-on-pageable
}
