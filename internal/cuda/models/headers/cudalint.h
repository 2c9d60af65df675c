// What a model can say besides the runtime's calls. Every model sees this header, and cudalint itself supplies the functions.
#pragma once

namespace cudalint {

enum Memory { any_memory, pageable, pinned, managed, device };

// Bases that tell what a class means as a parameter.
struct stream_carrier {};  // it hands the function the stream in its first field of that type
struct tensor {};          // the function is expected to work in the current stream, on this object's device

// Values. The types `value` and `use` stand for anything, and for how work uses memory.
value unknown();
value known(value x, value otherwise);  // x if it is a constant, so that a branch on it is never undecided
bool last_owner(const value &object);   // no copy of the object has been made

// Memory
void *allocate(Memory kind, size_t bytes = 0);  // from a cache: nothing is queued, and nothing waits
void release(void *memory);                     // it may be reused at once
void release(void *memory, cudaStream_t);       // it may be reused by later work in that stream
Memory memory_of(const void *);
void *lies_in(const void *, Memory kind);  // states the kind, if none is known, and returns the pointer
bool is_in(const void *, Memory kind);     // a test that tells the kind once it is asserted

// Work. In place of a pointer, a use takes an object, which stands for its first pointer field and its field `bytes`, or each(array).
use reads(const void *, size_t bytes = 0);
use writes(void *, size_t bytes = 0);
use updates(void *, size_t bytes = 0);
use binds(void *);                         // an input if other work fills it, else an output
use runs(value functor, size_t count = 0);  // device code, which is called with each index
value each(void *const *array);
void work(cudaStream_t, use...);
void possible_work(cudaStream_t, use...);  // it may turn out to run on the host
void host_work(use...);
void may_wait();              // for the device, as a side effect
void may_wait(cudaStream_t);  // for one stream

// Streams and handles
cudaStream_t new_stream(unsigned flags, int device);  // device -1 is the current one
cudaEvent_t new_event(unsigned flags);                // on whichever device records it
cudaStream_t default_stream(int device);
cudaStream_t current_stream(int device = -1);         // the one that a framework keeps for this thread
void set_current_stream(cudaStream_t);
int device_of(cudaStream_t);
bool is_stream(const value &);
cudaStream_t last_stream(value...);  // the last argument if it is or carries a stream, else the default stream
value handle_in(cudaStream_t);       // of a library such as cuBLAS
value pooled_policy(cudaStream_t, bool waits);  // a Thrust policy whose scratch space is freed in stream order

}  // namespace cudalint
