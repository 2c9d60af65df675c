// MATLAB's C interface, as mexproto.h of Octave 7.3 declares it. An array's elements are ordinary host memory.
#pragma cudalint words mxArray

struct mxArray {
  void *elements;
};

void *mxGetData(const mxArray *array) { return cudalint::lies_in(array->elements, cudalint::pageable); }
double *mxGetPr(const mxArray *array) { return (double *)mxGetData(array); }
double *mxGetDoubles(const mxArray *array) { return (double *)mxGetData(array); }
float *mxGetSingles(const mxArray *array) { return (float *)mxGetData(array); }

void *mxMalloc(size_t bytes) { return malloc(bytes); }
void *mxCalloc(size_t count, size_t size) { return calloc(count, size); }
void mxFree(void *memory) { free(memory); }
