// One small kernel for each construct that the rewriting has to keep. Build with -cl-std=CL3.0.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void atomics(global int* out, global const int* in, local int* shared) {
  const int id = get_global_id(0);
  const int first = atomic_add(out, 1);
  const int most = atomic_max(&out[in[id] & 7], id);
  shared[get_local_id(0)] = atomic_cmpxchg(&out[id + 16], first, most);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id + 100] = shared[get_local_id(0) ^ 1] + atomic_inc(shared) + first + most;
}

kernel void branches(global float* out, global const int* in, int n) {
  const int id = get_global_id(0);
  float a = out[id], b = out[id + 1], c = out[id + 2];
  if (id > n + 9) return;
  for (int i = 0; i < n; ++i) {
    switch (in[id + i] & 7) {
      case 0: a += b; break;
      case 1: b *= c; continue;
      case 2: c = a - b; if (c < 0) goto end; break;
      case 3: for (int j = 0; j < (in[i] & 3); ++j) a = a * 0.5f + c; break;
      default: a = sqrt(fabs(a)) / b;
    }
    c += 1;
  }
end:
  out[id] = a + b + c;
}

kernel void addressed(global float* out, global const int* in, int n) {
  const int id = get_global_id(0);
  float cells[6];
  for (int i = 0; i < 6; ++i) cells[i] = out[id + i];
  for (int i = 0; i < n; ++i) cells[in[id + i] & 3] += cells[in[i] & 3];
  out[id] = cells[0] + cells[1] + cells[2] + cells[3] + cells[4];
}

kernel void narrow(global uchar4* out, global half* halves, short n) {
  const int id = get_global_id(0);
  uchar4 bytes = out[id];
  half2 pair = (half2)(halves[id], halves[id + 1]);
  for (int i = 0; i < n; ++i) {
    bytes = add_sat(bytes, (uchar4)(id, i, n, 1)).yzwx;
    pair = pair.yx * (half)0.5f + (half)bytes.x;
  }
  out[id] = bytes;
  halves[id] = pair.x + pair.y;
}

__attribute__((noinline)) long mixed(long a, long b) { return a < b ? a * b : mul_hi(a, b) + (a >> (b & 31)); }

kernel void subroutine(global long* out, long seed) {
  const int id = get_global_id(0);
  const long first = mixed(out[id], seed);
  out[id] = (id & 1 ? mixed(first, out[id + 64]) : seed) + first;
}

#define SCOPED(result, source, operation)                                                                  \
  __asm__("{\n.decl T v_type=G type=d num_elts=16 align=GRF\nadd (M1,16) T(0,0)<1> %1(0,0)<1;1,0> 0x3:d\n" \
          operation " (M1,16) %0(0,0)<1> T(0,0)<1;1,0> 0x5:w\n}" : "=rw"(result) : "rw"(source))

__attribute__((intel_reqd_sub_group_size(16))) kernel void inline_visa(global int* out, int n) {
  int sum = out[get_global_id(0)];
  for (int i = 0; i < n; ++i) {
    int product, mixture;
    SCOPED(product, sum, "mul");
    SCOPED(mixture, product, "xor");
    sum += mixture;
  }
  out[get_global_id(0)] = sum;
}
