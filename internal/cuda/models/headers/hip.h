// HIP 5.2: the macros of amd_hip_runtime.h that stand around a kernel's or a symbol's name.
#pragma cudalint words HIP_KERNEL_NAME HIP_SYMBOL

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
