// The last stage of output: from an allocated kernel to Intel's assembly syntax. docs/assembly.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Drops the markers that emit no code, and adds what the hardware needs: the r0 copy, a zeroed a0, guards for inserted
// NoMask code on fused EUs, waits for fences, and the target's workarounds.
// The result is still an allocated kernel, which the simulator and the checker accept.
absl::StatusOr<Kernel> LowerForAssembly(const Kernel& allocated);

struct AssemblyOptions {
  // `SRC1.SRC2`, such as `bf.bf`, for every dpas that does not state its own.
  std::string dpas_precisions;
};

enum class RelocationKind : uint8_t {
  kCall,         // the distance from the call to the function
  kAddress,      // the symbol's 64-bit address
  kAddressLow,   // its low dword
  kAddressHigh,  // its high dword
  kDistance,     // the symbol is `A-B`: the address of the instruction at label A, less that of the one at B
};

// An immediate that is printed as 0, for a linker to fill in.
struct Relocation {
  RelocationKind kind = RelocationKind::kCall;
  std::string symbol;
  int instruction = 0;  // its index in the lowered kernel
  int line = 0;         // in the text, from 1
};

struct Assembly {
  std::string text;
  std::vector<Relocation> relocations;
};

// Refuses, with the cause, a kernel that lacks a fact which assembly needs.
absl::StatusOr<Assembly> PrintAssembly(const Kernel& lowered, const AssemblyOptions& options);

std::string_view NameOf(RelocationKind kind);

}  // namespace spillway::visa
