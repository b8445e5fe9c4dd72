// The register files of an Intel GPU, as G4 kernels name them.
#pragma once

#include <cstdint>

namespace spillway::visa {

// The three files that the allocator fills come first.
enum class File : uint8_t { kGrf, kFlag, kAddress, kAccumulator, kSpecial };
inline constexpr int kAllocatedFiles = 3;
constexpr bool IsAllocated(File file) { return static_cast<int>(file) < kAllocatedFiles; }

}  // namespace spillway::visa
