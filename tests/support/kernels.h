// Small kernels written in place, and allocation that must verify.
#pragma once

#include <string>
#include <string_view>

#include "regalloc/driver/allocate.h"
#include "tests/support/fixtures.h"

namespace spillway::testing {

// Text for a SIMD8 kernel on 32-byte GRFs. It has the inputs X (r2, a dword for each channel) and OUT (r3, addresses),
// a flag P, and a GRF variable for each of `variables`: `V` is one GRF, and `V:BYTES` has that size. The body may
// send a GRF out with a line `out V` or `out V(ROW,0)`, and the thread ends at a line `end`.
std::string SmallKernelText(std::string_view variables, std::string_view body, std::string_view platform = "DG2");
visa::Kernel SmallKernel(std::string_view variables, std::string_view body, std::string_view platform = "DG2");

// Allocates, and ends the test unless the checker and the simulator accept the result.
regalloc::Allocation AllocateVerified(const visa::Kernel& kernel, Options options = {});

// For options.
inline Variable HandleOf(const visa::Kernel& kernel, std::string_view name) {
  return {kernel.FindVariable(name).value().index()};
}
int CountRole(const visa::Kernel& kernel, visa::Role role);
visa::Kernel OwnKernel(std::string_view name);

}  // namespace spillway::testing
