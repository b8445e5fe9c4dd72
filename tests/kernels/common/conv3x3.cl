// Direct 3x3 convolution of a padded NCHW input: a tile of OC channels by 2 x 4 pixels, with a bias and ReLU.
#define OC 12
kernel void conv3x3(global const float *in, global const float *weights, global const float *bias, global float *out,
                    int channels, int height, int width) {
  int x = get_global_id(0) * 4, y = get_global_id(1) * 2, oc = get_group_id(2) * OC;
  if (x >= width || y >= height) return;
  float4 acc[OC][2];
#pragma unroll
  for (int o = 0; o < OC; o++) acc[o][0] = acc[o][1] = bias[oc + o];
  for (int c = 0; c < channels; c++) {
#pragma unroll 1
    for (int ky = 0; ky < 3; ky++) {
      global const float *w = weights + (oc * channels + c * OC) * 9 + ky * OC * 3;
#pragma unroll
      for (int r = 0; r < 2; r++) {
        global const float *p = in + (c * (height + 2) + y + r + ky) * (width + 2) + x;
        float4 left = vload4(0, p), right = (float4)(left.zw, vload2(2, p)), mid = (float4)(left.yzw, right.z);
#pragma unroll
        for (int o = 0; o < OC; o++) acc[o][r] += w[o * 3] * left + w[o * 3 + 1] * mid + w[o * 3 + 2] * right;
      }
    }
  }
#pragma unroll
  for (int o = 0; o < OC; o++)
#pragma unroll
    for (int r = 0; r < 2; r++) vstore4(fmax(acc[o][r], 0.0f), 0, out + ((oc + o) * height + y + r) * width + x);
}
