#pragma once

// Compiles a hot loop twice, for AVX2 with FMA and for any x86-64, and picks one at load time.
// Write the loop over raw pointers, with `#pragma omp simd` on reductions: Eigen expressions keep
// the baseline instruction set. The function must not throw.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define LNRSI_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define LNRSI_VECTORISED
#endif
