// Multi-value reduction: the sums and the products in pairs of F features, for a covariance matrix.
#define F 8
#define SUMS (F + F * (F + 1) / 2)
kernel void covariance(global const float *samples, global float *partial, int count) {
  float acc[SUMS] = {0};
  for (int s = get_global_id(0); s < count; s += get_global_size(0)) {
    float v[F];
#pragma unroll
    for (int i = 0; i < F; i++) acc[i] += v[i] = samples[i * count + s];
#pragma unroll
    for (int i = 0; i < F; i++)
#pragma unroll
      for (int j = 0; j < F; j++)
        if (j <= i) acc[F + i * (i + 1) / 2 + j] += v[i] * v[j];
  }
  global float *out = partial + (get_group_id(0) * get_num_sub_groups() + get_sub_group_id()) * SUMS;
#pragma unroll
  for (int i = 0; i < SUMS; i++) {
    float total = sub_group_reduce_add(acc[i]);
    if (get_sub_group_local_id() == 0) out[i] = total;
  }
}
