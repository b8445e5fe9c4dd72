// Masked softmax of one row a work-group, with the row held in registers.
#define N 6
kernel void softmax(global const float4 *in, global const float4 *mask, global float4 *out, int cols, float scale) {
  int id = get_local_id(0), step = get_local_size(0), row = get_group_id(0) * cols;
  float4 v[N], top = -INFINITY, sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++) {
    int c = id + i * step;
    v[i] = c < cols ? in[row + c] * scale + mask[c] : (float4)(-INFINITY);
    top = fmax(top, v[i]);
  }
  float peak = work_group_reduce_max(fmax(fmax(top.x, top.y), fmax(top.z, top.w)));
#pragma unroll
  for (int i = 0; i < N; i++) sum += v[i] = exp(v[i] - peak);
  float inverse = 1 / work_group_reduce_add(dot(sum, (float4)1));
#pragma unroll
  for (int i = 0; i < N; i++)
    if (id + i * step < cols) out[row + id + i * step] = v[i] * inverse;
}
