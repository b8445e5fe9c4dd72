// `hot` keeps N values alive across a loop, and so spills. `cold` does not.
// With TABLE, `hot` reads a constant, which takes relocations. With PRIVATE, it has private memory.
#ifndef N
#define N 110
#endif
#ifndef WIDTH
#define WIDTH 32
#endif
#define UNROLLED __attribute__((opencl_unroll_hint))

constant float weights[37] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8,
                              4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5, 1, 2, 8, 8, 4};

__attribute__((intel_reqd_sub_group_size(WIDTH)))
kernel void hot(global const float* in, global float* out, int n) {
  const uint g = get_global_id(0);
  float sums[N];
  UNROLLED for (int i = 0; i < N; ++i) sums[i] = g + i;
#ifdef PRIVATE
  float seen[200];
  for (int i = 0; i < 200; ++i) seen[i] = i;
#endif
  for (int k = 0; k < n; ++k) {
    float x = in[g + k];
#ifdef TABLE
    x += weights[(g + k) % 37];
#endif
#ifdef PRIVATE
    seen[(g + k) % 200] += x;
    x = seen[(g * 3 + k) % 200];
#endif
    UNROLLED for (int i = 0; i < N; ++i) sums[i] = sums[i] * x + sums[(i + 7) % N];
  }
  UNROLLED for (int i = 0; i < N; ++i) out[g * N + i] = sums[i];
}

kernel void cold(global float* out) {
  out[get_global_id(0)] *= 2;
#ifdef TABLE
  // Without this, or if N makes it compile `hot` twice, the driver passes the constants' address as an argument.
  printf("%d", 1);
#endif
}
