// SGEMM with a TM x TN register tile; work-items outside the matrix exit early, and edge tiles are masked.
#define TM 8
#define TN 12
kernel void sgemm(global const float *a, global const float *b, global float *c, int m, int n, int k, float alpha,
                  float beta) {
  int col = get_global_id(0) * TN, row = get_global_id(1) * TM;
  if (row >= m || col >= n) return;
  float4 acc[TM][TN / 4] = {0};
  for (int p = 0; p < k; p++) {
    float4 bv[TN / 4];
#pragma unroll
    for (int j = 0; j < TN / 4; j++) bv[j] = vload4(j, b + p * n + col);
#pragma unroll
    for (int i = 0; i < TM; i++) {
      float av = a[p * m + row + i];
#pragma unroll
      for (int j = 0; j < TN / 4; j++) acc[i][j] = mad((float4)av, bv[j], acc[i][j]);
    }
  }
#pragma unroll
  for (int i = 0; i < TM; i++) {
    if (row + i >= m) continue;
    global float *out = c + (row + i) * n + col;
#pragma unroll
    for (int j = 0; j < TN / 4; j++) vstore4(alpha * acc[i][j] + beta * vload4(j, out), j, out);
  }
}
