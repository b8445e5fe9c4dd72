// Compiles kernels of growing pressure for GFX10, and runs each before and after allocation.
//
// usage: own_ir [FILE]. The problem of the last kernel goes to FILE, for `spillsim replay`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir.h"

enum { kSgprs = 106, kVgprs = 256 };

static Counts CompileAndCompare(int scalar_tuples, int vector_tuples, const char* report) {
  Program* before = calloc(1, sizeof *before);
  Program* after = calloc(1, sizeof *after);
  if (before == NULL || after == NULL) Fail("out of memory");
  BuildKernel(before, scalar_tuples, vector_tuples);
  const Counts counts = Allocate(before, after, report);

  uint32_t expected[kLanes];
  uint32_t actual[kLanes];
  Interpret(before, before->words[kScalar], before->words[kVector], expected);
  Interpret(after, kSgprs, kVgprs, actual);
  if (memcmp(expected, actual, sizeof expected) != 0) Fail("the allocated code computes something else");

  printf("%3d SGPRs and %3d VGPRs of variables: same results. ", before->words[kScalar], before->words[kVector]);
  printf("Spills: %d to VGPRs, %d to %d bytes for each lane. Fills: %d. Repeats: %d. Dropped copies: %d.\n",
         counts.scalar_spills, counts.vector_spills, counts.spill_bytes, counts.fills, counts.repeats,
         counts.dropped_copies);
  free(before);
  free(after);
  return counts;
}

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) Fail("usage: own_ir [FILE]");
  if (CompileAndCompare(8, 16, NULL).fills != 0) Fail("a kernel that fits was spilled");
  CompileAndCompare(40, 16, NULL);
  CompileAndCompare(8, 80, NULL);
  const Counts both = CompileAndCompare(40, 80, argv[1]);
  if (both.scalar_spills == 0 || both.vector_spills == 0) Fail("a spill route was not taken");
  return 0;
}
