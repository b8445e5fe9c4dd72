// A 25-point stencil for the 3D wave equation, which marches along z with a queue of planes in registers.
#define R 4
kernel void wave_stencil(global const float *now, global float *next, global const float *speed,
                         constant float *coef, int nx, int ny, int nz) {
  int x = get_global_id(0) * 4 + R, y = get_global_id(1) + R, plane = nx * ny, at = y * nx + x;
  if (x >= nx - R || y >= ny - R) return;
  float4 queue[2 * R + 1];
#pragma unroll
  for (int i = 0; i < 2 * R; i++) queue[i + 1] = vload4(0, now + at + i * plane);
  at += R * plane;
  for (int z = R; z < nz - R; z++, at += plane) {
#pragma unroll
    for (int i = 0; i < 2 * R; i++) queue[i] = queue[i + 1];
    queue[2 * R] = vload4(0, now + at + R * plane);
    float4 sum = coef[0] * queue[R];
#pragma unroll
    for (int i = 1; i <= R; i++)
      sum += coef[i] * (queue[R - i] + queue[R + i] + vload4(0, now + at - i) + vload4(0, now + at + i) +
                        vload4(0, now + at - i * nx) + vload4(0, now + at + i * nx));
    vstore4(2 * queue[R] - vload4(0, next + at) + vload4(0, speed + at) * sum, 0, next + at);
  }
}
