// Kernels whose results numbers_test.cc computes in plain C++.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define STRIDE n
#include "today/addresses.cl"
#define N 40
#include "own/interp.cl"
#undef N
#define N 6
#include "own/subcalls.cl"

kernel void integers(global const long *in, global long *out) {
  int g = get_global_id(0);
  long a = in[2 * g], b = in[2 * g + 1];
  int x = a, y = b;
  out += 16 * g;
  out[0] = a * b;
  out[1] = a / (b >> 20);
  out[2] = a - b + (a >> (y & 63));
  out[3] = x / (y >> 12);
  out[4] = (uint)x % ((uint)y >> 9);
  out[5] = mul_hi(x, y);
  out[6] = mul_hi((uint)x, (uint)y);
  out[7] = clz((uint)x >> (y & 31)) + 100 * popcount(y);
  out[8] = rotate((uint)x, (uint)y);
  out[9] = add_sat(x, y);
  out[10] = convert_uchar_sat(x >> 22);
  out[11] = (short)((short)x * (char)y);
  out[12] = (x & y) | (~x & g);
  out[13] = min((ulong)a, (ulong)b);
  out[14] = as_int(convert_float_rtz(x));
  out[15] = as_int((float)a);
}

kernel void floats(global const float *in, global float *out) {
  int g = get_global_id(0);
  float x = in[2 * g], y = in[2 * g + 1];
  out += 8 * g;
  out[0] = fma(x, y, x);
  ((global half *)out)[2] = (half)x + (half)y;
  out[2] = floor(8 * x) + rint(16 * y) + (int)(100 * x);
  out[3] = clamp(x, 0.f, 1.f) + fmin(x, y);
  out[4] = x / y;
  out[5] = sqrt(fabs(x)) + exp(y) + log(fabs(x));
  out[6] = sin(x);
  out[7] = pow(fabs(x), y);
}

#ifdef cl_khr_fp64
kernel void doubles(global const double *in, global double *out) {
  int g = get_global_id(0);
  double x = in[2 * g], y = in[2 * g + 1];
  vstore4((double4)(x / y, sqrt(fabs(x)), fma(x, y, x), (float)y), g, out);
}
#endif

// For a group of one thread.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void together(global const uint *in, global uint *out, local uint *shared) {
  int g = get_local_id(0);
  uint x = intel_sub_group_block_read(in), table[200];
  shared[g] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 200; i++) table[i] = x * i;
  out[g] = shared[15 - g] + sub_group_reduce_add(x) + intel_sub_group_shuffle(x, x & 15) + table[x % 200];
  atomic_add(out + 16, x);
  atomic_max(out + 17, x);
}

#ifdef SG
#include "own/dpas.h"
KERNEL void product(global const uint *a, global const uint *b, global uint *out) {
  intel_sub_group_block_write8(out, as_uint8(intel_sub_group_i8_i8_matrix_mad_k32(LOADA(a), LOADB(b), (int8)7)));
}
#endif

#ifdef cl_intel_subgroup_2d_block_io
// From column 16 and row 1 of matrices with 128 bytes in a row.
KERNEL void tiles(global half *a, global half *b, global float *out) {
  short8 left;
  int8 right, turned;
  intel_sub_group_2d_block_read_16b_8r16x1c(a, 128, 32, 128, (int2)(16, 1), (private ushort *)&left);
  intel_sub_group_2d_block_read_transform_16b_16r16x1c(b, 128, 32, 128, (int2)(16, 1), (private uint *)&right);
  intel_sub_group_2d_block_read_transpose_32b_16r8x1c(b, 128, 32, 128, (int2)(8, 1), (private uint *)&turned);
  float8 sum = intel_sub_group_f16_f16_matrix_mad_k16(left, right, (float8)0);
  sum = intel_sub_group_f16_f16_matrix_mad_k16(left, turned, sum);
  intel_sub_group_2d_block_write_32b_8r16x1c(out, 128, 32, 128, (int2)(16, 1), (private uint *)&sum);
}
#endif
