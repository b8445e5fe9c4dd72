// Residual add and layer norm of one half-precision row a work-group, with the row held in registers.
#define N 4
kernel void layernorm(global const half *in, global half *residual, global const half *gamma, global const half *beta,
                      global half *out, float epsilon) {
  int id = get_local_id(0), step = get_local_size(0), row = get_group_id(0) * N * step;
  float8 v[N], sum = 0, squares = 0;
#pragma unroll
  for (int i = 0; i < N; i++) {
    int at = row + id + i * step;
    sum += v[i] = vload_half8(at, in) + vload_half8(at, residual);
    vstore_half8(v[i], at, residual);
  }
  float count = 8 * N * step, mean = work_group_reduce_add(dot(sum.lo + sum.hi, (float4)1)) / count;
#pragma unroll
  for (int i = 0; i < N; i++) squares += (v[i] - mean) * (v[i] - mean);
  float inverse = rsqrt(work_group_reduce_add(dot(squares.lo + squares.hi, (float4)1)) / count + epsilon);
#pragma unroll
  for (int i = 0; i < N; i++) {
    int c = id + i * step;
    vstore_half8((v[i] - mean) * inverse * vload_half8(c, gamma) + vload_half8(c, beta), row + c, out);
  }
}
