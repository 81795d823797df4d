#pragma once

// Marks a function that CUDA kernels share with the CPU, so that both follow one definition.
#ifdef __CUDACC__
#define TS_PORTABLE __host__ __device__
#else
#define TS_PORTABLE
#endif
