// Matrix-vector product with 4-bit weights in blocks of 32, each with a scale and a minimum; ROWS rows a group.
#define ROWS 4
kernel void q4_matvec(global const uint4 *w, global const half *scales, global const float8 *x, global float *y,
                      int blocks) {
  int row = get_group_id(0) * ROWS;
  float acc[ROWS] = {0};
  for (int b = get_local_id(0); b < blocks; b += get_local_size(0)) {
    float8 v[4], total = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) total += v[i] = x[b * 4 + i];
    float sum = dot(total.lo + total.hi, (float4)1);
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      int at = (row + r) * blocks + b;
      uint4 q = w[at];
      uint words[4] = {q.x, q.y, q.z, q.w};
      float8 s = 0;
#pragma unroll
      for (int i = 0; i < 4; i++) s += v[i] * convert_float8((uint8)words[i] >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15);
      float2 sm = vload_half2(at, scales);
      acc[r] += sm.x * dot(s.lo + s.hi, (float4)1) + sm.y * sum;
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    float s = work_group_reduce_add(acc[r]);
    if (get_local_id(0) == 0) y[row + r] = s;
  }
}
