#!/bin/bash
# Builds docs/examples/compare_binaries, and runs it on the CPU with PoCL, on binaries that PoCL makes.
set -euo pipefail

source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export POCL_CACHE_DIR=$work/cache OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

cmake -S "$source/docs/examples/compare_binaries" -B build -GNinja -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" >/dev/null
cmake --build build

cat >save.c <<'END'
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, const char** argv) {
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, argc - 1, argv + 1, NULL, NULL);
  size_t size = 0;
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) return 1;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);
  char* binary = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL);
  return fwrite(binary, 1, size, stdout) != size;
}
END
"${CC:-gcc}" save.c -o save -lOpenCL

kernel='kernel void k(global float* x, global int* y, local int* t, int n) { int i = get_global_id(0); x[i] += '
./save "$kernel" 'y[i] * n; }' >old.bin
./save "$kernel" 'y[i] + y[i] + y[i]; }' >new.bin

# expect EXIT_CODE TEXT ARGUMENT...
expect() {
  local code=0
  build/compare_binaries "${@:3}" >log 2>&1 || code=$?
  if [[ $code != "$1" ]] || ! grep -q "$2" log; then
    cat log >&2
    echo "example: expected exit code $1 and '$2' from: ${*:3}" >&2
    exit 1
  fi
}

expect 0 'are the same.* ms' old.bin new.bin k 256 16 floats:256 ints:256 local:64 int:3
expect 1 'DIFFER: argument 0' old.bin new.bin k 256 16 floats:256 ints:256 local:64 int:4
expect 2 'but not save.c' old.bin save.c k 256 16
expect 2 'starting the kernel' old.bin new.bin k 256 any floats:256
echo "The example tells equal results from different ones."
